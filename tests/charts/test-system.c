#include "base/error.h"
#include "tests/charts/runs.h"
#include "views/system/system-chart.h"

#include <math.h>

enum {
  VISITS = 1,
  PER_VISIT,
  PEAK,
  TOTALS_ONLY
};

#define WORK ((HvContextId) 2)
#define PANE ((HvViewport){320, 560})

/* Location i spends 1 s in main, and i * i s in i + 1 visits of work. Ranks take turns on two hosts. */
static HvProfile *
make_system_run (guint n_ranks, guint n_threads, const HvTopology *topology)
{
  Scratch *scratch = scratch_new (1, 0);
  HvWriter *writer = scratch->writer;
  HvNodeId machine = hv_writer_add_node (writer, HV_NONE, HV_NODE_MACHINE, "machine");
  HvNodeId hosts[] = {hv_writer_add_node (writer, machine, HV_NODE_HOST, "even"),
                      hv_writer_add_node (writer, machine, HV_NODE_HOST, "odd")};
  HvContextId top = scratch_add_call (scratch, HV_ROOT, "main", 0);
  HvContextId work = scratch_add_call (scratch, top, "work", 1);

  scratch_add_metric (scratch, "visits", HV_AGGREGATE_SUM, NULL);
  scratch_add_metric (scratch, "per_visit", HV_AGGREGATE_FORMULA, "time / visits");
  scratch_add_metric (scratch, "peak", HV_AGGREGATE_MAX, NULL);
  scratch_add_metric (scratch, "totals_only", HV_AGGREGATE_SUM, NULL);

  for (guint rank = 0; rank < n_ranks; rank++) {
    g_autofree char *name = g_strdup_printf ("r%u", rank);
    HvNodeId process = hv_writer_add_node (writer, hosts[rank % 2], HV_NODE_PROCESS, name);

    for (guint thread = 0; thread < n_threads; thread++)
      hv_writer_add_location (
          writer, &(HvLocation){process, HV_LOCATION_THREAD, "t", (gint32) rank, (gint32) thread});
  }

  HvValueSink *sink = hv_value_sink_new (writer);
  for (HvLocationId i = 0; i < n_ranks * n_threads; i++) {
    hv_value_sink_add (sink, 0, top, i, 1);
    hv_value_sink_add (sink, 0, work, i, (double) i * i);
    hv_value_sink_add (sink, VISITS, work, i, i + 1);
    hv_value_sink_add (sink, PEAK, work, i, i);
  }
  hv_value_sink_add (sink, TOTALS_ONLY, work, HV_ALL_LOCATIONS, 5);
  hv_value_sink_close (sink);
  if (topology != NULL)
    hv_writer_add_topology (writer, topology);
  return finish_run (scratch);
}

static HvSpread *
read_spread (HvProfile *profile, HvMetricId metric, HvValueMode mode, GError **error)
{
  g_autoptr (HvTarget) target = hv_target_new_context (profile, WORK);

  return hv_system_read_spread (profile, (HvMeasure){metric}, target, mode, NULL, error);
}

/* The rows in sight, as NAME=VALUE with a dash for each level. */
static void
assert_tree (HvProfile *profile, HvMetricId metric, HvValueMode mode, HvFolding folding, const char *expected)
{
  g_autoptr (HvSpread) spread = read_spread (profile, metric, mode, NULL);
  guint32 n_rows;
  g_autoptr (GArray) rows = hv_spread_read_rows (spread, folding, 0, 100, &n_rows);
  g_autoptr (GString) text = g_string_new (NULL);

  g_assert_cmpuint (rows->len, ==, n_rows);
  for (guint i = 0; i < rows->len; i++) {
    const HvSpreadEntry *entry = &spread->entries[g_array_index (rows, HvSystemRow, i).entry];

    g_string_append_printf (
        text, "%s%.*s%s=%.4g", i > 0 ? " " : "", (int) entry->depth, "----",
        entry->node != HV_NONE ? hv_db_get_nodes (spread->db, NULL)[entry->node].name : "", entry->value);
  }
  g_assert_cmpstr (text->str, ==, expected);
}

static void
test_modes (void)
{
  g_autoptr (HvProfile) profile = make_system_run (4, 1, NULL);
  HvFolding all = {100};

  assert_tree (profile, 0, HV_MODE_ABSOLUTE, all, "machine=14 -even=4 --r0=0 --r2=4 -odd=10 --r1=1 --r3=9");
  assert_tree (profile, 0, HV_MODE_ROOT_PERCENT, all,
               "machine=77.78 -even=22.22 --r0=0 --r2=22.22 -odd=55.56 --r1=5.556 --r3=50");
  assert_tree (profile, 0, HV_MODE_SELECTION_PERCENT, all,
               "machine=100 -even=28.57 --r0=0 --r2=28.57 -odd=71.43 --r1=7.143 --r3=64.29");
  assert_tree (profile, 0, HV_MODE_PEER_PERCENT, all,
               "machine=100 -even=40 --r0=0 --r2=44.44 -odd=100 --r1=11.11 --r3=100");
  assert_tree (profile, VISITS, HV_MODE_PEER_DISTRIBUTION, all,
               "machine=0 -even=0 --r0=0 --r2=66.67 -odd=100 --r1=33.33 --r3=100");
}

