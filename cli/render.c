#include "base/error.h"
#include "base/names.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/terminal.h"
#include "views/call-graph/call-graph-chart.h"
#include "views/chart/image.h"
#include "views/flame/flame-chart.h"
#include "views/system/system-chart.h"

#include <math.h>
#include <string.h>

#define DEFAULT_WIDTH 1200
#define DEFAULT_HEIGHT 700
#define MAX_FITTED_HEIGHT 4000

/* The views of the system are in the order of HvSystemDisplay, and the modes in that of HvValueMode. */
#define VIEW_NAMES "flame|call-graph|system|plot|sorted-plot|histogram|box-plot|topology"
#define MODE_NAMES "absolute|root-percent|selection-percent|peer-percent|peer-distribution"

enum {
  VIEW_FLAME,
  VIEW_CALL_GRAPH,
  VIEW_SYSTEM,
};

typedef struct {
  guint view;
  const char *output;
  const char *size;
  const char *metric;
  const char *function;
  const char *search;
  const char *topology;
  guint mode;
  gboolean inverted;
  gboolean exclusive;
  gboolean dark;
} Options;

typedef struct {
  const Options *options;
  HvProfile *profile;
  HvMeasure measure;
  HvTarget *target; /* NULL without --function */
  GCancellable *cancellable;
} Subject;

static gboolean
parse_size (const char *text, int *width, int *height, GError **error)
{
  g_auto (GStrv) sides = g_strsplit (text, "x", -1);
  guint64 numbers[2];

  for (guint i = 0; i < 2; i++)
    if (g_strv_length (sides) != 2 ||
        !g_ascii_string_to_unsigned (sides[i], 10, HV_IMAGE_MIN_SIZE, HV_IMAGE_MAX_SIZE, &numbers[i], NULL))
      return hv_fail_usage (error, "--size takes a width and a height from %d to %d, like 1200x700, not '%s'",
                            HV_IMAGE_MIN_SIZE, HV_IMAGE_MAX_SIZE, text);
  *width = (int) numbers[0];
  *height = (int) numbers[1];
  return TRUE;
}

static gboolean
check_options (const Options *options, int *width, int *height, GError **error)
{
  g_autoptr (GError) cause = NULL;

  if (options->output == NULL)
    return hv_fail_usage (error, "-o must name the picture to write");
  if (options->view != VIEW_FLAME && (options->inverted || options->search != NULL))
    return hv_fail_usage (error, "--inverted and --search are for --view flame");
  if (options->view < VIEW_SYSTEM && (options->exclusive || options->mode != HV_MODE_ABSOLUTE))
    return hv_fail_usage (error, "--exclusive and --mode are for the views of the system");
  if (options->view != VIEW_SYSTEM + HV_SYSTEM_TOPOLOGY && options->topology != NULL)
    return hv_fail_usage (error, "--topology is for --view topology");
  if (options->size != NULL && !parse_size (options->size, width, height, error))
    return FALSE;
  return hv_image_check (options->output, *width, *height, &cause) ||
         hv_fail_usage (error, "%s", cause->message);
}

/* 2 for the whole name, 1 for the short one or that without its parameters, otherwise 0. */
static int
rate_name (const char *name, const char *wanted)
{
  if (strcmp (name, wanted) == 0)
    return 2;

  g_autofree char *shown = hv_name_shorten (name);
  return g_str_has_prefix (shown, wanted) && strchr ("(<", shown[strlen (wanted)]) != NULL;
}

/* Of several functions with the name, the costliest. */
static gboolean
find_function (Subject *subject, GError **error)
{
  HvDb *db = hv_profile_get_db (subject->profile);
  guint32 n;
  const HvFunction *functions = hv_db_get_functions (db, &n);
  g_autofree double *costs = g_new (double, n + 1);
  HvFunctionId best = HV_NONE;
  int best_rating = 1;

  if (!hv_profile_read_functions (subject->profile, subject->measure, costs, subject->cancellable, error))
    return FALSE;
  for (HvFunctionId f = 0; f < n; f++) {
    int rating = rate_name (hv_db_get_string (db, functions[f].name), subject->options->function);

    if (rating > best_rating ||
        (rating == best_rating && (best == HV_NONE || fabs (costs[f]) > fabs (costs[best])))) {
      best = f;
      best_rating = rating;
    }
  }
  if (best == HV_NONE)
    return hv_fail (error, HV_ERROR_INVALID, "there is no function \"%s\"", subject->options->function);
  subject->target = hv_target_new_function (subject->profile, best);
  return TRUE;
}

