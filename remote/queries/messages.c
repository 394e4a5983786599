#include "remote/queries.h"

#define MAX_LISTED 100000
#define MAX_MATRIX_SIDE 2048

static void
wire_flow (HvWire *wire, HvFlow *flow)
{
  hv_wire_int64 (wire, &flow->count);
  hv_wire_int64 (wire, &flow->bytes);
  hv_wire_int64 (wire, &flow->min_bytes);
  hv_wire_offset (wire, &flow->max_bytes, flow->min_bytes);
  hv_wire_offset (wire, &flow->n_matched, flow->count);
  hv_wire_offset (wire, &flow->matched_bytes, flow->bytes);
  hv_wire_int64 (wire, &flow->time);
  hv_wire_int64 (wire, &flow->min_time);
  hv_wire_offset (wire, &flow->max_time, flow->min_time);
}

/* --- The matrix --- */

typedef struct {
  HvDb *db;
  HvTimeRange range;
  HvMatrixSide senders, receivers;
  HvMatrix *matrix;
} MatrixCall;

static void
wire_side (HvWire *wire, HvMatrixSide *side)
{
  gboolean reads = hv_wire_is_reading (wire);
  g_autoptr (HvLocationSet) members = reads ? NULL : hv_parties_dup_locations (side->parties, 0, HV_NONE);
  HvLocationSet *locations = members;
  HvPartyLevel level = reads ? HV_BY_THREAD : hv_parties_get_level (side->parties);

  hv_wire_locations (wire, &locations);
  HV_WIRE_ENUM (wire, &level, HV_BY_NODE);
  hv_wire_uint (wire, &side->first);
  hv_wire_uint (wire, &side->end);
  hv_wire_uint (wire, &side->step);
  if (!hv_wire_has_read (wire))
    return;
  side->parties = hv_wire_keep (wire, hv_parties_new (hv_wire_get_db (wire), locations, level),
                                (GDestroyNotify) hv_parties_unref);
  if (hv_wire_require (wire, side->first <= side->end && side->end <= hv_parties_get_n (side->parties) &&
                                 side->step > 0))
    side->n_cells = side->first < side->end ? (side->end - side->first - 1) / side->step + 1 : 0;
  hv_wire_require (wire, side->n_cells <= MAX_MATRIX_SIDE);
}

static void
ask_matrix (HvWire *wire, gpointer data)
{
  MatrixCall *call = data;

  hv_wire_db (wire, &call->db);
  hv_wire_range (wire, &call->range);
  wire_side (wire, &call->senders);
  wire_side (wire, &call->receivers);
}

static gboolean
read_matrix (gpointer data, GCancellable *cancellable, GError **error)
{
  MatrixCall *call = data;

  call->matrix = hv_matrix_new (call->db, call->range, &call->senders, &call->receivers, cancellable, error);
  return call->matrix != NULL;
}

static void
wire_cell (HvWire *wire, gpointer data)
{
  HvMatrixCell *cell = data;

  hv_wire_uint (wire, &cell->row);
  hv_wire_uint (wire, &cell->column);
  wire_flow (wire, &cell->flow);
}

static void
wire_matrix (HvWire *wire, gpointer data)
{
  MatrixCall *call = data;
  HvMatrix *matrix = HV_WIRE_STRUCT (wire, &call->matrix);
  guint32 n = (guint32) matrix->n_cells;

  HV_WIRE_ITEMS (wire, &matrix->cells, &n, wire_cell);
  wire_flow (wire, &matrix->total);
  wire_flow (wire, &matrix->elsewhere);
  if (!hv_wire_is_reading (wire))
    return;
  matrix->n_cells = n;
  matrix->senders = call->senders;
  matrix->receivers = call->receivers;
  hv_parties_ref (call->senders.parties);
  hv_parties_ref (call->receivers.parties);
  for (guint32 i = 0; i < n; i++)
    hv_wire_require (wire, matrix->cells[i].row < call->senders.n_cells &&
                               matrix->cells[i].column < call->receivers.n_cells);
}

static void
clear_matrix (gpointer data)
{
  g_clear_pointer (&((MatrixCall *) data)->matrix, hv_matrix_free);
}

const HvProcedure hv_matrix_procedure = {"matrix",    sizeof (MatrixCall), ask_matrix,
                                         read_matrix, wire_matrix,         clear_matrix};

HvMatrix *
hv_fetch_matrix (HvDb *db, HvTimeRange range, const HvMatrixSide *senders, const HvMatrixSide *receivers,
                 GCancellable *cancellable, GError **error)
{
  MatrixCall call = {db, range, *senders, *receivers};

  hv_procedure_run (&hv_matrix_procedure, db, &call, cancellable, error);
  return call.matrix;
}

/* --- Lists and summaries. They share a question, of which each uses a part. --- */

typedef struct {
  HvDb *db;
  HvMessageFilter filter; /* for open messages, the senders are the locations */
  guint limit;
  gboolean slowest;
  gint64 time;
  HvMessageKey by;
  GArray *rows;
  gint64 n_open;
  guint32 n_keys;
} ListCall;

static void
ask_list (HvWire *wire, gpointer data)
{
  ListCall *call = data;

  hv_wire_db (wire, &call->db);
  hv_wire_range (wire, &call->filter.range);
  hv_wire_locations (wire, &call->filter.senders);
  hv_wire_locations (wire, &call->filter.receivers);
  hv_wire_below (wire, &call->limit, MAX_LISTED);
  hv_wire_boolean (wire, &call->slowest);
  hv_wire_int64 (wire, &call->time);
  HV_WIRE_ENUM (wire, &call->by, HV_BY_COMMUNICATOR);
}

