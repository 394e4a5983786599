#include "views/common/timeline.h"

struct _HvTimeline {
  GObject parent;
  HvRun *run;           /* which owns this */
  HvColoring *coloring; /* NULL until it is asked for */
  HvLocationSet *all;
  HvLocationSet *locations;
  HvLocationId location;
  HvPick pick;
};

G_DEFINE_FINAL_TYPE (HvTimeline, hv_timeline, G_TYPE_OBJECT)

static guint coloring_changed, location_changed, picked, reveal;

static void
drop_coloring (HvTimeline *self)
{
  g_clear_pointer (&self->coloring, hv_coloring_unref);
  g_signal_emit (self, coloring_changed, 0);
}

guint
hv_timeline_get_depth (HvTimeline *self)
{
  return (guint) hv_state_get_int (hv_run_get_state (self->run), HV_TIMELINE_STATE, "depth", 0, 0, G_MAXINT);
}

static GVariant *
dup_saved_colors (HvTimeline *self)
{
  GVariant *saved = hv_state_dup_variant (hv_run_get_state (self->run), HV_TIMELINE_STATE, "colors", "a{su}");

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
  int by = hv_state_get_int (hv_run_get_state (self->run), HV_TIMELINE_STATE, "color-by",
                             HV_COLOR_BY_FUNCTION, 0, HV_COLOR_BY_FUNCTION);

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
  hv_state_set_int (hv_run_get_state (self->run), HV_TIMELINE_STATE, "color-by", (int) by);
  drop_coloring (self);
}

void
hv_timeline_set_depth (HvTimeline *self, guint depth)
{
  hv_state_set_int (hv_run_get_state (self->run), HV_TIMELINE_STATE, "depth", (int) depth);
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
  hv_state_set_variant (hv_run_get_state (self->run), HV_TIMELINE_STATE, "colors",
                        g_variant_builder_end (&colors));
  drop_coloring (self);
}

gboolean
hv_timeline_has_group_colors (HvTimeline *self)
{
  g_autoptr (GVariant) saved = dup_saved_colors (self);

  return g_variant_n_children (saved) > 0;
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

void
hv_timeline_reveal_location (HvTimeline *self, HvLocationId location)
{
  hv_timeline_select_location (self, location);
  g_signal_emit (self, reveal, 0);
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

void
hv_timeline_set_pick (HvTimeline *self, const HvPick *pick)
{
  self->pick = *pick;
  hv_timeline_select_location (self, pick->location);
  hv_run_set_cursor (self->run, pick->time);
  g_signal_emit (self, picked, 0);
}

static void
finalize (GObject *object)
{
  HvTimeline *self = HV_TIMELINE (object);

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
  picked = add_signal ("picked");
  reveal = add_signal ("reveal");
}

static void
hv_timeline_init (HvTimeline *self)
{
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
  g_signal_connect_object (run, "search-changed", G_CALLBACK (drop_coloring), self, G_CONNECT_SWAPPED);
  return self;
}
