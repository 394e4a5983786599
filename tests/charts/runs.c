#include "tests/charts/runs.h"

#include <math.h>

HvProfile *
finish_run (Scratch *scratch)
{
  g_autoptr (HvDb) db = scratch_commit (scratch);
  g_autoptr (GError) error = NULL;
  HvProfile *profile = hv_profile_new (db, NULL, &error);

  g_assert_no_error (error);
  g_test_queue_destroy ((GDestroyNotify) scratch_free, scratch);
  return profile;
}

HvProfile *
make_run (const char *const *stacks)
{
  Scratch *scratch = scratch_new (1, 1);
  HvValueSink *sink = hv_value_sink_new (scratch->writer);

  for (; *stacks != NULL; stacks++) {
    const char *space = strrchr (*stacks, ' ');
    g_autofree char *path = g_strndup (*stacks, space - *stacks);
    g_auto (GStrv) names = g_strsplit (path, ";", -1);
    HvContextId context = HV_ROOT;

    for (guint i = 0; names[i] != NULL; i++) {
      HvFunction function = {.name = hv_writer_intern (scratch->writer, names[i])};
      HvContextSpec spec = {context, HV_CONTEXT_FUNCTION,
                            hv_writer_add_function (scratch->writer, &function)};

      context = hv_writer_merge_context (scratch->writer, &spec, spec.function);
    }
    hv_value_sink_add (sink, 0, context, 0, g_ascii_strtod (space, NULL));
  }
  hv_value_sink_close (sink);
  return finish_run (scratch);
}

HvProfile *
make_random_run (GRand *random, guint n_contexts, gboolean with_negatives)
{
  Scratch *scratch = scratch_new (1, 1);
  HvValueSink *sink = hv_value_sink_new (scratch->writer);
  g_autofree HvContextId *hosts = g_new0 (HvContextId, n_contexts + 1);
  gint32 n_hosts = 1;

  for (guint i = 0; i < n_contexts; i++) {
    HvContextId parent = hosts[g_rand_int_range (random, MAX (n_hosts - 12, 0), n_hosts)];
    int kind = parent == HV_ROOT ? 0 : g_rand_int_range (random, 0, 6);
    g_autofree char *name = g_strdup_printf ("f%d", g_rand_int_range (random, 0, 6));
    HvContextId context =
        kind < 4 ? scratch_add_call (scratch, parent, name, i + 1)
                 : scratch_add_place (scratch, parent, kind == 4 ? HV_CONTEXT_LOOP : HV_CONTEXT_LINE, i + 1);

    if (kind < 5)
      hosts[n_hosts++] = context;
    if (i == 0 || g_rand_boolean (random))
      hv_value_sink_add (sink, 0, context, 0,
                         g_rand_int_range (random, with_negatives && i > 0 ? -400 : 1, 1000));
  }
  hv_value_sink_close (sink);
  return finish_run (scratch);
}

GArray *
dup_stack (const HvTree *tree, HvContextId context)
{
  GArray *stack = g_array_new (FALSE, FALSE, sizeof (HvFunctionId));

  for (; context != HV_ROOT; context = tree->parent[context])
    if (hv_context_kind_is_frame (tree->kind[context]))
      g_array_prepend_val (stack, tree->function[context]);
  return stack;
}

const char *
get_function_name (HvProfile *profile, HvFunctionId function)
{
  HvDb *db = hv_profile_get_db (profile);

  return hv_db_get_function_name (db, function);
}

HvFunctionId
find_function (HvProfile *profile, const char *name)
{
  guint32 n;

  hv_db_get_functions (hv_profile_get_db (profile), &n);
  for (HvFunctionId f = 0; f < n; f++)
    if (strcmp (get_function_name (profile, f), name) == 0)
      return f;
  return HV_NONE;
}

static void
check_item (const HvChart *chart, guint item)
{
  HvRect rect = hv_chart_get_rect (chart, item);
  double x = rect.x + rect.width / 2;
  double y = rect.y + rect.height / 2;
  g_autofree char *text = hv_chart_describe (chart, item);

  g_assert_true (isfinite (x) && isfinite (y));
  g_assert_true (*text != '\0' && g_utf8_validate (text, -1, NULL));
  g_assert_cmpuint (hv_chart_find (chart, g_array_index (chart->items, HvChartItem, item).key), ==, item);
  if (chart->extent == 0)
    g_assert_true (hv_rect_contains (chart->body, x, y));
  g_assert_cmpuint (hv_chart_pick (chart, x, y), ==, hv_rect_contains (chart->body, x, y) ? item : HV_NONE);
}

void
check_chart (const HvChart *chart)
{
  cairo_surface_t *surface = cairo_image_surface_create (CAIRO_FORMAT_RGB24, (int) chart->viewport.width,
                                                         (int) chart->viewport.height);
  cairo_t *cr = cairo_create (surface);
  HvCanvas *canvas = hv_canvas_new (cr, hv_theme_get (FALSE));

  g_assert_cmpuint (chart->items->len, >, 0);
  for (guint item = 0; item < chart->items->len; item += 1 + chart->items->len / 400)
    check_item (chart, item);
  g_assert_cmpuint (hv_chart_pick (chart, 5, 5), ==, HV_NONE);

  hv_chart_draw (canvas, chart);
  g_assert_cmpint (cairo_status (cr), ==, CAIRO_STATUS_SUCCESS);
  hv_canvas_free (canvas);
  cairo_destroy (cr);
  cairo_surface_destroy (surface);
}