static gboolean
read_list (gpointer data, GCancellable *cancellable, GError **error)
{
  ListCall *call = data;

  call->rows = (call->slowest ? hv_list_slowest_messages
                              : hv_list_messages) (call->db, &call->filter, call->limit, cancellable, error);
  return call->rows != NULL;
}

static gboolean
read_open (gpointer data, GCancellable *cancellable, GError **error)
{
  ListCall *call = data;

  call->rows = hv_list_open_messages (call->db, call->filter.senders, call->time, call->limit, &call->n_open,
                                      cancellable, error);
  return call->rows != NULL;
}

static gboolean
read_summary (gpointer data, GCancellable *cancellable, GError **error)
{
  ListCall *call = data;

  call->rows = hv_summarise_messages (call->db, &call->filter, call->by, cancellable, error);
  call->n_keys = call->rows != NULL ? call->rows->len : 0;
  return call->rows != NULL;
}

static void
wire_entry (HvWire *wire, gpointer data)
{
  HvMessageEntry *entry = data;

  HV_WIRE_ENUM (wire, &entry->fate, HV_MESSAGE_NOT_SENT);
  hv_wire_id (wire, &entry->sender, HV_ID_LOCATION | HV_ID_OR_NONE);
  hv_wire_id (wire, &entry->receiver, HV_ID_LOCATION | HV_ID_OR_NONE);
  hv_wire_require (wire, entry->sender != HV_NONE || entry->fate == HV_MESSAGE_NOT_SENT);
  hv_wire_require (wire, entry->receiver != HV_NONE || entry->fate == HV_MESSAGE_NOT_RECEIVED);
  hv_wire_int (wire, &entry->sender_rank);
  hv_wire_int (wire, &entry->receiver_rank);
  hv_wire_int64 (wire, &entry->sent);
  hv_wire_offset (wire, &entry->received, entry->sent);
  hv_wire_int64 (wire, &entry->bytes);
  hv_wire_uint (wire, &entry->tag);
  hv_wire_uint (wire, &entry->communicator);
}

static void
wire_list (HvWire *wire, gpointer data)
{
  ListCall *call = data;

  hv_wire_array (wire, &call->rows, sizeof (HvMessageEntry), wire_entry);
  hv_wire_int64 (wire, &call->n_open);
  hv_wire_require (wire, call->rows->len <= call->limit);
}

static void
wire_class (HvWire *wire, gpointer data)
{
  HvMessageClass *class = data;

  hv_wire_int64 (wire, &class->key);
  hv_wire_require (wire, class->key >= 0);
  wire_flow (wire, &class->flow);
}

guint32
hv_count_keys_per_row (guint32 n_keys)
{
  return n_keys > HV_MAX_SENT_ROWS ? (n_keys - 1) / HV_MAX_SENT_ROWS + 1 : 1;
}

static void
merge_classes (GArray *rows, guint32 step)
{
  HvMessageClass *classes = (HvMessageClass *) (gpointer) rows->data;

  for (guint i = 0; i < rows->len; i++)
    if (i % step == 0)
      classes[i / step] = classes[i];
    else
      hv_flow_add (&classes[i / step].flow, &classes[i].flow);
  g_array_set_size (rows, (rows->len + step - 1) / step);
}

static void
wire_summary (HvWire *wire, gpointer data)
{
  ListCall *call = data;

  hv_wire_uint (wire, &call->n_keys);

  guint32 step = hv_count_keys_per_row (call->n_keys);
  if (!hv_wire_is_reading (wire))
    merge_classes (call->rows, step);
  hv_wire_array (wire, &call->rows, sizeof (HvMessageClass), wire_class);
  hv_wire_require (wire, call->rows->len == ((guint64) call->n_keys + step - 1) / step);
}

static void
clear_list (gpointer data)
{
  g_clear_pointer (&((ListCall *) data)->rows, g_array_unref);
}

const HvProcedure hv_messages_procedure = {"messages", sizeof (ListCall), ask_list,
                                           read_list,  wire_list,         clear_list};
const HvProcedure hv_open_messages_procedure = {"open-messages", sizeof (ListCall), ask_list,
                                                read_open,       wire_list,         clear_list};
const HvProcedure hv_message_summary_procedure = {"message-summary", sizeof (ListCall), ask_list,
                                                  read_summary,      wire_summary,      clear_list};

GArray *
hv_fetch_messages (HvDb *db, const HvMessageFilter *filter, gboolean slowest, guint limit,
                   GCancellable *cancellable, GError **error)
{
  ListCall call = {db, *filter, limit, slowest};

  hv_procedure_run (&hv_messages_procedure, db, &call, cancellable, error);
  return call.rows;
}

GArray *
hv_fetch_open_messages (HvDb *db, const HvLocationSet *locations, gint64 time, guint limit, gint64 *n_open,
                        GCancellable *cancellable, GError **error)
{
  ListCall call = {db, {.senders = (HvLocationSet *) locations}, limit, .time = time};

  hv_procedure_run (&hv_open_messages_procedure, db, &call, cancellable, error);
  *n_open = call.n_open;
  return call.rows;
}

GArray *
hv_fetch_message_summary (HvDb *db, const HvMessageFilter *filter, HvMessageKey by, guint32 *n_keys,
                          GCancellable *cancellable, GError **error)
{
  ListCall call = {db, *filter, .by = by};

  hv_procedure_run (&hv_message_summary_procedure, db, &call, cancellable, error);
  *n_keys = call.n_keys;
  return call.rows;
}
