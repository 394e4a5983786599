#include "cli/view-options.h"

#include "cli/terminal.h"

#define MAX_NAMED_BLANKS 8
#define GROUP_BY_FUNCTION 2

HvViewOptions *
hv_view_options_new (HvParser *parser, const char *views)
{
  HvViewOptions *self = g_new (HvViewOptions, 1);
  const HvOption options[] = {
      {"view", 0, views, hv_option_choice, &self->view, "what to show (default: top-down)"},
      {"metric", 'm', "NAME", hv_option_list, &self->metric_names, "show this metric; may be repeated"},
      {"depth", 0, "N", hv_option_count, &self->depth, "only N levels below the top row"},
      {"group-by", 0, "module|file|function", hv_option_choice, &self->group_by,
       "the flat view's first level (default: function)"},
      {"stats", 0, NULL, hv_option_flag, &self->statistics, "add min, mean, max, stddev and imbalance"},
      {"sort", 0, "inclusive|exclusive|name|none|min|mean|max|stddev|imbalance", hv_option_choice,
       &self->sort, "order rows by this, of the first metric"},
      {NULL},
  };

  *self = (HvViewOptions){.depth = G_MAXUINT,
                          .group_by = GROUP_BY_FUNCTION,
                          .sort = HV_SORT_OPTION_UNSET,
                          .metrics = g_array_new (FALSE, FALSE, sizeof (HvMetricId))};
  hv_parser_add (parser, options);
  return self;
}

void
hv_view_options_free (HvViewOptions *self)
{
  g_strfreev (self->metric_names);
  g_array_unref (self->metrics);
  g_clear_pointer (&self->columns, g_array_unref);
  g_free (self);
}

gboolean
hv_view_options_shape_rows (const HvViewOptions *self)
{
  return self->view != HV_VIEW_TOP_DOWN || self->depth != G_MAXUINT || self->group_by != GROUP_BY_FUNCTION ||
         self->statistics || self->sort != HV_SORT_OPTION_UNSET;
}

static gboolean
find_metrics (HvViewOptions *self, HvDb *db, GError **error)
{
  for (GStrv name = self->metric_names; *name != NULL; name++) {
    g_autofree char *valid = g_utf8_make_valid (*name, -1);
    HvMetricId metric = hv_db_find_metric (db, valid, error);

    if (metric == HV_NONE)
      return FALSE;
    g_array_append_val (self->metrics, metric);
  }
  return TRUE;
}

static void
add_default_metrics (HvViewOptions *self, HvProfile *profile, HvViewDefaults defaults)
{
  guint32 n;
  const HvMetric *metrics = hv_db_get_metrics (hv_profile_get_db (profile), &n);
  HvMetricId first = hv_profile_get_default_metric (profile);

  for (HvMetricId id = 0; id < n; id++)
    if (id == first || metrics[id].origin == HV_ORIGIN_USER ||
        (defaults == HV_DEFAULTS_OF_EXPORT && !metrics[id].hidden))
      g_array_append_val (self->metrics, id);
}

static void
choose_order (HvViewOptions *self, HvMetricId metric, HvViewDefaults defaults)
{
  HvSortOption sort = self->sort;

  self->flavour = self->view == HV_VIEW_TOP_DOWN ? HV_INCLUSIVE : HV_EXCLUSIVE;
  if (sort == HV_SORT_OPTION_INCLUSIVE || sort == HV_SORT_OPTION_EXCLUSIVE)
    self->flavour = sort == HV_SORT_OPTION_INCLUSIVE ? HV_INCLUSIVE : HV_EXCLUSIVE;
  self->spec.sort_column = (HvColumn){{metric, self->flavour}, HV_STATISTIC_TOTAL};
  if (sort >= HV_SORT_OPTION_MIN && sort != HV_SORT_OPTION_UNSET) {
    self->spec.sort_column.statistic = HV_STATISTIC_MIN + (sort - HV_SORT_OPTION_MIN);
    self->statistics = TRUE;
  }

  if (sort == HV_SORT_OPTION_NAME)
    self->spec.order = HV_ORDER_BY_NAME;
  else if (metric == HV_NONE || sort == HV_SORT_OPTION_NONE ||
           (sort == HV_SORT_OPTION_UNSET && defaults == HV_DEFAULTS_OF_EXPORT))
    self->spec.order = HV_ORDER_OF_RUN;
  else
    self->spec.order = HV_ORDER_BY_COLUMN;
}

gboolean
hv_view_options_resolve (HvViewOptions *self, HvProfile *profile, HvViewDefaults defaults, GError **error)
{
  if (self->metric_names == NULL)
    add_default_metrics (self, profile, defaults);
  else if (!find_metrics (self, hv_profile_get_db (profile), error))
    return FALSE;

  const HvMetricId *metrics = (const HvMetricId *) self->metrics->data;
  hv_view_options_settle (
      self, self->metric_names != NULL ? metrics[0] : hv_profile_get_default_metric (profile), defaults);
  return TRUE;
}

void
hv_view_options_settle (HvViewOptions *self, HvMetricId sorted_by, HvViewDefaults defaults)
{
  choose_order (self, sorted_by, defaults);
  self->columns =
      hv_columns_new ((const HvMetricId *) self->metrics->data, self->metrics->len, self->statistics);
  self->spec.view = self->view;
  self->spec.flattening = self->group_by;
  self->spec.n_levels = self->depth != G_MAXUINT ? self->depth + 1 : 0;
  self->spec.columns = (const HvColumn *) self->columns->data;
  self->spec.n_columns = self->columns->len;
}

void
hv_view_options_warn_of_blanks (const HvViewOptions *self, HvProfile *profile)
{
  g_autoptr (GString) names = g_string_new (NULL);
  guint n = 0;

  for (guint i = 0; i < self->metrics->len; i++) {
    HvMetricId metric = g_array_index (self->metrics, HvMetricId, i);

    if (!hv_profile_resolves (profile, metric) && n++ < MAX_NAMED_BLANKS)
      g_string_append_printf (names, "%s%s", n > 1 ? ", " : "",
                              hv_db_get_metrics (hv_profile_get_db (profile), NULL)[metric].name);
  }
  if (n > 0)
    hv_say ("warning: known only for the whole run, and so blank in a range of time: %s%s", names->str,
            n > MAX_NAMED_BLANKS ? " and more" : "");
}

void
hv_print_scope_heading (HvOutput *output, const char *title, HvProfile *profile)
{
  HvTimeRange range = hv_profile_get_range (profile);
  g_autofree char *locations =
      hv_location_set_describe (hv_profile_get_locations (profile), hv_profile_get_db (profile));
  g_autofree char *times = hv_time_range_is_whole (range) ? NULL : hv_time_range_describe (range);
  g_autofree char *text = g_strjoin (", ", title, locations, times, NULL);

  hv_append_paragraph (hv_output_get_buffer (output), text);
  g_string_append_c (hv_output_get_buffer (output), '\n');
}
