#include "views/timeline/timeline.h"

#include "views/common/asker.h"
#include "views/timeline/overlay.h"

#define GROUP "timeline"

struct _HvTimeline {
  GObject parent;
  HvRun *run;           /* which owns this */
  HvColoring *coloring; /* NULL until it is asked for */
  HvLocationSet *all;
  HvLocationSet *locations;
  HvLocationId location;
  HvPick pick;
  HvAsker *asker;
  HvFacts *facts;
};

G_DEFINE_FINAL_TYPE (HvTimeline, hv_timeline, G_TYPE_OBJECT)

static guint coloring_changed, location_changed, pick_changed;

static void
drop_coloring (HvTimeline *self)
{
  g_clear_pointer (&self->coloring, hv_coloring_unref);
  g_signal_emit (self, coloring_changed, 0);
}

guint
hv_timeline_get_depth (HvTimeline *self)
{
  return (guint) hv_state_get_int (hv_run_get_state (self->run), GROUP, "depth", 0, 0, G_MAXINT);
}

static GVariant *
dup_saved_colors (HvTimeline *self)
{
  GVariant *saved = hv_state_dup_variant (hv_run_get_state (self->run), GROUP, "colors", "a{su}");

  return saved != NULL ? saved : g_variant_ref_sink (g_variant_new ("a{su}", NULL));
}

HvColoring *
hv_timeline_get_coloring (HvTimeline *self)
{
  if (self->coloring != NULL)
    return self->coloring;

  g_autoptr (GVariant) saved = dup_saved_colors (self);
  guint n_colors = (guint) g_variant_n_children (saved);
  g_autofree HvGroupColor *colors = g_new (HvGroupColor, n_colors);
  int by = hv_state_get_int (hv_run_get_state (self->run), GROUP, "color-by", HV_COLOR_BY_FUNCTION, 0,
                             HV_COLOR_BY_FUNCTION);

  for (guint i = 0; i < n_colors; i++) {
    guint32 rgb;

    g_variant_get_child (saved, i, "{&su}", &colors[i].group, &rgb);
    colors[i].color = (HvColor) HV_RGB (rgb);
  }

  HvColoringSpec spec = {by, hv_timeline_get_depth (self), hv_run_get_search_text (self->run), colors,
                         n_colors};
  self->coloring = hv_coloring_new (hv_run_get_db (self->run), hv_run_get_grouping (self->run), &spec);
  return self->coloring;
}

void
hv_timeline_set_color_by (HvTimeline *self, HvColorBy by)
{
  hv_state_set_int (hv_run_get_state (self->run), GROUP, "color-by", (int) by);
  drop_coloring (self);
}

void
hv_timeline_set_depth (HvTimeline *self, guint depth)
{
  hv_state_set_int (hv_run_get_state (self->run), GROUP, "depth", (int) depth);
  drop_coloring (self);
}

void
hv_timeline_set_group_color (HvTimeline *self, const char *group, const HvColor *color)
{
  g_autoptr (GVariant) saved = dup_saved_colors (self);
  GVariantBuilder colors;
  GVariantIter iter;
  const char *name;
  guint32 rgb;

  g_variant_builder_init (&colors, G_VARIANT_TYPE ("a{su}"));
  for (g_variant_iter_init (&iter, saved); g_variant_iter_next (&iter, "{&su}", &name, &rgb);)
    if (group != NULL && !g_str_equal (name, group))
      g_variant_builder_add (&colors, "{su}", name, rgb);
  if (group != NULL)
    g_variant_builder_add (&colors, "{su}", group, hv_color_to_pixel (*color) & 0xffffff);
  hv_state_set_variant (hv_run_get_state (self->run), GROUP, "colors", g_variant_builder_end (&colors));
  drop_coloring (self);
}

gboolean
hv_timeline_has_group_colors (HvTimeline *self)
{
  g_autoptr (GVariant) saved = dup_saved_colors (self);

  return g_variant_n_children (saved) > 0;
}

HvMasterOptions
hv_timeline_get_event_options (HvTimeline *self)
{
  HvState *state = hv_run_get_state (self->run);

  return (HvMasterOptions){
      .hidden = (guint) hv_state_get_int (state, GROUP, "hidden-events", 0, 0, G_MAXINT),
      .arrow_colors = hv_state_get_int (state, GROUP, "arrows", HV_ARROWS_BY_SIZE, 0, HV_ARROWS_BY_TAG),
      .waits = (guint32) hv_state_get_int (state, GROUP, "waits", 0, 0, G_MAXINT),
      .critical_path = hv_state_get_boolean (state, GROUP, "critical-path", FALSE),
  };
}

void
hv_timeline_set_event_options (HvTimeline *self, const HvMasterOptions *options)
{
  hv_state_set_int (hv_run_get_state (self->run), GROUP, "hidden-events", (int) options->hidden);
  hv_state_set_int (hv_run_get_state (self->run), GROUP, "arrows", (int) options->arrow_colors);
  hv_state_set_int (hv_run_get_state (self->run), GROUP, "waits", (int) options->waits);
  hv_state_set_boolean (hv_run_get_state (self->run), GROUP, "critical-path", options->critical_path);
  g_signal_emit (self, coloring_changed, 0);
}

