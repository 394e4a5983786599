/* Profiles, summaries and stacks of random ranges, against a pass over all changes. */
#include "db/profile/totals.h"
#include "db/statistics/clusters.h"
#include "db/statistics/functions.h"
#include "db/statistics/processes.h"
#include "db/statistics/stacks.h"
#include "tests/statistics/random-run.h"

#include <math.h>

#define N_TRIES 60
#define MAX_CONTEXTS 156

#define assert_close(a, b) g_assert_cmpfloat_with_epsilon (a, b, 1e-13 + 1e-12 * fabs (b))

static Run *run;

/* Inside a test, where the random numbers follow --seed. */
static void
make_run (void)
{
  g_clear_pointer (&run, run_free);
  run = run_new_with_calls ();
}

/* Own costs. */
typedef struct {
  double of[UNTIMED][N_LOCATIONS][MAX_CONTEXTS];
} Costs;

static void
count_location (Costs *costs, HvLocationId l, HvTimeRange range)
{
  const Change *changes = &g_array_index (run->changes[l], Change, 0);

  for (guint i = 0; i + 1 < run->changes[l]->len; i++) {
    const Change *change = &changes[i];

    if (change->now == HV_ROOT)
      continue;
    costs->of[TIME][l][change->now] +=
        (double) MAX (MIN (change[1].time, range.to) - MAX (change->time, range.from), 0);
    costs->of[VISITS][l][change->now] += is_within (range, change->time) && change->enters;
    costs->of[CYCLES][l][change->now] += is_within (range, change->time) ? change->cycles : 0;
  }
  for (HvContextId c = 0; c < hv_db_get_tree (run->db)->n; c++) {
    costs->of[TIME][l][c] /= NS_PER_SECOND;
    costs->of[TIME_IN_F1][l][c] = hv_db_get_tree (run->db)->function[c] == 2 ? costs->of[TIME][l][c] : 0;
  }
}

/* A profile of a random scope. */
static HvProfile *
make_case (Costs *costs, gboolean fold_recursion)
{
  g_autoptr (HvLocationSet) locations = random_locations ();
  HvScope scope = {.locations = locations, .fold_recursion = fold_recursion, .range = random_range (run)};

  memset (costs, 0, sizeof *costs);
  for (HvLocationId l = 0; l < N_LOCATIONS; l++)
    if (is_among (locations, l))
      count_location (costs, l, scope.range);
  return hv_profile_new (run->db, &scope, NULL);
}

/* Of the contexts that became `first` to `end` - 1, on one location or with HV_NONE on all. */
static double
sum_contexts (const Costs *costs, HvProfile *profile, HvMetricId metric, HvLocationId location,
              HvContextId first, HvContextId end)
{
  double sum = 0;

  for (HvContextId c = 0; c < hv_db_get_tree (run->db)->n; c++) {
    HvContextId shown = hv_profile_map_context (profile, c);

    for (HvLocationId l = 0; shown >= first && shown < end && l < N_LOCATIONS; l++)
      sum += location == HV_NONE || l == location ? costs->of[metric][l][c] : 0;
  }
  return sum;
}

static void
check_metric (const Costs *costs, HvProfile *profile, HvMetricId metric)
{
  const HvTree *tree = hv_profile_get_tree (profile);
  const HvLocationSet *locations = hv_profile_get_locations (profile);
  HvContextId row = g_test_rand_int_range (0, (int) tree->n);
  g_autoptr (HvCosts) read = hv_profile_read_costs (profile, metric, NULL, NULL);
  double spread[N_LOCATIONS], total;

  for (HvContextId c = 0; c < tree->n; c++) {
    assert_close (read->exclusive[c], sum_contexts (costs, profile, metric, HV_NONE, c, c + 1));
    assert_close (read->inclusive[c], sum_contexts (costs, profile, metric, HV_NONE, c, tree->end[c]));
  }
  g_assert_true (hv_profile_read_total (profile, metric, &total, NULL, NULL));
  g_assert_cmpfloat (total, ==, read->inclusive[HV_ROOT]);
  g_assert_true (hv_profile_read_distribution (profile, (HvMeasure){metric, HV_INCLUSIVE},
                                               &(HvInstances){&row, 1, &row, 1}, spread, NULL, NULL));
  for (guint32 i = 0; i < locations->n; i++)
    assert_close (spread[i], sum_contexts (costs, profile, metric, locations->ids[i], row, tree->end[row]));
}

