/* The SQL tables `waits`, `critical_path` and `clock_offsets`. Their times are as recorded, like those of the
 * trace's other tables. */
#include "db/waits/tables.h"

#include "db/trace/offsets.h"
#include "db/waits/analysed.h"
#include "db/waits/spans.h"

enum {
  LOCATION_ID,
  START_NS,
  END_NS,
  CAUSE_ID,
  CONTEXT_ID,
  PATTERN,
  WAITED_NS,
};

typedef struct {
  HvDb *db;
  GCancellable *cancellable;
  HvDb *analysed;
  const gint64 *offsets;
  guint32 location, end_location;
  HvTimeRange range;
  HvSpanCursor cursor;
} Scan;

static gpointer
open_scan (HvDb *db, GCancellable *cancellable)
{
  return g_memdup2 (&(Scan){db, cancellable}, sizeof (Scan));
}

static void
close_scan (gpointer data)
{
  Scan *self = data;

  hv_span_cursor_clear (&self->cursor);
  g_clear_pointer (&self->analysed, hv_db_unref);
  g_free (self);
}

static gint64
get_offset (const Scan *self)
{
  return self->offsets != NULL ? self->offsets[self->location] : 0;
}

static gboolean
start_locations (gpointer data, const HvBounds *bounds, GError **error)
{
  Scan *self = data;
  guint32 n;

  hv_db_get_locations (self->db, &n);
  hv_bounds_clamp (&bounds[LOCATION_ID], n, &self->location, &self->end_location);
  self->location--;
  return hv_trace_get_offsets (self->db, &self->offsets, error);
}

static gboolean
start_spans (Scan *self, HvSpanKind kind, const HvBounds *bounds, GError **error)
{
  const gint64 far = G_MAXINT64 / 2;

  if (self->analysed == NULL &&
      (self->analysed = hv_db_analyse_quietly (self->db, self->cancellable, error)) == NULL)
    return FALSE;
  hv_span_cursor_clear (&self->cursor);
  self->cursor = (HvSpanCursor){NULL, kind};
  self->range = (HvTimeRange){CLAMP (MAX (bounds[START_NS].min, bounds[END_NS].min), 0, far) - 1,
                              CLAMP (MIN (bounds[START_NS].max, bounds[END_NS].max), 0, far) + 1};
  return start_locations (self, bounds, error);
}

static gboolean
start_waits (gpointer data, const HvBounds *bounds, GError **error)
{
  return start_spans (data, HV_SPANS_WAITS, bounds, error);
}

static gboolean
start_path (gpointer data, const HvBounds *bounds, GError **error)
{
  return start_spans (data, HV_SPANS_PATH, bounds, error);
}

static gboolean
next_span (gpointer data, gboolean *done, GError **error)
{
  Scan *self = data;

  while (self->cursor.db == NULL || hv_span_cursor_next (&self->cursor, error)) {
    if (self->cursor.span != NULL || (*done = ++self->location >= self->end_location))
      return TRUE;
    if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
      return FALSE;
    self->cursor = (HvSpanCursor){self->analysed,
                                  self->cursor.kind,
                                  self->location,
                                  {self->range.from + get_offset (self), self->range.to + get_offset (self)}};
  }
  return FALSE;
}

static void
get_span_column (gpointer data, int column, sqlite3_context *result)
{
  const Scan *self = data;
  const HvSpan *span = self->cursor.span;
  const gint64 numbers[] = {[LOCATION_ID] = self->location,
                            [START_NS] = span->start - get_offset (self),
                            [END_NS] = span->end - get_offset (self),
                            [CAUSE_ID] = span->cause,
                            [CONTEXT_ID] = span->context,
                            [WAITED_NS] = span->end - span->start - span->slack};

  if (column == PATTERN)
    hv_result_string (result, hv_wait_get_pattern ((HvWait) span->pattern)->name);
  else if (column == CAUSE_ID && span->cause == HV_NONE)
    sqlite3_result_null (result);
  else
    sqlite3_result_int64 (result, numbers[column]);
}

static gint64
get_span_id (gpointer data)
{
  return ((const Scan *) data)->cursor.serial;
}

#define SPAN_COLUMNS                                                                                         \
  {"location_id", "INTEGER", HV_PUSH_RANGE, 100}, {"start_ns", "INTEGER", HV_PUSH_RANGE, 1e3},               \
      {"end_ns", "INTEGER", HV_PUSH_RANGE, 1e3},                                                             \
  {                                                                                                          \
    "cause_id", "INTEGER"                                                                                    \
  }

static const HvTable waits_table = {
    .name = "waits",
    .columns = {SPAN_COLUMNS, {"context_id", "INTEGER"}, {"pattern", "TEXT"}, {"waited_ns", "INTEGER"}},
    .n_rows = 1e6,
    .open = open_scan,
    .close = close_scan,
    .start = start_waits,
    .next = next_span,
    .column = get_span_column,
    .row_id = get_span_id,
};

static const HvTable path_table = {
    .name = "critical_path",
    .columns = {SPAN_COLUMNS},
    .n_rows = 1e4,
    .open = open_scan,
    .close = close_scan,
    .start = start_path,
    .next = next_span,
    .column = get_span_column,
    .row_id = get_span_id,
};

static gboolean
next_offset (gpointer data, gboolean *done, GError **error G_GNUC_UNUSED)
{
  Scan *self = data;

  *done = self->offsets == NULL || ++self->location >= self->end_location;
  return TRUE;
}

static gint64
get_offset_id (gpointer data)
{
  return ((const Scan *) data)->location;
}

static void
get_offset_column (gpointer data, int column, sqlite3_context *result)
{
  sqlite3_result_int64 (result, column == LOCATION_ID ? get_offset_id (data) : get_offset (data));
}

static const HvTable offsets_table = {
    .name = "clock_offsets",
    .columns = {{"location_id", "INTEGER", HV_PUSH_RANGE, 100}, {"offset_ns", "INTEGER"}},
    .n_rows = 100,
    .open = open_scan,
    .close = close_scan,
    .start = start_locations,
    .next = next_offset,
    .column = get_offset_column,
    .row_id = get_offset_id,
};

const HvTable *const hv_analysis_tables[] = {&waits_table, &path_table, &offsets_table, NULL};
