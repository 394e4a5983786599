#include "remote/queries.h"

#include "db/profile/totals.h"
#include "remote/wire-outline.h"

#include <string.h>

typedef struct {
  HvProfile *profile;
  HvMeasure measure;
  const HvContextId *contexts; /* NULL: the first `n` */
  guint32 n;
  GArray *columns;
  double *values; /* `n` */
} CostsCall;

static void
wire_values (HvWire *wire, gpointer data)
{
  CostsCall *call = data;

  hv_wire_doubles (wire, &call->values, call->n);
}

static void
clear (gpointer data)
{
  g_clear_pointer (&((CostsCall *) data)->values, g_free);
}

static double *
make_values (CostsCall *call)
{
  return call->values = g_new (double, (gsize) call->n + 1);
}

static gboolean
fetch_into (const HvProcedure *procedure, CostsCall *call, double *out, GCancellable *cancellable,
            GError **error)
{
  if (!hv_procedure_run (procedure, hv_profile_get_db (call->profile), call, cancellable, error))
    return FALSE;
  memcpy (out, call->values, call->n * sizeof *out);
  clear (call);
  return TRUE;
}

/* --- Contexts --- */

static void
wire_context (HvWire *wire, gpointer context)
{
  hv_wire_id (wire, context, HV_ID_CONTEXT);
}

static void
ask_contexts (HvWire *wire, gpointer data)
{
  CostsCall *call = data;
  gboolean is_listed = call->contexts != NULL;

  hv_wire_profile (wire, &call->profile);
  hv_wire_measure (wire, &call->measure, HV_ID_METRIC);
  hv_wire_boolean (wire, &is_listed);
  if (is_listed)
    HV_WIRE_ITEMS (wire, &call->contexts, &call->n, wire_context);
  else if (hv_wire_get_db (wire) != NULL)
    hv_wire_below (wire, &call->n, (guint64) hv_profile_get_tree (call->profile)->n + 1);
}

static gboolean
read_contexts (gpointer data, GCancellable *cancellable, GError **error)
{
  CostsCall *call = data;

  return hv_profile_read_contexts (call->profile, call->measure, call->contexts, call->n, make_values (call),
                                   cancellable, error);
}

const HvProcedure hv_contexts_procedure = {"contexts",    sizeof (CostsCall), ask_contexts,
                                           read_contexts, wire_values,        clear};

gboolean
hv_fetch_contexts (HvProfile *profile, HvMeasure measure, const HvContextId *contexts, gsize n, double *out,
                   GCancellable *cancellable, GError **error)
{
  return fetch_into (&hv_contexts_procedure, &(CostsCall){profile, measure, contexts, (guint32) n}, out,
                     cancellable, error);
}

/* --- Functions --- */

static void
ask_functions (HvWire *wire, gpointer data)
{
  CostsCall *call = data;

  hv_wire_profile (wire, &call->profile);
  hv_wire_measure (wire, &call->measure, HV_ID_METRIC);
}

static gboolean
read_functions (gpointer data, GCancellable *cancellable, GError **error)
{
  CostsCall *call = data;

  hv_db_get_functions (hv_profile_get_db (call->profile), &call->n);
  return hv_profile_read_functions (call->profile, call->measure, make_values (call), cancellable, error);
}

const HvProcedure hv_functions_procedure = {"functions",    sizeof (CostsCall), ask_functions,
                                            read_functions, wire_values,        clear};

gboolean
hv_fetch_functions (HvProfile *profile, HvMeasure measure, double *out, GCancellable *cancellable,
                    GError **error)
{
  CostsCall call = {profile, measure};

  hv_db_get_functions (hv_profile_get_db (profile), &call.n);
  return fetch_into (&hv_functions_procedure, &call, out, cancellable, error);
}

/* --- Metrics --- */

static guint32
count_totals (HvProfile *profile)
{
  guint32 n;

  hv_db_get_metrics (hv_profile_get_db (profile), &n);
  return 2 * n;
}

static void
ask_totals (HvWire *wire, gpointer data)
{
  hv_wire_profile (wire, &((CostsCall *) data)->profile);
}

static gboolean
read_totals (gpointer data, GCancellable *cancellable, GError **error)
{
  CostsCall *call = data;

  call->n = count_totals (call->profile);
  make_values (call);
  return hv_profile_read_metric_totals (call->profile, call->values, call->values + call->n / 2, cancellable,
                                        error);
}

const HvProcedure hv_metric_totals_procedure = {"metric-totals", sizeof (CostsCall), ask_totals,
                                                read_totals,     wire_values,        clear};

double *
hv_fetch_metric_totals (HvProfile *profile, GCancellable *cancellable, GError **error)
{
  CostsCall call = {profile, .n = count_totals (profile)};

  hv_procedure_run (&hv_metric_totals_procedure, hv_profile_get_db (profile), &call, cancellable, error);
  return call.values;
}

/* --- Statistics that a tree will need --- */

static void
ask_ahead (HvWire *wire, gpointer data)
{
  CostsCall *call = data;

  hv_wire_profile (wire, &call->profile);
  hv_wire_columns (wire, &call->columns);
}

static gboolean
read_ahead (gpointer data, GCancellable *cancellable, GError **error)
{
  const CostsCall *call = data;

  return hv_outline_prepare_statistics (call->profile, (const HvColumn *) (gpointer) call->columns->data,
                                        call->columns->len, cancellable, error);
}

const HvProcedure hv_ahead_procedure = {"ahead", sizeof (CostsCall), ask_ahead, read_ahead};

gboolean
hv_fetch_ahead (HvProfile *profile, GArray *columns, GCancellable *cancellable, GError **error)
{
  return hv_procedure_run (&hv_ahead_procedure, hv_profile_get_db (profile),
                           &(CostsCall){profile, .columns = columns}, cancellable, error);
}