/* Upright, the function's costliest call; inverted, the function's own box. */
static gboolean
find_zoom (const Subject *subject, HvFlamePlace *zoom, GError **error)
{
  g_autofree HvInstances *instances = hv_target_dup_instances (subject->target, subject->profile);
  g_autofree double *costs = g_new (double, instances->n_all + 1);
  HvMeasure measure = {subject->measure.metric, subject->options->inverted ? HV_EXCLUSIVE : HV_INCLUSIVE};
  double greatest = 0;

  if (instances->n_all > 0 &&
      !hv_profile_read_contexts (subject->profile, measure, instances->all, instances->n_all, costs,
                                 subject->cancellable, error))
    return FALSE;
  for (gsize i = 0; i < instances->n_all; i++)
    if (fabs (costs[i]) > greatest) {
      greatest = fabs (costs[i]);
      *zoom = (HvFlamePlace){instances->all[i], 1};
    }
  return greatest > 0 || hv_fail (error, HV_ERROR_INVALID, "\"%s\" has no %scost to zoom to",
                                  subject->options->function, subject->options->inverted ? "exclusive " : "");
}

static HvChart *
make_flame (const Subject *subject, HvViewport viewport, GError **error)
{
  HvFlameOptions options = {subject->measure, subject->options->inverted, .search = subject->options->search};

  if (subject->target != NULL && !find_zoom (subject, &options.zoom, error))
    return NULL;
  return hv_flame_chart_new (subject->profile, &options, viewport, subject->cancellable, error);
}

static gboolean
find_topology (HvDb *db, const char *name, guint32 *topology, GError **error)
{
  guint32 n;
  const HvTopology *topologies = hv_db_get_topologies (db, &n);
  g_autoptr (GString) names = g_string_new (NULL);

  for (*topology = 0; *topology < n; (*topology)++) {
    g_autofree char *number = g_strdup_printf ("%u", *topology + 1);

    if (strcmp (topologies[*topology].name, name) == 0 || strcmp (number, name) == 0)
      return TRUE;
    g_string_append_printf (names, ", %s \"%s\"", number, topologies[*topology].name);
  }
  *topology = HV_NONE;
  return strcmp (name, "ranks") == 0 ||
         hv_fail (error, HV_ERROR_INVALID, "there is no topology \"%s\"; there are: ranks%s", name,
                  names->str);
}

static HvChart *
make_system (const Subject *subject, HvViewport viewport, GError **error)
{
  HvDb *db = hv_profile_get_db (subject->profile);
  HvSystemOptions options = {.display = subject->options->view - VIEW_SYSTEM,
                             .target = subject->target,
                             .topology = hv_system_get_default_topology (db)};

  if (subject->options->topology != NULL &&
      !find_topology (db, subject->options->topology, &options.topology, error))
    return NULL;
  if (subject->options->size == NULL)
    options.folding.max_rows = 150;

  g_autoptr (HvSpread) spread = hv_system_read_spread (subject->profile, subject->measure, subject->target,
                                                       subject->options->mode, subject->cancellable, error);
  return spread != NULL ? hv_system_chart_new (spread, &options, viewport, error) : NULL;
}

static HvChart *
make_chart (const Subject *subject, HvViewport viewport, GError **error)
{
  if (subject->options->view == VIEW_FLAME)
    return make_flame (subject, viewport, error);
  if (subject->options->view >= VIEW_SYSTEM)
    return make_system (subject, viewport, error);
  return hv_call_graph_chart_new (subject->profile, subject->measure,
                                  subject->target != NULL ? hv_target_get_row (subject->target)->function
                                                          : HV_NONE,
                                  viewport, subject->cancellable, error);
}

