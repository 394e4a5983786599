/* The tables of a trace's records: each is a list of columns, and of the fields of a track's rows that they
 * show. */
#include "db/trace/scan-private.h"

typedef enum {
  NOTHING, /* NULL */
  OWNER,   /* the track's location */
  TIME,
  NUMBER,
  CONTEXT, /* of a path */
  STRING,
  LOCATION, /* or NULL */
  RANK,
  LESS_ONE, /* NULL for 0 */
  REAL,
  COUNTER_NAME,
  ATTRIBUTE_VALUE,
  SEND_END, /* a time; NULL when the send was not seen to end */
  SIDE,     /* "send" or "receive" */
} Meaning;

typedef struct {
  Meaning meaning;
  guint index; /* in the row */
} Field;

#define FIELD(meaning, type, member)                                                                         \
  {                                                                                                          \
    meaning, G_STRUCT_OFFSET (type, member) / sizeof (gint64)                                                \
  }

/* A table is the rows of one kind of track, and then those of `next`. */
typedef struct _Source {
  HvTrackKind kind;
  Field fields[HV_TABLE_MAX_COLUMNS];
  gboolean unmatched; /* of messages: which of them */
  const struct _Source *next;
} Source;

typedef struct {
  HvScan scan;
  const Source *first, *source;
  HvBounds bounds[HV_TABLE_MAX_COLUMNS];
  guint n_columns;
  char *counter;

  guint checked[HV_TABLE_MAX_COLUMNS]; /* the columns whose bounds rows are tested against */
  guint n_checked;
  HvBounds order; /* on the field that the rows are in order of */

  HvChunk *chunk;
  guint32 index; /* of the chunk */
  gsize next, end;
  const gint64 *row;
} Records;

static gpointer
open_records (HvDb *db, GCancellable *cancellable, const Source *source, const HvTable *table)
{
  Records *self = g_new0 (Records, 1);

  hv_scan_init (&self->scan, db, cancellable);
  self->first = source;
  while (table->columns[self->n_columns].name != NULL)
    self->n_columns++;
  return self;
}

static void
close_records (gpointer data)
{
  Records *self = data;

  hv_scan_clear (&self->scan);
  g_clear_pointer (&self->chunk, hv_chunk_unref);
  g_free (self->counter);
  g_free (self);
}

static void
apply_bounds (Records *self, guint column)
{
  const HvBounds *bounds = &self->bounds[column];
  const Field *field = &self->source->fields[column];

  if (field->meaning == COUNTER_NAME)
    self->scan.counter = self->counter;
  if (bounds->min == G_MININT64 && bounds->max == G_MAXINT64)
    return;
  if (field->meaning == TIME)
    hv_scan_narrow (&self->scan, bounds);
  if (field->meaning == TIME && field->index == 0)
    self->order = *bounds;
  if (field->meaning == LOCATION && self->source->kind == HV_TRACK_MESSAGES)
    self->scan.wanted = *bounds;
  if (field->meaning == TIME || field->meaning == CONTEXT || field->meaning == LOCATION)
    self->checked[self->n_checked++] = column;
}

static gboolean
start_source (Records *self, const Source *source, GError **error)
{
  guint owner = 0;

  while (source->fields[owner].meaning != OWNER)
    owner++;
  if (!hv_scan_start (&self->scan, source->kind, &self->bounds[owner], error))
    return FALSE;
  self->source = source;
  self->n_checked = 0;
  self->order = (HvBounds){G_MININT64, G_MAXINT64};
  self->next = self->end = 0;
  for (guint column = 0; column < self->n_columns; column++)
    apply_bounds (self, column);
  return TRUE;
}

static gboolean
start_records (gpointer data, const HvBounds *bounds, GError **error)
{
  Records *self = data;

  g_clear_pointer (&self->counter, g_free);
  for (guint column = 0; column < self->n_columns; column++) {
    self->bounds[column] = (HvBounds){bounds[column].min, bounds[column].max};
    if (self->first->fields[column].meaning == COUNTER_NAME)
      self->counter = g_strdup (bounds[column].text);
  }
  return start_source (self, self->first, error);
}

static gboolean
read_chunk (Records *self, guint32 index, GError **error)
{
  const HvRows *rows;

  g_clear_pointer (&self->chunk, hv_chunk_unref);
  self->chunk = hv_scan_load (&self->scan, index, error);
  if (self->chunk == NULL)
    return FALSE;
  self->index = index;
  rows = &self->chunk->rows;
  self->next = hv_times_seek (rows->values, rows->n, rows->width, self->order.min);
  self->end = hv_times_seek (rows->values, rows->n, rows->width, MIN (self->order.max, G_MAXINT64 - 1) + 1);
  return TRUE;
}

