#include "views/timeline/board.h"

#include "views/common/widgets.h"

#include <math.h>

#define MAX_HISTORY 200
#define GLIDE_PAUSE (500 * G_TIME_SPAN_MILLISECOND)
/* The wheel and the keys stop here, where a nanosecond is still less than the whole plot. */
#define MIN_LENGTH 8

G_DEFINE_FINAL_TYPE (HvBoard, hv_board, G_TYPE_OBJECT)

static void
emit_changed (HvBoard *self)
{
  g_signal_emit_by_name (self, "changed");
}

static void
emit_marks_changed (HvBoard *self)
{
  g_signal_emit_by_name (self, "marks-changed");
}

/* Whoever changed it, the change can be undone. */
static void
follow_range (HvBoard *self)
{
  HvTimeRange range = hv_run_get_range (self->run);
  gint64 now = g_get_monotonic_time ();

  if (hv_time_range_equal (range, self->range))
    return;
  if (!self->is_travelling && !(self->is_gliding && now - self->last_glide < GLIDE_PAUSE)) {
    if (self->done->len == MAX_HISTORY)
      g_array_remove_index (self->done, 0);
    g_array_append_val (self->done, self->range);
    g_array_set_size (self->undone, 0);
  }
  self->last_glide = self->is_gliding ? now : 0;
  self->range = range;
  emit_changed (self);
}

void
hv_board_travel (HvBoard *self, gboolean forwards)
{
  GArray *source = forwards ? self->undone : self->done;

  if (source->len == 0)
    return;

  HvTimeRange range = g_array_index (source, HvTimeRange, source->len - 1);
  g_array_set_size (source, source->len - 1);
  g_array_append_val (forwards ? self->done : self->undone, self->range);
  self->is_travelling = TRUE;
  hv_run_set_range (self->run, range);
  self->is_travelling = FALSE;
}

/* At the run's ends it is pushed back in, not cut. */
static void
move (HvBoard *self, gint64 from, gint64 length, gboolean glides)
{
  HvTimeRange whole = hv_run_get_whole_range (self->run);

  length = CLAMP (length, 1, whole.to - whole.from);
  from = CLAMP (from, whole.from, whole.to - length);
  self->is_gliding = glides;
  hv_run_set_range (self->run, (HvTimeRange){from, from + length});
  self->is_gliding = FALSE;
}

void
hv_board_zoom_to (HvBoard *self, HvTimeRange range)
{
  move (self, range.from, range.to - range.from, FALSE);
}

void
hv_board_zoom_by (HvBoard *self, double factor, double around)
{
  gint64 length = self->range.to - self->range.from;
  double wanted = fmin ((double) length / factor, 0x1p62);
  gint64 next = (gint64) (factor > 1 ? floor (wanted) : ceil (wanted));

  next = MAX (next, MIN (length, MIN_LENGTH));
  move (self, self->range.from + llround ((double) (length - next) * around), next, TRUE);
}

void
hv_board_glide_to (HvBoard *self, gint64 from)
{
  move (self, from, self->range.to - self->range.from, TRUE);
}

void
hv_board_pan_by (HvBoard *self, double share)
{
  double distance = (double) (self->range.to - self->range.from) * CLAMP (share, -0.9, 0.9);

  hv_board_glide_to (self, self->range.from + (gint64) (distance > 0 ? ceil (distance) : floor (distance)));
}

void
hv_board_frame (HvBoard *self, HvTimeRange span)
{
  gint64 room = MAX ((span.to - span.from) / 4, MIN_LENGTH / 2);

  move (self, span.from - room, span.to - span.from + 2 * room, FALSE);
}

void
hv_board_reveal (HvBoard *self, HvTimeRange span)
{
  gint64 length = self->range.to - self->range.from;

  if (span.from >= self->range.from && span.from < self->range.to)
    return;
  move (self, span.from - MAX (length - (span.to - span.from), length / 4) / 2, length, FALSE);
}

void
hv_board_set_dragged (HvBoard *self, HvTimeRange range)
{
  self->dragged = range;
  emit_marks_changed (self);
}

void
hv_board_set_measured (HvBoard *self, HvTimeRange range)
{
  self->measured = range;
  emit_marks_changed (self);
}

HvStripQuestion
hv_board_get_question (HvBoard *self)
{
  HvStripQuestion question = {
      .db = hv_run_get_db (self->run),
      .trace = *hv_run_get_trace_info (self->run),
      .range = self->range,
      .locations = self->chosen,
      .selected = hv_timeline_get_location (self->timeline),
      .coloring = hv_timeline_get_coloring (self->timeline),
      .label_width = self->lanes->label_width,
      .master = hv_details_get_event_options (self->details),
  };

  question.master.lanes = self->lanes;
  question.master.row_height = self->row_height;
  return question;
}

static void
finalize (GObject *object)
{
  HvBoard *self = HV_BOARD (object);

  g_array_unref (self->done);
  g_array_unref (self->undone);
  hv_lanes_unref (self->lanes);
  hv_location_set_unref (self->chosen);
  g_free (self->order);
  g_free (self->folded);
  g_array_unref (self->pinned);
  g_free (self->filter);
  g_object_unref (self->run);
  G_OBJECT_CLASS (hv_board_parent_class)->finalize (object);
}

static void
hv_board_class_init (HvBoardClass *klass)
{
  static const char *const signals[] = {"changed", "rows-changed", "marks-changed", "locations-changed"};

  G_OBJECT_CLASS (klass)->finalize = finalize;
  for (gsize i = 0; i < G_N_ELEMENTS (signals); i++)
    g_signal_new (signals[i], HV_TYPE_BOARD, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
hv_board_init (HvBoard *self)
{
  self->done = g_array_new (FALSE, FALSE, sizeof (HvTimeRange));
  self->undone = g_array_new (FALSE, FALSE, sizeof (HvTimeRange));
  self->pointer = NAN;
}

HvBoard *
hv_board_new (HvRun *run)
{
  HvBoard *self = g_object_new (HV_TYPE_BOARD, NULL);

  self->run = g_object_ref (run);
  self->timeline = hv_timeline_get (run);
  self->details = hv_details_get (run);
  self->range = hv_run_get_range (run);
  hv_board_init_rows (self);
  hv_watch (self, run, "range-changed", G_CALLBACK (follow_range));
  hv_watch (self, run, "scope-changed", G_CALLBACK (hv_board_follow_locations));
  hv_watch (self, run, "cursor-changed", G_CALLBACK (emit_marks_changed));
  hv_watch (self, self->timeline, "coloring-changed", G_CALLBACK (emit_changed));
  hv_watch (self, self->timeline, "location-changed", G_CALLBACK (emit_marks_changed));
  hv_watch (self, self->details, "facts-changed", G_CALLBACK (emit_marks_changed));
  return self;
}
