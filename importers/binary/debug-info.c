#include "importers/binary/debug-info.h"

#include "base/error.h"
#include "importers/binary/debug-file.h"
#include "importers/binary/line-table.h"

typedef struct {
  Dwarf_Die die;
  GPtrArray *scopes; /* NULL until the unit is read */
  HvRangeMap *scope_map;
  GArray *rows;
  HvRangeMap *row_map;
} Unit;

struct _HvDebugInfo {
  HvElfFile *file;
  Dwarf *dwarf;
  HvElfFile *shared_file;
  Dwarf *shared_dwarf;
  HvCursor line_section;
  HvSourceNames *names;
  GArray *units;
  HvRangeMap *unit_map;
  GHashTable *noreturn;
  char *warning;
};

typedef struct {
  HvDebugInfo *info;
  Unit *unit;
  GArray *ranges;
} UnitReader;

static void
warn (HvDebugInfo *self, Dwarf_Die *die, const char *fault)
{
  if (self->warning == NULL)
    self->warning = g_strdup_printf ("%s: %s, at offset %" G_GUINT64_FORMAT " of its debug information",
                                     self->file->path, fault, (guint64) dwarf_dieoffset (die));
}

/* Linkers leave the entries of the functions that they discard, with addresses at which there is no code. */
static void
read_ranges (HvDebugInfo *self, Dwarf_Die *die, GArray *ranges)
{
  Dwarf_Addr base;
  HvAddressRange range;
  ptrdiff_t next = 0;

  g_array_set_size (ranges, 0);
  while ((next = dwarf_ranges (die, next, &base, &range.low, &range.high)) > 0)
    if (range.low < range.high && hv_range_map_find (self->file->code, range.low, NULL))
      g_array_append_val (ranges, range);
  if (next < 0 && dwarf_hasattr (die, DW_AT_ranges))
    warn (self, die, "a list of addresses is damaged");
}

static void
map_ranges (HvRangeMap *map, GArray *ranges, guint32 value)
{
  for (guint i = 0; i < ranges->len; i++) {
    const HvAddressRange *range = &g_array_index (ranges, HvAddressRange, i);

    hv_range_map_add (map, range->low, range->high, value);
  }
}

/* Scopes are numbered from 1 here. The result is 0 for an entry without code. */
static guint32
add_scope (UnitReader *reader, Dwarf_Die *die, guint32 parent)
{
  GPtrArray *scopes = reader->unit->scopes;

  read_ranges (reader->info, die, reader->ranges);
  if (reader->ranges->len == 0)
    return 0;

  HvDebugScope *scope = g_new0 (HvDebugScope, 1);

  scope->die = *die;
  scope->parent = parent > 0 ? scopes->pdata[parent - 1] : NULL;
  scope->depth = parent > 0 ? scope->parent->depth + 1 : 0;
  map_ranges (reader->unit->scope_map, reader->ranges, scopes->len);
  g_ptr_array_add (scopes, scope);
  return scopes->len;
}

static void
note_noreturn (HvDebugInfo *self, Dwarf_Die *die)
{
  const char *name = hv_die_get_link_name (die);

  if (name == NULL && dwarf_hasattr (die, DW_AT_external))
    name = hv_die_get_string (die, DW_AT_name);
  if (name != NULL)
    g_hash_table_add (self->noreturn, (gpointer) name);
}

static guint32
read_entry (Dwarf_Die *die, guint32 parent, gpointer data)
{
  UnitReader *reader = data;

  switch (dwarf_tag (die)) {
  case DW_TAG_subprogram:
    if (dwarf_hasattr (die, DW_AT_noreturn))
      note_noreturn (reader->info, die);
    return add_scope (reader, die, 0);
  case DW_TAG_inlined_subroutine: {
    guint32 scope = parent > 0 ? add_scope (reader, die, parent) : 0;

    return scope > 0 ? scope : parent;
  }
  case DW_TAG_enumeration_type:
  case DW_TAG_subroutine_type:
  case DW_TAG_call_site:
  case DW_TAG_GNU_call_site:
    return HV_DIE_SKIP_CHILDREN;
  default:
    return parent;
  }
}

