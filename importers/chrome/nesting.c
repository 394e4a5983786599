/* Gives each slice its depth. Those that overlap others without lying inside them go to further rows. */
#include "importers/chrome/trace.h"

#define MAX_ROWS 1024
/* Starts and durations are each rounded to whole microseconds. */
#define ROUNDING_NS 1000

typedef struct {
  HvChromeTrace *trace;
  HvChromeLane *lane;
  GPtrArray *rows; /* for each, a GArray of the slices that are open */
  guint64 n_trimmed, n_moved, n_dropped, n_unfinished;
} Nester;

static const HvChromeSlice *
get_top (const GArray *row, guint depth)
{
  return depth > 0 ? &g_array_index (row, HvChromeSlice, depth - 1) : NULL;
}

/* An empty slice at another's end lies inside only if the file's order says so. */
static gboolean
ends_before (const HvChromeSlice *open, const HvChromeSlice *slice)
{
  return open->end < slice->start ||
         (open->end == slice->start &&
          (slice->end > open->end || slice->opened == 0 || open->closed < slice->opened));
}

/* Of the rows whose innermost slice holds `slice`, the one where that began last; else the first empty one.
 */
static guint
find_row (Nester *self, const HvChromeSlice *slice)
{
  const HvChromeSlice *holder = NULL;
  guint best = HV_NONE;

  for (guint i = 0; i < self->rows->len; i++) {
    GArray *row = self->rows->pdata[i];
    const HvChromeSlice *top;

    while ((top = get_top (row, row->len)) != NULL && ends_before (top, slice))
      g_array_set_size (row, row->len - 1);
    if (top == NULL ? best == HV_NONE
                    : top->family == slice->family && slice->end <= top->end &&
                          (holder == NULL || top->start > holder->start)) {
      holder = top;
      best = i;
    }
  }
  return best;
}

/* Makes room in a thread's own row, if only rounding stands in the way. */
static gboolean
trim (Nester *self, HvChromeSlice *slice)
{
  GArray *row = self->rows->pdata[0];
  guint depth = row->len;
  const HvChromeSlice *top;

  while ((top = get_top (row, depth)) != NULL &&
         top->end - slice->start <= MIN (ROUNDING_NS, slice->end - top->end))
    depth--;
  if (top != NULL && slice->end - top->end > ROUNDING_NS)
    return FALSE;
  g_array_set_size (row, depth);
  if (top != NULL)
    slice->end = MIN (slice->end, top->end);
  self->n_trimmed++;
  return TRUE;
}

static void
end_with_caller (Nester *self, HvChromeSlice *slice)
{
  const GArray *row = self->rows->pdata[0];
  guint depth = row->len;

  while (depth > 0 && get_top (row, depth)->end <= slice->start)
    depth--;
  slice->end = depth > 0 ? get_top (row, depth)->end : self->trace->end;
  self->n_unfinished++;
}

static void
add_row (Nester *self)
{
  g_ptr_array_add (self->rows, g_array_new (FALSE, FALSE, sizeof (HvChromeSlice)));
  self->lane->n_rows = self->rows->len;
}

static void
place (Nester *self, HvChromeSlice slice)
{
  gboolean is_thread = self->lane->kind == HV_LANE_THREAD;

  if (slice.end > self->trace->end)
    end_with_caller (self, &slice);
  slice.row = find_row (self, &slice);

  gboolean is_loose =
      slice.row == HV_NONE || (slice.row > 0 && ((GArray *) self->rows->pdata[slice.row])->len == 0);
  if (is_thread && is_loose && slice.opened == 0 && trim (self, &slice))
    slice.row = 0;
  if (slice.row == HV_NONE && self->rows->len == MAX_ROWS) {
    self->n_dropped++;
    return;
  }
  if (slice.row == HV_NONE) {
    slice.row = self->rows->len;
    add_row (self);
  }

  GArray *row = self->rows->pdata[slice.row];
  slice.depth = row->len;
  self->n_moved += is_thread && slice.row > 0;
  g_array_append_val (row, slice);
  hv_sorter_add (self->trace->placed_slices, &slice);
}

/* Of two that start together the longer is the caller. An empty one would hold up the paired ones behind it.
 */
static HvSorter *
choose_next (HvChromeTrace *self)
{
  const HvChromeSlice *paired = hv_sorter_peek (self->paired_slices);
  const HvChromeSlice *complete = hv_sorter_peek (self->complete_slices);
  gboolean takes_paired;

  if (paired == NULL || complete == NULL)
    takes_paired = paired != NULL;
  else if (paired->lane != complete->lane)
    takes_paired = paired->lane < complete->lane;
  else if (paired->start != complete->start)
    takes_paired = paired->start < complete->start;
  else
    takes_paired = paired->end >= complete->end || paired->end == paired->start;
  return takes_paired ? self->paired_slices : self->complete_slices;
}

static void
add_notes (const Nester *self)
{
  HvWriter *writer = self->trace->writer;

  hv_writer_note (writer, HV_SEVERITY_INFO, "slice_trimmed", self->n_trimmed,
                  "slices that overlap by a microsecond at most were trimmed");
  hv_writer_note (writer, HV_SEVERITY_INFO, "slice_overlaps", self->n_moved,
                  "slices that overlap others of their thread without nesting are in rows of their own");
  hv_writer_note (writer, HV_SEVERITY_WARNING, "slice_dropped", self->n_dropped,
                  "slices were left out where more than %d overlap without nesting", MAX_ROWS);
  hv_writer_note (writer, HV_SEVERITY_WARNING, "unfinished_slice", self->n_unfinished,
                  "slices without an end last until their caller or the trace ends");
}

gboolean
hv_chrome_trace_place_slices (HvChromeTrace *self, GError **error)
{
  g_autoptr (GPtrArray) rows = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  Nester nester = {self, NULL, rows};
  const HvChromeSlice *slice;

  hv_job_begin (hv_writer_get_job (self->writer), "Nesting slices",
                hv_sorter_count (self->paired_slices) + hv_sorter_count (self->complete_slices));
  for (HvSorter *from; (slice = hv_sorter_peek (from = choose_next (self))) != NULL; hv_sorter_drop (from)) {
    if (nester.lane != self->lanes->pdata[slice->lane]) {
      nester.lane = self->lanes->pdata[slice->lane];
      g_ptr_array_set_size (rows, 0);
      add_row (&nester);
    }
    place (&nester, *slice);
  }
  add_notes (&nester);
  return hv_sorter_check (self->paired_slices, error) && hv_sorter_check (self->complete_slices, error);
}
