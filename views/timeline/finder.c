#include "views/timeline/finder.h"

#include "db/trace/calls.h"
#include "views/common/asker.h"
#include "views/timeline/search.h"

struct _HvFinder {
  HvBoard *board;
  HvStripArea *master;
  HvAsker *counter;
  HvAsker *stepper;
};

static HvSearch *
search_new (HvFinder *self, HvSearchGoal goal)
{
  HvStripQuestion now = hv_board_get_question (self->board);
  const HvLanes *lanes = self->board->lanes;
  /* A call in a row that is filtered out could not be shown. */
  HvLocationSet *locations = lanes->n_locations < now.locations->n
                                 ? hv_location_set_new (lanes->locations, lanes->n_locations)
                                 : hv_location_set_ref (now.locations);

  return g_memdup2 (&(HvSearch){hv_db_ref (now.db), locations, hv_coloring_ref (now.coloring), goal,
                                .location = now.selected},
                    sizeof (HvSearch));
}

static void
search_free (gpointer data)
{
  HvSearch *search = data;

  hv_db_unref (search->db);
  hv_location_set_unref (search->locations);
  hv_coloring_unref (search->coloring);
  g_free (search);
}

static gpointer
count (gpointer data, GCancellable *cancellable, GError **error)
{
  HvSearch *search = data;

  return hv_search_run (search, cancellable, error) ? g_memdup2 (&search->n_calls, sizeof search->n_calls)
                                                    : NULL;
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
  static const HvQuestionKind kind = {count, show_count, search_free, g_free};

  hv_asker_cancel (self->stepper);
  if (is_searching (self))
    hv_asker_ask (self->counter, &kind, search_new (self, HV_SEARCH_COUNT));
  else
    hv_asker_cancel (self->counter);
}

static gpointer
find (gpointer data, GCancellable *cancellable, GError **error)
{
  HvSearch *search = data;

  return hv_search_run (search, cancellable, error) ? g_memdup2 (&search->call, sizeof search->call) : NULL;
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
  static const HvQuestionKind kind = {find, show_next, search_free, g_free};
  gint64 cursor = hv_run_get_cursor (self->board->run);
  HvTimeRange range = self->board->range;

  if (!is_searching (self))
    return;

  HvSearch *search = search_new (self, backwards ? HV_SEARCH_PREVIOUS : HV_SEARCH_NEXT);
  gboolean in_sight = cursor >= range.from && cursor < range.to;
  search->time = in_sight ? cursor : (backwards ? range.to : range.from) - 1;
  search->location = in_sight ? search->location : HV_NONE;
  hv_asker_ask (self->stepper, &kind, search);
}

void
hv_finder_show_longest (HvFinder *self)
{
  static const HvQuestionKind kind = {find, show_longest, search_free, g_free};

  if (is_searching (self))
    hv_asker_ask (self->stepper, &kind, search_new (self, HV_SEARCH_LONGEST));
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