static void
test_profiles (void)
{
  make_run ();
  for (guint i = 0; i < N_TRIES; i++) {
    Costs costs;
    g_autoptr (HvProfile) profile = make_case (&costs, i % 3 == 0);
    double whole[N_METRICS], own[N_METRICS], spread[N_LOCATIONS];

    g_assert_true (hv_profile_read_metric_totals (profile, whole, own, NULL, NULL));
    for (HvMetricId metric = 0; metric < UNTIMED; metric++) {
      check_metric (&costs, profile, metric);
      assert_close (whole[metric], sum_contexts (&costs, profile, metric, HV_NONE, 0, HV_NONE));
    }
    g_assert_false (hv_profile_resolves (profile, UNTIMED));
    g_assert_true (hv_profile_read_distribution (
        profile, (HvMeasure){UNTIMED}, &(HvInstances){&(HvContextId){HV_ROOT}, 1}, spread, NULL, NULL));
    g_assert_true (isnan (whole[UNTIMED]) && isnan (spread[0]));
  }
}

static HvGrouping *
make_grouping (void)
{
  static const HvGroupRule rules[] = {{"f0", "first"}, {"f3", "first"}, {"f1", "MPI"}, {"f?", "rest"}};
  HvGrouping *grouping = hv_grouping_new (run->db, rules, G_N_ELEMENTS (rules));
  const guint32 expected[] = {HV_N_GROUPS, hv_grouping_get_groups (grouping)[2], HV_N_GROUPS + 1, HV_N_GROUPS,
                              HV_N_GROUPS + 1};

  g_assert_cmpmem (hv_grouping_get_groups (grouping) + 1, sizeof expected, expected, sizeof expected);
  g_assert_cmpstr (hv_grouping_get_name (grouping, expected[1]), ==, "MPI");
  return grouping;
}

static guint32
get_id (HvGrouping *grouping, HvContextId context)
{
  HvFunctionId function = hv_db_get_tree (run->db)->function[context];

  return grouping != NULL ? hv_grouping_get_groups (grouping)[function] : function;
}

static HvFunctionCost
sum_function (const Costs *costs, HvGrouping *grouping, guint32 id, HvLocationId first, HvLocationId end)
{
  const HvTree *tree = hv_db_get_tree (run->db);
  HvFunctionCost sum = {id};

  for (HvContextId c = 1; c < tree->n; c++) {
    HvContextId above = c;

    while (above != HV_ROOT && get_id (grouping, above) != id)
      above = tree->parent[above];
    for (HvLocationId l = first; l < end; l++) {
      sum.inclusive += above != HV_ROOT ? costs->of[TIME][l][c] : 0;
      sum.exclusive += above == c ? costs->of[TIME][l][c] : 0;
      sum.calls += above == c ? costs->of[VISITS][l][c] : 0;
    }
  }
  return sum;
}

static void
test_functions (void)
{
  make_run ();
  for (guint i = 0; i < N_TRIES; i++) {
    Costs costs;
    g_autoptr (HvProfile) profile = make_case (&costs, FALSE);
    g_autoptr (HvGrouping) grouping = i % 2 ? make_grouping () : NULL;
    g_autoptr (GArray) rows = hv_summarise_functions (profile, TIME, grouping, NULL, NULL);
    double total = 0;

    for (guint k = 0; k < rows->len; k++) {
      const HvFunctionCost *row = &g_array_index (rows, HvFunctionCost, k);
      HvFunctionCost expected = sum_function (&costs, grouping, row->id, 0, N_LOCATIONS);

      assert_close (row->inclusive, expected.inclusive);
      assert_close (row->exclusive, expected.exclusive);
      g_assert_cmpfloat (row->calls, ==, expected.calls);
      g_assert_true (k == 0 || row[-1].exclusive >= row->exclusive);
      total += row->exclusive;
    }
    assert_close (total, sum_contexts (&costs, profile, TIME, HV_NONE, 0, HV_NONE));
  }
}

static void
check_process_row (const Costs *costs, HvProfile *profile, HvGrouping *grouping,
                   const HvProcessSummary *summary, guint32 r)
{
  const HvProcessRow *row = &summary->rows[r];
  g_autoptr (HvLocationSet) members = hv_process_summary_dup_locations (summary, r);
  double total = 0;

  for (guint32 k = 0; k < summary->n_columns && summary->columns[k] != HV_NONE; k++) {
    double sum = 0;

    for (guint32 i = 0; i < members->n; i++)
      sum +=
          sum_function (costs, grouping, summary->columns[k], members->ids[i], members->ids[i] + 1).exclusive;
    assert_close (row->costs[k], sum / row->n_members);
  }
  for (guint32 i = 0; i < members->n; i++)
    total += sum_contexts (costs, profile, TIME, members->ids[i], 0, HV_NONE);
  assert_close (row->total, total / row->n_members);
}

