/* `report --view functions` and `--view processes`. */
#include "cli/statistics.h"

#include "base/names.h"
#include "cli/groups.h"
#include "db/statistics/functions.h"
#include "db/statistics/processes.h"

#include <string.h>

#define MAX_TABLE_COLUMNS 6
#define MAX_TABLE_NAME 40

static HvMetricId
choose_metric (const HvStatistics *self, GError **error)
{
  if (self->metric_name != NULL) {
    g_autofree char *name = g_utf8_make_valid (self->metric_name, -1);

    return hv_db_find_metric (self->db, name, error);
  }

  HvMetricId metric = hv_profile_get_default_metric (self->profile);
  return hv_profile_check_metric (self->profile, metric, error) ? metric : HV_NONE;
}

/* Of a function, or with a `grouping` of a group. */
static char *
dup_name (const HvStatistics *self, HvGrouping *grouping, guint32 id)
{
  if (id == HV_NONE)
    return g_strdup ("other");
  if (grouping != NULL)
    return g_strdup (hv_grouping_get_name (grouping, id));

  const char *name = hv_db_get_function_name (self->db, id);
  return self->format == HV_FORMAT_TABLE ? hv_name_shorten (name) : g_strdup (name);
}

static gboolean
add_function (const HvStatistics *self, HvReportRows *out, HvGrouping *grouping, const HvFunctionCost *cost,
              double total, GError **error)
{
  gboolean is_group = self->by == HV_KEY_GROUP;
  HvFunction function = is_group ? (HvFunction){0} : hv_db_get_functions (self->db, NULL)[cost->id];
  g_autofree char *name = dup_name (self, is_group ? grouping : NULL, cost->id);
  const HvValue row[] = {
      hv_value_text (name),
      hv_value_real (cost->exclusive),
      hv_value_real (cost->exclusive / total),
      hv_value_real (cost->exclusive / total),
      hv_value_real (cost->inclusive),
      hv_value_real (cost->inclusive / total),
      hv_value_real (cost->calls),
      hv_value_text (is_group ? NULL
                              : hv_grouping_get_name (grouping, hv_grouping_get_groups (grouping)[cost->id])),
      hv_value_text (hv_db_get_string (self->db, function.file)),
      hv_value_text (hv_db_get_string (self->db, function.module)),
  };

  return hv_report_rows_add (out, row, error);
}

gboolean
hv_report_functions (const HvStatistics *self, GError **error)
{
  gboolean by_group = self->by == HV_KEY_GROUP;
  HvMetricId id = choose_metric (self, error);
  g_autoptr (HvGrouping) grouping = hv_groups_apply (self->groups, self->db);
  g_autoptr (GArray) costs =
      id != HV_NONE
          ? hv_summarise_functions (self->profile, id, by_group ? grouping : NULL, self->cancellable, error)
          : NULL;
  double total;

  if (costs == NULL || !hv_profile_read_total (self->profile, id, &total, self->cancellable, error))
    return FALSE;

  const HvMetric *metric = &hv_db_get_metrics (self->db, NULL)[id];
  const HvReportColumn columns[] = {
      {"name", by_group ? "group" : "function", HV_CELL_TEXT},
      {"exclusive", "exclusive", HV_CELL_NUMBER, metric->unit},
      {NULL, "", HV_CELL_SHARE},
      {NULL, "", HV_CELL_BAR},
      {"inclusive", "inclusive", HV_CELL_NUMBER, metric->unit},
      {NULL, "", HV_CELL_SHARE},
      {"calls", "calls", HV_CELL_NUMBER},
      {"group", "group", HV_CELL_REMARK},
      {"file"},
      {"module"},
  };
  guint n = MIN (costs->len, hv_statistics_get_limit (self));

  hv_statistics_print_heading (self, "%s by %s", by_group ? "Groups" : "Functions", metric->name);
  g_autoptr (HvReportRows) out =
      hv_report_rows_new (self->output, self->format, columns, G_N_ELEMENTS (columns) - (by_group ? 3 : 0));
  for (guint i = 0; i < n; i++)
    if (!add_function (self, out, grouping, &g_array_index (costs, HvFunctionCost, i), total, error))
      return FALSE;
  if (!hv_report_rows_end (out, error))
    return FALSE;
  hv_statistics_print_left_out (self, n, costs->len);
  return TRUE;
}

