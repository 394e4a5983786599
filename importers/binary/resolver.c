#include "importers/binary/resolver.h"

#include "base/error.h"
#include "importers/binary/debug-file.h"
#include "importers/binary/source-loops.h"

typedef struct {
  HvSite site;
  HvSourceLoops *loops; /* NULL if it has none */
} Function;

struct _HvResolver {
  HvElfFile *binary;
  HvElfFile *debug_file; /* NULL unless there is a separate one */
  HvSymbolTable *symbols;
  HvSourceNames *names;
  HvDebugInfo *info;          /* NULL without DWARF */
  GError *warning;            /* why there is none, if there should be */
  HvLoopContext loop_context; /* without a disassembler if loops cannot be found */
  GHashTable *functions;      /* by their HvDebugScope, or else their HvSymbol */
  GArray *sites;              /* the last answer */
};

static void
free_function (gpointer data)
{
  Function *function = data;

  hv_source_loops_free (function->loops);
  g_free (function);
}

static gboolean
check_linked (HvElfFile *binary, GError **error)
{
  GElf_Ehdr header;

  if (gelf_getehdr (binary->elf, &header) != NULL && (header.e_type == ET_EXEC || header.e_type == ET_DYN))
    return TRUE;
  return hv_fail (error, HV_ERROR_UNSUPPORTED, "%s: an ELF file, but not a linked program or library",
                  binary->path);
}

static void
prepare_loops (HvResolver *self)
{
  HvDisassembler *disassembler = hv_disassembler_new (self->binary);

  if (disassembler != NULL)
    self->loop_context = (HvLoopContext){self->binary, self->info, disassembler,
                                         hv_noreturn_new (disassembler, self->symbols, self->info)};
}

HvResolver *
hv_resolver_new (const char *path, GError **error)
{
  g_autoptr (HvResolver) self = g_new0 (HvResolver, 1);

  self->names = hv_source_names_new ();
  self->functions = g_hash_table_new_full (NULL, NULL, NULL, free_function);
  self->sites = g_array_sized_new (FALSE, FALSE, sizeof (HvSite), 16);
  self->binary = hv_elf_file_open (path, error);
  if (self->binary == NULL || !check_linked (self->binary, error))
    return NULL;
  if (!hv_elf_file_has_debug_info (self->binary))
    self->debug_file = hv_debug_file_find (self->binary, &self->warning);
  self->symbols = hv_symbol_table_new (self->binary, self->debug_file, error);
  if (self->symbols == NULL)
    return NULL;

  HvElfFile *described = self->debug_file != NULL ? self->debug_file : self->binary;

  if (hv_elf_file_has_debug_info (described))
    self->info = hv_debug_info_new (described, self->names, &self->warning);
  if (self->info != NULL)
    prepare_loops (self);
  return g_steal_pointer (&self);
}

void
hv_resolver_free (HvResolver *self)
{
  if (self == NULL)
    return;
  g_array_unref (self->sites);
  g_hash_table_unref (self->functions);
  g_clear_pointer (&self->loop_context.noreturn, hv_noreturn_free);
  hv_disassembler_free (self->loop_context.disassembler);
  g_clear_error (&self->warning);
  hv_debug_info_free (self->info);
  hv_source_names_free (self->names);
  hv_symbol_table_free (self->symbols);
  hv_elf_file_close (self->debug_file);
  hv_elf_file_close (self->binary);
  g_free (self);
}

const char *
hv_resolver_get_warning (HvResolver *self)
{
  if (self->warning != NULL)
    return self->warning->message;
  return self->info != NULL ? hv_debug_info_get_warning (self->info) : NULL;
}

static HvDebugPlace
find_place (HvResolver *self, guint64 address)
{
  return self->info != NULL ? hv_debug_info_find (self->info, address) : (HvDebugPlace){0};
}

static void
name_after_symbol (HvResolver *self, HvSite *site, const HvSymbol *symbol)
{
  site->link_name = hv_source_names_keep (self->names, symbol->name);
  /* A mangled name has the parameters, which tell overloads apart. */
  if (site->name == NULL || g_str_has_prefix (symbol->name, "_Z"))
    site->name = hv_source_names_demangle (self->names, symbol->name);
  if (symbol->is_stub) {
    g_autofree char *name = g_strconcat (site->name, "@plt", NULL);
    g_autofree char *link_name = g_strconcat (site->link_name, "@plt", NULL);

    site->name = hv_source_names_keep (self->names, name);
    site->link_name = hv_source_names_keep (self->names, link_name);
  }
}

/* Clang before 17 gives all OpenMP bodies of a program the same few names. */
static void
name_openmp_body (HvResolver *self, HvSite *site)
{
  if (site->name == NULL || site->file == NULL || !g_str_has_prefix (site->name, ".omp_outlined."))
    return;

  g_autofree char *file = g_path_get_basename (site->file);
  g_autofree char *name = g_strdup_printf ("omp_outlined at %s:%u", file, site->line);

  site->name = hv_source_names_keep (self->names, name);
}

