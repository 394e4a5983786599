/* Trees too deep for recursion and too wide for anything quadratic. */
#include "tests/outline/sample.h"

#define DEPTH 10000
#define WIDTH 100000

/* Below a frame, a chain of DEPTH contexts of `kind`, each with a cost of 1; frames take turns at
 * `n_functions`. */
static HvProfile *
make_deep_run (HvContextKind kind, guint n_functions)
{
  HvWriter *writer = sample_begin (2);
  HvValueSink *sink = hv_value_sink_new (writer);
  HvContextSpec spec = {HV_ROOT, HV_CONTEXT_FUNCTION, sample_add_function (writer, "main", "a.c", "app")};

  spec.parent = hv_writer_add_context (writer, &spec);
  spec.kind = kind;
  for (guint i = 0; i < DEPTH; i++) {
    g_autofree char *name = g_strdup_printf ("f%u", i % n_functions);

    spec.function = sample_add_function (writer, name, "a.c", "app");
    spec.parent = hv_writer_add_context (writer, &spec);
    hv_value_sink_add (sink, 0, spec.parent, i % 2, 1);
  }
  hv_value_sink_close (sink);

  g_autoptr (HvDb) db = sample_end (writer);
  return hv_profile_new (db, NULL, NULL);
}

static double
read_value (HvOutline *outline, guint32 position, HvColumn column)
{
  g_autoptr (HvPage) page = hv_outline_read_page (outline, position, 1, &column, 1, NULL, NULL);

  return page->values[0];
}

static HvRowId
open_hot_path (HvOutline *outline, HvRowId from, HvColumn column)
{
  HvRowId last;

  g_assert_true (hv_outline_sort (outline, &column, TRUE, NULL, NULL));
  g_assert_true (hv_outline_open_hot_path (outline, from, column.measure, 0.5, &last, NULL, NULL));
  return last;
}

static void
test_deep_calls (void)
{
  g_autoptr (HvProfile) profile = make_deep_run (HV_CONTEXT_FUNCTION, DEPTH);
  g_autoptr (HvOutline) top_down = hv_outline_new (profile, HV_VIEW_TOP_DOWN);
  g_autoptr (HvOutline) bottom_up = hv_outline_new (profile, HV_VIEW_BOTTOM_UP);
  HvMatch match;

  g_assert_cmpuint (open_hot_path (top_down, 0, INCLUSIVE (0)), ==, DEPTH + 1);
  g_assert_cmpuint (hv_outline_get_n_rows (top_down), ==, DEPTH + 2);
  g_assert_cmpfloat (read_value (top_down, 2, (HvColumn){INCLUSIVE (0).measure, HV_STATISTIC_MAX}), ==,
                     DEPTH / 2.0);
  g_assert_true (hv_outline_find (top_down, "f", HV_NONE, TRUE, &match, NULL, NULL));
  g_assert_cmpuint (match.row, ==, DEPTH + 1);
  g_assert_cmpuint (match.n_matches, ==, DEPTH);

  HvRowId last = open_hot_path (bottom_up, sample_get_row (bottom_up, "f9999"), INCLUSIVE (0));
  g_autoptr (HvTarget) outermost_caller = hv_outline_dup_target (bottom_up, last);
  g_assert_cmpstr (hv_target_get_row (outermost_caller)->name, ==, "main");
}

static void
test_deep_recursion (void)
{
  g_autoptr (HvProfile) profile = make_deep_run (HV_CONTEXT_FUNCTION, 2);
  g_autoptr (HvOutline) outline = hv_outline_new (profile, HV_VIEW_BOTTOM_UP);
  HvRowId last = open_hot_path (outline, sample_get_row (outline, "f1"), EXCLUSIVE (0));
  guint32 position = hv_outline_get_position (outline, last);
  g_autoptr (HvPage) page = hv_outline_read_page (outline, position, 1, NULL, 0, NULL, NULL);

  /* A chain of n frames that ends in f1 is first met at the even depth n or n + 1, and has all below it. */
  g_assert_cmpuint (page->rows[0].depth, >, DEPTH - 4);
  for (guint32 n = 1; n < DEPTH - 4; n += 333)
    g_assert_cmpfloat (read_value (outline, position - page->rows[0].depth + n, INCLUSIVE (0)), ==,
                       DEPTH - (n + n % 2) + 1);

  /* The root and "main"; and each chain of n frames, which comes once with "main" above it. Quadratic work
   * would use up the budget of one call long before. */
  g_assert_true (hv_outline_expand (outline, 0, G_MAXUINT, NULL, NULL));
  g_assert_cmpuint (hv_outline_get_n_rows (outline), ==, 2 + (2 * DEPTH - 1) + DEPTH);
}

static void
test_vast_bottom_up (void)
{
  g_autoptr (HvProfile) profile = make_deep_run (HV_CONTEXT_FUNCTION, DEPTH / 25);
  g_autoptr (HvOutline) outline = hv_outline_new (profile, HV_VIEW_BOTTOM_UP);

  g_assert_true (hv_outline_expand (outline, 0, G_MAXUINT, NULL, NULL));
  guint32 n_rows = hv_outline_get_n_rows (outline);
  g_assert_cmpuint (n_rows, <, 2000000);
  g_assert_true (hv_outline_expand (outline, 0, G_MAXUINT, NULL, NULL));
  g_assert_cmpuint (hv_outline_get_n_rows (outline), >, n_rows);
}

