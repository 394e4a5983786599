/* The communication matrix and the summaries, as views of `render`. */
#include "base/error.h"
#include "cli/render.h"
#include "views/matrix/matrix-chart.h"

#define MAX_FITTED_HEIGHT 1600
#define MIN_FITTED_HEIGHT 100

typedef struct {
  const char *by;
  const char *sort;
  const char *figure;
  const char *at;
  gboolean log;
} Options;

typedef struct {
  const char *name;
  const HvListingKind *kind; /* NULL for the matrix */
  const char *by,
      *sort; /* what the option may be, with the default first; NULL when it is not for this view */
  gboolean has_figure;
} View;

static const View views[] = {
    {"matrix", NULL, "rank|thread|node", .has_figure = TRUE},
    {"messages", &hv_message_summary_listing, "size|tag|communicator", .has_figure = TRUE},
    {"functions", &hv_function_listing, "function|group", "exclusive|inclusive|calls"},
    {"processes", &hv_process_listing, "rank|thread|node"},
    {"stacks", &hv_stack_listing},
};

/* The options, understood. */
typedef struct {
  const View *view;
  guint by, sort, figure;
  gint64 at;
} Choices;

static void
list_views (GString *names)
{
  for (gsize i = 0; i < G_N_ELEMENTS (views); i++)
    g_string_append_printf (names, "|%s", views[i].name);
}

static void
add_options (HvParser *parser, gpointer data)
{
  Options *options = data;
  const HvOption table[] = {
      {"by", 0, "WHAT", hv_option_text, &options->by,
       "matrix, processes: rank, thread or node; messages: size, tag or communicator; functions: function or "
       "group"},
      {"figure", 0, "NAME", hv_option_text, &options->figure,
       "matrix, messages: count, bytes, mean_bytes, seconds, bytes_per_second... (default: count)"},
      {"log", 0, NULL, hv_option_flag, &options->log, "matrix: use a logarithmic colour scale"},
      {"sort", 0, "WHAT", hv_option_text, &options->sort, "functions: by exclusive, inclusive or calls"},
      {"at", 0, "TIME", hv_option_text, &options->at, "stacks: the moment, like 1.5s"},
      {NULL},
  };

  hv_parser_add (parser, table);
}

static gboolean
fail_not_for (const View *view, const char *option, GError **error)
{
  return hv_fail_usage (error, "--%s is not for --view %s", option, view->name);
}

static gboolean
choose (const View *view, const char *option, const char *allowed, const char *given, guint *index,
        GError **error)
{
  if (given == NULL)
    return TRUE;
  if (allowed == NULL)
    return fail_not_for (view, option, error);
  return hv_option_choice (&(HvOption){option, 0, allowed, hv_option_choice, index}, given, error);
}

static gboolean
choose_moment (const View *view, const char *given, gint64 *at, GError **error)
{
  g_autoptr (GError) cause = NULL;

  if (view->kind == NULL || !view->kind->at_cursor)
    return given == NULL || fail_not_for (view, "at", error);
  if (given == NULL)
    return hv_fail_usage (error, "--view %s needs --at, with a time like 1.5s", view->name);
  return hv_parse_time (given, at, &cause) || hv_fail_usage (error, "--at: %s", cause->message);
}

static gboolean
understand (const HvRenderJob *job, const Options *options, Choices *choices, GError **error)
{
  g_autoptr (GString) figures = g_string_new (NULL);
  const View *view = views;

  while (!g_str_equal (view->name, job->view))
    view++;
  choices->view = view;
  for (guint i = 0; i < HV_N_FLOW_FIGURES; i++)
    g_string_append_printf (figures, "|%s", hv_flow_figures[i].name);
  if (options->log && view->kind != NULL)
    return fail_not_for (view, "log", error);
  if (job->search != NULL && view->has_figure)
    return fail_not_for (view, "search", error);
  if (job->metric != NULL && (view->has_figure || view->kind->at_cursor))
    return fail_not_for (view, "metric", error);
  return choose (view, "by", view->by, options->by, &choices->by, error) &&
         choose (view, "sort", view->sort, options->sort, &choices->sort, error) &&
         choose (view, "figure", view->has_figure ? figures->str + 1 : NULL, options->figure,
                 &choices->figure, error) &&
         choose_moment (view, options->at, &choices->at, error);
}

static gboolean
check (const HvRenderJob *job, gconstpointer options, GError **error)
{
  return understand (job, options, &(Choices){0}, error);
}

static gboolean
check_moment (HvDb *db, gint64 at, GError **error)
{
  HvTraceInfo trace;

  return hv_require_trace (db, &trace, error) &&
         ((at >= trace.start && at <= trace.end) ||
          hv_fail (error, HV_ERROR_INVALID, "--at is outside the trace, which lasts from %s to %s",
                   hv_format_instant (trace.start).text, hv_format_instant (trace.end).text));
}

static HvChart *
make_listing (const HvRenderJob *job, const Choices *choices, GError **error)
{
  const View *view = choices->view;
  HvDb *db = hv_profile_get_db (job->profile);
  g_autoptr (HvColoring) coloring =
      hv_coloring_new (db, NULL, &(HvColoringSpec){HV_COLOR_BY_FUNCTION, .search = job->search});
  HvListingQuestion question = {job->profile, coloring, HV_NONE, choices->at, {choices->by}, choices->figure};
  HvViewport viewport = job->viewport;

  if (view->sort != NULL) {
    question.choices[0] = choices->sort;
    question.choices[1] = choices->by;
  }
  if (job->metric != NULL && (question.metric = hv_db_find_metric (db, job->metric, error)) == HV_NONE)
    return NULL;
  if (view->kind->at_cursor && !check_moment (db, choices->at, error))
    return NULL;

  g_autoptr (HvListing) listing = hv_listing_new (view->kind, &question, job->cancellable, error);
  if (listing == NULL)
    return NULL;
  if (!job->is_sized)
    viewport.height =
        CLAMP (hv_listing_get_full_height (listing, viewport.width), MIN_FITTED_HEIGHT, MAX_FITTED_HEIGHT);
  return hv_listing_chart_new (listing, HV_NO_MARKS, viewport);
}

static HvChart *
make (const HvRenderJob *job, gconstpointer data, GError **error)
{
  const Options *options = data;
  Choices choices = {0};

  if (!understand (job, options, &choices, error))
    return NULL;
  if (choices.view->kind != NULL)
    return make_listing (job, &choices, error);
  return hv_matrix_chart_new (job->profile, &(HvMatrixOptions){choices.by, choices.figure, options->log},
                              job->viewport, job->cancellable, error);
}

const HvRenderFamily hv_render_statistics = {list_views, sizeof (Options), add_options, check, make};
