#include "views/threads/thread-chart-private.h"

#include "base/error.h"
#include "base/names.h"
#include "views/chart/palette.h"
#include "views/common/listing/kind.h"
#include "views/threads/fetch.h"

#include <math.h>

#define OTHERS "All others"

void
hv_thread_chart_add_cell (HvThreadChart *self, HvRect rect, HvThreadCell cell)
{
  hv_chart_add_item (&self->chart, rect, (guint64) cell.entry << 32 | cell.column);
}

HvThreadCell
hv_thread_chart_get_cell (const HvChart *chart, guint item)
{
  guint64 key = g_array_index (chart->items, HvChartItem, item).key;

  return (HvThreadCell){(guint32) (key >> 32), (guint32) key};
}

double
hv_thread_chart_sum_entry (const HvThreadChart *self, guint32 entry)
{
  double sum = 0;

  for (guint32 column = 0; column < self->table->n_functions; column++)
    sum += fmax (hv_thread_chart_get_value (self, 0, (HvThreadCell){entry, column}), 0);
  return sum;
}

const HvMetric *
hv_thread_chart_get_metric (const HvThreadChart *self, guint measure)
{
  return &hv_db_get_metrics (self->db, NULL)[self->question.measures[measure].metric];
}

/* The threads of a bin are `first` to `end` - 1. */
static void
find_threads (const HvThreadChart *self, guint32 entry, guint32 *first, guint32 *end)
{
  *first = (entry - HV_N_THREAD_SUMMARIES) * self->table->per_bin;
  *end = MIN (*first + self->table->per_bin, self->table->n_threads);
}

char *
hv_thread_chart_dup_entry_name (const HvThreadChart *self, guint32 entry)
{
  static const char *const summaries[HV_N_THREAD_SUMMARIES] = {"Mean", "Min", "Max", "Std. dev."};
  guint32 first;
  guint32 end;

  if (entry < HV_N_THREAD_SUMMARIES)
    return g_strdup (summaries[entry]);
  find_threads (self, entry, &first, &end);

  g_autofree char *from = hv_parties_dup_name (self->parties, first);
  g_autofree char *to = hv_parties_dup_name (self->parties, end - 1);
  return end - first > 1 ? g_strconcat (from, "–", to, NULL) : g_steal_pointer (&from);
}

static const char *
get_name (const HvThreadChart *self, guint32 column)
{
  HvFunctionId function = self->table->functions[column];

  return function != HV_NONE ? hv_db_get_function_name (self->db, function) : OTHERS;
}

char *
hv_thread_chart_dup_short_name (const HvThreadChart *self, guint32 column)
{
  return hv_name_shorten (get_name (self, column));
}

HvColor
hv_thread_chart_get_color (const HvThreadChart *self, const HvTheme *theme, guint32 column)
{
  HvFunctionId function = self->table->functions[column];

  return function != HV_NONE ? hv_palette_db_function (self->db, function) : theme->grid;
}

gboolean
hv_thread_chart_is_selected (const HvThreadChart *self, guint32 column)
{
  return self->options.selected != HV_NONE && self->table->functions[column] == self->options.selected;
}

gboolean
hv_thread_chart_is_in_reach (const HvThreadChart *self, double y)
{
  HvRect reach = hv_rect_inset (self->chart.body, 0, -(HV_THREAD_SPARE_ROWS + 1) * HV_THREAD_ROW_HEIGHT);

  return y >= reach.y && y < reach.y + reach.height;
}

void
hv_thread_chart_draw_heading (const HvThreadChart *self, HvCanvas *canvas)
{
  hv_canvas_text (canvas, (HvRect){self->chart.body.x, 0, self->chart.body.width, HV_THREAD_HEADING_HEIGHT},
                  self->chart.summary->str, HV_TEXT_LEFT, canvas->theme->text);
}

static const char *
get_noun (const HvThreadChart *self)
{
  return self->by_rank ? "rank" : "thread";
}

static void
describe_entry (const HvThreadChart *self, guint32 entry, GString *text)
{
  g_autofree char *name = hv_thread_chart_dup_entry_name (self, entry);
  guint32 first;
  guint32 end;

  if (entry < HV_N_THREAD_SUMMARIES) {
    g_string_append_printf (text, "%s over %u %ss", name, self->table->n_threads, get_noun (self));
    return;
  }
  find_threads (self, entry, &first, &end);
  if (end - first > 1)
    g_string_append_printf (text, "Mean of %ss ", get_noun (self));
  else
    g_string_append (text, self->by_rank ? "Rank " : "Thread ");
  hv_chart_append_name (text, name);
}

static void
describe_value (const HvThreadChart *self, guint measure, HvThreadCell cell, GString *text)
{
  const HvMetric *metric = hv_thread_chart_get_metric (self, measure);
  gboolean has_share = measure == 0 && metric->aggregation == HV_AGGREGATE_SUM &&
                       (cell.entry == HV_THREADS_MEAN || cell.entry >= HV_N_THREAD_SUMMARIES);
  double value = hv_thread_chart_get_value (self, measure, cell);

  g_string_append_printf (text, "\n%s: %s", metric->title, isnan (value) ? "none" : "");
  if (!isnan (value))
    hv_chart_append_cost (text, value, has_share ? hv_thread_chart_sum_entry (self, cell.entry) : 0,
                          metric->unit);
}