static void
test_values_that_do_not_add_up (void)
{
  g_autoptr (HvProfile) profile = make_system_run (4, 1, NULL);
  g_autoptr (GError) no_shares = NULL;
  g_autoptr (GError) no_locations = NULL;

  assert_tree (profile, PER_VISIT, HV_MODE_ABSOLUTE, (HvFolding){100},
               "machine=1.4 -even=1 --r0=0 --r2=1.333 -odd=1.667 --r1=0.5 --r3=2.25");
  assert_tree (profile, PEAK, HV_MODE_ABSOLUTE, (HvFolding){100},
               "machine=3 -even=2 --r0=nan --r2=2 -odd=3 --r1=1 --r3=3");
  g_assert_null (read_spread (profile, PER_VISIT, HV_MODE_ROOT_PERCENT, &no_shares));
  g_assert_error (no_shares, HV_ERROR, HV_ERROR_INVALID);
  g_assert_null (read_spread (profile, TOTALS_ONLY, HV_MODE_ABSOLUTE, &no_locations));
  g_assert_nonnull (strstr (no_locations->message, "only their totals"));
}

static void
test_folding (void)
{
  g_autoptr (HvProfile) profile = make_system_run (2, 2, NULL);
  g_autoptr (GArray) toggled = g_array_new (FALSE, FALSE, sizeof (HvNodeId));
  HvNodeId rank = hv_db_get_locations (hv_profile_get_db (profile), NULL)[3].parent;

  g_array_append_val (toggled, rank);
  assert_tree (profile, 0, HV_MODE_ABSOLUTE, (HvFolding){1}, "machine=14 -even=1 -odd=13");
  assert_tree (profile, 0, HV_MODE_ABSOLUTE, (HvFolding){8, toggled},
               "machine=14 -even=1 --r0=1 -odd=13 --r1=13 ---=4 ---=9");
  assert_tree (profile, 0, HV_MODE_ABSOLUTE, (HvFolding){9, toggled},
               "machine=14 -even=1 --r0=1 ---=0 ---=1 -odd=13 --r1=13");
}

static void
test_summary (void)
{
  g_autoptr (HvProfile) profile = make_system_run (3, 2, NULL);
  g_autoptr (HvSpread) spread = read_spread (profile, 0, HV_MODE_ABSOLUTE, NULL);
  g_autoptr (HvLocationSet) set = hv_location_set_new ((HvLocationId[]){1, 2, 3, 5}, 4);
  g_autofree guint8 *chosen = hv_spread_dup_chosen (spread, set);
  HvSpreadSummary summary = hv_spread_summarise (spread, chosen);

  /* Of 1, 4, 9 and 25. */
  g_assert_cmpuint (summary.n, ==, 4);
  g_assert_cmpfloat (summary.min, ==, 1);
  g_assert_cmpfloat (summary.lower_quartile, ==, 3.25);
  g_assert_cmpfloat (summary.median, ==, 6.5);
  g_assert_cmpfloat (summary.upper_quartile, ==, 13);
  g_assert_cmpfloat (summary.max, ==, 25);
  g_assert_cmpfloat (summary.mean, ==, 9.75);
  g_assert_cmpfloat_with_epsilon (summary.stddev, sqrt (723 / 4.0 - 9.75 * 9.75), 1e-12);
  g_assert_cmpfloat_with_epsilon (summary.imbalance, 0.61, 1e-12);
}

static void
test_bins (void)
{
  g_autoptr (HvProfile) profile = make_system_run (25, 4, NULL);
  g_autoptr (HvSpread) spread = read_spread (profile, 0, HV_MODE_ABSOLUTE, NULL);
  g_autoptr (GArray) histogram = hv_spread_read_histogram (spread, 0, 100, 50, NULL);
  g_autoptr (GArray) columns = hv_spread_read_columns (spread, spread->by_value, 7, NULL);
  guint32 counts[50] = {0};
  double above = 100;

  for (guint i = 0; i < 100; i++)
    counts[MIN (i * i / 100, 49)]++;
  for (guint i = 0; i < 50; i++)
    g_assert_cmpuint (g_array_index (histogram, HvBin, i).count, ==, counts[i]);

  for (guint i = 0; i < columns->len; i++) {
    HvBin bin = g_array_index (columns, HvBin, i);

    g_assert_true (bin.count == 14 || bin.count == 15);
    g_assert_cmpfloat (bin.max, ==, (above - 1) * (above - 1));
    above -= bin.count;
    g_assert_cmpfloat (bin.min, ==, above * above);
  }
  g_assert_cmpfloat (above, ==, 0);
}