static void
follow_measure (HvTimeline *self)
{
  HvMetricId id = hv_run_get_measure (self->run).metric;
  const HvMetric *metric = id != HV_NONE ? &hv_db_get_metrics (hv_run_get_db (self->run), NULL)[id] : NULL;
  HvMasterOptions options = hv_timeline_get_event_options (self);

  if (metric == NULL || metric->origin != HV_ORIGIN_TRACE)
    return;
  options.critical_path |= g_str_has_prefix (metric->name, HV_METRIC_CRITICAL_PATH);
  if (hv_overlay_find_waits (metric->name) != 0)
    options.waits = hv_overlay_find_waits (metric->name);
  hv_timeline_set_event_options (self, &options);
}

HvLocationSet *
hv_timeline_get_locations (HvTimeline *self)
{
  return self->locations;
}

HvLocationId
hv_timeline_get_location (HvTimeline *self)
{
  return self->location;
}

void
hv_timeline_select_location (HvTimeline *self, HvLocationId location)
{
  if (location == self->location || !hv_location_set_contains (self->locations, location))
    return;
  self->location = location;
  g_signal_emit (self, location_changed, 0);
}

static void
follow_scope (HvTimeline *self)
{
  HvLocationSet *chosen = hv_run_get_scope (self->run).locations;
  G_GNUC_UNUSED g_autoptr (HvLocationSet) old = self->locations;

  if (old != NULL && hv_location_set_equal (old, chosen != NULL ? chosen : self->all))
    chosen = old;
  self->locations = hv_location_set_ref (chosen != NULL ? chosen : self->all);
  if (self->locations->n > 0 && !hv_location_set_contains (self->locations, self->location))
    hv_timeline_select_location (self, self->locations->ids[0]);
}

const HvPick *
hv_timeline_get_pick (HvTimeline *self)
{
  return &self->pick;
}

const HvFacts *
hv_timeline_get_facts (HvTimeline *self)
{
  return self->facts;
}

static void
select_context (HvTimeline *self, HvContextId frame)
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
  HvTimeline *self = owner;

  g_clear_pointer (&self->facts, hv_facts_free);
  self->facts = answer;
  if (error != NULL)
    hv_run_report_error (self->run, error);
  if (self->facts != NULL && self->facts->call.frame != HV_NONE)
    select_context (self, self->facts->call.frame);
  g_signal_emit (self, pick_changed, 0);
}

void
hv_timeline_set_pick (HvTimeline *self, const HvPick *pick)
{
  static const HvQuestionKind kind = {hv_facts_answer, take_facts, hv_facts_question_free,
                                      (GDestroyNotify) hv_facts_free};

  self->pick = *pick;
  hv_timeline_select_location (self, pick->location);
  hv_run_set_cursor (self->run, pick->time);
  hv_asker_cancel (self->asker);
  if (pick->time == HV_NO_CURSOR)
    take_facts (self, NULL, NULL);
  else
    hv_asker_ask (self->asker, &kind,
                  hv_facts_question_new (hv_run_get_db (self->run), hv_timeline_get_coloring (self), pick));
}

static void
finalize (GObject *object)
{
  HvTimeline *self = HV_TIMELINE (object);

  hv_asker_free (self->asker);
  g_clear_pointer (&self->facts, hv_facts_free);
  g_clear_pointer (&self->coloring, hv_coloring_unref);
  hv_location_set_unref (self->all);
  hv_location_set_unref (self->locations);
  G_OBJECT_CLASS (hv_timeline_parent_class)->finalize (object);
}

static guint
add_signal (const char *name)
{
  return g_signal_new (name, HV_TYPE_TIMELINE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
hv_timeline_class_init (HvTimelineClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
  coloring_changed = add_signal ("coloring-changed");
  location_changed = add_signal ("location-changed");
  pick_changed = add_signal ("pick-changed");
}

static void
hv_timeline_init (HvTimeline *self)
{
  self->asker = hv_asker_new (self);
  self->location = HV_NONE;
  self->pick = (HvPick){.location = HV_NONE, .time = HV_NO_CURSOR};
}

HvTimeline *
hv_timeline_get (HvRun *run)
{
  HvTimeline *self = g_object_get_data (G_OBJECT (run), "hv-timeline");

  if (self != NULL)
    return self;
  self = g_object_new (HV_TYPE_TIMELINE, NULL);
  self->run = run;
  self->all = hv_location_set_new_all (hv_run_get_db (run));
  follow_scope (self);
  g_object_set_data_full (G_OBJECT (run), "hv-timeline", self, g_object_unref);
  g_signal_connect_object (run, "scope-changed", G_CALLBACK (follow_scope), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (run, "grouping-changed", G_CALLBACK (drop_coloring), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (run, "metrics-changed", G_CALLBACK (drop_coloring), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (run, "measure-changed", G_CALLBACK (follow_measure), self, G_CONNECT_SWAPPED);
  follow_measure (self);
  g_signal_connect_object (run, "search-changed", G_CALLBACK (drop_coloring), self, G_CONNECT_SWAPPED);
  return self;
}
