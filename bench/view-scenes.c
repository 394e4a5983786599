#include "bench/view-scenes.h"

#include "remote/queries.h"
#include "views/call-graph/call-graph-chart.h"
#include "views/chart/image.h"
#include "views/common/tree/command.h"
#include "views/flame/flame-chart.h"
#include "views/matrix/matrix-chart.h"
#include "views/matrix/messages.h"
#include "views/score/score-query.h"
#include "views/source/source-query.h"
#include "views/sql/sql-query.h"
#include "views/statistics/listings.h"
#include "views/strips/strips.h"
#include "views/summary/summary-query.h"
#include "views/system/system-chart.h"
#include "views/threads/thread-chart.h"
#include "views/timeline/facts.h"
#include "views/timeline/lanes.h"
#include "views/timeline/master.h"
#include "views/timeline/search.h"
#include "views/timeline/strip-wire.h"

#define N_POINTS 12
#define ROW_HEIGHT 24

struct _HvStage {
  HvProfile *profile;
  HvDb *db;
  HvMeasure measure;
  HvViewport viewport;
  const char *search;
  HvStripQuestion strip;
  HvColoring *searching;
  HvTreeWorker *trees[HV_VIEW_FLAT + 1];
  HvTarget *target; /* the last that a tree selected */
  GChecksum *checksum;
};

/* --- What is seen --- */

G_GNUC_PRINTF (2, 3)
static void
see (HvStage *self, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_checksum_update (self->checksum, (const guchar *) text, -1);
}

static void
see_drawing (HvStage *self, HvDrawFunc draw, gconstpointer data)
{
  int height = (int) self->viewport.height;
  cairo_surface_t *surface =
      cairo_image_surface_create (CAIRO_FORMAT_ARGB32, (int) self->viewport.width, height);
  cairo_t *cr = cairo_create (surface);
  HvCanvas *canvas = hv_canvas_new (cr, self->strip.theme);

  hv_canvas_fill (canvas, (HvRect){0, 0, self->viewport.width, height}, canvas->theme->background);
  draw (canvas, data);
  hv_canvas_free (canvas);
  cairo_destroy (cr);
  cairo_surface_flush (surface);
  g_checksum_update (self->checksum, cairo_image_surface_get_data (surface),
                     (gssize) cairo_image_surface_get_stride (surface) * height);
  cairo_surface_destroy (surface);
}

/* Takes `chart`, which may be NULL. */
static gboolean
see_chart (HvStage *self, HvChart *chart)
{
  if (chart == NULL)
    return FALSE;
  see_drawing (self, hv_chart_draw, chart);
  for (guint item = 0; item < chart->items->len; item += chart->items->len / 200 + 1) {
    g_autofree char *text = hv_chart_describe (chart, item);

    see (self, "%s", text);
  }
  hv_chart_unref (chart);
  return TRUE;
}

/* --- The Profile page --- */

static gboolean
command_tree (HvStage *self, HvTreeView view, HvTreeVerb verb, gint64 argument, GError **error)
{
  HvTreeCommand *command = hv_tree_command_new (self->trees[view], verb, argument);
  HvColumn columns[] = {{self->measure}, {{self->measure.metric, HV_EXCLUSIVE}}};

  command->profile = hv_profile_ref (self->profile);
  command->measure = self->measure;
  command->order = (HvTreeOrder){columns[0], TRUE};
  command->columns =
      g_array_append_vals (g_array_new (FALSE, FALSE, sizeof *columns), columns, G_N_ELEMENTS (columns));
  command->all_columns = g_array_ref (command->columns);
  command->text = g_strdup (self->search);
  command->target = hv_target_ref (self->target);
  command->top = HV_NONE;
  command->n_on_screen = (guint32) self->viewport.height / ROW_HEIGHT;

  g_autoptr (HvTreeSight) sight = hv_tree_command_answer (command, NULL, error);
  hv_tree_command_free (command);
  if (sight == NULL)
    return FALSE;
  see (self, "%u %u %s", sight->n_rows, sight->cursor, sight->copied != NULL ? sight->copied : "");
  for (gsize i = 0; i < sight->page->n_rows; i++)
    see (self, "%s %u %a", sight->page->rows[i].name, sight->page->rows[i].depth,
         sight->page->values[i * G_N_ELEMENTS (columns)]);
  if (sight->target != NULL) {
    hv_target_unref (self->target);
    self->target = hv_target_ref (sight->target);
  }
  return TRUE;
}