/* In all but the tree, each location is in exactly one item. */
static void
check_displays (HvProfile *profile, HvViewport viewport)
{
  g_autoptr (HvSpread) spread = read_spread (profile, 0, HV_MODE_ABSOLUTE, NULL);
  guint32 topology = hv_system_get_default_topology (spread->db);

  for (HvSystemDisplay display = 0; display < HV_N_SYSTEM_DISPLAYS; display++) {
    g_autoptr (HvChart) chart =
        hv_system_chart_new (spread, &(HvSystemOptions){display, .topology = topology}, viewport, NULL);
    guint32 n = 0;

    check_chart (chart);
    g_assert_cmpuint (chart->items->len, <=, viewport.width * viewport.height / 9);
    if (display == HV_SYSTEM_TREE || (guint64) chart->items->len * spread->locations->n > 4000000)
      continue;
    for (guint item = 0; item < chart->items->len; item++) {
      g_autoptr (HvLocationSet) set = hv_system_chart_dup_locations (chart, item, item);

      n += set->n;
    }
    g_assert_cmpuint (n, ==, spread->locations->n);
  }
}

static void
test_displays (void)
{
  static const guint shapes[][2] = {{1, 1}, {1, 256}, {2, 300}, {7, 3}, {1000, 1}, {25000, 4}};

  for (gsize i = 0; i < G_N_ELEMENTS (shapes); i++) {
    g_autoptr (HvProfile) profile = make_system_run (shapes[i][0], shapes[i][1], NULL);

    check_displays (profile, PANE);
    check_displays (profile, (HvViewport){1000, 300});
  }
}

static void
test_dragging (void)
{
  g_autoptr (HvProfile) profile = make_system_run (4, 3, NULL);
  g_autoptr (HvSpread) spread = read_spread (profile, 0, HV_MODE_ABSOLUTE, NULL);
  static const struct {
    HvSystemDisplay display;
    guint from, to;
    const char *chosen;
  } drags[] = {
      {HV_SYSTEM_TREE, 1, 1, "ranks 0,2"},
      {HV_SYSTEM_PLOT, 8, 3, "ranks 1-2"},
      {HV_SYSTEM_SORTED_PLOT, 0, 2, "rank 3"},
      {HV_SYSTEM_TOPOLOGY, 4, 8, "ranks 1-2, threads 1-2"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS (drags); i++) {
    g_autoptr (HvChart) chart =
        hv_system_chart_new (spread, &(HvSystemOptions){drags[i].display, .topology = HV_NONE}, PANE, NULL);
    g_autoptr (HvLocationSet) set = hv_system_chart_dup_locations (chart, drags[i].from, drags[i].to);
    g_autofree char *text = hv_location_set_describe (set, spread->db);

    g_assert_cmpstr (text, ==, drags[i].chosen);
  }
}

static void
test_topology_of_many_dimensions (void)
{
  enum {
    N = 48,
    N_DIMENSIONS = 5
  };
  static const HvDimension dimensions[] = {{"a", 1}, {"b", 4000000000U}, {"c", 2}, {"d", 3}, {"e", 2}};
  HvLocationId locations[N];
  guint32 coordinates[N][N_DIMENSIONS];

  for (guint32 i = 0; i < N; i++) {
    locations[i] = i;
    memcpy (coordinates[i], (guint32[]){0, i % 4 * 1000000000U, i / 4 % 2, i / 8 % 3, i / 24},
            sizeof coordinates[i]);
  }

  g_autoptr (HvProfile) profile = make_system_run (
      N, 1, &(HvTopology){"torus", N_DIMENSIONS, dimensions, N, locations, &coordinates[0][0]});
  g_autoptr (HvSpread) spread = read_spread (profile, 0, HV_MODE_ABSOLUTE, NULL);
  g_autoptr (HvChart) chart =
      hv_system_chart_new (spread, &(HvSystemOptions){HV_SYSTEM_TOPOLOGY}, PANE, NULL);
  g_autofree char *last = hv_chart_describe (chart, N - 1);

  g_assert_cmpuint (chart->items->len, ==, N);
  g_assert_cmpstr (last, ==, "Rank 47, thread 0\n2209 s\nOn odd\nAt a 0, b 3000000000, c 1, d 2, e 1");
  check_displays (profile, PANE);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/system/modes", test_modes);
  g_test_add_func ("/system/not-sums", test_values_that_do_not_add_up);
  g_test_add_func ("/system/folding", test_folding);
  g_test_add_func ("/system/summary", test_summary);
  g_test_add_func ("/system/bins", test_bins);
  g_test_add_func ("/system/displays", test_displays);
  g_test_add_func ("/system/dragging", test_dragging);
  g_test_add_func ("/system/topology", test_topology_of_many_dimensions);
  return g_test_run ();
}
