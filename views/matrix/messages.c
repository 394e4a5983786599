#include "views/matrix/messages.h"

#include "base/error.h"

gboolean
hv_check_has_messages (const HvTraceInfo *trace, GError **error)
{
  if (!trace->present)
    return hv_fail (error, HV_ERROR_INVALID,
                    "this run has no trace, and so no messages; measure an MPI program with Score-P and "
                    "SCOREP_ENABLE_TRACING=true");
  if (trace->n_messages > 0 || trace->n_unmatched_sends > 0 || trace->n_unmatched_receives > 0)
    return TRUE;
  return hv_fail (error, HV_ERROR_INVALID, "%s",
                  trace->n_samples > 0
                      ? "a sampled trace records no messages; use 'hpcview record --mpi', or Score-P with "
                        "SCOREP_ENABLE_TRACING=true"
                      : "this trace has no point-to-point messages; if the program sends any, measure with "
                        "p2p in SCOREP_MPI_ENABLE_GROUPS");
}

gboolean
hv_require_messages (HvDb *db, GError **error)
{
  HvTraceInfo trace;

  return hv_trace_get_info (db, &trace, error) && hv_check_has_messages (&trace, error);
}

HvLocationSet *
hv_get_message_locations (HvProfile *profile)
{
  g_autoptr (HvLocationSet) all = hv_location_set_new_all (hv_profile_get_db (profile));

  return all->n != hv_profile_get_locations (profile)->n ? hv_profile_get_locations (profile) : NULL;
}

HvMessageFilter
hv_listing_get_message_filter (const HvListing *self)
{
  const HvListingQuestion *question = &self->question;
  HvLocationSet *chosen = hv_get_message_locations (question->profile);

  return (HvMessageFilter){hv_profile_get_range (question->profile),
                           question->senders != NULL ? question->senders : chosen, question->receivers};
}

void
hv_listing_append_message_scope (const HvListing *self, GString *text)
{
  if (self->question.pair != NULL)
    g_string_append_printf (text, ", %s", self->question.pair);
  hv_append_scope (text, self->question.profile);
}

gboolean
hv_listing_fail_no_messages (const HvListing *self, const char *what, GError **error)
{
  g_autoptr (GString) scope = g_string_new (NULL);

  hv_listing_append_message_scope (self, scope);
  if (scope->len == 0)
    return hv_fail (error, HV_ERROR_INVALID, "no message was %s", what);
  return hv_fail (error, HV_ERROR_INVALID, "no message was %s (%s)", what, scope->str + 2);
}

HvNumberText
hv_flow_format (const HvFlow *flow, HvFlowFigure figure)
{
  return hv_format_value (hv_flow_get (flow, figure), hv_flow_figures[figure].unit);
}

static void
append_spread (GString *text, const char *title, const HvFlow *flow, HvFlowFigure min, HvFlowFigure mean,
               HvFlowFigure max)
{
  g_string_append_printf (text, "\n%s: %s", title, hv_flow_format (flow, mean).text);
  if (hv_flow_get (flow, min) != hv_flow_get (flow, max))
    g_string_append_printf (text, " on average, %s to %s", hv_flow_format (flow, min).text,
                            hv_flow_format (flow, max).text);
}

void
hv_flow_describe (const HvFlow *flow, GString *text)
{
  g_string_append_c (text, '\n');
  hv_flow_append_totals (flow, text);
  append_spread (text, "Size", flow, HV_FLOW_MIN_SIZE, HV_FLOW_MEAN_SIZE, HV_FLOW_MAX_SIZE);
  if (flow->n_matched > 0)
    append_spread (text, "Time", flow, HV_FLOW_MIN_TIME, HV_FLOW_MEAN_TIME, HV_FLOW_MAX_TIME);
  if (flow->n_matched > 1)
    g_string_append_printf (text, "\nTotal time: %s", hv_flow_format (flow, HV_FLOW_TIME).text);
  if (hv_flow_format (flow, HV_FLOW_BANDWIDTH).text[0] != '\0')
    g_string_append_printf (text, "\nBandwidth: %s", hv_flow_format (flow, HV_FLOW_BANDWIDTH).text);
  if (flow->n_matched < flow->count)
    g_string_append_printf (text, "\nNever received: %" G_GINT64_FORMAT, flow->count - flow->n_matched);
}

void
hv_flow_append_totals (const HvFlow *flow, GString *text)
{
  hv_append_count (text, flow->count, "message");
  if (flow->count > 0)
    g_string_append_printf (text, ", %s", hv_flow_format (flow, HV_FLOW_BYTES).text);
}
