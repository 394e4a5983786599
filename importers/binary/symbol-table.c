#include "importers/binary/symbol-table.h"

#include "base/error.h"
#include "base/order.h"

typedef struct {
  guint64 slot;
  const char *name;
} Import;

struct _HvSymbolTable {
  GArray *symbols;
  GArray *imports; /* by slot */
  HvRangeMap *map;
  GStringChunk *names;
};

static const char *
drop_version (HvSymbolTable *self, const char *name)
{
  const char *at = strchr (name, '@');

  return at != NULL && at > name ? g_string_chunk_insert_len (self->names, name, at - name) : name;
}

/* Assembly routines often have no type. Labels that begin with '$' or '.' are the assembler's own. */
static gboolean
is_function (const GElf_Sym *symbol, const char *name)
{
  guint type = GELF_ST_TYPE (symbol->st_info);

  if (name == NULL || *name == '\0' || symbol->st_shndx == SHN_UNDEF || symbol->st_shndx == SHN_ABS)
    return FALSE;
  return type == STT_FUNC || type == STT_GNU_IFUNC ||
         (type == STT_NOTYPE && *name != '$' && *name != '.' &&
          GELF_ST_VISIBILITY (symbol->st_other) != STV_HIDDEN);
}

static void
add_symbol (HvSymbolTable *self, HvElfFile *file, const GElf_Sym *entry, const char *name,
            gboolean is_full_table)
{
  /* The lowest bit of an ARM address tells the instruction set. */
  guint64 low = file->machine == EM_ARM ? entry->st_value & ~(guint64) 1 : entry->st_value;
  HvSymbol symbol = {.low = low,
                     .high = low + entry->st_size,
                     .is_sized = entry->st_size > 0,
                     .binding = GELF_ST_BIND (entry->st_info)};
  GElf_Shdr section;

  if (!is_function (entry, name) || !hv_range_map_find (file->code, low, NULL))
    return;
  /* Among the exported symbols alone, the next one says nothing of where this one ends. */
  if (!symbol.is_sized && is_full_table &&
      gelf_getshdr (elf_getscn (file->elf, entry->st_shndx), &section) != NULL)
    symbol.high = section.sh_addr + section.sh_size;
  symbol.name = drop_version (self, name);
  if (symbol.low < symbol.high)
    g_array_append_val (self->symbols, symbol);
}

static gboolean
read_table (HvSymbolTable *self, HvElfFile *file, Elf_Scn *section, GError **error)
{
  Elf_Data *data = elf_getdata (section, NULL);
  GElf_Shdr header;
  GElf_Sym entry;

  if (data == NULL || gelf_getshdr (section, &header) == NULL ||
      elf_strptr (file->elf, header.sh_link, 0) == NULL)
    return hv_fail_corrupt (error, file->path, "its symbol table is damaged");
  for (int i = 0; gelf_getsym (data, i, &entry) != NULL; i++)
    add_symbol (self, file, &entry, elf_strptr (file->elf, header.sh_link, entry.st_name),
                header.sh_type == SHT_SYMTAB);
  return TRUE;
}

static gboolean
read_best_table (HvSymbolTable *self, HvElfFile *binary, HvElfFile *debug_file, GError **error)
{
  Elf_Scn *section = hv_elf_file_find_section (binary, ".symtab");

  if (section == NULL && debug_file != NULL &&
      (section = hv_elf_file_find_section (debug_file, ".symtab")) != NULL)
    return read_table (self, debug_file, section, error);
  if (section == NULL)
    section = hv_elf_file_find_section (binary, ".dynsym");
  return section == NULL || read_table (self, binary, section, error);
}

static void
read_imports (HvSymbolTable *self, HvElfFile *file, const char *section_name)
{
  Elf_Scn *section = hv_elf_file_find_section (file, section_name);
  GElf_Shdr header;
  GElf_Shdr table_header;
  GElf_Rela relocation;

  if (gelf_getshdr (section, &header) == NULL ||
      gelf_getshdr (elf_getscn (file->elf, header.sh_link), &table_header) == NULL)
    return;

  Elf_Data *relocations = elf_getdata (section, NULL);
  Elf_Data *table = elf_getdata (elf_getscn (file->elf, header.sh_link), NULL);

  for (int i = 0; gelf_getrela (relocations, i, &relocation) != NULL; i++) {
    GElf_Sym entry;

    if (GELF_R_SYM (relocation.r_info) == 0 ||
        gelf_getsym (table, GELF_R_SYM (relocation.r_info), &entry) == NULL)
      continue;

    Import import = {relocation.r_offset, elf_strptr (file->elf, table_header.sh_link, entry.st_name)};

    if (import.name != NULL && *import.name != '\0')
      g_array_append_val (self->imports, import);
  }
}

/* "[endbr64] [bnd] jmp *SLOT(%rip)" */
static guint64
read_x86_stub (HvCursor code, guint64 address)
{
  if (hv_cursor_read_u32 (&code) != 0xfa1e0ff3)
    code.pos = 0;

  guint8 opcode = hv_cursor_read_u8 (&code);

  if (opcode == 0xf2)
    opcode = hv_cursor_read_u8 (&code);
  if (opcode != 0xff || hv_cursor_read_u8 (&code) != 0x25)
    return 0;

  gint32 distance = (gint32) hv_cursor_read_u32 (&code);

  return address + code.pos + (guint64) distance;
}

