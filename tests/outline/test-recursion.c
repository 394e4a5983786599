/* The bottom-up view of random deep recursions, against rows that are found by going through all their calls.
 */
#include "tests/outline/oracle.h"

#include "db/given.h"
#include "tests/db/scratch.h"

#include <math.h>

#define N_SEEDS 32
#define N_COLUMNS (N_STORED_METRICS * 2 * G_N_ELEMENTS (statistics))
#define ROWS_BETWEEN_TARGETS 97

static const HvStatistic statistics[] = {HV_STATISTIC_TOTAL, HV_STATISTIC_MIN, HV_STATISTIC_MAX};

typedef struct {
  HvContextId context;
  HvContextId caller;
} Call;

typedef struct {
  const Oracle *oracle;
  const HvMetric *metrics;
  OracleCell *costs[2]; /* by flavour and context */
  HvColumn columns[N_COLUMNS];
  GPtrArray *pending; /* for each depth: the GArray of calls that no row has had yet */
  HvOutline *outline; /* NULL in a walk */
} Check;

static void
join_cell (const Check *check, OracleCell sum, OracleCell part)
{
  for (guint m = 0; m < N_STORED_METRICS; m++)
    for (guint l = 0; l < ORACLE_N_LOCATIONS; l++)
      sum[m][l] = hv_aggregate (check->metrics[m].aggregation, sum[m][l], part[m][l]);
}

static void
sum_costs (Check *check)
{
  const HvTree *tree = check->oracle->tree;

  check->costs[HV_INCLUSIVE] = g_new0 (OracleCell, tree->n);
  check->costs[HV_EXCLUSIVE] = g_new0 (OracleCell, tree->n);
  for (HvContextId c = 0; c < tree->n; c++) {
    join_cell (check, check->costs[HV_EXCLUSIVE][hv_tree_find_frame (tree, c)], check->oracle->own[c]);
    for (HvContextId above = c; above != HV_NONE; above = tree->parent[above])
      join_cell (check, check->costs[HV_INCLUSIVE][above], check->oracle->own[c]);
  }
}

static double
get_expected (const Check *check, const double *by_location, HvColumn column)
{
  const HvLocationSet *locations = hv_profile_get_locations (check->oracle->profile);
  HvAggregation how = check->metrics[column.measure.metric].aggregation;
  double total = 0, min = NAN, max = NAN;

  for (guint32 i = 0; i < locations->n; i++) {
    double value = by_location[locations->ids[i]];

    total = hv_aggregate (how, total, value);
    if (value != 0 || how == HV_AGGREGATE_SUM) {
      min = fmin (min, value);
      max = fmax (max, value);
    }
  }
  return column.statistic == HV_STATISTIC_TOTAL ? total : column.statistic == HV_STATISTIC_MIN ? min : max;
}

static void
check_values (const Check *check, const GArray *calls, const double *values)
{
  OracleCell sums[2] = {0};
  HvContextId covered = 0;

  for (guint i = 0; i < calls->len; i++) {
    HvContextId context = g_array_index (calls, Call, i).context;

    join_cell (check, sums[HV_EXCLUSIVE], check->costs[HV_EXCLUSIVE][context]);
    if (context >= covered)
      join_cell (check, sums[HV_INCLUSIVE], check->costs[HV_INCLUSIVE][context]);
    covered = MAX (covered, check->oracle->tree->end[context]);
  }
  for (guint c = 0; c < N_COLUMNS; c++) {
    HvMeasure measure = check->columns[c].measure;
    double expected = get_expected (check, sums[measure.flavour][measure.metric], check->columns[c]);

    if (isnan (expected))
      g_assert_true (isnan (values[c]));
    else if (!(fabs (values[c] - expected) <= 1e-12 * expected))
      g_assert_cmpfloat (values[c], ==, expected);
  }
}

static void
check_target (const Check *check, HvRowId row, const GArray *calls)
{
  g_autoptr (HvTarget) target = hv_outline_dup_target (check->outline, row);
  g_autofree HvInstances *instances = hv_target_dup_instances (target, check->oracle->profile);

  g_assert_cmpuint (instances->n_all, ==, calls->len);
  for (guint i = 0; i < calls->len; i++)
    g_assert_cmpuint (instances->all[i], ==, g_array_index (calls, Call, i).context);
}

