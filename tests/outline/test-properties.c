/* The figures of random runs: each is the oracle's, they add up, and the views agree. */
#include "tests/outline/oracle.h"

#include <math.h>

#define N_SEEDS 96

enum {
  TIME_INCLUSIVE,
  TIME_EXCLUSIVE
};

typedef struct {
  const Oracle *oracle;
  HvTreeView view;
  GHashTable *expected; /* rows that have not come yet */
  GArray *columns;
  HvOutline *outline;
} Check;

static GArray *
list_columns (void)
{
  GArray *columns = g_array_new (FALSE, FALSE, sizeof (HvColumn));

  for (HvStatistic statistic = HV_STATISTIC_TOTAL; statistic <= HV_STATISTIC_IMBALANCE; statistic++)
    for (HvMetricId m = 0; m <= N_METRICS; m++)
      for (HvFlavour flavour = HV_INCLUSIVE; flavour <= HV_EXCLUSIVE; flavour++) {
        HvColumn column = {{m % N_METRICS, flavour, m == N_METRICS}, statistic};
        g_array_append_val (columns, column);
      }
  return columns;
}

static void
assert_same (double actual, double expected)
{
  if (isnan (expected))
    g_assert_true (isnan (actual));
  else if (!G_APPROX_VALUE (actual, expected, 1e-7))
    g_assert_cmpfloat (actual, ==, expected);
}

static double
get_value (const HvPage *page, guint32 row, guint column)
{
  return page->values[row * page->n_columns + column];
}

static void
check_values (const Check *check, const HvPage *page, guint32 i, const GArray *contexts)
{
  for (guint c = 0; c < page->n_columns; c++) {
    HvColumn column = g_array_index (check->columns, HvColumn, c);

    if (i == 0 && check->view != HV_VIEW_TOP_DOWN)
      column.measure.flavour = HV_INCLUSIVE;
    assert_same (get_value (page, i, c), oracle_get_column (check->oracle, contexts, column));
  }
}

static void
check_distribution (const Check *check, HvRowId row, const GArray *contexts)
{
  HvProfile *profile = check->oracle->profile;
  const HvLocationSet *locations = hv_profile_get_locations (profile);
  g_autoptr (HvTarget) target = hv_outline_dup_target (check->outline, row);
  g_autofree HvInstances *instances = hv_target_dup_instances (target, profile);

  for (HvFlavour flavour = HV_INCLUSIVE; flavour <= HV_EXCLUSIVE; flavour++) {
    HvMeasure measure = {METRIC_TIME, flavour, FALSE};
    double values[ORACLE_N_LOCATIONS], sum = 0;

    g_assert_true (hv_profile_read_distribution (profile, measure, instances, values, NULL, NULL));
    for (guint32 l = 0; l < locations->n; l++) {
      assert_same (values[l], oracle_get_value (check->oracle, contexts, measure, locations->ids[l]));
      sum += values[l];
    }
    assert_same (sum, oracle_get_value (check->oracle, contexts, measure, HV_NONE));
  }

  HvRowId revealed;
  g_assert_true (hv_outline_reveal (check->outline, target, INCLUSIVE (0).measure, &revealed, NULL, NULL));
  g_assert_cmpuint (revealed, ==, row);
}

static guint32
find_parent (const HvPage *page, guint32 i)
{
  guint32 parent = i - 1;

  while (page->rows[parent].depth >= page->rows[i].depth)
    parent--;
  g_assert_cmpuint (page->rows[parent].id, ==, page->rows[i].parent);
  return parent;
}

/* The page holds the whole tree. */
static gboolean
check_page (const HvPage *page, gpointer data, GError **error G_GNUC_UNUSED)
{
  const Check *check = data;
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) ids = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) root = g_array_new (FALSE, TRUE, sizeof (HvContextId));

  check_values (check, page, 0, g_array_set_size (root, 1));
  g_ptr_array_add (paths, g_strdup (""));
  for (guint32 i = 1; i < page->n_rows; i++) {
    const HvRow *row = &page->rows[i];
    guint32 parent = find_parent (page, i);
    char *path = oracle_dup_path (check->view, paths->pdata[parent], row);
    const GArray *contexts = g_hash_table_lookup (check->expected, path);

    g_assert_nonnull (contexts);
    g_assert_true (g_hash_table_add (ids, GUINT_TO_POINTER (row->id)));
    g_assert_cmpint (row->expandable, ==, i + 1 < page->n_rows && row[1].depth > row->depth);
    g_assert_cmpfloat (get_value (page, i, TIME_INCLUSIVE), <=, get_value (page, parent, TIME_INCLUSIVE));
    g_assert_cmpfloat (get_value (page, i, TIME_EXCLUSIVE), <=, get_value (page, i, TIME_INCLUSIVE));
    check_values (check, page, i, contexts);
    if (check->outline != NULL)
      check_distribution (check, row->id, contexts);
    g_hash_table_remove (check->expected, path);
    g_ptr_array_add (paths, path);
  }
  return TRUE;
}

