#include "views/timeline/details.h"

#include "views/common/asker.h"
#include "views/timeline/overlay.h"

struct _HvDetails {
  GObject parent;
  HvRun *run; /* which owns this */
  HvAsker *asker;
  HvFacts *facts;
  gboolean is_reading;
  HvFactsFunc waiting_func;
  GObject *waiting; /* weak */
};

G_DEFINE_FINAL_TYPE (HvDetails, hv_details, G_TYPE_OBJECT)

static guint facts_changed;

HvMasterOptions
hv_details_get_event_options (HvDetails *self)
{
  HvState *state = hv_run_get_state (self->run);

  return (HvMasterOptions){
      .hidden = (guint) hv_state_get_int (state, HV_TIMELINE_STATE, "hidden-events", 0, 0, G_MAXINT),
      .arrow_colors =
          hv_state_get_int (state, HV_TIMELINE_STATE, "arrows", HV_ARROWS_BY_SIZE, 0, HV_ARROWS_BY_TAG),
      .waits = (guint32) hv_state_get_int (state, HV_TIMELINE_STATE, "waits", 0, 0, G_MAXINT),
      .critical_path = hv_state_get_boolean (state, HV_TIMELINE_STATE, "critical-path", FALSE),
  };
}

void
hv_details_set_event_options (HvDetails *self, const HvMasterOptions *options)
{
  hv_state_set_int (hv_run_get_state (self->run), HV_TIMELINE_STATE, "hidden-events", (int) options->hidden);
  hv_state_set_int (hv_run_get_state (self->run), HV_TIMELINE_STATE, "arrows", (int) options->arrow_colors);
  hv_state_set_int (hv_run_get_state (self->run), HV_TIMELINE_STATE, "waits", (int) options->waits);
  hv_state_set_boolean (hv_run_get_state (self->run), HV_TIMELINE_STATE, "critical-path",
                        options->critical_path);
  g_signal_emit_by_name (hv_timeline_get (self->run), "coloring-changed");
}

static void
follow_measure (HvDetails *self)
{
  HvMetricId id = hv_run_get_measure (self->run).metric;
  const HvMetric *metric = id != HV_NONE ? &hv_db_get_metrics (hv_run_get_db (self->run), NULL)[id] : NULL;
  HvMasterOptions options = hv_details_get_event_options (self);

  if (metric == NULL || metric->origin != HV_ORIGIN_TRACE)
    return;
  options.critical_path |= g_str_has_prefix (metric->name, HV_METRIC_CRITICAL_PATH);
  if (hv_overlay_find_waits (metric->name) != 0)
    options.waits = hv_overlay_find_waits (metric->name);
  hv_details_set_event_options (self, &options);
}

const HvFacts *
hv_details_get_facts (HvDetails *self)
{
  return self->facts;
}

void
hv_details_when_read (HvDetails *self, HvFactsFunc func, gpointer object)
{
  if (!self->is_reading) {
    func (object, self->facts);
    return;
  }
  self->waiting_func = func;
  g_set_weak_pointer (&self->waiting, object);
}

static void
select_context (HvDetails *self, HvContextId frame)
{
  HvProfile *profile = hv_run_get_profile (self->run);
  HvContextId context = hv_profile_map_context (profile, frame);
  g_autoptr (HvTarget) target = context != HV_NONE ? hv_target_new_context (profile, context) : NULL;

  if (target != NULL)
    hv_run_reveal_target (self->run, target, self);
}

static void
take_facts (gpointer owner, gpointer answer, const GError *error)
{
  HvDetails *self = owner;

  g_clear_pointer (&self->facts, hv_facts_free);
  self->facts = answer;
  self->is_reading = FALSE;
  if (error != NULL)
    hv_run_report_error (self->run, error);
  if (self->facts != NULL && self->facts->call.frame != HV_NONE)
    select_context (self, self->facts->call.frame);
  g_signal_emit (self, facts_changed, 0);

  GObject *waiting = self->waiting;
  g_clear_weak_pointer (&self->waiting);
  if (waiting != NULL)
    self->waiting_func (waiting, self->facts);
}

static void
follow_pick (HvDetails *self)
{
  static const HvQuestionKind kind = {hv_facts_answer, take_facts, hv_facts_question_free,
                                      (GDestroyNotify) hv_facts_free};
  HvTimeline *timeline = hv_timeline_get (self->run);
  const HvPick *pick = hv_timeline_get_pick (timeline);

  hv_asker_cancel (self->asker);
  g_clear_weak_pointer (&self->waiting);
  self->is_reading = TRUE;
  if (pick->time == HV_NO_CURSOR)
    take_facts (self, NULL, NULL);
  else
    hv_asker_ask (
        self->asker, &kind,
        hv_facts_question_new (hv_run_get_db (self->run), hv_timeline_get_coloring (timeline), pick));
}

static void
finalize (GObject *object)
{
  HvDetails *self = HV_DETAILS (object);

  hv_asker_free (self->asker);
  g_clear_weak_pointer (&self->waiting);
  g_clear_pointer (&self->facts, hv_facts_free);
  G_OBJECT_CLASS (hv_details_parent_class)->finalize (object);
}

static void
hv_details_class_init (HvDetailsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
  facts_changed =
      g_signal_new ("facts-changed", HV_TYPE_DETAILS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
hv_details_init (HvDetails *self)
{
  self->asker = hv_asker_new (self);
}

HvDetails *
hv_details_get (HvRun *run)
{
  HvDetails *self = g_object_get_data (G_OBJECT (run), "hv-details");

  if (self != NULL)
    return self;
  self = g_object_new (HV_TYPE_DETAILS, NULL);
  self->run = run;
  g_object_set_data_full (G_OBJECT (run), "hv-details", self, g_object_unref);
  g_signal_connect_object (run, "measure-changed", G_CALLBACK (follow_measure), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (hv_timeline_get (run), "picked", G_CALLBACK (follow_pick), self,
                           G_CONNECT_SWAPPED);
  follow_measure (self);
  follow_pick (self);
  return self;
}