/* Adds what DWARF leaves out, from the symbol and the line at the function's entry. */
static void
complete_function (HvResolver *self, HvSite *site, guint64 entry)
{
  const HvSymbol *symbol = hv_symbol_table_find (self->symbols, entry);

  if (site->link_name == NULL && symbol != NULL && (symbol->low == entry || site->name == NULL))
    name_after_symbol (self, site, symbol);
  if (site->name == NULL) {
    g_autofree char *name = g_strdup_printf ("<unknown function 0x%" G_GINT64_MODIFIER "x>", entry);

    site->name = hv_source_names_keep (self->names, name);
  }
  if (site->file == NULL || site->line == 0) {
    HvDebugPlace place = find_place (self, entry);
    const HvSite *call = NULL;

    for (HvDebugScope *scope = place.scope; scope != NULL && scope->parent != NULL; scope = scope->parent)
      call = hv_debug_info_get_site (self->info, scope);
    site->file = call != NULL ? call->call_file : place.file;
    site->line = call != NULL ? call->call_line : place.line;
  }
  name_openmp_body (self, site);
}

/* Of `scope` if there is one, and else of `symbol`. */
static Function *
make_function (HvResolver *self, HvDebugScope *scope, const HvSymbol *symbol)
{
  Function *function = g_new0 (Function, 1);
  g_autoptr (GArray) ranges = NULL;

  if (scope != NULL) {
    function->site = *hv_debug_info_get_site (self->info, scope);
    ranges = hv_debug_info_list_ranges (self->info, scope);
  } else {
    HvAddressRange range = {symbol->low, symbol->high};

    function->site.kind = HV_SITE_FUNCTION;
    name_after_symbol (self, &function->site, symbol);
    ranges = g_array_new (FALSE, FALSE, sizeof (HvAddressRange));
    g_array_append_val (ranges, range);
  }
  complete_function (self, &function->site, g_array_index (ranges, HvAddressRange, 0).low);
  /* A loop is known by its line, so code without lines has none. */
  if (self->loop_context.disassembler != NULL && function->site.file != NULL)
    function->loops = hv_source_loops_new (&self->loop_context, &function->site, ranges);
  return function;
}

static Function *
find_function (HvResolver *self, HvDebugScope *scope, guint64 address)
{
  while (scope != NULL && scope->parent != NULL)
    scope = scope->parent;

  const HvSymbol *symbol = scope == NULL ? hv_symbol_table_find (self->symbols, address) : NULL;
  gpointer key = scope != NULL ? (gpointer) scope : (gpointer) symbol;
  Function *function = g_hash_table_lookup (self->functions, key);

  if (function == NULL && key != NULL) {
    function = make_function (self, scope, symbol);
    g_hash_table_insert (self->functions, key, function);
  }
  return function;
}

static void
add_inlined (HvResolver *self, HvDebugScope *scope)
{
  HvSite site = *hv_debug_info_get_site (self->info, scope);

  if (site.name == NULL)
    site.name = "<unknown inlined function>";
  name_openmp_body (self, &site);
  g_array_append_val (self->sites, site);
}

/* Adds those of `loop` and the loops around it that are written in `scope`, and returns the next. An
 * instruction that was moved into an inlined loop from outside its call keeps its own chain of calls, and so
 * skips that loop. */
static const HvSourceLoop *
add_loops (HvResolver *self, const HvSourceLoop *loop, const HvDebugScope *scope)
{
  for (; loop != NULL; loop = loop->parent) {
    HvSite site = {.kind = HV_SITE_LOOP, .file = loop->file, .line = loop->line};

    if (scope != NULL && (loop->scope == NULL || loop->scope->depth < scope->depth))
      break;
    if (loop->scope == scope && loop->line > 0)
      g_array_append_val (self->sites, site);
  }
  return loop;
}

static void
reverse_sites (GArray *array)
{
  HvSite *sites = (HvSite *) array->data;

  for (guint i = 0; i < array->len / 2; i++) {
    HvSite outer = sites[array->len - 1 - i];

    sites[array->len - 1 - i] = sites[i];
    sites[i] = outer;
  }
}

const HvSite *
hv_resolver_find (HvResolver *self, guint64 address, guint *n_sites)
{
  HvDebugPlace place = find_place (self, address);
  Function *function = find_function (self, place.scope, address);

  g_array_set_size (self->sites, 0);
  if (function != NULL) {
    HvSite line = {.kind = HV_SITE_LINE, .file = place.file, .line = place.line};
    const HvSourceLoop *loop =
        function->loops != NULL ? hv_source_loops_find (function->loops, address) : NULL;

    if (place.line > 0)
      g_array_append_val (self->sites, line);
    for (HvDebugScope *scope = place.scope; scope != NULL && scope->parent != NULL; scope = scope->parent) {
      loop = add_loops (self, loop, scope);
      add_inlined (self, scope);
    }
    add_loops (self, loop, NULL);
    g_array_append_val (self->sites, function->site);
    reverse_sites (self->sites);
  }
  *n_sites = self->sites->len;
  return (const HvSite *) self->sites->data;
}