typedef struct {
  HvTreeView view;
  HvTreeVerb verb;
  gint64 argument;
} TreeStep;

static gboolean
play_tree (HvStage *self, gconstpointer data, GError **error)
{
  const TreeStep *step = data;

  return command_tree (self, step->view, step->verb, step->argument, error);
}

static gboolean
play_metrics (HvStage *self, G_GNUC_UNUSED gconstpointer data, GError **error)
{
  g_autofree double *totals = hv_fetch_metric_totals (self->profile, NULL, error);

  if (totals != NULL)
    see (self, "%a", totals[self->measure.metric]);
  return totals != NULL;
}

static gboolean
play_source (HvStage *self, G_GNUC_UNUSED gconstpointer data, GError **error)
{
  HvSourceQuestion question = {self->profile, self->measure, self->target, .options = &(HvLoadOptions){0}};
  HvSourceAnswer *answer = hv_source_question_answer (&question, NULL, error);

  if (answer == NULL)
    return FALSE;
  see (self, "%u %s", answer->line, answer->text != NULL ? answer->text : "");
  for (guint i = 0; answer->text != NULL && answer->costs != NULL && i < answer->costs->len; i++)
    see (self, "%a", g_array_index (answer->costs, HvLineCost, i).value);
  hv_source_answer_free (answer);
  return TRUE;
}

static gboolean
play_flame (HvStage *self, gconstpointer inverted, GError **error)
{
  HvFlameOptions options = {self->measure, inverted != NULL, .search = self->search,
                            .selected = self->target};

  return see_chart (self, hv_flame_chart_new (self->profile, &options, self->viewport, NULL, error));
}

static gboolean
play_call_graph (HvStage *self, G_GNUC_UNUSED gconstpointer data, GError **error)
{
  return see_chart (
      self, hv_call_graph_chart_new (self->profile, self->measure, HV_NONE, self->viewport, NULL, error));
}

static gboolean
play_system (HvStage *self, G_GNUC_UNUSED gconstpointer data, GError **error)
{
  g_autoptr (HvSpread) spread =
      hv_system_read_spread (self->profile, self->measure, self->target, HV_MODE_ABSOLUTE, NULL, error);

  return spread != NULL && see_chart (self, hv_system_chart_new (spread, &(HvSystemOptions){HV_SYSTEM_PLOT},
                                                                 self->viewport, error));
}

static gboolean
play_threads (HvStage *self, G_GNUC_UNUSED gconstpointer data, GError **error)
{
  HvThreadOptions options = {
      HV_THREAD_BARS, {self->measure.metric, HV_EXCLUSIVE}, HV_NONE, .selected = HV_NONE};

  return see_chart (self, hv_thread_chart_new (self->profile, &options, NULL, self->viewport, NULL, error));
}

static gboolean
play_score (HvStage *self, G_GNUC_UNUSED gconstpointer data, GError **error)
{
  g_autoptr (HvScoreAnswer) answer = hv_fetch_score (self->db, "", TRUE, NULL, error);

  if (answer != NULL)
    see (self, "%s %u %a", answer->filter, answer->n_regions, answer->score->remaining[0].bytes);
  return answer != NULL;
}

static gboolean
play_summary (HvStage *self, G_GNUC_UNUSED gconstpointer data, GError **error)
{
  g_autoptr (HvSummary) summary = hv_fetch_summary (self->db, FALSE, NULL, error);

  for (guint i = 0; summary != NULL && i < summary->cards->len; i++) {
    const HvSummaryCard *card = &g_array_index (summary->cards, HvSummaryCard, i);

    for (guint k = 0; k < card->rows->len; k++)
      see (self, "%s %s %a", card->title, g_array_index (card->rows, HvSummaryRow, k).name,
           g_array_index (card->rows, HvSummaryRow, k).values[0]);
  }
  return summary != NULL;
}

