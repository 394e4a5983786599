#include "remote/wire-outline.h"

#include "db/outline/parts.h"

#define MAX_COLUMNS 100000

static void
wire_row (HvWire *self, gpointer data)
{
  HvRow *row = data;

  hv_wire_uint (self, &row->id);
  hv_wire_uint (self, &row->parent);
  hv_wire_below (self, &row->depth, G_MAXINT32 >> 6);
  HV_WIRE_ENUM (self, &row->kind, HV_ROW_FILE);
  hv_wire_boolean (self, &row->expandable);
  hv_wire_boolean (self, &row->expanded);
  hv_wire_boolean (self, &row->hot);
  hv_wire_text (self, (char **) &row->name);
  hv_wire_text (self, (char **) &row->label);
  hv_wire_id (self, &row->function, HV_ID_FUNCTION | HV_ID_OR_NONE);
  hv_wire_below (self, &row->group, HV_N_GROUPS);
  hv_wire_id (self, &row->module, HV_ID_STRING);
  hv_wire_id (self, &row->file, HV_ID_STRING);
  hv_wire_uint (self, &row->line);
  hv_wire_id (self, &row->call_file, HV_ID_STRING);
  hv_wire_uint (self, &row->call_line);
  hv_wire_require (self, row->function != HV_NONE || row->kind == HV_ROW_ROOT || row->kind == HV_ROW_LINE ||
                             row->kind >= HV_ROW_MODULE);
}

static void
drop_texts (HvWire *self, const HvRow *row)
{
  hv_wire_drop (self, (gpointer) row->name, g_free);
  hv_wire_drop (self, (gpointer) row->label, g_free);
}

/* Keys are only compared. */
static void
wire_key (HvWire *self, gpointer data)
{
  HvKey *key = data;

  HV_WIRE_ENUM (self, &key->kind, HV_ROW_FILE);
  hv_wire_uint (self, &key->function);
  hv_wire_uint (self, &key->file);
  hv_wire_uint (self, &key->line);
}

void
hv_wire_target (HvWire *self, HvTarget **target)
{
  gboolean is_set = *target != NULL;
  HvTargetParts parts = is_set ? hv_target_get_parts (*target) : (HvTargetParts){0};

  hv_wire_boolean (self, &is_set);
  if (!is_set)
    return;
  hv_wire_uint (self, &parts.type);
  hv_wire_id (self, &parts.db_context, HV_ID_DB_CONTEXT);
  hv_wire_array (self, &parts.path, sizeof (HvKey), wire_key);
  wire_row (self, &parts.row);
  if (hv_wire_has_read (self)) {
    *target = hv_wire_keep (self, hv_target_new_from_parts (hv_wire_get_db (self), &parts),
                            (GDestroyNotify) hv_target_unref);
    hv_wire_require (self, *target != NULL);
  }
  hv_wire_drop (self, parts.path, (GDestroyNotify) g_array_unref);
  drop_texts (self, &parts.row);
}

void
hv_wire_page (HvWire *self, HvPage **page, guint n_columns)
{
  HvPage parts = *page != NULL ? **page : (HvPage){.n_columns = n_columns};

  hv_wire_uint (self, &parts.first);
  HV_WIRE_ITEMS (self, &parts.rows, &parts.n_rows, wire_row);
  hv_wire_doubles (self, &parts.values, (gsize) parts.n_rows * n_columns);
  hv_wire_doubles (self, &parts.totals, n_columns);
  if (hv_wire_has_read (self))
    *page = hv_page_copy (&parts, hv_wire_get_db (self));
  for (guint32 i = 0; i < parts.n_rows; i++)
    drop_texts (self, &parts.rows[i]);
  hv_wire_drop (self, parts.rows, g_free);
  hv_wire_drop (self, parts.values, g_free);
  hv_wire_drop (self, parts.totals, g_free);
}

void
hv_wire_columns (HvWire *self, GArray **columns)
{
  hv_wire_array (self, columns, sizeof (HvColumn), hv_wire_column_item);
  hv_wire_require (self, *columns == NULL || (*columns)->len <= MAX_COLUMNS);
}
