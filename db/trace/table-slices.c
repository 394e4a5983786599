/* The tables `slices` and `samples`.
 *
 * A chunk gives the calls that begin in it, in that order. Those that outlast it end in the next chunks that
 * reach a lower depth, which the directory links; so no scan has to start at the beginning or run to the end.
 */
#include "db/trace/scan-private.h"

enum {
  LOCATION,
  CONTEXT,
  NAME,
  DEPTH,
  START,
  END
};
enum {
  SAMPLE_TIME = CONTEXT + 1
};

/* Or a sample, with no depth and no end. */
typedef struct {
  gint64 start, end;
  gint64 depth;
  HvPath path;
  guint change; /* in its chunk */
} Slice;

typedef struct {
  HvScan scan;
  gboolean samples;
  HvBounds start, end, depth;
  GArray *earlier;  /* chunks before the scan's with calls that reach into it, the earliest last */
  GPtrArray *names; /* by context, once asked for */

  Slice slices[HV_CHUNK_SIZE];
  guint n, next;
  guint32 chunk;
  guint16 open[HV_CHUNK_SIZE]; /* the slices that have no end yet */
  guint n_open;
} Slices;

static gpointer
open_slices (HvDb *db, GCancellable *cancellable)
{
  Slices *self = g_new (Slices, 1);

  hv_scan_init (&self->scan, db, cancellable);
  self->earlier = g_array_new (FALSE, FALSE, sizeof (guint32));
  self->names = g_ptr_array_new_with_free_func (g_free);
  return self;
}

static void
close_slices (gpointer data)
{
  Slices *self = data;

  hv_scan_clear (&self->scan);
  g_array_unref (self->earlier);
  g_ptr_array_unref (self->names);
  g_free (self);
}

static gboolean
start_scan (Slices *self, const HvBounds *bounds, int time_column, GError **error)
{
  if (!hv_scan_start (&self->scan, HV_TRACK_CHANGES, &bounds[LOCATION], error))
    return FALSE;
  self->scan.wanted = bounds[CONTEXT];
  self->start = bounds[time_column];
  self->end = self->depth = (HvBounds){G_MININT64, G_MAXINT64};
  hv_scan_narrow (&self->scan, &self->start);
  g_array_set_size (self->earlier, 0);
  self->n = self->next = 0;
  return TRUE;
}

static gboolean
start_slices (gpointer data, const HvBounds *bounds, GError **error)
{
  Slices *self = data;

  if (!start_scan (self, bounds, START, error))
    return FALSE;
  self->samples = FALSE;
  self->end = bounds[END];
  self->depth = bounds[DEPTH];
  hv_scan_narrow (&self->scan, &self->end);
  return TRUE;
}

static gboolean
start_samples (gpointer data, const HvBounds *bounds, GError **error)
{
  Slices *self = data;

  self->samples = TRUE;
  return start_scan (self, bounds, SAMPLE_TIME, error);
}

static void
find_earlier_chunks (Slices *self)
{
  const HvDirectory *directory = self->scan.levels.levels[0];

  for (guint32 i = self->scan.next_chunk - 1; i != HV_NONE && directory->chunks[i].last >= self->start.min;
       i = directory->lower_before[i])
    if (directory->chunks[i].first <= self->scan.to &&
        directory->chunks[i].depth > directory->chunks[i].lowest)
      g_array_append_val (self->earlier, i);
}

static void
list_samples (Slices *self, const HvChanges *changes)
{
  for (gsize i = hv_times_seek (changes->time, changes->n + 1, 1, self->start.min);
       i <= changes->n && changes->time[i] <= self->start.max; i++)
    if (changes->kind[i] == HV_CHANGE_SAMPLE)
      self->slices[self->n++] = (Slice){.start = changes->time[i], .path = changes->path[i], .change = i};
}

static void
list_slices (Slices *self, const HvChanges *changes, gint64 depth)
{
  self->n_open = 0;
  for (guint i = 1; i <= changes->n; i++) {
    if (changes->kind[i] == HV_CHANGE_ENTER) {
      self->open[self->n_open++] = self->n;
      self->slices[self->n++] =
          (Slice){.start = changes->time[i], .depth = depth++, .path = changes->path[i], .change = i};
    } else if (changes->kind[i] == HV_CHANGE_LEAVE) {
      depth--;
      if (self->n_open > 0)
        self->slices[self->open[--self->n_open]].end = changes->time[i];
    }
  }
}

/* Ends the open slices that end in this later chunk, which starts at `depth`. */
static void
end_slices (Slices *self, const HvChanges *changes, gint64 depth)
{
  for (guint i = 1; i <= changes->n && self->n_open > 0; i++) {
    Slice *top = &self->slices[self->open[self->n_open - 1]];

    depth += hv_change_get_depth_step (changes->kind[i]);
    if (depth == top->depth) {
      top->end = changes->time[i];
      self->n_open--;
    }
  }
}

