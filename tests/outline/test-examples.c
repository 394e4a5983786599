/* What each view shows of small runs, as printouts that can be checked by eye. */
#include "tests/outline/sample.h"

static const char recursive_run[] = "call main w.c app 0\n"
                                    "  line 21 = 1\n"
                                    "  loop 22\n"
                                    "    line 23 = 1 1\n"
                                    "    loop 24\n"
                                    "      line 25 = 2 1 1\n"
                                    "      inline sq w.h app 26\n"
                                    "        line 3 = 8\n"
                                    "  call g w.c app 28\n"
                                    "    line 11 = 4 4 8\n"
                                    "    call g w.c app 12\n"
                                    "      line 11 = 0 32\n"
                                    "      call h w.c app 13\n"
                                    "        line 6 = 16 16 32\n";

static const char plain_run[] = "call main a.c app 0 = 1\n"
                                "  call read io.c libio 5 = 2\n"
                                "    call copy - - 0 = 3\n"
                                "  call Solve a.c app 6 = 4\n"
                                "    call copy - - 20 = 10\n"
                                "    call idle - - 21\n"
                                "other <partial> - - 0 = 5\n";

static void
assert_shows (HvOutline *outline, const char *expected)
{
  const HvColumn columns[] = {INCLUSIVE (0), EXCLUSIVE (0)};
  g_autofree char *text = sample_print (outline, columns, G_N_ELEMENTS (columns));

  g_assert_cmpstr (text, ==, expected);
}

static HvOutline *
open_view (const char *run, HvTreeView view, guint levels)
{
  g_autoptr (HvProfile) profile = sample_parse (run);
  HvOutline *outline = hv_outline_new (profile, view);

  g_assert_true (hv_outline_expand (outline, 0, levels, NULL, NULL));
  return outline;
}

static void
test_top_down (void)
{
  g_autoptr (HvOutline) outline = open_view (recursive_run, HV_VIEW_TOP_DOWN, G_MAXUINT);

  assert_shows (outline, "Whole run 127 0\n"
                         "  main 127 7\n"
                         "    w.c:21 1 1\n"
                         "    loop at w.c:22 14 2\n"
                         "      w.c:23 2 2\n"
                         "      loop at w.c:24 12 4\n"
                         "        w.c:25 4 4\n"
                         "        sq (inlined) @26 8 8\n"
                         "          w.h:3 8 8\n"
                         "    g @28 112 16\n"
                         "      w.c:11 16 16\n"
                         "      g @12 96 32\n"
                         "        w.c:11 32 32\n"
                         "        h @13 64 64\n"
                         "          w.c:6 64 64\n");
}

static void
test_bottom_up (void)
{
  g_autoptr (HvOutline) outline = open_view (recursive_run, HV_VIEW_BOTTOM_UP, G_MAXUINT);

  assert_shows (outline, "Whole run 127 127\n"
                         "  main 127 7\n"
                         "  sq (inlined) 8 8\n"
                         "    main @26 8 8\n"
                         "  g 112 48\n"
                         "    main @28 112 16\n"
                         "    g @12 96 32\n"
                         "      main @28 96 32\n"
                         "  h 64 64\n"
                         "    g @13 64 64\n"
                         "      g @12 64 64\n"
                         "        main @28 64 64\n");
}

static void
test_flat (void)
{
  g_autoptr (HvOutline) outline = open_view (recursive_run, HV_VIEW_FLAT, G_MAXUINT);

  assert_shows (outline, "Whole run 127 127\n"
                         "  app 127 127\n"
                         "    w.c 127 119\n"
                         "      main 127 7\n"
                         "        w.c:21 1 1\n"
                         "        loop at w.c:22 14 2\n"
                         "          w.c:23 2 2\n"
                         "          loop at w.c:24 12 4\n"
                         "            w.c:25 4 4\n"
                         "      g 112 48\n"
                         "        w.c:11 48 48\n"
                         "      h 64 64\n"
                         "        w.c:6 64 64\n"
                         "    w.h 8 8\n"
                         "      sq (inlined) 8 8\n"
                         "        w.h:3 8 8\n");
}

static void
test_flatten (void)
{
  g_autoptr (HvOutline) outline = open_view (plain_run, HV_VIEW_FLAT, 1);

  g_assert_true (hv_outline_sort (outline, &EXCLUSIVE (0), TRUE, NULL, NULL));
  assert_shows (outline, "Whole run 25 25\n"
                         "  <unknown module> 18 18\n"
                         "  app 20 5\n"
                         "  libio 5 2\n");
  g_assert_true (hv_outline_set_flattening (outline, 9, NULL, NULL));
  g_assert_cmpuint (hv_outline_get_flattening (outline), ==, 2);
  assert_shows (outline, "Whole run 25 25\n"
                         "  copy 13 13\n"
                         "  <partial> 5 5\n"
                         "  Solve 14 4\n"
                         "  read 5 2\n"
                         "  main 20 1\n"
                         "  idle 0 0\n");
  g_assert_true (hv_outline_set_flattening (outline, 1, NULL, NULL));
  assert_shows (outline, "Whole run 25 25\n"
                         "  <unknown file> 18 18\n"
                         "  a.c 20 5\n"
                         "  io.c 5 2\n");
}