static gboolean
play_sql (HvStage *self, gconstpointer sql, GError **error)
{
  g_autoptr (HvSqlAnswer) answer =
      hv_sql_question_answer (&(HvSqlQuestion){self->db, (char *) sql}, NULL, error);

  for (guint i = 0; answer != NULL && i < answer->cells->len; i++)
    see (self, "%s,", answer->cells->pdata[i] != NULL ? (const char *) answer->cells->pdata[i] : "NULL");
  return answer != NULL;
}

/* --- The Timeline and Messages pages --- */

static void
draw_strip (HvCanvas *canvas, gconstpointer strip)
{
  ((const HvStrip *) strip)->kind->draw (strip, canvas);
}

static gboolean
play_strip (HvStage *self, gconstpointer data, GError **error)
{
  const HvStripKind *kind = data;
  HvStripQuestion question = self->strip;

  if (kind->has_data != NULL && !kind->has_data (self->db, &question.trace))
    return TRUE;
  if (kind != &hv_master_strip)
    question.height = kind->height;

  g_autoptr (HvStrip) strip = hv_fetch_strip (kind, &question, NULL, error);
  if (strip == NULL)
    return FALSE;
  see_drawing (self, draw_strip, strip);

  g_autoptr (GString) text = g_string_new (strip->summary->str);
  for (guint i = 0; kind->describe != NULL && i < N_POINTS; i++)
    kind->describe (strip, (i + 0.5) * question.width / N_POINTS, (i + 0.5) * question.height / N_POINTS,
                    text);
  see (self, "%s", text->str);
  return TRUE;
}

static gboolean
find_call (HvStage *self, HvSearchGoal goal, HvCall *call, GError **error)
{
  HvSearch search = {self->db, self->strip.locations, self->searching, goal, .location = HV_NONE};

  if (!hv_search_run (&search, NULL, error))
    return FALSE;
  see (self, "%u %u %" G_GINT64_FORMAT, search.n_calls, search.call.frame, search.call.begin);
  *call = search.call;
  return TRUE;
}

static gboolean
play_count (HvStage *self, G_GNUC_UNUSED gconstpointer data, GError **error)
{
  return find_call (self, HV_SEARCH_COUNT, &(HvCall){0}, error);
}

static gboolean
play_next_call (HvStage *self, G_GNUC_UNUSED gconstpointer data, GError **error)
{
  HvCall call;

  if (!find_call (self, HV_SEARCH_NEXT, &call, error))
    return FALSE;
  if (call.frame == HV_NONE)
    return TRUE;

  gpointer question = hv_facts_question_new (self->db, self->searching,
                                             &(HvPick){HV_PICK_CALL, call.location, call.begin, call.frame});
  g_autoptr (HvFacts) facts = hv_facts_answer (question, NULL, error);
  g_autoptr (GString) text = g_string_new (NULL);

  hv_facts_question_free (question);
  if (facts != NULL)
    hv_facts_append_text (facts, text);
  see (self, "%s", text->str);
  return facts != NULL;
}

static gboolean
play_listing (HvStage *self, gconstpointer kind, GError **error)
{
  HvTimeRange range = self->strip.range;
  HvListingQuestion question = {self->profile, self->strip.coloring, HV_NONE,
                                range.from + (range.to - range.from) / 2};
  g_autoptr (HvListing) listing = hv_listing_new (kind, &question, NULL, error);

  return listing != NULL && see_chart (self, hv_listing_chart_new (listing, HV_NO_MARKS, self->viewport));
}

static gboolean
play_matrix (HvStage *self, G_GNUC_UNUSED gconstpointer data, GError **error)
{
  return see_chart (self,
                    hv_matrix_chart_new (self->profile, &(HvMatrixOptions){0}, self->viewport, NULL, error));
}

