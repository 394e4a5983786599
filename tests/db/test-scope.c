#include "db/profile/profile.h"
#include "tests/db/scratch.h"

/*  main                          time on ranks 0, 1, 2
 *    line 2                      1
 *    a, called at 3
 *      loop 10
 *        line 11                 . 2
 *        b, called at 12
 *          line 21               . . 4
 *          a, called at 22
 *            line 13             8
 *    b, called at 4
 *      line 21                   . 16      */
static HvDb *
make_run (Scratch *scratch)
{
  g_autoptr (HvValueSink) sink = hv_value_sink_new (scratch->writer);
  HvContextId main = scratch_add_call (scratch, HV_ROOT, "main", 0);

  hv_value_sink_add (sink, 0, scratch_add_place (scratch, main, HV_CONTEXT_LINE, 2), 0, 1);

  HvContextId loop =
      scratch_add_place (scratch, scratch_add_call (scratch, main, "a", 3), HV_CONTEXT_LOOP, 10);
  hv_value_sink_add (sink, 0, scratch_add_place (scratch, loop, HV_CONTEXT_LINE, 11), 1, 2);

  HvContextId b = scratch_add_call (scratch, loop, "b", 12);
  hv_value_sink_add (sink, 0, scratch_add_place (scratch, b, HV_CONTEXT_LINE, 21), 2, 4);
  hv_value_sink_add (sink, 0,
                     scratch_add_place (scratch, scratch_add_call (scratch, b, "a", 22), HV_CONTEXT_LINE, 13),
                     0, 8);
  hv_value_sink_add (
      sink, 0, scratch_add_place (scratch, scratch_add_call (scratch, main, "b", 4), HV_CONTEXT_LINE, 21), 1,
      16);
  g_clear_pointer (&sink, hv_value_sink_close);
  return scratch_commit (scratch);
}

/* Each context as DEPTH NAME@CALL_LINE=INCLUSIVE; on the way, its distribution must add up. */
static void
assert_scope (HvDb *db, const HvScope *scope, const char *expected)
{
  g_autoptr (HvProfile) profile = hv_profile_new (db, scope, NULL);
  g_autoptr (HvCosts) costs = hv_profile_read_costs (profile, 0, NULL, NULL);
  g_autoptr (GString) text = g_string_new (NULL);
  const HvTree *tree = hv_profile_get_tree (profile);

  g_assert_cmpfloat (costs->self[HV_ROOT], ==, 0);
  for (HvContextId c = 1; c < tree->n; c++) {
    g_autofree char *name = hv_db_dup_context_name (db, tree, c);

    g_string_append_printf (text, "%s%u %s", c > 1 ? ", " : "", tree->depth[c], name);
    if (tree->kind[c] == HV_CONTEXT_FUNCTION && tree->line[c] > 0)
      g_string_append_printf (text, "@%u", tree->line[c]);
    g_string_append_printf (text, "=%g", costs->inclusive[c]);

    for (HvFlavour flavour = HV_INCLUSIVE; flavour <= HV_EXCLUSIVE; flavour++) {
      double parts[3] = {0};

      g_assert_true (hv_profile_read_distribution (profile, (HvMeasure){0, flavour},
                                                   &(HvInstances){&c, 1, &c, 1}, parts, NULL, NULL));
      g_assert_cmpfloat (parts[0] + parts[1] + parts[2], ==,
                         flavour == HV_INCLUSIVE ? costs->inclusive[c] : costs->exclusive[c]);
    }
  }
  g_assert_cmpstr (text->str, ==, expected);
}

static void
assert_filter (HvFilterAction action, const char *pattern, const char *expected)
{
  g_autoptr (Scratch) scratch = scratch_new (1, 3);
  g_autoptr (HvDb) db = make_run (scratch);

  assert_scope (db, &(HvScope){.filters = &(HvFilter){action, pattern}, .n_filters = 1}, expected);
}

