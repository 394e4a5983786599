/* Functions by thread, as views of `render`. */
#include "base/error.h"
#include "cli/render.h"
#include "views/threads/thread-chart.h"

#define MAP "thread-map"
#define MAX_FITTED_HEIGHT 4000

typedef struct {
  const char *size_metric;
  const char *color_metric;
  gboolean normalised;
} Options;

static void
list_views (GString *names)
{
  g_string_append (names, "|threads|" MAP);
}

static void
add_options (HvParser *parser, gpointer data)
{
  Options *options = data;
  const HvOption table[] = {
      {"size-metric", 0, "METRIC", hv_option_text, &options->size_metric,
       "thread-map: a second metric, as the cells' area"},
      {"color-metric", 0, "METRIC", hv_option_text, &options->color_metric,
       "thread-map: a second metric, as their colour"},
      {"normalise", 0, NULL, hv_option_flag, &options->normalised,
       "threads: stretch each bar; thread-map: scale each function alone"},
      {NULL},
  };

  hv_parser_add (parser, table);
}

static gboolean
check (const HvRenderJob *job, gconstpointer data, GError **error)
{
  const Options *options = data;

  if (job->groups != NULL)
    return hv_fail_usage (error, "--group is not for --view %s", job->view);
  if (job->search != NULL)
    return hv_fail_usage (error, "--search is for --view flame and the timelines");
  if (!g_str_equal (job->view, MAP) && (options->size_metric != NULL || options->color_metric != NULL))
    return hv_fail_usage (error, "--size-metric and --color-metric are for --view " MAP);
  return options->size_metric == NULL || options->color_metric == NULL ||
         hv_fail_usage (error, "give --size-metric or --color-metric; --metric is the other of the two");
}

static HvChart *
make (const HvRenderJob *job, gconstpointer data, GError **error)
{
  const Options *given = data;
  HvDb *db = hv_profile_get_db (job->profile);
  const char *second = given->size_metric != NULL ? given->size_metric : given->color_metric;
  HvThreadOptions options = {g_str_equal (job->view, MAP) ? HV_THREAD_MAP : HV_THREAD_BARS,
                             {hv_profile_get_default_metric (job->profile)},
                             HV_NONE,
                             given->color_metric != NULL,
                             given->normalised,
                             HV_NONE};

  if ((job->metric != NULL &&
       (options.measure.metric = hv_db_find_metric (db, job->metric, error)) == HV_NONE) ||
      (second != NULL && (options.second = hv_db_find_metric (db, second, error)) == HV_NONE) ||
      !hv_profile_check_metric (job->profile, options.measure.metric, error))
    return NULL;

  g_autoptr (HvChart) chart =
      hv_thread_chart_new (job->profile, &options, NULL, job->viewport, job->cancellable, error);
  if (chart == NULL || job->is_sized)
    return g_steal_pointer (&chart);

  HvViewport fitted = {job->viewport.width,
                       MIN (job->viewport.height - chart->body.height + chart->extent, MAX_FITTED_HEIGHT)};
  return hv_thread_chart_new (job->profile, &options, chart, fitted, job->cancellable, error);
}

const HvRenderFamily hv_render_threads = {list_views, sizeof (Options), add_options, check, make};
