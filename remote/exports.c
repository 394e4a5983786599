#include "remote/exports.h"

/* `output` points to the call's. */
static gboolean
write_file (const HvProcedure *procedure, HvDb *db, gpointer call, HvOutput **output, const char *path,
            GCancellable *cancellable, GError **error)
{
  g_autoptr (HvOutput) file = *output = hv_output_new_export (path, db, cancellable, error);

  return file != NULL && hv_procedure_run (procedure, db, call, cancellable, error) &&
         hv_output_finish (file, error);
}

/* --- Profiles and traces --- */

typedef struct {
  HvProfile *profile;
  HvExportSpec spec;
  HvOutput *output;
  GStrv warnings;
} ExportCall;

static void
wire_metric (HvWire *wire, gpointer metric)
{
  hv_wire_id (wire, metric, HV_ID_METRIC);
}

static void
ask_export (HvWire *wire, gpointer data)
{
  ExportCall *call = data;
  HvViewSpec *view = &call->spec.view;

  hv_wire_profile (wire, &call->profile);
  hv_wire_output (wire, &call->output);
  HV_WIRE_ENUM (wire, &call->spec.format, HV_EXPORT_CHROME);
  HV_WIRE_ITEMS (wire, &call->spec.metrics, &call->spec.n_metrics, wire_metric);
  HV_WIRE_ENUM (wire, &view->view, HV_VIEW_FLAT);
  hv_wire_uint (wire, &view->flattening);
  hv_wire_uint (wire, &view->n_levels);
  HV_WIRE_ENUM (wire, &view->order, HV_ORDER_BY_COLUMN);
  hv_wire_boolean (wire, &view->reversed);
  if (view->order == HV_ORDER_BY_COLUMN)
    hv_wire_column (wire, &view->sort_column, HV_ID_METRIC);
  HV_WIRE_ITEMS (wire, &view->columns, &view->n_columns, hv_wire_column_item);
}

static gboolean
write_export (gpointer data, GCancellable *cancellable, GError **error)
{
  ExportCall *call = data;
  GPtrArray *warnings = g_ptr_array_new ();
  gboolean written = hv_export (call->profile, &call->spec, call->output, warnings, cancellable, error);

  g_ptr_array_add (warnings, NULL);
  call->warnings = (GStrv) g_ptr_array_free (warnings, FALSE);
  return written;
}

static void
wire_warnings (HvWire *wire, gpointer data)
{
  hv_wire_strv (wire, &((ExportCall *) data)->warnings);
}

static void
clear_export (gpointer data)
{
  g_clear_pointer (&((ExportCall *) data)->warnings, g_strfreev);
}

const HvProcedure hv_export_procedure = {"export",     sizeof (ExportCall), ask_export,
                                         write_export, wire_warnings,       clear_export};

gboolean
hv_fetch_export (HvProfile *profile, const HvExportSpec *spec, const char *path, GPtrArray *warnings,
                 GCancellable *cancellable, GError **error)
{
  ExportCall call = {profile, *spec};
  gboolean written = write_file (&hv_export_procedure, hv_profile_get_db (profile), &call, &call.output, path,
                                 cancellable, error);

  for (GStrv warning = call.warnings; written && *warning != NULL; warning++)
    g_ptr_array_add (warnings, g_strdup (*warning));
  clear_export (&call);
  return written;
}

/* --- The result of a query --- */

typedef struct {
  HvDb *db;
  const char *sql;
  HvOutput *output;
} QueryCall;

static void
ask_query (HvWire *wire, gpointer data)
{
  QueryCall *call = data;

  hv_wire_db (wire, &call->db);
  hv_wire_output (wire, &call->output);
  hv_wire_const_text (wire, &call->sql);
  hv_wire_require (wire, call->sql != NULL);
}

static gboolean
write_query (gpointer data, GCancellable *cancellable, GError **error)
{
  const QueryCall *call = data;
  g_autoptr (HvQuery) query = hv_query_new (call->db, call->sql, cancellable, error);

  return query != NULL && hv_export_query (query, HV_RECORDS_CSV, call->output, error);
}

const HvProcedure hv_query_export_procedure = {"query-export", sizeof (QueryCall), ask_query, write_query};

gboolean
hv_fetch_query_export (HvDb *db, const char *sql, const char *path, GCancellable *cancellable, GError **error)
{
  QueryCall call = {db, sql};

  return write_file (&hv_query_export_procedure, db, &call, &call.output, path, cancellable, error);
}
