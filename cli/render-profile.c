/* The charts of a profile, as views of `render`. */
#include "base/error.h"
#include "base/names.h"
#include "cli/render.h"
#include "remote/queries.h"
#include "views/call-graph/call-graph-chart.h"
#include "views/flame/flame-chart.h"
#include "views/system/system-chart.h"

#include <math.h>
#include <string.h>

#define MAX_FITTED_HEIGHT 4000

/* The views of the system are in the order of HvSystemDisplay, and the modes in that of HvValueMode. */
static const char *const view_names[] = {"flame",       "call-graph", "system",   "plot",
                                         "sorted-plot", "histogram",  "box-plot", "topology"};
#define MODE_NAMES "absolute|root-percent|selection-percent|peer-percent|peer-distribution"

enum {
  VIEW_FLAME,
  VIEW_CALL_GRAPH,
  VIEW_SYSTEM,
};

typedef struct {
  const char *function;
  const char *topology;
  guint mode;
  gboolean inverted;
  gboolean exclusive;
} Options;

typedef struct {
  const HvRenderJob *job;
  guint view;
  const Options *options;
  HvProfile *profile;
  HvMeasure measure;
  HvTarget *target; /* NULL without --function */
  GCancellable *cancellable;
} Subject;

static void
list_views (GString *names)
{
  for (gsize i = 0; i < G_N_ELEMENTS (view_names); i++)
    g_string_append_printf (names, "|%s", view_names[i]);
}

static guint
find_view (const char *name)
{
  guint view = 0;

  while (view + 1 < G_N_ELEMENTS (view_names) && !g_str_equal (view_names[view], name))
    view++;
  return view;
}

static gboolean
check (const HvRenderJob *job, gconstpointer data, GError **error)
{
  const Options *options = data;
  guint view = find_view (job->view);

  if (job->groups != NULL)
    return hv_fail_usage (error, "--group is not for --view %s", job->view);
  if (view != VIEW_FLAME && options->inverted)
    return hv_fail_usage (error, "--inverted is for --view flame");
  if (view != VIEW_FLAME && job->search != NULL)
    return hv_fail_usage (error, "--search is for --view flame and the timelines");
  if (view < VIEW_SYSTEM && (options->exclusive || options->mode != HV_MODE_ABSOLUTE))
    return hv_fail_usage (error, "--exclusive and --mode are for the views of the system");
  if (view != VIEW_SYSTEM + HV_SYSTEM_TOPOLOGY && options->topology != NULL)
    return hv_fail_usage (error, "--topology is for --view topology");
  return TRUE;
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

  if (!hv_fetch_functions (subject->profile, subject->measure, costs, subject->cancellable, error))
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

  if (instances->n_all > 0 && !hv_fetch_contexts (subject->profile, measure, instances->all, instances->n_all,
                                                  costs, subject->cancellable, error))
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
  HvFlameOptions options = {subject->measure, subject->options->inverted, .search = subject->job->search};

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
  HvSystemOptions options = {.display = subject->view - VIEW_SYSTEM,
                             .target = subject->target,
                             .topology = hv_system_get_default_topology (db)};

  if (subject->options->topology != NULL &&
      !find_topology (db, subject->options->topology, &options.topology, error))
    return NULL;
  if (!subject->job->is_sized)
    options.folding.max_rows = 150;

  g_autoptr (HvSpread) spread = hv_system_read_spread (subject->profile, subject->measure, subject->target,
                                                       subject->options->mode, subject->cancellable, error);
  return spread != NULL ? hv_system_chart_new (spread, &options, viewport, error) : NULL;
}

static HvChart *
make_chart (const Subject *subject, HvViewport viewport, GError **error)
{
  if (subject->view == VIEW_FLAME)
    return make_flame (subject, viewport, error);
  if (subject->view >= VIEW_SYSTEM)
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

    if (chart == NULL || chart->extent == 0 || subject->job->is_sized)
      return g_steal_pointer (&chart);

    double needed = viewport.height - chart->body.height + chart->extent + HV_CHART_MARGIN;
    needed = CLAMP (needed, 240, MAX_FITTED_HEIGHT);
    if (needed == viewport.height)
      return g_steal_pointer (&chart);
    viewport.height = needed;
  }
}

static HvChart *
make (const HvRenderJob *job, gconstpointer data, GError **error)
{
  const Options *options = data;
  HvDb *db = hv_profile_get_db (job->profile);
  HvMetricId metric = job->metric != NULL ? hv_db_find_metric (db, job->metric, error)
                                          : hv_profile_get_default_metric (job->profile);
  HvMeasure measure = {metric, options->exclusive ? HV_EXCLUSIVE : HV_INCLUSIVE};
  Subject subject = {job, find_view (job->view), options, job->profile, measure, NULL, job->cancellable};

  if ((job->metric != NULL && metric == HV_NONE) || !hv_profile_check_metric (job->profile, metric, error) ||
      (options->function != NULL && !find_function (&subject, error)))
    return NULL;

  HvChart *chart = make_fitted_chart (&subject, job->viewport, error);
  g_clear_pointer (&subject.target, hv_target_unref);
  return chart;
}

static void
add_options (HvParser *parser, gpointer data)
{
  Options *options = data;
  const HvOption table[] = {
      {"function", 0, "NAME", hv_option_text, &options->function, "zoom to, centre on or show this function"},
      {"inverted", 0, NULL, hv_option_flag, &options->inverted, "flame: start from the callees"},
      {"exclusive", 0, NULL, hv_option_flag, &options->exclusive,
       "system views: leave out the function's callees"},
      {"mode", 0, MODE_NAMES, hv_option_choice, &options->mode,
       "system views: how to scale values (default: absolute)"},
      {"topology", 0, "NAME", hv_option_text, &options->topology,
       "one of the run's, by name or number, or 'ranks'"},
      {NULL},
  };

  hv_parser_add (parser, table);
}

const HvRenderFamily hv_render_profile = {list_views, sizeof (Options), add_options, check, make};
