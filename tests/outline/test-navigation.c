/* Random use of an outline. After every step, the rows in sight must be a sorted tree, and a search must
 * find what reading all rows in turn would. */
#include "tests/outline/oracle.h"

#include <math.h>
#include <string.h>

#define N_SEEDS 48
#define N_STEPS 20
/* A search is checked by a walk, which makes every row; half-made trees need new outlines. */
#define N_OUTLINES 12

typedef struct {
  GRand *rand;
  HvTreeView view;
  HvOutline *outline;
  HvColumn column;
  gboolean descending;
  const char *text;
  GArray *all; /* the id of each row, folded or not, and whether it holds `text` */
} Session;

typedef struct {
  HvRowId row;
  gboolean matches;
} Entry;

static HvPage *
read_all (Session *session)
{
  return hv_outline_read_page (session->outline, 0, G_MAXUINT32, &session->column, 1, NULL, NULL);
}

static void
check_rows_in_sight (Session *session)
{
  g_autoptr (HvPage) page = read_all (session);
  guint32 latest[128] = {0}; /* at each depth */

  g_assert_cmpuint (page->n_rows, ==, hv_outline_get_n_rows (session->outline));
  g_assert_cmpuint (page->rows[0].parent, ==, HV_NONE);
  for (guint32 i = 0; i < page->n_rows; i++) {
    const HvRow *row = &page->rows[i];

    g_assert_cmpuint (hv_outline_get_position (session->outline, row->id), ==, i);
    g_assert_cmpint (row->expanded, ==, i + 1 < page->n_rows && row[1].depth > row->depth);
    if (i > 0)
      g_assert_cmpuint (row->parent, ==, page->rows[latest[row->depth - 1]].id);
    if (i > 0 && row[-1].depth >= row->depth && !isnan (page->values[i])) {
      double step = page->values[i] - page->values[latest[row->depth]];
      g_assert_cmpfloat (session->descending ? -step : step, >=, -1e-9);
    }
    latest[row->depth] = i;
  }
}

static gboolean
list_entries (const HvPage *page, gpointer data, GError **error G_GNUC_UNUSED)
{
  Session *session = data;
  g_autofree char *text = g_utf8_casefold (session->text, -1);

  for (guint32 i = 0; i < page->n_rows; i++) {
    g_autofree char *name = g_utf8_casefold (page->rows[i].name, -1);
    Entry entry = {page->rows[i].id, strstr (name, text) != NULL};

    g_array_append_val (session->all, entry);
  }
  return TRUE;
}

static HvMatch
find_by_reading (const GArray *all, HvRowId from, gboolean backwards)
{
  const Entry *entries = &g_array_index (all, Entry, 0);
  HvMatch match = {.row = HV_NONE};
  guint at = 0;

  while (entries[at].row != from)
    at++;
  for (guint i = 0; i < all->len && match.row == HV_NONE; i++) {
    at = (at + (backwards ? all->len - 1 : 1)) % all->len;
    if (entries[at].matches)
      match.row = entries[at].row;
  }
  for (guint i = 0; i < all->len; i++) {
    match.n_matches += entries[i].matches;
    match.index += entries[i].matches && i < at;
  }
  return match;
}

static void
check_search (Session *session, HvRowId from)
{
  static const char *const texts[] = {"a",    "ALPHA", "äR",      "1",       "2", ":1",
                                      "c:12", "a1",    "loop at", "unknown", "zz"};
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (Entry));
  gboolean backwards = g_rand_boolean (session->rand);
  HvMatch match;

  session->text = texts[g_rand_int_range (session->rand, 0, G_N_ELEMENTS (texts))];
  session->all = all;
  if (session->view == HV_VIEW_BOTTOM_UP) {
    g_autoptr (HvPage) top = hv_outline_read_page (session->outline, 0, 1, NULL, 0, NULL, NULL);
    g_assert_true (hv_outline_expand (session->outline, top->rows[0].id, G_MAXUINT, NULL, NULL));
    g_autoptr (HvPage) page = read_all (session);
    list_entries (page, session, NULL);
  }
  g_assert_true (hv_outline_find (session->outline, session->text, from, backwards, &match, NULL, NULL));
  if (session->view != HV_VIEW_BOTTOM_UP)
    g_assert_true (hv_outline_walk (session->outline, G_MAXUINT, NULL, 0, list_entries, session, NULL, NULL));

  HvMatch expected = find_by_reading (all, from, backwards);
  g_assert_cmpuint (match.row, ==, expected.row);
  g_assert_cmpuint (match.n_matches, ==, expected.n_matches);
  g_assert_cmpuint (match.index, ==, expected.index);
  if (match.row != HV_NONE)
    g_assert_cmpuint (hv_outline_get_position (session->outline, match.row), !=, HV_NONE);
}

