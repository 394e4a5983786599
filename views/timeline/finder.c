#include "views/timeline/finder.h"

#include "db/trace/calls.h"
#include "views/common/asker.h"

struct _HvFinder {
  HvBoard *board;
  HvStripArea *master;
  HvAsker *counter;
  HvAsker *stepper;
};

typedef struct {
  HvStripQuestion strip;
  gint64 time;
  HvLocationId location;
  gboolean backwards;
} Question;

static Question *
question_new (HvFinder *self)
{
  HvStripQuestion now = hv_board_get_question (self->board);
  Question *question = g_new0 (Question, 1);
  const HvLanes *lanes = self->board->lanes;

  question->strip = hv_strip_question_copy (&now);
  /* A call in a row that is filtered out could not be shown. */
  if (lanes->n_locations < now.locations->n) {
    hv_location_set_unref (question->strip.locations);
    question->strip.locations = hv_location_set_new (lanes->locations, lanes->n_locations);
  }
  return question;
}

static void
question_free (gpointer data)
{
  hv_strip_question_clear (&((Question *) data)->strip);
  g_free (data);
}

/* A sampled trace does not count calls, so there it is the call paths. */
static gpointer
count (gpointer data, GCancellable *cancellable, GError **error)
{
  const HvStripQuestion *question = &((Question *) data)->strip;
  const HvContextId *found = hv_coloring_get_found (question->coloring);
  const HvTree *tree = hv_db_get_tree (question->db);
  g_autofree gint64 *time = g_new0 (gint64, tree->n);
  g_autofree gint64 *visits = g_new0 (gint64, tree->n);
  guint64 n_calls = 0, n_paths = 0;

  if (!hv_trace_sum_contexts (question->db, question->locations, 0, G_MAXINT64, time, visits, cancellable,
                              error))
    return NULL;
  for (HvContextId c = tree->n - 1; c > HV_ROOT; c--) {
    time[tree->parent[c]] |= time[c];
    n_calls += found[c] == c ? (guint64) visits[c] : 0;
    n_paths += found[c] == c && time[c] != 0;
  }

  guint32 n = (guint32) MIN (n_calls > 0 ? n_calls : n_paths, HV_NONE - 1);
  return g_memdup2 (&n, sizeof n);
}

static void
show_count (gpointer owner, gpointer answer, const GError *error)
{
  HvFinder *self = owner;
  g_autofree guint32 *n = answer;

  if (n == NULL)
    hv_run_report_error (self->board->run, error);
  else if (gtk_widget_get_mapped (GTK_WIDGET (self->master)))
    hv_run_set_search_result (self->board->run, HV_NONE, *n);
}

static gboolean
is_searching (HvFinder *self)
{
  return gtk_widget_get_mapped (GTK_WIDGET (self->master)) &&
         *hv_run_get_search_text (self->board->run) != '\0';
}

void
hv_finder_count (HvFinder *self)
{
  static const HvQuestionKind kind = {count, show_count, question_free, g_free};

  hv_asker_cancel (self->stepper);
  if (is_searching (self))
    hv_asker_ask (self->counter, &kind, question_new (self));
  else
    hv_asker_cancel (self->counter);
}

static gpointer
find_next (gpointer data, GCancellable *cancellable, GError **error)
{
  const Question *question = data;
  const HvStripQuestion *strip = &question->strip;
  const HvContextId *found = hv_coloring_get_found (strip->coloring);
  HvCall call;

  if (!hv_trace_find_next_call (strip->db, strip->locations, found, question->time, question->location,
                                question->backwards, &call, cancellable, error) ||
      (call.frame == HV_NONE &&
       !hv_trace_find_next_call (strip->db, strip->locations, found, question->backwards ? G_MAXINT64 : -1,
                                 HV_NONE, question->backwards, &call, cancellable, error)))
    return NULL;
  return g_memdup2 (&call, sizeof call);
}

static gpointer
find_longest (gpointer data, GCancellable *cancellable, GError **error)
{
  const HvStripQuestion *strip = &((Question *) data)->strip;
  HvCall call;

  return hv_trace_find_longest_call (strip->db, strip->locations, hv_coloring_get_found (strip->coloring),
                                     &call, cancellable, error)
             ? g_memdup2 (&call, sizeof call)
             : NULL;
}

/* Takes `answer`. */
static void
go_to (HvFinder *self, gpointer answer, const GError *error, void (*move) (HvBoard *, HvTimeRange))
{
  g_autofree HvCall *call = answer;

  if (call == NULL)
    hv_run_report_error (self->board->run, error);
  if (call == NULL || call->frame == HV_NONE)
    return;
  move (self->board, (HvTimeRange){call->begin, call->end});
  hv_timeline_set_pick (self->board->timeline,
                        &(HvPick){HV_PICK_CALL, call->location, call->begin, call->frame});
  hv_strip_area_reveal_location (self->master, call->location);
}

static void
show_next (gpointer owner, gpointer answer, const GError *error)
{
  go_to (owner, answer, error, hv_board_reveal);
}

static void
show_longest (gpointer owner, gpointer answer, const GError *error)
{
  go_to (owner, answer, error, hv_board_frame);
}

void
hv_finder_step (HvFinder *self, gboolean backwards)
{
  static const HvQuestionKind kind = {find_next, show_next, question_free, g_free};
  gint64 cursor = hv_run_get_cursor (self->board->run);
  HvTimeRange range = self->board->range;

  if (!is_searching (self))
    return;

  Question *question = question_new (self);
  gboolean in_sight = cursor >= range.from && cursor < range.to;
  question->backwards = backwards;
  question->time = in_sight ? cursor : (backwards ? range.to : range.from) - 1;
  question->location = in_sight ? question->strip.selected : HV_NONE;
  hv_asker_ask (self->stepper, &kind, question);
}

void
hv_finder_show_longest (HvFinder *self)
{
  static const HvQuestionKind kind = {find_longest, show_longest, question_free, g_free};

  if (is_searching (self))
    hv_asker_ask (self->stepper, &kind, question_new (self));
}

HvFinder *
hv_finder_new (HvBoard *board, HvStripArea *master)
{
  HvFinder *self = g_new (HvFinder, 1);

  *self = (HvFinder){board, master, hv_asker_new (self), hv_asker_new (self)};
  return self;
}

void
hv_finder_free (HvFinder *self)
{
  hv_asker_free (self->counter);
  hv_asker_free (self->stepper);
  g_free (self);
}