static gboolean
read_next_chunk (Records *self, gboolean *done, GError **error)
{
  while (!*done) {
    guint32 index;

    if (!hv_scan_next_chunk (&self->scan, &index, error))
      return FALSE;
    if (index != HV_NONE)
      return read_chunk (self, index, error);
    if (!hv_scan_next_track (&self->scan, error))
      return FALSE;
    if (self->scan.track != NULL)
      continue;
    *done = self->source->next == NULL;
    if (!*done && !start_source (self, self->source->next, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
is_wanted (const Records *self, const gint64 *row)
{
  if (self->source->kind == HV_TRACK_MESSAGES &&
      ((((const HvMessageRow *) row)->flags & HV_MESSAGE_MATCHED) == 0) != self->source->unmatched)
    return FALSE;
  for (guint i = 0; i < self->n_checked; i++) {
    const Field *field = &self->source->fields[self->checked[i]];
    gint64 value = row[field->index];

    if (field->meaning == CONTEXT)
      value = hv_chunk_get_context (self->scan.paths, value);
    if (!hv_bounds_contain (&self->bounds[self->checked[i]], value))
      return FALSE;
  }
  return TRUE;
}

static gboolean
next_record (gpointer data, gboolean *done, GError **error)
{
  Records *self = data;

  for (*done = FALSE; !*done;) {
    while (self->next < self->end) {
      self->row = hv_rows_get (&self->chunk->rows, self->next++);
      if (is_wanted (self, self->row))
        return TRUE;
    }
    if (!read_next_chunk (self, done, error))
      return FALSE;
  }
  return TRUE;
}

static void
result_attribute (HvDb *db, const HvAttributeRow *row, sqlite3_context *result)
{
  if (row->type == HV_ATTRIBUTE_STRING)
    sqlite3_result_text (result, hv_db_get_string (db, (HvStringId) row->value), -1, SQLITE_STATIC);
  else if (row->type == HV_ATTRIBUTE_REAL)
    sqlite3_result_double (result, hv_real_from_bits (row->value));
  else if (row->type == HV_ATTRIBUTE_UNSIGNED && row->value < 0)
    /* Too large for SQL's integers, and likely an address or a hash, which a real would spoil. */
    sqlite3_result_text (result, g_strdup_printf ("%" G_GUINT64_FORMAT, (guint64) row->value), -1, g_free);
  else
    sqlite3_result_int64 (result, row->value);
}

static void
result_number_if (sqlite3_context *result, gboolean known, gint64 value)
{
  if (known)
    sqlite3_result_int64 (result, value);
  else
    sqlite3_result_null (result);
}

static void
get_record_column (gpointer data, int column, sqlite3_context *result)
{
  Records *self = data;
  const HvScan *scan = &self->scan;
  const Field *field = &self->source->fields[column];
  gint64 value = self->row[field->index];

  switch (field->meaning) {
  case OWNER:
    sqlite3_result_int64 (result, scan->track->location);
    break;
  case CONTEXT:
    hv_scan_result_context (scan, value, result);
    break;
  case STRING:
    hv_result_string (result, hv_db_get_string (scan->db, (HvStringId) value));
    break;
  case LOCATION:
    result_number_if (result, value != HV_NONE, value);
    break;
  case RANK:
    sqlite3_result_int64 (result, (gint32) value);
    break;
  case LESS_ONE:
    result_number_if (result, value > 0, value - 1);
    break;
  case REAL:
    sqlite3_result_double (result, hv_real_from_bits (value));
    break;
  case COUNTER_NAME:
    sqlite3_result_text (result, scan->trace->counter_names->pdata[scan->track->key], -1, SQLITE_STATIC);
    break;
  case ATTRIBUTE_VALUE:
    result_attribute (scan->db, (const HvAttributeRow *) self->row, result);
    break;
  case SEND_END:
    result_number_if (result, (((const HvMessageRow *) self->row)->flags & HV_MESSAGE_SEND_ENDED) != 0,
                      value);
    break;
  case SIDE:
    hv_result_string (result, scan->kind == HV_TRACK_MESSAGES ? "send" : "receive");
    break;
  default:
    result_number_if (result, field->meaning != NOTHING, value);
  }
}

static gint64
get_record_id (gpointer data)
{
  Records *self = data;

  return hv_scan_get_row_id (&self->scan, self->index, self->next - 1);
}

#define LOCATION_COLUMN(name)                                                                                \
  {                                                                                                          \
    name, "INTEGER", HV_PUSH_RANGE, 100                                                                      \
  }
#define TIME_COLUMN(name)                                                                                    \
  {                                                                                                          \
    name, "INTEGER", HV_PUSH_RANGE, 100                                                                      \
  }
#define FILTERED_COLUMN(name)                                                                                \
  {                                                                                                          \
    name, "INTEGER", HV_PUSH_RANGE, 2                                                                        \
  }

/* Defines NAME_table, whose rows come from NAME_source. */
#define DEFINE_TABLE(table_name, ...)                                                                        \
  static gpointer open_##table_name (HvDb *db, GCancellable *cancellable);                                   \
  static const HvTable table_name##_table = {                                                                \
      .name = #table_name,                                                                                   \
      .columns = {__VA_ARGS__},                                                                              \
      .n_rows = 1e6,                                                                                         \
      .open = open_##table_name,                                                                             \
      .close = close_records,                                                                                \
      .start = start_records,                                                                                \
      .next = next_record,                                                                                   \
      .column = get_record_column,                                                                           \
      .row_id = get_record_id,                                                                               \
  };                                                                                                         \
  static gpointer open_##table_name (HvDb *db, GCancellable *cancellable)                                    \
  {                                                                                                          \
    return open_records (db, cancellable, &table_name##_source, &table_name##_table);                        \
  }

static const Source messages_source = {
    HV_TRACK_MESSAGES,
    {{OWNER},
     FIELD (LOCATION, HvMessageRow, receiver),
     FIELD (TIME, HvMessageRow, sent),
     FIELD (TIME, HvMessageRow, received),
     FIELD (NUMBER, HvMessageRow, bytes),
     FIELD (NUMBER, HvMessageRow, tag),
     FIELD (NUMBER, HvMessageRow, communicator),
     FIELD (SEND_END, HvMessageRow, completed),
     FIELD (TIME, HvMessageRow, posted)},
};

DEFINE_TABLE (messages, LOCATION_COLUMN ("sender"), FILTERED_COLUMN ("receiver"), TIME_COLUMN ("send_ns"),
              TIME_COLUMN ("recv_ns"), {"bytes", "INTEGER"}, {"tag", "INTEGER"}, {"communicator", "INTEGER"},
              {"send_complete_ns", "INTEGER"}, TIME_COLUMN ("recv_post_ns"))

static const Source unmatched_receives_source = {
    HV_TRACK_RECEIVES,
    {FIELD (LOCATION, HvReceiveRow, sender),
     {OWNER},
     {NOTHING},
     FIELD (TIME, HvReceiveRow, received),
     FIELD (NUMBER, HvReceiveRow, bytes),
     FIELD (NUMBER, HvReceiveRow, tag),
     FIELD (NUMBER, HvReceiveRow, communicator),
     {SIDE},
     FIELD (RANK, HvReceiveRow, peer)},
};

static const Source unmatched_messages_source = {
    HV_TRACK_MESSAGES,
    {{OWNER},
     FIELD (LOCATION, HvMessageRow, receiver),
     FIELD (TIME, HvMessageRow, sent),
     {NOTHING},
     FIELD (NUMBER, HvMessageRow, bytes),
     FIELD (NUMBER, HvMessageRow, tag),
     FIELD (NUMBER, HvMessageRow, communicator),
     {SIDE},
     FIELD (RANK, HvMessageRow, peer)},
    .unmatched = TRUE,
    .next = &unmatched_receives_source,
};

DEFINE_TABLE (unmatched_messages, FILTERED_COLUMN ("sender"), FILTERED_COLUMN ("receiver"),
              FILTERED_COLUMN ("send_ns"), FILTERED_COLUMN ("recv_ns"), {"bytes", "INTEGER"},
              {"tag", "INTEGER"}, {"communicator", "INTEGER"}, {"side", "TEXT"}, {"peer_rank", "INTEGER"})

static const Source counters_source = {
    HV_TRACK_COUNTER,
    {{OWNER}, {COUNTER_NAME}, FIELD (TIME, HvCounterRow, time), FIELD (REAL, HvCounterRow, value)},
};

DEFINE_TABLE (counters, LOCATION_COLUMN ("location_id"), {"metric", "TEXT", HV_PUSH_TEXT, 4},
              TIME_COLUMN ("time_ns"), {"value", "REAL"})

static const Source collectives_source = {
    HV_TRACK_COLLECTIVES,
    {{OWNER},
     FIELD (CONTEXT, HvCollectiveRow, path),
     FIELD (STRING, HvCollectiveRow, operation),
     FIELD (TIME, HvCollectiveRow, begin),
     FIELD (TIME, HvCollectiveRow, end),
     FIELD (NUMBER, HvCollectiveRow, communicator),
     FIELD (LESS_ONE, HvCollectiveRow, root),
     FIELD (NUMBER, HvCollectiveRow, bytes_sent),
     FIELD (NUMBER, HvCollectiveRow, bytes_received)},
};

DEFINE_TABLE (collectives, LOCATION_COLUMN ("location_id"), FILTERED_COLUMN ("context_id"),
              {"operation", "TEXT"}, TIME_COLUMN ("start_ns"), TIME_COLUMN ("end_ns"),
              {"communicator", "INTEGER"}, {"root_rank", "INTEGER"}, {"bytes_sent", "INTEGER"},
              {"bytes_received", "INTEGER"})

static const Source io_source = {
    HV_TRACK_IO,
    {{OWNER},
     FIELD (CONTEXT, HvIoRow, path),
     FIELD (STRING, HvIoRow, operation),
     FIELD (TIME, HvIoRow, begin),
     FIELD (TIME, HvIoRow, end),
     FIELD (STRING, HvIoRow, file),
     FIELD (NUMBER, HvIoRow, bytes)},
};

DEFINE_TABLE (io, LOCATION_COLUMN ("location_id"), FILTERED_COLUMN ("context_id"), {"operation", "TEXT"},
              TIME_COLUMN ("start_ns"), TIME_COLUMN ("end_ns"), {"file", "TEXT"}, {"bytes", "INTEGER"})

static const Source transfers_source = {
    HV_TRACK_TRANSFERS,
    {{OWNER},
     FIELD (CONTEXT, HvTransferRow, path),
     FIELD (STRING, HvTransferRow, operation),
     FIELD (TIME, HvTransferRow, begin),
     FIELD (TIME, HvTransferRow, end),
     FIELD (STRING, HvTransferRow, window),
     FIELD (LOCATION, HvTransferRow, target),
     FIELD (NUMBER, HvTransferRow, bytes)},
};

DEFINE_TABLE (transfers, LOCATION_COLUMN ("location_id"), FILTERED_COLUMN ("context_id"),
              {"operation", "TEXT"}, TIME_COLUMN ("start_ns"), TIME_COLUMN ("end_ns"),
              {"window_name", "TEXT"}, FILTERED_COLUMN ("target"), {"bytes", "INTEGER"})

static const Source markers_source = {
    HV_TRACK_MARKERS,
    {{OWNER},
     FIELD (CONTEXT, HvMarkerRow, path),
     FIELD (TIME, HvMarkerRow, time),
     FIELD (STRING, HvMarkerRow, name),
     FIELD (STRING, HvMarkerRow, text),
     FIELD (NUMBER, HvMarkerRow, value)},
};

DEFINE_TABLE (markers, LOCATION_COLUMN ("location_id"), FILTERED_COLUMN ("context_id"),
              TIME_COLUMN ("time_ns"), {"name", "TEXT"}, {"text", "TEXT"}, {"value", "INTEGER"})

static const Source attributes_source = {
    HV_TRACK_ATTRIBUTES,
    {{OWNER},
     FIELD (CONTEXT, HvAttributeRow, path),
     FIELD (LESS_ONE, HvAttributeRow, n_open),
     FIELD (TIME, HvAttributeRow, call_start),
     FIELD (TIME, HvAttributeRow, time),
     FIELD (STRING, HvAttributeRow, name),
     {ATTRIBUTE_VALUE}},
};

DEFINE_TABLE (attributes, LOCATION_COLUMN ("location_id"), FILTERED_COLUMN ("context_id"),
              {"depth", "INTEGER"}, TIME_COLUMN ("start_ns"), TIME_COLUMN ("time_ns"), {"name", "TEXT"},
              {"value", ""})

const HvTable *const hv_trace_tables[] = {
    &hv_slices_table,
    &hv_samples_table,
    &messages_table,
    &unmatched_messages_table,
    &counters_table,
    &collectives_table,
    &io_table,
    &transfers_table,
    &markers_table,
    &attributes_table,
    NULL,
};
