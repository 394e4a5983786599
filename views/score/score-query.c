#include "views/score/score-query.h"

#include "analysis/score/proposal.h"

typedef struct {
  HvDb *db;
  const char *filter;
  gboolean propose;
  HvScoreAnswer answer;
} Call;

static void
wire_question (HvWire *wire, gpointer data)
{
  Call *call = data;

  hv_wire_db (wire, &call->db);
  hv_wire_const_text (wire, &call->filter);
  hv_wire_require (wire, call->filter != NULL);
  hv_wire_boolean (wire, &call->propose);
}

static HvScore *
score_with (HvDb *db, const char *text, GCancellable *cancellable, GError **error)
{
  g_autoptr (HvScoreFilter) filter = hv_score_filter_parse (text, "filter", error);

  return filter != NULL ? hv_score_new (db, filter, 0, cancellable, error) : NULL;
}

static gboolean
run (gpointer data, GCancellable *cancellable, GError **error)
{
  Call *call = data;
  HvScoreAnswer *answer = &call->answer;
  g_autoptr (HvScore) before = call->propose ? score_with (call->db, call->filter, cancellable, error) : NULL;

  if (call->propose && before == NULL)
    return FALSE;
  answer->filter = call->propose && hv_score_count_proposed (before, HV_SCORE_DEFAULT_LIMITS) > 0
                       ? hv_score_propose (before, call->filter, HV_SCORE_DEFAULT_LIMITS)
                       : g_strdup (call->filter);
  answer->score = score_with (call->db, answer->filter, cancellable, error);
  if (answer->score == NULL)
    return FALSE;
  answer->n_regions = answer->score->regions->len;
  g_array_set_size (answer->score->regions, MIN (answer->n_regions, HV_SCORE_MAX_LISTED));
  return TRUE;
}

static void
wire_cost (HvWire *wire, HvScoreCost *cost)
{
  hv_wire_double (wire, &cost->bytes);
  hv_wire_double (wire, &cost->max_buf);
  hv_wire_double (wire, &cost->visits);
  hv_wire_double (wire, &cost->hits);
  hv_wire_double (wire, &cost->time);
}

static void
wire_region (HvWire *wire, gpointer data)
{
  HvScoreRegion *region = data;

  hv_wire_id (wire, &region->function, HV_ID_FUNCTION);
  HV_WIRE_ENUM (wire, &region->type, HV_N_SCORE_CLASSES - 1);
  HV_WIRE_ENUM (wire, &region->state, HV_SCORE_EXCLUDED_BY_FILE);
  wire_cost (wire, &region->cost);
  if (hv_wire_has_read (wire))
    hv_score_region_find_names (region, hv_wire_get_db (wire));
}

static void
wire_answer (HvWire *wire, gpointer data)
{
  HvScoreAnswer *answer = &((Call *) data)->answer;
  HvScore *score = HV_WIRE_STRUCT (wire, &answer->score);

  hv_wire_array (wire, &score->regions, sizeof (HvScoreRegion), wire_region);
  hv_wire_boolean (wire, &score->has_hits);
  hv_wire_uint (wire, &score->most_locations);
  for (HvScoreClass type = 0; type < HV_N_SCORE_CLASSES; type++) {
    wire_cost (wire, &score->classes[type]);
    wire_cost (wire, &score->remaining[type]);
  }
  hv_wire_uint (wire, &answer->n_regions);
  hv_wire_text (wire, &answer->filter);
}

static void
clear_answer (HvScoreAnswer *self)
{
  g_clear_pointer (&self->score, hv_score_free);
  g_clear_pointer (&self->filter, g_free);
}

static void
clear (gpointer data)
{
  clear_answer (&((Call *) data)->answer);
}

const HvProcedure hv_score_procedure = {"score", sizeof (Call), wire_question, run, wire_answer, clear};

HvScoreAnswer *
hv_fetch_score (HvDb *db, const char *filter, gboolean propose, GCancellable *cancellable, GError **error)
{
  Call call = {db, filter, propose};

  if (!hv_procedure_run (&hv_score_procedure, db, &call, cancellable, error))
    return NULL;
  return g_memdup2 (&call.answer, sizeof call.answer);
}

void
hv_score_answer_free (HvScoreAnswer *self)
{
  clear_answer (self);
  g_free (self);
}