static void
test_deep_loops (void)
{
  g_autoptr (HvProfile) profile = make_deep_run (HV_CONTEXT_LOOP, 1);
  g_autoptr (HvOutline) outline = hv_outline_new (profile, HV_VIEW_FLAT);
  g_autoptr (HvTarget) innermost = hv_target_new_context (profile, DEPTH + 1);
  HvRowId row;

  g_assert_true (hv_outline_reveal (outline, innermost, INCLUSIVE (0).measure, &row, NULL, NULL));
  g_assert_cmpuint (hv_outline_get_position (outline, row), ==, DEPTH + 3);
  g_assert_cmpfloat (read_value (outline, 3, EXCLUSIVE (0)), ==, DEPTH);
  g_assert_cmpfloat (read_value (outline, DEPTH + 3, INCLUSIVE (0)), ==, 1);
}

/* "main" calls "leaf" from WIDTH lines; the call from line n costs n % 1000 + 1. */
static HvProfile *
make_wide_run (void)
{
  HvWriter *writer = sample_begin (2);
  HvValueSink *sink = hv_value_sink_new (writer);
  HvContextSpec spec = {HV_ROOT, HV_CONTEXT_FUNCTION, sample_add_function (writer, "main", "a.c", "app")};

  spec.parent = hv_writer_add_context (writer, &spec);
  spec.function = sample_add_function (writer, "leaf", "a.c", "app");
  for (; spec.line < WIDTH; spec.line++)
    hv_value_sink_add (sink, 0, hv_writer_add_context (writer, &spec), spec.line % 2, spec.line % 1000 + 1);
  hv_value_sink_close (sink);

  g_autoptr (HvDb) db = sample_end (writer);
  return hv_profile_new (db, NULL, NULL);
}

static void
test_wide (void)
{
  g_autoptr (HvProfile) profile = make_wide_run ();

  for (guint variant = 0; variant < 4; variant++) {
    g_autoptr (HvOutline) outline =
        hv_outline_new (profile, variant & 1 ? HV_VIEW_BOTTOM_UP : HV_VIEW_TOP_DOWN);
    HvColumn column = {INCLUSIVE (0).measure, variant & 2 ? HV_STATISTIC_MAX : HV_STATISTIC_TOTAL};

    g_assert_true (hv_outline_expand (outline, 0, 2, NULL, NULL));
    g_assert_true (hv_outline_sort (outline, &column, TRUE, NULL, NULL));

    guint32 first = hv_outline_get_n_rows (outline) - WIDTH;
    g_autoptr (HvPage) page = hv_outline_read_page (outline, first, WIDTH, &column, 1, NULL, NULL);
    for (guint32 i = 0; i < WIDTH; i++) {
      guint32 remainder = 999 - i / 100;

      g_assert_cmpuint (page->rows[i].call_line, ==, i % 100 * 1000 + remainder);
      g_assert_cmpfloat (page->values[i], ==, remainder + 1);
    }
  }
}

typedef struct {
  guint32 n_rows;
  HvRowId latest[DEPTH + 2]; /* at each depth */
} Tally;

static gboolean
check_numbering (const HvPage *page, gpointer data, GError **error G_GNUC_UNUSED)
{
  Tally *tally = data;

  g_assert_cmpuint (page->first, ==, tally->n_rows);
  for (guint32 i = 0; i < page->n_rows; i++) {
    const HvRow *row = &page->rows[i];

    g_assert_cmpuint (row->id, ==, tally->n_rows++);
    g_assert_cmpuint (row->parent, ==, row->depth > 0 ? tally->latest[row->depth - 1] : HV_NONE);
    g_assert_cmpfloat (page->values[i], ==, row->id == 0 ? DEPTH : row->id > 1);
    tally->latest[row->depth] = row->id;
  }
  return TRUE;
}

static void
test_walk_over_pages (void)
{
  g_autoptr (HvProfile) profile = make_deep_run (HV_CONTEXT_FUNCTION, DEPTH);
  g_autoptr (HvOutline) outline = hv_outline_new (profile, HV_VIEW_BOTTOM_UP);
  g_autofree Tally *tally = g_new0 (Tally, 1);
  guint32 depth = 30, expected = 1;

  for (guint32 chain = 1; chain <= DEPTH + 1; chain++)
    expected += MIN (chain, depth);
  g_assert_true (hv_outline_walk (outline, depth, &EXCLUSIVE (0), 1, check_numbering, tally, NULL, NULL));
  g_assert_cmpuint (tally->n_rows, ==, expected);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/outline/deep-calls", test_deep_calls);
  g_test_add_func ("/outline/deep-recursion", test_deep_recursion);
  g_test_add_func ("/outline/vast-bottom-up", test_vast_bottom_up);
  g_test_add_func ("/outline/deep-loops", test_deep_loops);
  g_test_add_func ("/outline/wide", test_wide);
  g_test_add_func ("/outline/walk-over-pages", test_walk_over_pages);
  return g_test_run ();
}