/* Moves the calls that belong to the row out of `pending`, and on to their next caller. In the order of the
 * run, the row is that of the first. */
static GArray *
take_calls (const HvTree *tree, GArray *pending, const HvRow *row)
{
  GArray *calls = g_array_new (FALSE, FALSE, sizeof (Call));
  guint n_left = 0;

  for (guint i = 0; i < pending->len; i++) {
    Call call = g_array_index (pending, Call, i);
    HvContextId callee = call.caller;

    if (row->depth > 1)
      call.caller = hv_tree_find_frame (tree, tree->parent[callee]);
    if (tree->function[call.caller] == row->function &&
        (row->depth == 1 || (tree->file[callee] == row->call_file && tree->line[callee] == row->call_line)))
      g_array_append_val (calls, call);
    else
      g_array_index (pending, Call, n_left++) = g_array_index (pending, Call, i);
    g_assert_cmpuint (calls->len, >, 0);
  }
  g_assert_cmpuint (calls->len, >, 0);
  g_array_set_size (pending, n_left);
  return calls;
}

static void
leave_to (const Check *check, guint depth)
{
  for (guint i = depth; i < check->pending->len; i++)
    g_assert_cmpuint (((GArray *) check->pending->pdata[i])->len, ==, 0);
  g_ptr_array_set_size (check->pending, (gint) depth);
}

static void
check_row (const Check *check, const HvRow *row, const double *values)
{
  const HvTree *tree = check->oracle->tree;
  g_autoptr (GArray) calls = take_calls (tree, check->pending->pdata[row->depth - 1], row);
  GArray *going_on = g_array_new (FALSE, FALSE, sizeof (Call));
  HvRowKind kind = tree->kind[g_array_index (calls, Call, 0).caller];

  for (guint i = 0; i < calls->len; i++) {
    Call call = g_array_index (calls, Call, i);

    if (tree->kind[call.caller] == HV_CONTEXT_FUNCTION)
      kind = HV_ROW_FUNCTION;
    if (tree->parent[call.caller] != HV_ROOT)
      g_array_append_val (going_on, call);
  }
  g_assert_cmpint (row->kind, ==, kind);
  g_assert_cmpint (row->expandable, ==, going_on->len > 0);
  check_values (check, calls, values);
  if (check->outline != NULL && row->id % ROWS_BETWEEN_TARGETS == 0)
    check_target (check, row->id, calls);
  leave_to (check, row->depth);
  g_ptr_array_add (check->pending, going_on);
}

static gboolean
check_page (const HvPage *page, gpointer check, GError **error G_GNUC_UNUSED)
{
  for (gsize i = page->first == 0; i < page->n_rows; i++)
    check_row (check, &page->rows[i], page->values + i * N_COLUMNS);
  return TRUE;
}

static GArray *
list_frames (const HvTree *tree)
{
  GArray *calls = g_array_new (FALSE, FALSE, sizeof (Call));

  for (HvContextId c = 1; c < tree->n; c++)
    if (hv_context_kind_is_frame (tree->kind[c]))
      g_array_append_vals (calls, &(Call){c, c}, 1);
  return calls;
}

static void
test_random_recursion (gconstpointer data)
{
  guint32 seed = GPOINTER_TO_UINT (data);
  g_autoptr (Oracle) oracle = oracle_new_recursive (seed);
  g_autoptr (HvOutline) outline = hv_outline_new (oracle->profile, HV_VIEW_BOTTOM_UP);
  g_autoptr (GPtrArray) pending = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  Check check = {oracle, hv_db_get_metrics (hv_profile_get_db (oracle->profile), NULL), .pending = pending};

  for (guint c = 0; c < N_COLUMNS; c++)
    check.columns[c] = (HvColumn){{c / 2 % N_STORED_METRICS, c % 2}, statistics[c / 2 / N_STORED_METRICS]};
  sum_costs (&check);
  g_ptr_array_add (pending, list_frames (oracle->tree));
  if (seed % 3 == 0) {
    g_assert_true (
        hv_outline_walk (outline, G_MAXUINT, check.columns, N_COLUMNS, check_page, &check, NULL, NULL));
  } else {
    g_assert_true (hv_outline_expand (outline, 0, G_MAXUINT, NULL, NULL));
    g_autoptr (HvPage) page =
        hv_outline_read_page (outline, 0, G_MAXUINT32, check.columns, N_COLUMNS, NULL, NULL);

    check.outline = outline;
    check_page (page, &check, NULL);
  }
  leave_to (&check, 0);
  g_free (check.costs[HV_INCLUSIVE]);
  g_free (check.costs[HV_EXCLUSIVE]);
}