static void
test_sort_by_name (void)
{
  g_autoptr (HvOutline) outline = open_view ("call main a.c app 0\n"
                                             "  line 10 = 1\n"
                                             "  call Beta a.c app 0\n"
                                             "  line 9 = 1\n"
                                             "  call __zeta_MOD_step a.c app 0\n"
                                             "  call alpha a.c app 0\n",
                                             HV_VIEW_TOP_DOWN, 2);

  g_assert_true (hv_outline_sort (outline, NULL, FALSE, NULL, NULL));
  assert_shows (outline, "Whole run 2 0\n"
                         "  main 2 2\n"
                         "    alpha 0 0\n"
                         "    Beta 0 0\n"
                         "    __zeta_MOD_step 0 0\n"
                         "    a.c:9 1 1\n"
                         "    a.c:10 1 1\n");

  HvMatch match;
  g_assert_true (hv_outline_find (outline, "zeta::st", HV_NONE, FALSE, &match, NULL, NULL));
  g_assert_cmpuint (match.row, ==, sample_get_row (outline, "__zeta_MOD_step"));
}

static void
test_hot_path_and_zoom (void)
{
  g_autoptr (HvOutline) outline = open_view (plain_run, HV_VIEW_TOP_DOWN, 1);
  HvRowId last;

  g_assert_true (hv_outline_open_hot_path (outline, 0, EXCLUSIVE (0).measure, 0.5, &last, NULL, NULL));
  g_assert_cmpuint (last, ==, sample_get_row (outline, "copy"));
  g_assert_true (hv_outline_zoom_in (outline, sample_get_row (outline, "Solve"), NULL, NULL));
  g_assert_true (hv_outline_sort (outline, &INCLUSIVE (0), FALSE, NULL, NULL));
  assert_shows (outline, "Solve @6 14 4 *\n"
                         "  idle @21 0 0\n"
                         "  copy @20 10 10 *\n");
  hv_outline_zoom_out (outline);
  assert_shows (outline, "Whole run 25 0 *\n"
                         "  <partial> 5 5\n"
                         "  main 20 1 *\n"
                         "    read @5 5 2\n"
                         "    Solve @6 14 4 *\n"
                         "      idle @21 0 0\n"
                         "      copy @20 10 10 *\n");
}

static void
test_hot_callers (void)
{
  g_autoptr (HvOutline) outline = open_view (plain_run, HV_VIEW_BOTTOM_UP, 1);

  g_assert_true (hv_outline_open_hot_path (outline, 0, EXCLUSIVE (0).measure, 0.5, NULL, NULL, NULL));
  assert_shows (outline, "Whole run 25 25 *\n"
                         "  main 20 1\n"
                         "  read 5 2\n"
                         "  copy 13 13 *\n"
                         "    read 3 3\n"
                         "    Solve @20 10 10 *\n"
                         "      main @6 10 10 *\n"
                         "  Solve 14 4\n"
                         "  idle 0 0\n"
                         "  <partial> 5 5\n");
}

static void
test_statistics_and_ratios (void)
{
  g_autoptr (HvOutline) outline = open_view (recursive_run, HV_VIEW_BOTTOM_UP, 1);
  HvMeasure time = EXCLUSIVE (0).measure;
  const HvColumn columns[] = {{time, HV_STATISTIC_MIN},       {time, HV_STATISTIC_MEAN},
                              {time, HV_STATISTIC_MAX},       {time, HV_STATISTIC_STDDEV},
                              {time, HV_STATISTIC_IMBALANCE}, EXCLUSIVE (2)};

  g_assert_true (hv_outline_sort (outline, &columns[4], TRUE, NULL, NULL));
  g_autofree char *text = sample_print (outline, columns, G_N_ELEMENTS (columns));
  g_assert_cmpstr (text, ==,
                   "Whole run 32 42.3 54 9.03 0.216 25.4\n"
                   "  sq (inlined) 0 2.67 8 3.77 0.667 8\n"
                   "  g 4 16 36 14.2 0.556 24\n"
                   "  main 1 2.33 4 1.25 0.417 7\n"
                   "  h 16 21.3 32 7.54 0.333 64\n");
}

static HvRowId
reveal (HvOutline *outline, const HvTarget *target)
{
  HvRowId row;

  g_assert_true (hv_outline_reveal (outline, target, INCLUSIVE (0).measure, &row, NULL, NULL));
  return row;
}

