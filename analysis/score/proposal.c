#include "analysis/score/proposal.h"

gboolean
hv_score_proposes (const HvScore *score, const HvScoreRegion *region, HvScoreLimits limits)
{
  const HvScoreCost *cost = &region->cost;

  return region->type == HV_SCORE_USR && region->state == HV_SCORE_KEPT &&
         cost->max_buf * 100 >= limits.min_percent * score->remaining[HV_SCORE_ALL].max_buf &&
         cost->time * 1e9 <= (double) limits.max_visit_time * cost->visits;
}

guint
hv_score_count_proposed (const HvScore *score, HvScoreLimits limits)
{
  guint n = 0;

  for (guint i = 0; i < score->regions->len; i++)
    n += hv_score_proposes (score, &g_array_index (score->regions, HvScoreRegion, i), limits);
  return n;
}

static void
append_rule (GString *out, const HvScoreRegion *region)
{
  g_autofree char *name = g_strdelimit (g_strdup (region->name), "\r\n\\", ' ');

  g_string_append_printf (out, "    # %s: %s visits of %s each, %s of buffer\n    ", name,
                          hv_score_format_count (region->cost.visits).text,
                          hv_format_value (region->cost.time / region->cost.visits, "s").text,
                          hv_score_format_size (region->cost.max_buf).text);
  hv_score_filter_append_pattern (out, region->mangled);
  g_string_append_c (out, '\n');
}

char *
hv_score_propose (const HvScore *score, const char *base, HvScoreLimits limits)
{
  GString *out = g_string_new (base);

  hv_score_filter_begin_block (out);
  g_string_append_printf (out,
                          "  # Regions with at least %s%% of the largest buffer and at most %s a visit.\n"
                          "  EXCLUDE MANGLED\n",
                          hv_format_in_full (limits.min_percent).text,
                          hv_format_value ((double) limits.max_visit_time, "ns").text);
  for (guint i = 0; i < score->regions->len; i++) {
    const HvScoreRegion *region = &g_array_index (score->regions, HvScoreRegion, i);

    if (hv_score_proposes (score, region, limits))
      append_rule (out, region);
  }
  hv_score_filter_end_block (out);
  return g_string_free (out, FALSE);
}