#define GIVEN_DEPTH 300
#define LAST_GIVEN 150

/* The call at depth d costs l + 1 of its own on location l. From depth 1 to LAST_GIVEN, the input gives d
 * times that. */
static HvDb *
write_given_recursion (Scratch *scratch, HvMetricId *metric)
{
  HvContextId context = HV_ROOT;

  *metric =
      hv_writer_add_metric_with_given (scratch->writer, &(HvMetric){.name = "cost", .by_location = TRUE});

  HvValueSink *sink = hv_value_sink_new (scratch->writer);
  for (guint depth = 1; depth <= GIVEN_DEPTH; depth++) {
    context = scratch_add_call (scratch, context, "f", 1);
    for (HvLocationId l = 0; l < 2; l++) {
      hv_value_sink_add (sink, *metric, context, l, l + 1);
      hv_value_sink_add (sink, *metric + 1, context, l, depth <= LAST_GIVEN ? depth * (l + 1) : 0);
    }
  }
  hv_value_sink_close (sink);
  return scratch_commit (scratch);
}

/* Row d has the calls from depth d on. Where none has a given cost, it shows that of the tree. */
static void
test_given_recursion (void)
{
  g_autoptr (Scratch) scratch = scratch_new (1, 2);
  HvMetricId metric;
  g_autoptr (HvDb) db = write_given_recursion (scratch, &metric);
  g_autoptr (HvProfile) profile = hv_profile_new (db, NULL, NULL);
  g_autoptr (HvOutline) outline = hv_outline_new (profile, HV_VIEW_BOTTOM_UP);
  const HvColumn columns[] = {{{metric, HV_INCLUSIVE}, HV_STATISTIC_TOTAL},
                              {{metric, HV_INCLUSIVE}, HV_STATISTIC_MAX},
                              {{metric, HV_EXCLUSIVE}, HV_STATISTIC_TOTAL},
                              {{metric, HV_EXCLUSIVE}, HV_STATISTIC_MAX}};

  g_assert_true (hv_outline_expand (outline, 0, G_MAXUINT, NULL, NULL));

  g_autoptr (HvPage) page =
      hv_outline_read_page (outline, 0, G_MAXUINT32, columns, G_N_ELEMENTS (columns), NULL, NULL);
  g_assert_cmpuint (page->n_rows, ==, GIVEN_DEPTH + 1);
  for (guint d = 1; d <= GIVEN_DEPTH; d++) {
    const double *values = page->values + d * G_N_ELEMENTS (columns);
    double n_calls = GIVEN_DEPTH - d + 1;
    double inclusive = d <= LAST_GIVEN ? (d + LAST_GIVEN) * (LAST_GIVEN - d + 1) / 2.0 : n_calls;

    g_assert_cmpfloat (values[0], ==, 3 * inclusive);
    g_assert_cmpfloat (values[1], ==, 2 * inclusive);
    g_assert_cmpfloat (values[2], ==, 3 * n_calls);
    g_assert_cmpfloat (values[3], ==, 2 * n_calls);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (guint seed = 0; seed < N_SEEDS; seed++) {
    g_autofree char *name = g_strdup_printf ("/outline/recursion/%u", seed);
    g_test_add_data_func (name, GUINT_TO_POINTER (seed), test_random_recursion);
  }
  g_test_add_func ("/outline/recursion/given", test_given_recursion);
  return g_test_run ();
}