static void
test_filters (void)
{
  assert_filter (HV_FILTER_DROP, "b", "1 main=3, 2 a.c:2=1, 2 a@3=2, 3 loop at a.c:10=2, 4 a.c:11=2");
  assert_filter (HV_FILTER_FOLD, "a",
                 "1 main=31, 2 a.c:2=1, 2 a.c:3=2, 2 b@3=12, 3 a.c:21=4, 3 a.c:22=8, 2 b@4=16, 3 a.c:21=16");
  assert_filter (HV_FILTER_FOLD, "?", "1 main=31, 2 a.c:2=1, 2 a.c:3=14, 2 a.c:4=16");
  assert_filter (
      HV_FILTER_FOLD_CHILDREN, "a",
      "1 main=31, 2 a.c:2=1, 2 a@3=14, 3 loop at a.c:10=14, 4 a.c:11=2, 4 a.c:12=12, 2 b@4=16, 3 a.c:21=16");
  /* With no caller to take it, a frame's own cost stays with it. */
  assert_filter (HV_FILTER_FOLD, "*", "1 main=1, 1 a=10, 1 b=20");
  assert_filter (HV_FILTER_DROP, "*", "");
}

static void
test_recursion (void)
{
  g_autoptr (Scratch) scratch = scratch_new (1, 3);
  g_autoptr (HvDb) db = make_run (scratch);

  assert_scope (
      db, &(HvScope){.fold_recursion = TRUE},
      "1 main=31, 2 a.c:2=1, 2 a@3=14, 3 loop at a.c:10=6, 4 a.c:11=2, 4 b@12=4, 5 a.c:21=4, 3 a.c:13=8, "
      "2 b@4=16, 3 a.c:21=16");
}

static void
test_locations (void)
{
  g_autoptr (Scratch) scratch = scratch_new (1, 3);
  g_autoptr (HvDb) db = make_run (scratch);
  g_autoptr (HvLocationSet) some = hv_location_set_parse (db, "2, 0-0,7", NULL, NULL);
  g_autofree char *description = hv_location_set_describe (some, db);
  static const char *const refused[] = {"", "a", "3-1", "1,", "-1", "9", "1-2-3"};

  g_assert_cmpstr (description, ==, "ranks 0,2");
  assert_scope (db, &(HvScope){some, &(HvFilter){HV_FILTER_FOLD_CHILDREN, "main"}, 1},
                "1 main=13, 2 a.c:2=1, 2 a.c:3=12, 2 a.c:4=0");
  for (gsize i = 0; i < G_N_ELEMENTS (refused); i++)
    g_assert_null (hv_location_set_parse (db, refused[i], NULL, NULL));
}

/* More values than one pass caches. Call c costs c on each location, and 1 more on the odd ones. */
static void
test_many_chunks (void)
{
  enum {
    N_LOCATIONS = 4000,
    N_CALLS = 3300
  };
  g_autoptr (Scratch) scratch = scratch_new (1, N_LOCATIONS);
  g_autofree double *values = g_new (double, N_LOCATIONS);

  for (guint32 line = 0; line < N_CALLS; line++)
    scratch_add_call (scratch, HV_ROOT, "main", line);
  hv_writer_seal_contexts (scratch->writer);

  HvRowWriter *rows = hv_row_writer_new (scratch->writer, 0);
  for (HvContextId c = 1; c <= N_CALLS; c++) {
    for (guint l = 0; l < N_LOCATIONS; l++)
      values[l] = c + l % 2;
    hv_row_writer_add_dense (rows, c, values);
  }
  hv_row_writer_close (rows);

  g_autoptr (HvDb) db = scratch_commit (scratch);
  g_autoptr (HvLocationSet) some = hv_location_set_parse (db, "101,2000-2002,3001", NULL, NULL);
  g_autoptr (HvProfile) profile = hv_profile_new (db, &(HvScope){some}, NULL);
  g_autoptr (HvCosts) costs = hv_profile_read_costs (profile, 0, NULL, NULL);
  for (HvContextId c = 1; c <= N_CALLS; c++)
    g_assert_cmpfloat (costs->self[c], ==, 5 * c + 3);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/scope/filters", test_filters);
  g_test_add_func ("/scope/recursion", test_recursion);
  g_test_add_func ("/scope/locations", test_locations);
  g_test_add_func ("/scope/many-chunks", test_many_chunks);
  return g_test_run ();
}
