/* Functions by thread: the table's figures, and the layout of its two charts. */
#include "tests/charts/runs.h"
#include "views/threads/thread-chart.h"

#include <math.h>
#include <string.h>

#define VISITS 1
#define RATIO 2

/* Function f takes (f + 1) * t seconds on thread t, in 2 visits. */
static HvProfile *
make_threads (guint n_threads, guint n_functions)
{
  Scratch *scratch = scratch_new (1, n_threads);
  HvValueSink *sink = hv_value_sink_new (scratch->writer);

  scratch_add_metric (scratch, "visits", HV_AGGREGATE_SUM, NULL);
  scratch_add_metric (scratch, "ratio", HV_AGGREGATE_FORMULA, "visits / time");
  for (guint f = 0; f < n_functions; f++) {
    g_autofree char *name = g_strdup_printf ("f%u", f);
    HvContextId context = scratch_add_call (scratch, HV_ROOT, name, 1);

    for (guint t = 0; t < n_threads; t++) {
      hv_value_sink_add (sink, 0, context, t, (f + 1.0) * t);
      hv_value_sink_add (sink, VISITS, context, t, 2);
    }
  }
  hv_value_sink_close (sink);
  return finish_run (scratch);
}

static void
test_summaries_are_of_threads_and_bins_are_means (void)
{
  g_autoptr (HvProfile) profile = make_threads (5, 2);
  g_autoptr (HvThreadTable) table =
      hv_thread_table_read (profile, &(HvThreadQuestion){{TIME, {RATIO}}, 2}, NULL, NULL);
  /* f1 comes first. Mean, min, max, deviation, threads 0-2, threads 3-4. */
  const double times[] = {4, 2, 0, 0, 8, 4, sqrt (8), sqrt (2), 2, 1, 7, 3.5};

  g_assert_cmpstr (get_function_name (profile, table->functions[0]), ==, "f1");
  g_assert_cmpuint (hv_thread_table_count_entries (table) * table->n_functions, ==, G_N_ELEMENTS (times));
  for (gsize i = 0; i < G_N_ELEMENTS (times); i++)
    g_assert_cmpfloat_with_epsilon (table->values[0][i], times[i], 1e-12);
  /* Thread 0 has no ratio, and does not count. */
  g_assert_cmpfloat (table->values[1][(gsize) HV_THREADS_MIN * 2], ==, 0.25);
  g_assert_cmpfloat (table->values[1][(gsize) HV_N_THREAD_SUMMARIES * 2], ==, 0.75);
}

static void
test_small_functions_share_the_last_column (void)
{
  g_autoptr (HvProfile) profile = make_threads (2, HV_THREAD_TABLE_MAX_FUNCTIONS + 2);
  g_autoptr (HvThreadTable) table =
      hv_thread_table_read (profile, &(HvThreadQuestion){{TIME, {HV_NONE}}, 9}, NULL, NULL);
  gsize last = table->n_functions - 1;

  g_assert_cmpuint (table->functions[last], ==, HV_NONE);
  g_assert_cmpfloat (table->values[0][(gsize) HV_THREADS_MAX * table->n_functions + last], ==, 1 + 2 + 3);
}

static guint
find_described (const HvChart *chart, const char *text)
{
  for (guint i = 0; i < chart->items->len; i++) {
    g_autofree char *description = hv_chart_describe (chart, i);

    if (g_str_has_prefix (description, text))
      return i;
  }
  g_assert_not_reached ();
}

static void
test_bars_are_as_long_as_their_costs (void)
{
  g_autoptr (HvProfile) profile = make_threads (5, 2);
  g_autoptr (GError) error = NULL;
  HvThreadOptions options = {HV_THREAD_BARS, TIME, HV_NONE, .selected = HV_NONE};
  g_autoptr (HvChart) chart =
      hv_thread_chart_new (profile, &options, NULL, (HvViewport){900, 500}, NULL, NULL);
  guint longest = find_described (chart, "f1\nRank 4\ntime: 8.00 s (66.7%)");
  guint mean = find_described (chart, "f0\nMean over 5 ranks\ntime: 2.00 s");
  g_autoptr (HvLocationSet) named = hv_thread_chart_dup_locations (chart, find_described (chart, "Rank 3\n"));

  g_assert_cmpfloat_with_epsilon (hv_chart_get_rect (chart, longest).width,
                                  4 * hv_chart_get_rect (chart, mean).width, 4);
  g_assert_cmpuint (hv_thread_chart_get_function (chart, mean), ==, find_function (profile, "f0"));
  g_assert_true (named->n == 1 && named->ids[0] == 3);

  options.measure.metric = RATIO;
  g_assert_null (hv_thread_chart_new (profile, &options, chart, chart->viewport, NULL, &error));
  g_assert_nonnull (strstr (error->message, "is not a sum"));
}

static void
test_any_size_and_options (void)
{
  static const guint n_threads[] = {2, 600};
  static const HvViewport viewports[] = {{64, 64}, {420, 200, 100}};

  for (gsize run = 0; run < G_N_ELEMENTS (n_threads); run++) {
    g_autoptr (HvProfile) profile = make_threads (n_threads[run], 7);

    for (guint i = 0; i < 16; i++) {
      HvThreadOptions options = {i & 1, TIME,  i & 2 ? RATIO : HV_NONE,
                                 i & 4, i & 4, find_function (profile, "f3")};
      g_autoptr (HvChart) chart =
          hv_thread_chart_new (profile, &options, NULL, viewports[i >> 3], NULL, NULL);

      check_chart (chart);
    }
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/threads/summaries", test_summaries_are_of_threads_and_bins_are_means);
  g_test_add_func ("/threads/others", test_small_functions_share_the_last_column);
  g_test_add_func ("/threads/bars", test_bars_are_as_long_as_their_costs);
  g_test_add_func ("/threads/any-size", test_any_size_and_options);
  return g_test_run ();
}