static void
read_scopes (HvDebugInfo *self, Unit *unit)
{
  g_autoptr (GArray) ranges = g_array_new (FALSE, FALSE, sizeof (HvAddressRange));
  UnitReader reader = {self, unit, ranges};
  Dwarf_Die split = {0};
  guint8 type = 0;

  unit->scopes = g_ptr_array_new_with_free_func (g_free);
  unit->scope_map = hv_range_map_new ();
  dwarf_cu_info (unit->die.cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
  if (type == DW_UT_skeleton && split.addr == NULL)
    warn (self, &unit->die, "a .dwo file is missing or of another build");
  if (!hv_die_walk (type == DW_UT_skeleton && split.addr != NULL ? &split : &unit->die, read_entry, &reader))
    warn (self, &unit->die, "a compilation unit is damaged");
}

static void
read_lines (HvDebugInfo *self, Unit *unit)
{
  Dwarf_Attribute attribute;
  Dwarf_Word offset;

  if (unit->rows != NULL)
    return;
  unit->rows = g_array_new (FALSE, FALSE, sizeof (HvLineRow));
  unit->row_map = hv_range_map_new ();
  if (dwarf_attr (&unit->die, DW_AT_stmt_list, &attribute) == NULL)
    return;
  if (dwarf_formudata (&attribute, &offset) != 0 ||
      !hv_line_table_read (self->line_section, offset, self->file->code, unit->rows) ||
      (unit->rows->len > 0 &&
       hv_source_names_get_file (self->names, unit->die.cu, g_array_index (unit->rows, HvLineRow, 0).file) ==
           NULL)) {
    warn (self, &unit->die, "a table of lines is damaged");
    g_array_set_size (unit->rows, 0);
  }
  for (guint i = 0; i < unit->rows->len; i++) {
    const HvLineRow *row = &g_array_index (unit->rows, HvLineRow, i);

    hv_range_map_add (unit->row_map, row->low, row->high, i);
  }
}

static void
clear_unit (gpointer data)
{
  Unit *unit = data;

  g_clear_pointer (&unit->rows, g_array_unref);
  hv_range_map_free (unit->row_map);
  hv_range_map_free (unit->scope_map);
  for (guint i = 0; unit->scopes != NULL && i < unit->scopes->len; i++)
    g_free ((gpointer) ((HvDebugScope *) unit->scopes->pdata[i])->site);
  g_clear_pointer (&unit->scopes, g_ptr_array_unref);
}

/* By the units' own ranges, since .debug_aranges is often missing, or covers one compiler's units only. */
static void
map_units (HvDebugInfo *self)
{
  g_autoptr (GArray) ranges = g_array_new (FALSE, FALSE, sizeof (HvAddressRange));

  /* Backwards: of the copies of an inline function that several units claim, the linker kept the first. */
  for (guint i = self->units->len; i-- > 0;) {
    Unit *unit = &g_array_index (self->units, Unit, i);

    read_ranges (self, &unit->die, ranges);
    map_ranges (self->unit_map, ranges, i);
    if (ranges->len > 0)
      continue;
    /* DWARF 2 cannot give the ranges of a unit that lies in several sections. */
    read_lines (self, unit);
    for (guint k = 0; k < unit->rows->len; k++) {
      const HvLineRow *row = &g_array_index (unit->rows, HvLineRow, k);

      hv_range_map_add (self->unit_map, row->low, row->high, i);
    }
  }
}

static gboolean
list_units (HvDebugInfo *self, GError **error)
{
  Dwarf_CU *handle = NULL;
  Unit unit = {0};
  guint8 type;
  int status;

  while ((status = dwarf_get_units (self->dwarf, handle, &handle, NULL, &type, &unit.die, NULL)) == 0) {
    if (unit.die.addr == NULL || dwarf_tag (&unit.die) == DW_TAG_invalid)
      break;
    if (type == DW_UT_compile || type == DW_UT_skeleton)
      g_array_append_val (self->units, unit);
  }
  return status > 0 || hv_fail_corrupt (error, self->file->path, "its list of compilation units is damaged");
}

static Dwarf *
begin_dwarf (HvElfFile *file, GError **error)
{
  if (!hv_elf_file_unpack_debug (file, error))
    return NULL;

  Dwarf *dwarf = dwarf_begin_elf (file->elf, DWARF_C_READ, NULL);

  if (dwarf == NULL)
    hv_fail_corrupt (error, file->path, "cannot read its debug information: %s", dwarf_errmsg (-1));
  return dwarf;
}

/* Left to itself, libdw would take any file of the right name, of whatever build. */
static gboolean
attach_shared_file (HvDebugInfo *self, GError **error)
{
  GError *failure = NULL;

  self->shared_file = hv_debug_file_find_shared (self->file, self->dwarf, &failure);
  if (self->shared_file != NULL)
    self->shared_dwarf = begin_dwarf (self->shared_file, &failure);
  if (failure != NULL) {
    g_propagate_error (error, failure);
    return FALSE;
  }
  if (self->shared_dwarf != NULL)
    dwarf_setalt (self->dwarf, self->shared_dwarf);
  return TRUE;
}

HvDebugInfo *
hv_debug_info_new (HvElfFile *file, HvSourceNames *names, GError **error)
{
  g_autoptr (HvDebugInfo) self = g_new0 (HvDebugInfo, 1);

  self->file = file;
  self->names = names;
  self->units = g_array_new (FALSE, FALSE, sizeof (Unit));
  g_array_set_clear_func (self->units, clear_unit);
  self->unit_map = hv_range_map_new ();
  self->noreturn = g_hash_table_new (g_str_hash, g_str_equal);
  self->dwarf = begin_dwarf (file, error);
  if (self->dwarf == NULL || !attach_shared_file (self, error) || !list_units (self, error))
    return NULL;
  self->line_section = hv_elf_file_get_debug_section (file, "line");
  map_units (self);
  return g_steal_pointer (&self);
}

void
hv_debug_info_free (HvDebugInfo *self)
{
  if (self == NULL)
    return;
  g_array_unref (self->units);
  hv_range_map_free (self->unit_map);
  g_hash_table_unref (self->noreturn);
  dwarf_end (self->dwarf);
  dwarf_end (self->shared_dwarf);
  hv_elf_file_close (self->shared_file);
  g_free (self->warning);
  g_free (self);
}

HvDebugPlace
hv_debug_info_find (HvDebugInfo *self, guint64 address)
{
  HvDebugPlace place = {0};
  guint32 index;

  if (!hv_range_map_find (self->unit_map, address, &index))
    return place;

  Unit *unit = &g_array_index (self->units, Unit, index);

  if (unit->scopes == NULL) {
    read_scopes (self, unit);
    read_lines (self, unit);
  }
  if (hv_range_map_find (unit->scope_map, address, &index))
    place.scope = unit->scopes->pdata[index];
  if (hv_range_map_find (unit->row_map, address, &index)) {
    const HvLineRow *row = &g_array_index (unit->rows, HvLineRow, index);

    place.file = hv_source_names_get_file (self->names, unit->die.cu, row->file);
    place.line = place.file != NULL ? row->line : 0;
  }
  return place;
}

const HvSite *
hv_debug_info_get_site (HvDebugInfo *self, HvDebugScope *scope)
{
  if (scope->site != NULL)
    return scope->site;

  HvSite *site = g_new0 (HvSite, 1);
  Dwarf_Die *die = &scope->die;

  site->kind = scope->parent != NULL ? HV_SITE_INLINED : HV_SITE_FUNCTION;
  site->name = hv_source_names_get_function (self->names, die);
  site->link_name = hv_source_names_keep (self->names, hv_die_get_link_name (die));
  site->file = hv_source_names_get_file_of (self->names, die, DW_AT_decl_file);
  site->line = hv_die_get_number (die, DW_AT_decl_line);
  if (scope->parent != NULL) {
    site->call_file = hv_source_names_get_file_of (self->names, die, DW_AT_call_file);
    site->call_line = hv_die_get_number (die, DW_AT_call_line);
  }
  scope->site = site;
  return site;
}

GArray *
hv_debug_info_list_ranges (HvDebugInfo *self, HvDebugScope *scope)
{
  GArray *ranges = g_array_new (FALSE, FALSE, sizeof (HvAddressRange));

  read_ranges (self, &scope->die, ranges);
  return ranges;
}

gboolean
hv_debug_info_is_noreturn (HvDebugInfo *self, const char *link_name)
{
  return g_hash_table_contains (self->noreturn, link_name);
}

const char *
hv_debug_info_get_warning (HvDebugInfo *self)
{
  return self->warning;
}