static const char *const level_names[] = {"thread", "rank", "node"};

/* A column for each function or group. */
static gboolean
print_wide (const HvStatistics *self, const HvProcessQuestion *question, const HvProcessSummary *summary,
            GError **error)
{
  enum {
    N_FIRST = 3
  };
  const char *unit = hv_db_get_metrics (self->db, NULL)[question->metric].unit;
  gboolean clustered = summary->n_rows < hv_parties_get_n (summary->parties);
  g_autoptr (GPtrArray) titles = g_ptr_array_new_with_free_func (g_free);
  HvReportColumn columns[N_FIRST + MAX_TABLE_COLUMNS + 1] = {
      {NULL, level_names[self->per], HV_CELL_TEXT},
      {NULL, clustered ? "count" : NULL, HV_CELL_NUMBER},
      {NULL, clustered ? "mean total" : "total", HV_CELL_NUMBER, unit},
  };

  for (guint32 k = 0; k < summary->n_columns; k++) {
    g_ptr_array_add (titles, dup_name (self, question->grouping, summary->columns[k]));
    columns[N_FIRST + k] = (HvReportColumn){NULL, *(char *) titles->pdata[k] != '\0' ? titles->pdata[k] : "?",
                                            HV_CELL_NUMBER, unit};
  }

  g_autoptr (HvReportRows) out =
      hv_report_rows_new (self->output, self->format, columns, N_FIRST + summary->n_columns);
  for (guint32 r = 0; r < summary->n_rows; r++) {
    const HvProcessRow *row = &summary->rows[r];
    g_autofree char *name = hv_process_summary_dup_name (summary, r, MAX_TABLE_NAME);
    HvValue values[G_N_ELEMENTS (columns)] = {hv_value_text (name), hv_value_integer (row->n_members),
                                              hv_value_real (row->total)};

    for (guint32 k = 0; k < summary->n_columns; k++)
      values[N_FIRST + k] = row->costs[k] != 0 ? hv_value_real (row->costs[k]) : hv_value_text (NULL);
    if (!hv_report_rows_add (out, values, error))
      return FALSE;
  }
  return hv_report_rows_end (out, error);
}

/* A row for each cost, so that the columns do not depend on the run. */
static gboolean
print_long (const HvStatistics *self, const HvProcessQuestion *question, const HvProcessSummary *summary,
            GError **error)
{
  static const HvReportColumn columns[] = {{"members"}, {"count"}, {"name"}, {"exclusive"}};
  g_autoptr (HvReportRows) out =
      hv_report_rows_new (self->output, self->format, columns, G_N_ELEMENTS (columns));

  for (guint32 r = 0; r < summary->n_rows; r++) {
    const HvProcessRow *row = &summary->rows[r];
    g_autofree char *members = hv_process_summary_dup_name (summary, r, 0);

    for (guint32 k = 0; k < summary->n_columns; k++) {
      g_autofree char *name =
          row->costs[k] != 0 ? dup_name (self, question->grouping, summary->columns[k]) : NULL;
      const HvValue values[] = {hv_value_text (members), hv_value_integer (row->n_members),
                                hv_value_text (name), hv_value_real (row->costs[k])};

      if (name != NULL && !hv_report_rows_add (out, values, error))
        return FALSE;
    }
  }
  return hv_report_rows_end (out, error);
}

gboolean
hv_report_processes (const HvStatistics *self, GError **error)
{
  gboolean is_table = self->format == HV_FORMAT_TABLE;
  g_autoptr (HvGrouping) grouping =
      self->by != HV_KEY_FUNCTION ? hv_groups_apply (self->groups, self->db) : NULL;
  HvProcessQuestion question = {choose_metric (self, error), grouping, self->per,
                                is_table ? MAX_TABLE_COLUMNS : 0, hv_statistics_get_limit (self)};
  g_autoptr (HvProcessSummary) summary =
      question.metric != HV_NONE ? hv_summarise_processes (self->profile, &question, self->cancellable, error)
                                 : NULL;

  if (summary == NULL)
    return FALSE;
  hv_statistics_print_heading (self, "Exclusive %s per %s",
                               hv_db_get_metrics (self->db, NULL)[question.metric].name,
                               level_names[self->per]);
  return is_table ? print_wide (self, &question, summary, error)
                  : print_long (self, &question, summary, error);
}