static void
check_view (const Oracle *oracle, HvTreeView view, gboolean by_walk)
{
  g_autoptr (HvOutline) outline = hv_outline_new (oracle->profile, view);
  g_autoptr (GHashTable) expected = oracle_list_rows (oracle, view);
  g_autoptr (GArray) columns = list_columns ();
  const HvColumn *all = &g_array_index (columns, HvColumn, 0);
  Check check = {oracle, view, expected, columns, by_walk ? NULL : outline};

  g_assert_true (hv_outline_sort (outline, &EXCLUSIVE (METRIC_TIME), TRUE, NULL, NULL));
  if (by_walk) {
    g_assert_true (hv_outline_walk (outline, G_MAXUINT, all, columns->len, check_page, &check, NULL, NULL));
  } else {
    g_assert_true (hv_outline_expand (outline, 0, G_MAXUINT, NULL, NULL));
    g_autoptr (HvPage) page = hv_outline_read_page (outline, 0, G_MAXUINT32, all, columns->len, NULL, NULL);
    check_page (page, &check, NULL);
  }
  g_assert_cmpuint (g_hash_table_size (expected), ==, 0);
}

/* The first level of `view`, flattened to functions, has the profile's figures and adds up to the run. */
static void
check_functions (const Oracle *oracle, HvTreeView view)
{
  const HvColumn columns[] = {INCLUSIVE (METRIC_TIME), EXCLUSIVE (METRIC_TIME)};
  g_autoptr (HvOutline) outline = hv_outline_new (oracle->profile, view);
  double by_function[2][8], sum = 0;

  g_assert_true (hv_outline_set_flattening (outline, 2, NULL, NULL));
  g_autoptr (HvPage) page = hv_outline_read_page (outline, 0, G_MAXUINT32, columns, 2, NULL, NULL);
  for (guint c = 0; c < 2; c++) {
    g_assert_true (
        hv_profile_read_functions (oracle->profile, columns[c].measure, by_function[c], NULL, NULL));
    for (guint32 i = 1; i < page->n_rows; i++)
      assert_same (get_value (page, i, c), by_function[c][page->rows[i].function]);
  }
  for (guint32 i = 1; i < page->n_rows; i++)
    sum += get_value (page, i, TIME_EXCLUSIVE);
  assert_same (sum, page->totals[TIME_EXCLUSIVE]);
}

static void
check_no_recursion (const HvTree *tree)
{
  for (HvContextId c = 1; c < tree->n; c++)
    for (HvContextId inner = c + 1; inner < tree->end[c]; inner++)
      if (hv_context_kind_is_frame (tree->kind[c]) && hv_context_kind_is_frame (tree->kind[inner]))
        g_assert_cmpuint (tree->function[inner], !=, tree->function[c]);
}

static void
test_random_run (gconstpointer data)
{
  guint32 seed = GPOINTER_TO_UINT (data);
  g_autoptr (Oracle) oracle = oracle_new (seed);
  g_autoptr (GArray) columns = list_columns ();

  if (seed % 5 == 0)
    g_assert_true (hv_outline_prepare_statistics (oracle->profile, (const HvColumn *) columns->data,
                                                  columns->len, NULL, NULL));
  for (HvTreeView view = HV_VIEW_TOP_DOWN; view <= HV_VIEW_FLAT; view++)
    check_view (oracle, view, seed / 12 % 2);
  check_functions (oracle, HV_VIEW_BOTTOM_UP);
  check_functions (oracle, HV_VIEW_FLAT);
  if (oracle->folds_recursion)
    check_no_recursion (oracle->tree);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (guint seed = 0; seed < N_SEEDS; seed++) {
    g_autofree char *name = g_strdup_printf ("/outline/figures/%u", seed);
    g_test_add_data_func (name, GUINT_TO_POINTER (seed), test_random_run);
  }
  return g_test_run ();
}
