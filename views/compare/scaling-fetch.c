#include "views/compare/scaling-fetch.h"

typedef struct {
  HvProfile *profile;
  HvScalingQuestion question;
  HvScaling *scaling;
} Call;

static void
wire_question (HvWire *wire, gpointer data)
{
  Call *call = data;

  hv_wire_profile (wire, &call->profile);
  hv_wire_measure (wire, &call->question.measure, HV_ID_METRIC);
  HV_WIRE_ENUM (wire, &call->question.kind, HV_SCALING_WEAK);
  hv_wire_uint (wire, &call->question.first);
  hv_wire_uint (wire, &call->question.limit);
}

static gboolean
run (gpointer data, GCancellable *cancellable, GError **error)
{
  Call *call = data;

  return (call->scaling = hv_scaling_read (call->profile, &call->question, cancellable, error)) != NULL;
}

static void
wire_function (HvWire *wire, gpointer function)
{
  hv_wire_id (wire, function, HV_ID_FUNCTION);
}

static void
wire_answer (HvWire *wire, gpointer data)
{
  HvScaling *scaling = HV_WIRE_STRUCT (wire, &((Call *) data)->scaling);

  hv_wire_below (wire, &scaling->n_runs, HV_MAX_COMPARED_RUNS + 1);
  for (guint i = 0; i < scaling->n_runs; i++) {
    hv_wire_below (wire, &scaling->runs[i], scaling->n_runs);
    hv_wire_uint (wire, &scaling->sizes[i]);
  }
  hv_wire_uint (wire, &scaling->n_functions);
  HV_WIRE_ITEMS (wire, &scaling->functions, &scaling->n_rows, wire_function);
  hv_wire_require (wire, scaling->n_runs >= 2 && scaling->n_rows > 0);
  hv_wire_doubles (wire, &scaling->means, (gsize) scaling->n_rows * scaling->n_runs);
  hv_wire_doubles (wire, &scaling->losses, (gsize) scaling->n_rows * scaling->n_runs);
}

static void
clear (gpointer data)
{
  g_clear_pointer (&((Call *) data)->scaling, hv_scaling_free);
}

const HvProcedure hv_scaling_procedure = {"scaling", sizeof (Call), wire_question, run, wire_answer, clear};

HvScaling *
hv_fetch_scaling (HvProfile *profile, const HvScalingQuestion *question, GCancellable *cancellable,
                  GError **error)
{
  Call call = {profile, *question};

  g_return_val_if_fail (question->sizes == NULL, NULL);
  return hv_procedure_run (&hv_scaling_procedure, hv_profile_get_db (profile), &call, cancellable, error)
             ? call.scaling
             : NULL;
}