static void
check_hot_path (Session *session, HvRowId from)
{
  HvRowId last;

  g_assert_true (
      hv_outline_open_hot_path (session->outline, from, INCLUSIVE (0).measure, 0.5, &last, NULL, NULL));
  g_assert_true (hv_outline_expand (session->outline, last, 1, NULL, NULL));

  g_autoptr (HvPage) page =
      hv_outline_read_page (session->outline, 0, G_MAXUINT32, &INCLUSIVE (0), 1, NULL, NULL);
  g_assert_true (page->rows[hv_outline_get_position (session->outline, last)].hot);
  for (guint32 i = 1; i < page->n_rows; i++) {
    double half = page->values[hv_outline_get_position (session->outline, page->rows[i].parent)] / 2;

    if (page->rows[i].hot && page->rows[i].id != from)
      g_assert_cmpfloat (page->values[i], >=, half);
    if (page->rows[i].parent == last && half > 0)
      g_assert_cmpfloat (page->values[i], <, half);
  }
}

static void
sort_at_random (Session *session)
{
  session->column.measure.metric = g_rand_int_range (session->rand, 0, N_METRICS);
  session->column.measure.flavour = g_rand_boolean (session->rand);
  session->column.statistic = g_rand_int_range (session->rand, 0, HV_STATISTIC_IMBALANCE + 1);
  session->descending = g_rand_boolean (session->rand);
  g_assert_true (hv_outline_sort (session->outline, &session->column, session->descending, NULL, NULL));
}

static void
reveal_at_random (Session *session, HvProfile *profile)
{
  const HvTree *tree = hv_profile_get_tree (profile);
  g_autoptr (HvTarget) target = hv_target_new_context (profile, g_rand_int_range (session->rand, 0, tree->n));
  HvRowId row;

  g_assert_true (hv_outline_reveal (session->outline, target, INCLUSIVE (0).measure, &row, NULL, NULL));
  g_assert_cmpuint (hv_outline_get_position (session->outline, row), !=, HV_NONE);

  g_autoptr (HvTarget) found = hv_outline_dup_target (session->outline, row);
  g_assert_cmpuint (hv_target_get_row (found)->function, ==, hv_target_get_row (target)->function);
}

static void
take_step (Session *session, HvProfile *profile)
{
  g_autoptr (HvPage) page = read_all (session);
  HvRowId row = page->rows[g_rand_int_range (session->rand, 0, page->n_rows)].id;
  guint levels = g_rand_int_range (session->rand, 0, 4);

  switch (g_rand_int_range (session->rand, 0, 10)) {
  case 0:
    g_assert_true (hv_outline_expand (session->outline, row, levels, NULL, NULL));
    break;
  case 1:
    hv_outline_collapse (session->outline, row);
    break;
  case 2:
    g_assert_true (hv_outline_zoom_in (session->outline, row, NULL, NULL));
    break;
  case 3:
    hv_outline_zoom_out (session->outline);
    break;
  case 4:
    g_assert_true (hv_outline_set_flattening (session->outline, levels, NULL, NULL));
    break;
  case 5:
    sort_at_random (session);
    break;
  case 6:
    check_hot_path (session, row);
    break;
  case 7:
    reveal_at_random (session, profile);
    break;
  default:
    check_search (session, row);
  }
}

static void
test_random_use (gconstpointer data)
{
  g_autoptr (Oracle) oracle = oracle_new (GPOINTER_TO_UINT (data));
  g_autoptr (GRand) rand = g_rand_new_with_seed (GPOINTER_TO_UINT (data));

  for (guint i = 0; i < N_OUTLINES; i++) {
    HvTreeView view = i % (HV_VIEW_FLAT + 1);
    g_autoptr (HvOutline) outline = hv_outline_new (oracle->profile, view);
    Session session = {rand, view, outline};

    sort_at_random (&session);
    for (guint step = 0; step < N_STEPS; step++) {
      take_step (&session, oracle->profile);
      check_rows_in_sight (&session);
    }
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (guint seed = 0; seed < N_SEEDS; seed++) {
    g_autofree char *name = g_strdup_printf ("/outline/use/%u", seed);
    g_test_add_data_func (name, GUINT_TO_POINTER (seed), test_random_use);
  }
  return g_test_run ();
}
