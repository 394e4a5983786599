#include "views/common/run-private.h"

#define RANGE_PAUSE_MS 120

static void
change_scope (HvRun *self)
{
  hv_run_remake_profile (self);
  g_signal_emit_by_name (self, "scope-changed");
}

HvScope
hv_run_get_scope (HvRun *self)
{
  return hv_recipe_get_scope (self->wanted);
}

void
hv_run_set_locations (HvRun *self, HvLocationSet *locations)
{
  HvLocationSet *old = self->wanted->locations;

  if (old == locations || (old != NULL && locations != NULL && hv_location_set_equal (old, locations)))
    return;
  self->wanted->locations = locations != NULL ? hv_location_set_ref (locations) : NULL;
  g_clear_pointer (&old, hv_location_set_unref);
  change_scope (self);
}

void
hv_run_add_filter (HvRun *self, HvFilterAction action, const char *pattern)
{
  hv_recipe_add_filter (self->wanted, action, pattern);
  change_scope (self);
}

void
hv_run_remove_filter (HvRun *self, guint index)
{
  g_return_if_fail (index < self->wanted->filters->len);

  g_array_remove_index (self->wanted->filters, index);
  change_scope (self);
}

void
hv_run_set_fold_recursion (HvRun *self, gboolean fold)
{
  if (self->wanted->fold_recursion == !!fold)
    return;
  self->wanted->fold_recursion = !!fold;
  change_scope (self);
}

const HvTraceInfo *
hv_run_get_trace_info (HvRun *self)
{
  return &self->trace;
}

HvTimeRange
hv_run_get_whole_range (HvRun *self)
{
  return (HvTimeRange){self->trace.start, self->trace.end + (self->trace.present ? 1 : 0)};
}

gboolean
hv_run_has_range (HvRun *self)
{
  return !hv_time_range_is_whole (self->wanted->range);
}

HvTimeRange
hv_run_get_range (HvRun *self)
{
  return hv_run_has_range (self) ? self->wanted->range : hv_run_get_whole_range (self);
}

static gboolean
end_range_pause (gpointer data)
{
  HvRun *self = data;

  self->range_pause = 0;
  change_scope (self);
  return G_SOURCE_REMOVE;
}

void
hv_run_set_range (HvRun *self, HvTimeRange range)
{
  HvTimeRange whole = hv_run_get_whole_range (self);

  if (!self->trace.present)
    return;
  range = hv_time_range_spell_out (range);
  range.from = CLAMP (range.from, whole.from, whole.to - 1);
  range.to = CLAMP (range.to, range.from + 1, whole.to);
  if (hv_time_range_equal (range, hv_run_get_range (self)))
    return;

  self->wanted->range = hv_time_range_equal (range, whole) ? (HvTimeRange){0} : range;
  hv_asker_cancel (self->asker);
  g_clear_handle_id (&self->range_pause, g_source_remove);
  self->range_pause = g_timeout_add (RANGE_PAUSE_MS, end_range_pause, self);
  g_signal_emit_by_name (self, "range-changed");
}

void
hv_run_clear_range (HvRun *self)
{
  hv_run_set_range (self, (HvTimeRange){0});
}

gint64
hv_run_get_cursor (HvRun *self)
{
  return self->cursor;
}

void
hv_run_set_cursor (HvRun *self, gint64 time)
{
  if (time != HV_NO_CURSOR)
    time = CLAMP (time, self->trace.start, self->trace.end);
  if (!self->trace.present || time == self->cursor)
    return;
  self->cursor = time;
  g_signal_emit_by_name (self, "cursor-changed");
}

HvGrouping *
hv_run_get_grouping (HvRun *self)
{
  return self->grouping;
}

void
hv_run_set_group_rules (HvRun *self, const HvGroupRule *rules, guint n_rules)
{
  G_GNUC_UNUSED g_autoptr (HvGrouping) old = self->grouping;

  self->grouping = hv_grouping_new (self->base, rules, n_rules);
  hv_grouping_save (self->grouping, self->state);
  g_signal_emit_by_name (self, "grouping-changed");
}