const HvViewScene hv_view_scenes[] = {
    {"metrics", FALSE, play_metrics},
    {"top-down", FALSE, play_tree, &(TreeStep){HV_VIEW_TOP_DOWN, HV_VERB_REFRESH}},
    {"top-down: search", FALSE, play_tree, &(TreeStep){HV_VIEW_TOP_DOWN, HV_VERB_FIND}},
    {"top-down: copy", FALSE, play_tree, &(TreeStep){HV_VIEW_TOP_DOWN, HV_VERB_COPY}},
    {"bottom-up: reveal", FALSE, play_tree, &(TreeStep){HV_VIEW_BOTTOM_UP, HV_VERB_REVEAL}},
    {"bottom-up: hot path", FALSE, play_tree, &(TreeStep){HV_VIEW_BOTTOM_UP, HV_VERB_HOT_PATH}},
    {"flat: reveal", FALSE, play_tree, &(TreeStep){HV_VIEW_FLAT, HV_VERB_REVEAL}},
    {"source", FALSE, play_source},
    {"system", FALSE, play_system},
    {"flame graph", FALSE, play_flame},
    {"flame graph: inverted", FALSE, play_flame, "inverted"},
    {"call graph", FALSE, play_call_graph},
    {"threads", FALSE, play_threads},
    {"score", FALSE, play_score},
    {"summary at a glance", FALSE, play_summary},
    {"SQL", FALSE, play_sql, "SELECT * FROM contexts LIMIT 100"},
    {"timeline", TRUE, play_strip, &hv_master_strip},
    {"timeline: overview", TRUE, play_strip, &hv_overview_strip},
    {"timeline: process", TRUE, play_strip, &hv_process_strip},
    {"timeline: summary", TRUE, play_strip, &hv_summary_strip},
    {"timeline: counter", TRUE, play_strip, &hv_counter_strip},
    {"timeline: heat map", TRUE, play_strip, &hv_counter_map_strip},
    {"search: count", TRUE, play_count},
    {"search: next, facts", TRUE, play_next_call},
    {"functions", TRUE, play_listing, &hv_function_listing},
    {"processes", TRUE, play_listing, &hv_process_listing},
    {"call stacks", TRUE, play_listing, &hv_stack_listing},
    {"matrix", TRUE, play_matrix},
    {"message summary", TRUE, play_listing, &hv_message_summary_listing},
    {"message list", TRUE, play_listing, &hv_message_listing},
    {"messages in flight", TRUE, play_listing, &hv_open_message_listing},
    {NULL},
};

HvStage *
hv_stage_new (HvProfile *profile, int width, int height, const char *search)
{
  HvStage *self = g_new (HvStage, 1);
  HvDb *db = hv_profile_get_db (profile);
  HvLocationSet *locations = hv_profile_get_locations (profile);
  HvLanes *lanes = hv_lanes_new (db, locations, &(HvArrangement){0});

  *self = (HvStage){hv_profile_ref (profile),
                    db,
                    {hv_profile_get_default_metric (profile)},
                    {width, height},
                    search,
                    .searching = hv_coloring_new (db, NULL, &(HvColoringSpec){.search = search}),
                    .target = hv_target_new_context (profile, HV_ROOT),
                    .checksum = g_checksum_new (G_CHECKSUM_MD5)};
  self->strip =
      (HvStripQuestion){hv_db_ref (db),
                        .range = hv_profile_get_range (profile),
                        .locations = hv_location_set_ref (locations),
                        .selected = locations->n > 0 ? locations->ids[0] : HV_NONE,
                        .coloring = hv_coloring_new (db, NULL, &(HvColoringSpec){HV_COLOR_BY_FUNCTION}),
                        .theme = hv_theme_get (FALSE),
                        .width = width,
                        .height = height,
                        .label_width = lanes->label_width,
                        .master = {lanes}};
  if (hv_trace_get_info (db, &self->strip.trace, NULL) && hv_time_range_is_whole (self->strip.range))
    self->strip.range = (HvTimeRange){self->strip.trace.start, self->strip.trace.end + 1};
  for (HvTreeView view = 0; view < G_N_ELEMENTS (self->trees); view++)
    self->trees[view] = hv_tree_worker_new (view, view == HV_VIEW_TOP_DOWN, 0);
  return self;
}

void
hv_stage_free (HvStage *self)
{
  for (gsize i = 0; i < G_N_ELEMENTS (self->trees); i++)
    hv_tree_worker_unref (self->trees[i]);
  hv_strip_question_clear (&self->strip);
  hv_coloring_unref (self->searching);
  hv_target_unref (self->target);
  hv_profile_unref (self->profile);
  g_checksum_free (self->checksum);
  g_free (self);
}

char *
hv_stage_play (HvStage *self, const HvViewScene *scene, GError **error)
{
  g_checksum_reset (self->checksum);
  return scene->play (self, scene->data, error) ? g_strdup (g_checksum_get_string (self->checksum)) : NULL;
}