static gboolean
end_open_slices (Slices *self, guint32 index, GError **error)
{
  const HvDirectory *directory = self->scan.levels.levels[0];

  /* The directory was checked to come down to depth 0, so the links do not run out first. */
  for (guint32 i = index + 1; self->n_open > 0; i = directory->lower_after[i]) {
    g_autoptr (HvChunk) chunk = NULL;

    if (directory->chunks[i].lowest > self->slices[self->open[self->n_open - 1]].depth)
      continue;
    chunk = hv_scan_load (&self->scan, i, error);
    if (chunk == NULL)
      return FALSE;
    end_slices (self, &chunk->changes, hv_directory_get_start_depth (directory, i));
  }
  return TRUE;
}

static gboolean
read_chunk (Slices *self, guint32 index, GError **error)
{
  const HvDirectory *directory = self->scan.levels.levels[0];
  g_autoptr (HvChunk) chunk = NULL;

  self->n = self->next = 0;
  self->chunk = index;
  if (directory->chunks[index].lowest > self->depth.max)
    return TRUE;
  chunk = hv_scan_load (&self->scan, index, error);
  if (chunk == NULL)
    return FALSE;
  if (self->samples) {
    list_samples (self, &chunk->changes);
    return TRUE;
  }
  list_slices (self, &chunk->changes, hv_directory_get_start_depth (directory, index));
  return end_open_slices (self, index, error);
}

static gboolean
read_next_chunk (Slices *self, gboolean *done, GError **error)
{
  for (guint32 index = HV_NONE;;) {
    if (self->earlier->len > 0) {
      index = g_array_index (self->earlier, guint32, self->earlier->len - 1);
      g_array_set_size (self->earlier, self->earlier->len - 1);
    } else if (!hv_scan_next_chunk (&self->scan, &index, error)) {
      return FALSE;
    }
    if (index != HV_NONE)
      return read_chunk (self, index, error);

    if (!hv_scan_next_track (&self->scan, error))
      return FALSE;
    *done = self->scan.track == NULL;
    if (*done)
      return TRUE;
    if (!self->samples)
      find_earlier_chunks (self);
  }
}

static gboolean
next_slice (gpointer data, gboolean *done, GError **error)
{
  Slices *self = data;

  for (*done = FALSE; !*done;) {
    while (self->next < self->n) {
      const Slice *slice = &self->slices[self->next++];

      if (hv_bounds_contain (&self->start, slice->start) && hv_bounds_contain (&self->end, slice->end) &&
          hv_bounds_contain (&self->depth, slice->depth) &&
          hv_bounds_contain (&self->scan.wanted, hv_chunk_get_context (self->scan.paths, slice->path)))
        return TRUE;
    }
    if (!read_next_chunk (self, done, error))
      return FALSE;
  }
  return TRUE;
}

static void
result_name (Slices *self, HvContextId context, sqlite3_context *result)
{
  const HvTree *tree = hv_db_get_tree (self->scan.db);

  if (self->names->len == 0)
    g_ptr_array_set_size (self->names, (gint) tree->n);
  if (self->names->pdata[context] == NULL)
    self->names->pdata[context] = hv_db_dup_context_name (self->scan.db, tree, context);
  sqlite3_result_text (result, self->names->pdata[context], -1, SQLITE_TRANSIENT);
}

static void
get_slice_column (gpointer data, int column, sqlite3_context *result)
{
  Slices *self = data;
  const Slice *slice = &self->slices[self->next - 1];

  if (column == LOCATION)
    sqlite3_result_int64 (result, self->scan.track->location);
  else if (column == CONTEXT)
    hv_scan_result_context (&self->scan, slice->path, result);
  else if (self->samples || column == START)
    sqlite3_result_int64 (result, slice->start);
  else if (column == NAME)
    result_name (self, hv_chunk_get_context (self->scan.paths, slice->path), result);
  else
    sqlite3_result_int64 (result, column == DEPTH ? slice->depth : slice->end);
}

static gint64
get_slice_id (gpointer data)
{
  Slices *self = data;

  return hv_scan_get_row_id (&self->scan, self->chunk, self->slices[self->next - 1].change - 1);
}

const HvTable hv_slices_table = {
    .name = "slices",
    .columns = {{"location_id", "INTEGER", HV_PUSH_RANGE, 100},
                {"context_id", "INTEGER", HV_PUSH_RANGE, 10},
                {"name", "TEXT"},
                {"depth", "INTEGER", HV_PUSH_RANGE, 2},
                {"start_ns", "INTEGER", HV_PUSH_RANGE, 100},
                {"end_ns", "INTEGER", HV_PUSH_RANGE, 100}},
    .n_rows = 1e7,
    .open = open_slices,
    .close = close_slices,
    .start = start_slices,
    .next = next_slice,
    .column = get_slice_column,
    .row_id = get_slice_id,
};

const HvTable hv_samples_table = {
    .name = "samples",
    .columns = {{"location_id", "INTEGER", HV_PUSH_RANGE, 100},
                {"context_id", "INTEGER", HV_PUSH_RANGE, 10},
                {"time_ns", "INTEGER", HV_PUSH_RANGE, 100}},
    .n_rows = 1e7,
    .open = open_slices,
    .close = close_slices,
    .start = start_samples,
    .next = next_slice,
    .column = get_slice_column,
    .row_id = get_slice_id,
};