/* "[bti c] adrp x16, PAGE; ldr x17, [x16, OFFSET]" */
static guint64
read_aarch64_stub (HvCursor code, guint64 address)
{
  code.big_endian = FALSE;

  guint32 adrp = hv_cursor_read_u32 (&code);

  if (adrp == 0xd503245f) {
    adrp = hv_cursor_read_u32 (&code);
    address += 4;
  }

  guint32 ldr = hv_cursor_read_u32 (&code);
  guint64 pages = ((adrp >> 5) & 0x7ffff) << 2 | ((adrp >> 29) & 3);

  if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
    return 0;
  return (address & ~(guint64) 0xfff) + (((pages ^ 0x100000) - 0x100000) << 12) + ((ldr >> 10) & 0xfff) * 8;
}

/* Linkers differ in the size and order of stubs, so each is known by the slot that it jumps through. */
static void
read_stubs (HvSymbolTable *self, HvElfFile *file, const char *section_name)
{
  GElf_Shdr header;

  if ((file->machine != EM_X86_64 && file->machine != EM_AARCH64) ||
      gelf_getshdr (hv_elf_file_find_section (file, section_name), &header) == NULL)
    return;
  for (guint64 offset = 0; offset < header.sh_size; offset += 8) {
    guint64 address = header.sh_addr + offset;
    HvCursor code = hv_elf_file_get_memory (file, address);
    guint64 slot =
        file->machine == EM_X86_64 ? read_x86_stub (code, address) : read_aarch64_stub (code, address);
    HvSymbol stub = {.low = address,
                     .high = address + MIN (header.sh_size - offset, file->machine == EM_X86_64 ? 16 : 24),
                     .name = hv_symbol_table_find_import (self, slot),
                     .is_stub = TRUE,
                     .is_sized = TRUE};

    if (stub.name != NULL)
      g_array_append_val (self->symbols, stub);
  }
}

/* By address, and among the names of one function the public one last: "malloc" after "__libc_malloc". */
static int
compare_symbols (const void *a, const void *b)
{
  const HvSymbol *left = a;
  const HvSymbol *right = b;
  int order = hv_compare_u64 (a, b);

  if (order == 0)
    order = (int) strspn (right->name, "_") - (int) strspn (left->name, "_");
  if (order == 0)
    order = (left->binding != STB_LOCAL) - (right->binding != STB_LOCAL);
  if (order == 0)
    order = (left->binding == STB_GLOBAL) - (right->binding == STB_GLOBAL);
  return order != 0 ? order : strcmp (right->name, left->name);
}

static void
build_map (HvSymbolTable *self)
{
  HvSymbol *symbols = (HvSymbol *) self->symbols->data;
  guint n = self->symbols->len;
  guint64 next = G_MAXUINT64;

  g_array_sort (self->symbols, compare_symbols);
  for (guint i = n; i-- > 0;) {
    if (i + 1 < n && symbols[i + 1].low > symbols[i].low)
      next = symbols[i + 1].low;
    if (!symbols[i].is_sized)
      symbols[i].high = MIN (symbols[i].high, next);
  }
  /* Those with a size come second, so that a label within a function does not split it. */
  for (gboolean sized = FALSE; sized <= TRUE; sized++)
    for (guint i = 0; i < n; i++)
      if (symbols[i].is_sized == sized)
        hv_range_map_add (self->map, symbols[i].low, symbols[i].high, i);
}

HvSymbolTable *
hv_symbol_table_new (HvElfFile *binary, HvElfFile *debug_file, GError **error)
{
  g_autoptr (HvSymbolTable) self = g_new0 (HvSymbolTable, 1);

  self->symbols = g_array_new (FALSE, FALSE, sizeof (HvSymbol));
  self->imports = g_array_new (FALSE, FALSE, sizeof (Import));
  self->map = hv_range_map_new ();
  self->names = g_string_chunk_new (4096);
  if (!read_best_table (self, binary, debug_file, error))
    return NULL;
  read_imports (self, binary, ".rela.plt");
  read_imports (self, binary, ".rela.dyn");
  g_array_sort (self->imports, hv_compare_u64);
  read_stubs (self, binary, ".plt");
  read_stubs (self, binary, ".plt.sec");
  read_stubs (self, binary, ".plt.got");
  build_map (self);
  return g_steal_pointer (&self);
}

void
hv_symbol_table_free (HvSymbolTable *self)
{
  if (self == NULL)
    return;
  g_array_unref (self->symbols);
  g_array_unref (self->imports);
  hv_range_map_free (self->map);
  g_string_chunk_free (self->names);
  g_free (self);
}

const HvSymbol *
hv_symbol_table_find (HvSymbolTable *self, guint64 address)
{
  guint32 index;

  return hv_range_map_find (self->map, address, &index) ? &g_array_index (self->symbols, HvSymbol, index)
                                                        : NULL;
}

const char *
hv_symbol_table_find_import (HvSymbolTable *self, guint64 slot)
{
  guint n = hv_address_count_up_to (self->imports, slot);
  const Import *import = n > 0 ? &g_array_index (self->imports, Import, n - 1) : NULL;

  return import != NULL && import->slot == slot ? import->name : NULL;
}
