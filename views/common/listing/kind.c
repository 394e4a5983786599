#include "views/common/listing/kind.h"

#include "base/error.h"

const char *const hv_party_choice_titles[] = {"By rank", "By thread", "By node", NULL};

HvPartyLevel
hv_party_choice_get_level (HvPartyChoice choice)
{
  static const HvPartyLevel levels[] = {HV_BY_RANK, HV_BY_THREAD, HV_BY_NODE};

  return levels[choice];
}

const char *
hv_party_choice_get_noun (HvPartyChoice choice)
{
  static const char *const nouns[] = {"rank", "thread", "node"};

  return nouns[choice];
}

gboolean
hv_listing_choose_metric (const HvListing *self, HvMetricId *metric, GError **error)
{
  *metric = self->question.metric != HV_NONE ? self->question.metric
                                             : hv_profile_get_time_metric (self->question.profile);
  if (*metric == HV_NONE)
    return hv_fail (error, HV_ERROR_INVALID, "this run has no metric");

  const HvMetric *definition = &hv_db_get_metrics (self->db, NULL)[*metric];
  return definition->aggregation == HV_AGGREGATE_SUM ||
         hv_fail (error, HV_ERROR_INVALID, "the values of \"%s\" do not add up, so they make no summary",
                  definition->name);
}

char *
hv_listing_dup_metric_title (const HvListing *self, HvMetricId metric)
{
  HvUnit unit = hv_unit_parse (hv_db_get_metrics (self->db, NULL)[metric].unit);

  return self->question.metric == HV_NONE && unit.quantity == HV_QUANTITY_TIME
             ? g_strdup ("Time")
             : hv_chart_dup_measure_title (self->db, (HvMeasure){metric});
}

gboolean
hv_listing_require_cursor (const HvListing *self, GError **error)
{
  HvTraceInfo trace;

  return hv_require_trace (self->db, &trace, error) &&
         (self->question.cursor >= 0 ||
          hv_fail (error, HV_ERROR_INVALID, "click in the timeline to put the cursor on a moment"));
}

const char *
hv_listing_get_name (const HvListing *self, gboolean is_group, guint32 id)
{
  return is_group ? hv_coloring_get_group_title (self->question.coloring, id)
                  : hv_db_get_function_name (self->db, id);
}

HvColor
hv_listing_get_color (const HvListing *self, const HvTheme *theme, gboolean is_group, guint32 id)
{
  return is_group ? hv_coloring_get_group_color (self->question.coloring, id)
                  : hv_coloring_shade (self->question.coloring, theme, id);
}

void
hv_append_scope (GString *text, HvProfile *profile)
{
  HvDb *db = hv_profile_get_db (profile);
  g_autoptr (HvLocationSet) all = hv_location_set_new_all (db);

  if (!hv_time_range_is_whole (hv_profile_get_range (profile))) {
    g_autofree char *range = hv_time_range_describe (hv_profile_get_range (profile));

    g_string_append_printf (text, ", %s", range);
  }
  if (all->n != hv_profile_get_locations (profile)->n) {
    g_autofree char *locations = hv_location_set_describe (hv_profile_get_locations (profile), db);

    g_string_append (text, ", ");
    hv_chart_append_name (text, locations);
  }
}
