#include "importers/perf/symbols.h"

#include "importers/binary/demangle.h"

#include <string.h>

#define PAGE_SIZE 4096

typedef struct {
  guint64 start, size;
  const char *name;
} Symbol;

struct _HvPerfSymbols {
  GArray *by_place[PAGE_SIZE]; /* in their page; NULL when there is none */
};

static void
add_section (HvPerfSymbols *self, HvElfFile *file, const char *name)
{
  Elf_Scn *section = file != NULL ? hv_elf_file_find_section (file, name) : NULL;
  Elf_Data *data = section != NULL ? elf_getdata (section, NULL) : NULL;
  GElf_Shdr header;
  GElf_Sym entry;

  if (data == NULL || gelf_getshdr (section, &header) == NULL)
    return;
  for (int i = 0; gelf_getsym (data, i, &entry) != NULL; i++) {
    Symbol symbol = {entry.st_value, entry.st_size, elf_strptr (file->elf, header.sh_link, entry.st_name)};
    GArray **place = &self->by_place[symbol.start % PAGE_SIZE];

    if (symbol.name == NULL || entry.st_shndx == SHN_UNDEF || GELF_ST_TYPE (entry.st_info) == STT_OBJECT)
      continue;
    if (*place == NULL)
      *place = g_array_new (FALSE, FALSE, sizeof (Symbol));
    g_array_append_val (*place, symbol);
  }
}

HvPerfSymbols *
hv_perf_symbols_new (HvElfFile *binary, HvElfFile *debug_file)
{
  HvPerfSymbols *self = g_new0 (HvPerfSymbols, 1);

  add_section (self, binary, ".symtab");
  add_section (self, binary, ".dynsym");
  add_section (self, debug_file, ".symtab");
  return self;
}

void
hv_perf_symbols_free (HvPerfSymbols *self)
{
  for (guint i = 0; i < PAGE_SIZE; i++)
    g_clear_pointer (&self->by_place[i], g_array_unref);
  g_free (self);
}

/* perf demangles without parameters, and may add a version. */
static gboolean
is_named (const Symbol *symbol, const char *printed)
{
  gsize length = strcspn (printed, "@");

  if (strcspn (symbol->name, "@") == length && strncmp (symbol->name, printed, length) == 0)
    return TRUE;
  if (!g_str_has_prefix (symbol->name, "_Z") && !g_str_has_prefix (symbol->name, "_R"))
    return FALSE;

  g_autofree char *demangled = hv_demangle (symbol->name);
  return strstr (demangled, printed) != NULL;
}

/* Static functions may share both name and place. The one that starts nearest to what perf printed is then
 * taken, which is right unless that was moved at random. */
static const Symbol *
find_by_offset (const HvPerfSymbols *self, const HvPerfFrame *frame)
{
  guint64 start = frame->address - frame->offset;
  const GArray *place = self->by_place[start % PAGE_SIZE];
  const Symbol *best = NULL;

  for (guint i = 0; place != NULL && i < place->len; i++) {
    const Symbol *symbol = &g_array_index (place, Symbol, i);

    if ((symbol->size == 0 || frame->offset <= symbol->size) &&
        (best == NULL || symbol->start - start < best->start - start) && is_named (symbol, frame->symbol))
      best = symbol;
  }
  return best;
}

/* Without an offset, only an address that was not moved can be used. */
static const Symbol *
find_by_address (const HvPerfSymbols *self, const HvPerfFrame *frame)
{
  for (guint64 back = 0; back < PAGE_SIZE; back++) {
    const GArray *place = self->by_place[(frame->address - back) % PAGE_SIZE];

    for (guint i = 0; place != NULL && i < place->len; i++) {
      const Symbol *symbol = &g_array_index (place, Symbol, i);

      if (frame->address - symbol->start <= symbol->size && is_named (symbol, frame->symbol))
        return symbol;
    }
  }
  return NULL;
}

gboolean
hv_perf_symbols_locate (const HvPerfSymbols *self, const HvPerfFrame *frame, guint64 *address, guint64 *start)
{
  const Symbol *symbol = frame->has_offset ? find_by_offset (self, frame) : find_by_address (self, frame);

  if (symbol == NULL)
    return FALSE;
  *start = symbol->start;
  *address = frame->has_offset ? symbol->start + frame->offset : frame->address;
  return TRUE;
}
