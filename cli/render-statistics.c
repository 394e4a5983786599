/* The communication matrix and the summaries, as views of `render`. */
#include "base/error.h"
#include "cli/render.h"
#include "views/matrix/matrix-chart.h"
#include "views/statistics/listings.h"

#define MAX_FITTED_HEIGHT 1600
#define MIN_FITTED_HEIGHT 100

/* The options that name one of a few choices. Those that `report` has too mean the same there. */
typedef enum {
  BY,
  PER,
  SORT,
  FIGURE,
  LIST,
  N_CHOICES,
} Choice;

static const char *const choice_names[N_CHOICES] = {"by", "per", "sort", "figure", "list"};

typedef struct {
  const char *choices[N_CHOICES];
  const char *at;
  gboolean log;
} Options;

typedef struct {
  const char *name;
  const HvListingKind *kind; /* NULL for the matrix */
  /* What each option may be, with the default first; NULL when it is not for this view. */
  const char *allowed[N_CHOICES];
  gboolean is_of_messages; /* and so it takes --figure */
} View;

#define LEVELS "rank|thread|node"

static const View views[] = {
    {"matrix", NULL, {[PER] = LEVELS}, TRUE},
    {"messages",
     &hv_message_summary_listing,
     {[BY] = "size|tag|communicator", [LIST] = "slowest|first"},
     TRUE},
    {"functions", &hv_function_listing, {[BY] = "function|group", [SORT] = "exclusive|inclusive|calls"}},
    {"processes", &hv_process_listing, {[BY] = "function|group", [PER] = LEVELS}},
    {"stacks", &hv_stack_listing},
};

/* The options, understood. */
typedef struct {
  const HvListingKind *kind;
  guint index[N_CHOICES];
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
      {"by", 0, "WHAT", hv_option_text, &options->choices[BY],
       "functions, processes: function or group; messages: size, tag or communicator"},
      {"per", 0, "WHAT", hv_option_text, &options->choices[PER], "matrix, processes: rank, thread or node"},
      {"figure", 0, "NAME", hv_option_text, &options->choices[FIGURE],
       "matrix, messages: count, bytes, seconds... (default: count)"},
      {"log", 0, NULL, hv_option_flag, &options->log, "matrix: use a logarithmic colour scale"},
      {"sort", 0, "WHAT", hv_option_text, &options->choices[SORT],
       "functions: by exclusive, inclusive or calls"},
      {"list", 0, "WHICH", hv_option_text, &options->choices[LIST], "messages: list the first or slowest"},
      {"at", 0, "TIME", hv_option_text, &options->at, "stacks, messages: the moment to look at"},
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
choose_indexes (const View *view, const Options *options, guint *index, GError **error)
{
  g_autoptr (GString) figures = g_string_new (NULL);

  for (guint i = 0; i < HV_N_FLOW_FIGURES; i++)
    g_string_append_printf (figures, "|%s", hv_flow_figures[i].name);
  for (guint i = 0; i < N_CHOICES; i++) {
    const char *allowed = i == FIGURE && view->is_of_messages ? figures->str + 1 : view->allowed[i];

    if (options->choices[i] == NULL)
      continue;
    if (allowed == NULL)
      return fail_not_for (view, choice_names[i], error);
    if (!hv_option_choice (&(HvOption){choice_names[i], 0, allowed, hv_option_choice, &index[i]},
                           options->choices[i], error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
choose_kind (const View *view, const Options *options, Choices *choices, GError **error)
{
  gboolean sums = options->choices[BY] != NULL || options->choices[FIGURE] != NULL;
  g_autoptr (GError) cause = NULL;

  choices->kind = view->kind;
  if (view->kind == &hv_message_summary_listing) {
    if (sums + (options->choices[LIST] != NULL) + (options->at != NULL) > 1)
      return hv_fail_usage (error, "--list and --at go neither together nor with --by or --figure");
    if (options->choices[LIST] != NULL || options->at != NULL)
      choices->kind = options->at != NULL ? &hv_open_message_listing : &hv_message_listing;
  }
  if (choices->kind == NULL || !choices->kind->at_cursor)
    return options->at == NULL || fail_not_for (view, "at", error);
  if (options->at == NULL)
    return hv_fail_usage (error, "--view %s needs --at, with a time like 1.5s", view->name);
  return hv_parse_time (options->at, &choices->at, &cause) ||
         hv_fail_usage (error, "--at: %s", cause->message);
}

static gboolean
understand (const HvRenderJob *job, const Options *options, Choices *choices, GError **error)
{
  const View *view = views;

  while (!g_str_equal (view->name, job->view))
    view++;
  if (options->log && view->kind != NULL)
    return fail_not_for (view, "log", error);
  if (job->search != NULL && view->is_of_messages)
    return fail_not_for (view, "search", error);
  if (job->groups != NULL && view->is_of_messages)
    return fail_not_for (view, "group", error);
  if (job->metric != NULL && (view->is_of_messages || view->kind == &hv_stack_listing))
    return fail_not_for (view, "metric", error);
  return choose_indexes (view, options, choices->index, error) && choose_kind (view, options, choices, error);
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
  const HvListingKind *kind = choices->kind;
  const guint *index = choices->index;
  HvDb *db = hv_profile_get_db (job->profile);
  HvColorBy color_by = index[BY] == HV_ROWS_GROUPS ? HV_COLOR_BY_GROUP : HV_COLOR_BY_FUNCTION;
  g_autoptr (HvColoring) coloring =
      hv_coloring_new (db, job->grouping, &(HvColoringSpec){color_by, .search = job->search});
  HvListingQuestion question = {job->profile, coloring, HV_NONE, choices->at, .figure = index[FIGURE]};
  HvViewport viewport = job->viewport;

  question.choices[0] = index[kind == &hv_function_listing  ? SORT
                              : kind == &hv_process_listing ? PER
                              : kind == &hv_message_listing ? LIST
                                                            : BY];
  question.choices[1] = kind == &hv_function_listing ? index[BY] : 0;
  if (job->metric != NULL && (question.metric = hv_db_find_metric (db, job->metric, error)) == HV_NONE)
    return NULL;
  if (kind->at_cursor && !check_moment (db, choices->at, error))
    return NULL;

  g_autoptr (HvListing) listing = hv_listing_new (kind, &question, job->cancellable, error);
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
  if (choices.kind != NULL)
    return make_listing (job, &choices, error);
  return hv_matrix_chart_new (job->profile,
                              &(HvMatrixOptions){choices.index[PER], choices.index[FIGURE], options->log},
                              job->viewport, job->cancellable, error);
}

const HvRenderFamily hv_render_statistics = {list_views, sizeof (Options), add_options, check, make};
