#include "db/profile/file-costs.h"
#include "db/profile/totals.h"
#include "loader/source-text.h"
#include "tests/db/scratch.h"

#include <glib/gstdio.h>

/*  main, defined at 1             time on ranks 0 and 1
 *    loop 3
 *      line 3                     1
 *      g, called at 4 and defined at 1 too
 *        line 11                  . 2
 *        g, called at 11
 *          line 11                4       */
static HvDb *
make_run (Scratch *scratch)
{
  HvValueSink *sink = hv_value_sink_new (scratch->writer);
  HvMetricId part = hv_writer_add_metric (scratch->writer, &(HvMetric){.name = "part", .parent = 0});
  HvContextId loop =
      scratch_add_place (scratch, scratch_add_call (scratch, HV_ROOT, "main", 0), HV_CONTEXT_LOOP, 3);
  HvContextId own = scratch_add_place (scratch, loop, HV_CONTEXT_LINE, 3);
  HvContextId g = scratch_add_call (scratch, loop, "g", 4);

  hv_value_sink_add (sink, 0, own, 0, 1);
  hv_value_sink_add (sink, part, own, 0, 1);
  hv_value_sink_add (sink, 0, scratch_add_place (scratch, g, HV_CONTEXT_LINE, 11), 1, 2);
  hv_value_sink_add (sink, 0,
                     scratch_add_place (scratch, scratch_add_call (scratch, g, "g", 11), HV_CONTEXT_LINE, 11),
                     0, 4);
  hv_value_sink_close (sink);
  return scratch_commit (scratch);
}

static HvStringId
get_file (HvDb *db)
{
  return hv_db_get_functions (db, NULL)[1].file;
}

static void
assert_costs (HvProfile *profile, HvFlavour flavour, const char *expected)
{
  g_autoptr (GArray) costs = hv_profile_read_file_costs (profile, get_file (hv_profile_get_db (profile)),
                                                         (HvMeasure){0, flavour}, NULL, NULL);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < costs->len; i++) {
    const HvLineCost *cost = &g_array_index (costs, HvLineCost, i);

    g_string_append_printf (text, "%u=%g@%u ", cost->line, cost->value, cost->context);
  }
  g_assert_cmpstr (text->str, ==, expected);
}

static void
test_file_costs (void)
{
  g_autoptr (Scratch) scratch = scratch_new (1, 2);
  g_autoptr (HvDb) db = make_run (scratch);
  g_autoptr (HvProfile) profile = hv_profile_new (db, NULL, NULL);

  assert_costs (profile, HV_INCLUSIVE, "1=7@1 3=7@2 4=6@4 11=6@6 ");
  assert_costs (profile, HV_EXCLUSIVE, "1=0@6 3=1@2 4=0@4 11=6@6 ");
}

static void
assert_totals (HvDb *db, const HvScope *scope, double time, double rest)
{
  g_autoptr (HvProfile) profile = hv_profile_new (db, scope, NULL);
  double whole[2];
  double own[2];

  g_assert_true (hv_profile_read_metric_totals (profile, whole, own, NULL, NULL));
  g_assert_cmpfloat (whole[0], ==, time);
  g_assert_cmpfloat (own[0], ==, rest);
  g_assert_cmpfloat (own[1], ==, time - rest);
}

static void
test_metric_totals (void)
{
  g_autoptr (Scratch) scratch = scratch_new (1, 2);
  g_autoptr (HvDb) db = make_run (scratch);
  g_autoptr (HvLocationSet) first = hv_location_set_parse (db, "0", NULL, NULL);

  assert_totals (db, NULL, 7, 6);
  assert_totals (db, &(HvScope){first}, 5, 4);
  assert_totals (db, &(HvScope){NULL, &(HvFilter){HV_FILTER_FOLD, "g"}, 1}, 7, 6);
  assert_totals (db, &(HvScope){NULL, &(HvFilter){HV_FILTER_DROP, "g"}, 1}, 1, 0);
  assert_totals (db, &(HvScope){first, &(HvFilter){HV_FILTER_DROP, "g"}, 1}, 1, 0);
}

/* With a file a.c beside the database. */
static void
assert_text (Scratch *scratch, HvDb *db, const char *bytes, gsize size, const char *expected)
{
  g_autofree char *path = g_build_filename (scratch->folder, "a.c", NULL);
  g_autofree char *origin = NULL;

  g_assert_true (g_file_set_contents (path, bytes, (gssize) size, NULL));

  g_autofree char *text = hv_read_source_text (db, get_file (db), NULL, NULL, &origin, NULL, NULL);
  g_assert_cmpstr (text, ==, expected);
  g_assert_cmpstr (origin, ==, path);
  g_unlink (path);
}

static void
test_encodings (void)
{
  g_autoptr (Scratch) scratch = scratch_new (1, 2);
  g_autoptr (HvDb) db = make_run (scratch);

  assert_text (scratch, db, "", 0, "");
  assert_text (scratch, db, "\xef\xbb\xbfx\r\ny\rz\xe2\x80\xa9\n", 13, "x\ny\nz \n");
  assert_text (scratch, db, "caf\xe9\n", 5, "café\n");
  assert_text (scratch, db, "\xff\xfex\0\n\0", 6, "x\n");
  assert_text (scratch, db, "\177ELF\0\0", 6, NULL);
}

static void
test_chosen_folder (void)
{
  g_autoptr (Scratch) scratch = scratch_new (1, 2);
  g_autoptr (HvDb) db = make_run (scratch);
  static const char *const steps[] = {"p", "p/old", "p/new", "p/new/src", "p/old/a.c", "p/new/src/a.c"};
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GError) error = NULL;
  g_autofree char *origin = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (steps); i++) {
    g_ptr_array_add (paths, g_build_filename (scratch->folder, steps[i], NULL));
    g_assert_true (i < 4 ? g_mkdir (paths->pdata[i], 0700) == 0
                         : g_file_set_contents (paths->pdata[i], steps[i], -1, NULL));
  }
  g_assert_null (hv_read_source_text (db, get_file (db), NULL, NULL, &origin, NULL, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND);

  g_autofree char *text = hv_read_source_text (db, get_file (db), NULL,
                                               (const char *[]){paths->pdata[0], NULL}, &origin, NULL, NULL);
  g_assert_cmpstr (text, ==, "p/new/src/a.c");
  for (guint i = paths->len; i-- > 0;)
    g_assert_cmpint (g_remove (paths->pdata[i]), ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/source/file-costs", test_file_costs);
  g_test_add_func ("/source/metric-totals", test_metric_totals);
  g_test_add_func ("/source/encodings", test_encodings);
  g_test_add_func ("/source/chosen-folder", test_chosen_folder);
  return g_test_run ();
}