/* A chart that would scroll in the window gets the height that it needs. */
static HvChart *
make_fitted_chart (const Subject *subject, HvViewport viewport, GError **error)
{
  for (;;) {
    g_autoptr (HvChart) chart = make_chart (subject, viewport, error);

    if (chart == NULL || chart->extent == 0 || subject->options->size != NULL)
      return g_steal_pointer (&chart);

    double needed = viewport.height - chart->body.height + chart->extent + HV_CHART_MARGIN;
    needed = CLAMP (needed, 240, MAX_FITTED_HEIGHT);
    if (needed == viewport.height)
      return g_steal_pointer (&chart);
    viewport.height = needed;
  }
}

static HvChart *
read_chart (const Options *options, HvProfile *profile, HvViewport viewport, GCancellable *cancellable,
            GError **error)
{
  HvDb *db = hv_profile_get_db (profile);
  HvMetricId metric = options->metric != NULL ? hv_db_find_metric (db, options->metric, error)
                                              : hv_db_get_default_metric (db);
  Subject subject = {
      options, profile, {metric, options->exclusive ? HV_EXCLUSIVE : HV_INCLUSIVE}, NULL, cancellable};

  if (metric == HV_NONE && options->metric == NULL)
    hv_fail (error, HV_ERROR_INVALID, "the run has no metric");
  if (metric == HV_NONE || (options->function != NULL && !find_function (&subject, error)))
    return NULL;

  HvChart *chart = make_fitted_chart (&subject, viewport, error);
  g_clear_pointer (&subject.target, hv_target_unref);
  return chart;
}

static void
add_options (HvParser *parser, Options *options)
{
  const HvOption table[] = {
      {"view", 0, VIEW_NAMES, hv_option_choice, &options->view, "what to draw (default: flame)"},
      {"output", 'o', "FILE", hv_option_text, &options->output, "the picture: a .png, .svg or .pdf file"},
      {"size", 0, "WxH", hv_option_text, &options->size,
       "in pixels (default: 1200x700, or as high as the rows need)"},
      {"metric", 'm', "NAME", hv_option_text, &options->metric, "show this metric"},
      {"function", 0, "NAME", hv_option_text, &options->function, "zoom to, centre on or show this function"},
      {"inverted", 0, NULL, hv_option_flag, &options->inverted, "flame: start from the callees"},
      {"search", 0, "TEXT", hv_option_text, &options->search,
       "flame: highlight the functions whose names hold this"},
      {"exclusive", 0, NULL, hv_option_flag, &options->exclusive,
       "system views: leave out the function's callees"},
      {"mode", 0, MODE_NAMES, hv_option_choice, &options->mode,
       "system views: how to scale values (default: absolute)"},
      {"topology", 0, "NAME", hv_option_text, &options->topology,
       "one of the run's, by name or number, or 'ranks'"},
      {"dark", 0, NULL, hv_option_flag, &options->dark, "use the dark theme"},
      {NULL},
  };

  hv_parser_add (parser, table);
}

static gboolean
run (HvParser *parser, GCancellable *cancellable, GError **error)
{
  Options options = {0};
  int width = DEFAULT_WIDTH;
  int height = DEFAULT_HEIGHT;

  add_options (parser, &options);
  g_autoptr (HvInput) input = hv_input_new (parser, HV_INPUT_ALL, cancellable);
  const char *const *operands = hv_parser_run (parser, error);
  if (operands == NULL || !check_options (&options, &width, &height, error))
    return FALSE;

  g_autoptr (HvDb) db = hv_input_open (input, operands[0], error);
  g_autoptr (HvProfile) profile = db != NULL ? hv_input_make_profile (input, db, error) : NULL;
  if (profile == NULL)
    return FALSE;

  g_autoptr (HvChart) chart = read_chart (&options, profile, (HvViewport){width, height}, cancellable, error);
  if (chart == NULL) {
    if (g_error_matches (*error, HV_ERROR, HV_ERROR_INVALID))
      g_prefix_error (error, "%s: ", operands[0]);
    return FALSE;
  }
  if (chart->extent > chart->body.height)
    hv_say ("warning: the picture cuts off the last rows; a taller --size shows more");
  return !g_cancellable_set_error_if_cancelled (cancellable, error) &&
         hv_image_write (options.output, width, (int) chart->viewport.height, hv_theme_get (options.dark),
                         hv_chart_draw, chart, error);
}

const HvCommand hv_render_command = {"render", "PATH", "Draw a chart into a PNG, SVG or PDF file", run};