static void
describe (const HvChart *chart, guint item, GString *text)
{
  const HvThreadChart *self = (const HvThreadChart *) chart;
  HvThreadCell cell = hv_thread_chart_get_cell (chart, item);
  const HvMetric *metric = hv_thread_chart_get_metric (self, 0);

  if (cell.column == HV_NONE) {
    describe_entry (self, cell.entry, text);
    if (metric->aggregation == HV_AGGREGATE_SUM)
      g_string_append_printf (
          text, "\nAll functions: %s",
          hv_format_value (hv_thread_chart_sum_entry (self, cell.entry), metric->unit).text);
    return;
  }
  hv_chart_append_name (text, get_name (self, cell.column));
  cell.entry = cell.entry != HV_NONE ? cell.entry : self->first_entry;
  describe_entry (self, cell.entry, g_string_append_c (text, '\n'));
  for (guint measure = 0; measure < 2 && self->table->values[measure] != NULL; measure++)
    describe_value (self, measure, cell, text);
}

static void
clear (HvChart *chart)
{
  HvThreadChart *self = (HvThreadChart *) chart;

  g_clear_pointer (&self->table, hv_thread_table_unref);
  g_clear_pointer (&self->parties, hv_parties_unref);
  hv_profile_unref (self->profile);
}

static void
summarise (HvThreadChart *self)
{
  g_autofree char *title = hv_chart_dup_measure_title (self->db, self->options.measure);
  GString *text = self->chart.summary;

  g_string_append_printf (text, "%s, exclusive · ", title);
  hv_append_count (text, self->table->n_threads, get_noun (self));
  hv_append_scope (text, self->profile);
  if (self->table->per_bin > 1)
    g_string_append_printf (text, " · means of %u neighbours", self->table->per_bin);
}

static gboolean
can_reuse (const HvThreadChart *self, const HvThreadChart *earlier)
{
  for (guint i = 0; earlier != NULL && i < 2; i++)
    if (self->question.measures[i].metric != earlier->question.measures[i].metric ||
        self->question.measures[i].own != earlier->question.measures[i].own)
      return FALSE;
  return earlier != NULL && earlier->profile == self->profile &&
         earlier->table->per_bin == hv_thread_table_count_per_bin (earlier->table, self->question.max_bins);
}

static gboolean
has_single_threads (HvDb *db)
{
  g_autoptr (HvParties) threads = hv_parties_new (db, NULL, HV_BY_THREAD);
  g_autoptr (HvParties) ranks = hv_parties_new (db, NULL, HV_BY_RANK);

  return hv_parties_get_n (ranks) == hv_parties_get_n (threads);
}

static gboolean
read_table (HvThreadChart *self, const HvThreadChart *earlier, GCancellable *cancellable, GError **error)
{
  if (can_reuse (self, earlier)) {
    self->table = hv_thread_table_ref (earlier->table);
    self->by_rank = earlier->by_rank;
    self->parties = hv_parties_ref (earlier->parties);
    return TRUE;
  }
  self->table = hv_fetch_thread_table (self->profile, &self->question, cancellable, error);
  self->by_rank = has_single_threads (self->db);
  self->parties = hv_parties_new (self->db, hv_profile_get_locations (self->profile),
                                  self->by_rank ? HV_BY_RANK : HV_BY_THREAD);
  return self->table != NULL;
}

HvChart *
hv_thread_chart_new (HvProfile *profile, const HvThreadOptions *options, const HvChart *earlier,
                     HvViewport viewport, GCancellable *cancellable, GError **error)
{
  static const HvChartKind kinds[] = {{sizeof (HvThreadChart), hv_thread_bars_draw, describe, clear},
                                      {sizeof (HvThreadChart), hv_thread_map_draw, describe, clear}};
  g_autoptr (HvChart) chart = hv_chart_new (&kinds[options->display], viewport);
  HvThreadChart *self = (HvThreadChart *) chart;
  gboolean is_map = options->display == HV_THREAD_MAP;

  self->profile = hv_profile_ref (profile);
  self->db = hv_profile_get_db (profile);
  self->options = *options;
  self->question =
      (HvThreadQuestion){{options->measure, {is_map ? options->second : HV_NONE}},
                         is_map ? hv_thread_map_count_bins (options, viewport) : HV_THREAD_TABLE_MAX_BINS};
  if (!is_map && hv_thread_chart_get_metric (self, 0)->aggregation != HV_AGGREGATE_SUM) {
    hv_fail (error, HV_ERROR_INVALID,
             "\"%s\" is not a sum, so it cannot be stacked: choose another metric, or the heat map",
             hv_thread_chart_get_metric (self, 0)->title);
    return NULL;
  }
  if (!read_table (self, (const HvThreadChart *) earlier, cancellable, error))
    return NULL;
  self->first_entry = self->table->n_threads > 1 ? 0 : HV_N_THREAD_SUMMARIES;
  self->n_entries = hv_thread_table_count_entries (self->table);
  summarise (self);
  (is_map ? hv_thread_map_lay_out : hv_thread_bars_lay_out) (self);
  return g_steal_pointer (&chart);
}

HvFunctionId
hv_thread_chart_get_function (const HvChart *chart, guint item)
{
  guint32 column = hv_thread_chart_get_cell (chart, item).column;

  return column != HV_NONE ? ((const HvThreadChart *) chart)->table->functions[column] : HV_NONE;
}

HvLocationSet *
hv_thread_chart_dup_locations (const HvChart *chart, guint item)
{
  const HvThreadChart *self = (const HvThreadChart *) chart;
  HvThreadCell cell = hv_thread_chart_get_cell (chart, item);
  guint32 first;
  guint32 end;

  if (cell.column != HV_NONE || cell.entry < HV_N_THREAD_SUMMARIES)
    return NULL;
  find_threads (self, cell.entry, &first, &end);
  return hv_parties_dup_locations (self->parties, first, end);
}