static void
test_processes (void)
{
  make_run ();
  for (guint i = 0; i < N_TRIES; i++) {
    Costs costs;
    g_autoptr (HvProfile) profile = make_case (&costs, FALSE);
    g_autoptr (HvGrouping) grouping = i % 2 ? make_grouping () : NULL;
    HvProcessQuestion question = {TIME, grouping, i % 3, i % 5, i % 7};
    g_autoptr (HvProcessSummary) summary = hv_summarise_processes (profile, &question, NULL, NULL);
    guint32 n_members = 0;

    g_assert_true (question.max_rows == 0 || summary->n_rows <= question.max_rows);
    for (guint32 r = 0; r < summary->n_rows; r++) {
      check_process_row (&costs, profile, grouping, summary, r);
      n_members += summary->rows[r].n_members;
    }
    g_assert_cmpuint (n_members, ==, hv_parties_get_n (summary->parties));
  }
}

static void
test_an_outlier_gets_its_own_cluster (void)
{
  enum {
    N = 100000,
    ODD = 777
  };
  g_autofree double *points = g_new (double, N);
  g_autofree guint32 *clusters = g_new (guint32, N);

  for (guint i = 0; i < N; i++)
    points[i] = (i == ODD ? 30 : i % 2 * 10) + g_test_rand_double ();
  g_assert_cmpuint (hv_cluster_points (points, N, 1, 3, clusters, NULL), ==, 3);
  for (guint i = 0; i < N; i++)
    g_assert_cmpuint (clusters[i], ==, i == ODD ? 2 : i % 2);
}

static void
check_branch (const HvStacks *stacks, guint32 b, const HvContextId *now)
{
  const HvTree *tree = hv_db_get_tree (run->db);
  const HvStackBranch *branch = &stacks->branches[b];
  g_autoptr (HvLocationSet) through = hv_location_set_new (branch->locations, branch->n_locations);
  guint32 n_below = 0;

  for (HvLocationId l = 0; l < N_LOCATIONS; l++)
    g_assert_cmpint (!hv_location_set_contains (through, l), ==,
                     now[l] < branch->context || now[l] >= tree->end[branch->context]);
  for (guint32 i = 0; i < branch->n_locations; i++)
    g_assert_cmpint (now[branch->locations[i]] == branch->context, ==, i < branch->n_here);
  for (guint32 child = b + 1, most = HV_NONE; child < branch->end; child = stacks->branches[child].end) {
    g_assert_cmpuint (stacks->branches[child].parent, ==, b);
    g_assert_cmpuint (tree->parent[stacks->branches[child].context], ==, branch->context);
    g_assert_cmpuint (stacks->branches[child].n_locations, <=, most);
    n_below += most = stacks->branches[child].n_locations;
  }
  g_assert_cmpuint (n_below + branch->n_here, ==, branch->n_locations);
}

static void
test_stacks (void)
{
  make_run ();
  for (guint i = 0; i < N_TRIES; i++) {
    gint64 time = random_between (0, run->end);
    g_autoptr (HvStacks) stacks = hv_stacks_new (run->db, NULL, time, NULL, NULL);
    g_autofree char *label = hv_stack_branch_dup_label (stacks->branches, run->db);
    HvContextId now[N_LOCATIONS] = {HV_ROOT};

    for (HvLocationId l = 0; l < N_LOCATIONS; l++)
      for (guint k = 0; k < run->changes[l]->len && g_array_index (run->changes[l], Change, k).time <= time;
           k++)
        now[l] = g_array_index (run->changes[l], Change, k).now;
    for (guint32 b = 0; b < stacks->n_branches; b++)
      check_branch (stacks, b, now);
    g_assert_cmpstr (label, ==, "8: [0-3]");
  }
}

static void
test_range_text (void)
{
  static const struct {
    HvTimeRange range;
    const char *text;
  } cases[] = {
      {{1200000000, 1900000000}, "1.2 s – 1.9 s"},
      {{0, 20000000}, "0 ms – 20 ms"},
      {{1000000001, 1000000008}, "1.000000001 s – 1.000000008 s"},
      {{123456, 999999}, "123 µs – 1000 µs"},
      {{10, 100}, "10 ns – 100 ns"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *text = hv_time_range_describe (cases[i].range);

    g_assert_cmpstr (text, ==, cases[i].text);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/statistics/profiles", test_profiles);
  g_test_add_func ("/statistics/functions", test_functions);
  g_test_add_func ("/statistics/processes", test_processes);
  g_test_add_func ("/statistics/outlier", test_an_outlier_gets_its_own_cluster);
  g_test_add_func ("/statistics/stacks", test_stacks);
  g_test_add_func ("/statistics/range-text", test_range_text);

  int status = g_test_run ();
  g_clear_pointer (&run, run_free);
  return status;
}