static void
test_jump_between_views (void)
{
  g_autoptr (HvProfile) profile = sample_parse (plain_run);
  g_autoptr (HvOutline) top_down = hv_outline_new (profile, HV_VIEW_TOP_DOWN);
  g_autoptr (HvOutline) bottom_up = hv_outline_new (profile, HV_VIEW_BOTTOM_UP);
  g_autoptr (HvOutline) flat = hv_outline_new (profile, HV_VIEW_FLAT);
  g_autoptr (HvTarget) copy = hv_outline_dup_target (bottom_up, sample_get_row (bottom_up, "copy"));

  g_assert_true (hv_outline_zoom_in (top_down, sample_get_row (top_down, "<partial>"), NULL, NULL));
  HvRowId costliest = reveal (top_down, copy);
  g_assert_cmpuint (hv_outline_get_position (top_down, costliest), ==, 4);
  assert_shows (top_down, "Whole run 25 0\n"
                          "  main 20 1\n"
                          "    read @5 5 2\n"
                          "    Solve @6 14 4\n"
                          "      copy @20 10 10\n"
                          "      idle @21 0 0\n"
                          "  <partial> 5 5\n");

  g_autoptr (HvTarget) same = hv_outline_dup_target (flat, reveal (flat, copy));
  g_assert_true (hv_target_equal (copy, same));
}

static void
test_target_outlives_filter (void)
{
  g_autoptr (HvProfile) whole = sample_parse (plain_run);
  HvScope scope = {.filters = &(HvFilter){HV_FILTER_DROP, "read"}, .n_filters = 1};
  g_autoptr (HvProfile) filtered = hv_profile_new (hv_profile_get_db (whole), &scope, NULL);
  g_autoptr (HvTarget) read = hv_target_new_context (whole, 2);
  g_autoptr (HvTarget) solve = hv_target_new_context (whole, 4);
  g_autoptr (HvOutline) outline = hv_outline_new (filtered, HV_VIEW_TOP_DOWN);
  g_autoptr (HvTarget) same = hv_outline_dup_target (outline, reveal (outline, solve));

  g_assert_cmpstr (hv_target_get_row (same)->name, ==, "Solve");
  g_assert_true (hv_target_equal (solve, same));
  g_assert_cmpuint (reveal (outline, read), ==, HV_NONE);
}

static void
test_cancelled_calls_change_nothing (void)
{
  g_autoptr (GCancellable) cancelled = g_cancellable_new ();

  g_cancellable_cancel (cancelled);
  for (HvTreeView view = HV_VIEW_TOP_DOWN; view <= HV_VIEW_FLAT; view++) {
    g_autoptr (HvOutline) outline = open_view (plain_run, view, 1);
    g_autofree char *before = sample_print (outline, NULL, 0);
    g_autoptr (GError) error = NULL;
    HvMatch match;

    g_assert_false (hv_outline_sort (outline, &INCLUSIVE (0), FALSE, cancelled, &error));
    g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    g_assert_false (hv_outline_expand (outline, 0, G_MAXUINT, cancelled, NULL));
    g_assert_false (hv_outline_open_hot_path (outline, 0, INCLUSIVE (0).measure, 0.5, NULL, cancelled, NULL));
    g_assert_false (hv_outline_find (outline, "copy", HV_NONE, FALSE, &match, cancelled, NULL));
    g_assert_false (hv_outline_zoom_in (outline, 1, cancelled, NULL));
    hv_outline_collapse (outline, 0);
    g_assert_true (hv_outline_expand (outline, 0, 1, NULL, NULL));

    g_autofree char *after = sample_print (outline, NULL, 0);
    g_assert_cmpstr (after, ==, before);
  }
}

static void
test_empty_run (void)
{
  for (HvTreeView view = HV_VIEW_TOP_DOWN; view <= HV_VIEW_FLAT; view++) {
    g_autoptr (HvOutline) outline = open_view ("", view, G_MAXUINT);
    g_autoptr (HvTarget) root = hv_outline_dup_target (outline, 0);

    g_assert_true (hv_outline_sort (outline, NULL, FALSE, NULL, NULL));
    g_assert_true (hv_outline_set_flattening (outline, 2, NULL, NULL));
    g_assert_cmpuint (reveal (outline, root), ==, 0);
    assert_shows (outline, "Whole run 0 0\n");
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/outline/top-down", test_top_down);
  g_test_add_func ("/outline/bottom-up", test_bottom_up);
  g_test_add_func ("/outline/flat", test_flat);
  g_test_add_func ("/outline/flatten", test_flatten);
  g_test_add_func ("/outline/sort-by-name", test_sort_by_name);
  g_test_add_func ("/outline/hot-path-and-zoom", test_hot_path_and_zoom);
  g_test_add_func ("/outline/hot-callers", test_hot_callers);
  g_test_add_func ("/outline/statistics-and-ratios", test_statistics_and_ratios);
  g_test_add_func ("/outline/jump-between-views", test_jump_between_views);
  g_test_add_func ("/outline/target-outlives-filter", test_target_outlives_filter);
  g_test_add_func ("/outline/cancelled", test_cancelled_calls_change_nothing);
  g_test_add_func ("/outline/empty-run", test_empty_run);
  return g_test_run ();
}
