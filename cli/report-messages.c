/* `report --view matrix` and `--view messages`. */
#include "cli/statistics.h"

#include "db/statistics/matrix.h"
#include "db/statistics/messages.h"

#include <stdlib.h>

#define N_KEYS 2
#define LIST_SLOWEST 1

/* After the keys come the figures, and the number of messages that were received. */
typedef struct {
  HvReportColumn columns[N_KEYS + HV_N_FLOW_FIGURES + 1];
} FlowColumns;

static HvReportRows *
make_flow_rows (const HvStatistics *self, FlowColumns *flow)
{
  static const char *const titles[HV_N_FLOW_FIGURES] = {
      [HV_FLOW_COUNT] = "messages",      [HV_FLOW_BYTES] = "volume",        [HV_FLOW_MIN_SIZE] = "min size",
      [HV_FLOW_MEAN_SIZE] = "mean size", [HV_FLOW_MAX_SIZE] = "max size",   [HV_FLOW_MEAN_TIME] = "mean time",
      [HV_FLOW_MAX_TIME] = "max time",   [HV_FLOW_BANDWIDTH] = "bandwidth",
  };

  for (guint i = 0; i < HV_N_FLOW_FIGURES; i++)
    flow->columns[N_KEYS + i] =
        (HvReportColumn){hv_flow_figures[i].name, titles[i], HV_CELL_NUMBER, hv_flow_figures[i].unit};
  flow->columns[N_KEYS + HV_N_FLOW_FIGURES] = (HvReportColumn){"received", "received", HV_CELL_NUMBER};
  return hv_report_rows_new (self->output, self->format, flow->columns, G_N_ELEMENTS (flow->columns));
}

static gboolean
add_flow (HvReportRows *out, HvValue first, HvValue second, const HvFlow *flow, GError **error)
{
  HvValue row[N_KEYS + HV_N_FLOW_FIGURES + 1] = {first, second};

  for (guint i = 0; i < HV_N_FLOW_FIGURES; i++)
    row[N_KEYS + i] = hv_value_real (hv_flow_get (flow, i));
  row[N_KEYS + HV_FLOW_COUNT] = hv_value_integer (flow->count);
  row[N_KEYS + HV_FLOW_BYTES] = hv_value_integer (flow->bytes);
  row[N_KEYS + HV_FLOW_MIN_SIZE] = hv_value_integer (flow->min_bytes);
  row[N_KEYS + HV_FLOW_MAX_SIZE] = hv_value_integer (flow->max_bytes);
  row[N_KEYS + HV_N_FLOW_FIGURES] = hv_value_integer (flow->n_matched);
  return hv_report_rows_add (out, row, error);
}

/* Ranks are numbers; `name` keeps the text of the others. */
static HvValue
name_party (const HvStatistics *self, HvParties *parties, guint32 party, char **name)
{
  guint32 n;

  if (self->per != HV_BY_RANK)
    return hv_value_text (*name = hv_parties_dup_name (parties, party));
  return hv_value_integer (
      hv_db_get_locations (self->db, NULL)[*hv_parties_get_members (parties, party, party + 1, &n)].rank);
}

static int
compare_volumes (const void *first, const void *second)
{
  const HvMatrixCell *a = first, *b = second;

  if (a->flow.bytes != b->flow.bytes)
    return a->flow.bytes > b->flow.bytes ? -1 : 1;
  if (a->row != b->row)
    return a->row < b->row ? -1 : 1;
  return (a->column > b->column) - (a->column < b->column);
}

gboolean
hv_report_matrix (const HvStatistics *self, GError **error)
{
  g_autoptr (HvParties) senders =
      hv_parties_new (self->db, hv_profile_get_locations (self->profile), self->per);
  g_autoptr (HvParties) receivers = hv_parties_new (self->db, NULL, self->per);
  HvMatrixSide rows = hv_matrix_side (senders, 0, HV_NONE, HV_NONE);
  HvMatrixSide columns = hv_matrix_side (receivers, 0, HV_NONE, HV_NONE);
  g_autoptr (HvMatrix) matrix = hv_matrix_new (self->db, hv_profile_get_range (self->profile), &rows,
                                               &columns, self->cancellable, error);
  FlowColumns flow = {{{"sender", "sender", HV_CELL_TEXT}, {"receiver", "receiver", HV_CELL_TEXT}}};

  if (matrix == NULL)
    return FALSE;

  gsize n = MIN (matrix->n_cells, hv_statistics_get_limit (self));
  if (n < matrix->n_cells)
    qsort (matrix->cells, matrix->n_cells, sizeof *matrix->cells, compare_volumes);
  hv_statistics_print_heading (self, n < matrix->n_cells ? "The pairs with most volume" : "Messages by pair");

  g_autoptr (HvReportRows) out = make_flow_rows (self, &flow);
  for (gsize i = 0; i < n; i++) {
    const HvMatrixCell *cell = &matrix->cells[i];
    g_autofree char *sender = NULL;
    g_autofree char *receiver = NULL;

    if (!add_flow (out, name_party (self, senders, cell->row, &sender),
                   name_party (self, receivers, cell->column, &receiver), &cell->flow, error))
      return FALSE;
  }

  HvValue nobody = hv_value_text (self->format == HV_FORMAT_TABLE ? "not traced" : NULL);
  if ((matrix->elsewhere.count > 0 &&
       !add_flow (out, hv_value_text (NULL), nobody, &matrix->elsewhere, error)) ||
      !hv_report_rows_end (out, error))
    return FALSE;
  hv_statistics_print_left_out (self, n, matrix->n_cells);
  return TRUE;
}

static gint
compare_class_volumes (gconstpointer first, gconstpointer second)
{
  const HvMessageClass *a = first, *b = second;

  return (a->flow.bytes < b->flow.bytes) - (a->flow.bytes > b->flow.bytes);
}

/* Scripts may match the names of sizes in CSV and JSON, which are in powers of 1000. */
static char *
dup_class_name (const HvStatistics *self, HvMessageKey by, gint64 key, const GPtrArray *communicators)
{
  if (self->format == HV_FORMAT_TABLE || by != HV_BY_SIZE || key <= 1)
    return hv_message_key_describe (by, key, communicators);
  return g_strconcat (hv_format_value ((double) key, "B").text, " to <",
                      hv_format_value (2.0 * (double) key, "B").text, NULL);
}

static gboolean
print_classes (const HvStatistics *self, const HvMessageFilter *filter, const GPtrArray *communicators,
               GError **error)
{
  static const char *const names[] = {"size", "tag", "communicator"};
  HvMessageKey by = self->by != HV_UNSET ? self->by - HV_KEY_SIZE : HV_BY_SIZE;
  g_autoptr (GArray) classes = hv_summarise_messages (self->db, filter, by, self->cancellable, error);
  FlowColumns flow = {{{names[by]}, {"name", names[by], HV_CELL_TEXT}}};

  if (classes == NULL)
    return FALSE;

  guint n = MIN (classes->len, hv_statistics_get_limit (self));
  if (n < classes->len)
    g_array_sort (classes, compare_class_volumes);
  hv_statistics_print_heading (self, "Messages by %s", names[by]);

  g_autoptr (HvReportRows) out = make_flow_rows (self, &flow);
  for (guint i = 0; i < n; i++) {
    const HvMessageClass *class = &g_array_index (classes, HvMessageClass, i);
    g_autofree char *name = dup_class_name (self, by, class->key, communicators);

    if (!add_flow (out, hv_value_integer (class->key), hv_value_text (name), &class->flow, error))
      return FALSE;
  }
  if (!hv_report_rows_end (out, error))
    return FALSE;
  hv_statistics_print_left_out (self, n, classes->len);
  return TRUE;
}

static gboolean
add_entry (HvReportRows *out, const HvMessageEntry *entry, const GPtrArray *communicators, GError **error)
{
  static const char *const fates[] = {"delivered", "no receive recorded", "no send recorded"};
  g_autofree char *communicator =
      hv_message_key_describe (HV_BY_COMMUNICATOR, entry->communicator, communicators);
  HvValue none = hv_value_text (NULL);
  const HvValue row[] = {
      hv_value_integer (entry->sender_rank),
      hv_value_integer (entry->receiver_rank),
      entry->sent >= 0 ? hv_value_integer (entry->sent) : none,
      entry->received >= 0 ? hv_value_integer (entry->received) : none,
      entry->fate == HV_MESSAGE_DELIVERED ? hv_value_real ((double) (entry->received - entry->sent) / 1e9)
                                          : none,
      hv_value_integer (entry->bytes),
      hv_value_integer (entry->tag),
      hv_value_text (communicator),
      hv_value_text (fates[entry->fate]),
  };

  return hv_report_rows_add (out, row, error);
}

static gboolean
print_entries (const HvStatistics *self, const GArray *entries, const GPtrArray *communicators,
               GError **error)
{
  static const HvReportColumn columns[] = {
      {"sender", "sender", HV_CELL_NUMBER},
      {"receiver", "receiver", HV_CELL_NUMBER},
      {"send_ns", "sent", HV_CELL_NUMBER, HV_UNIT_INSTANT},
      {"recv_ns", "received", HV_CELL_NUMBER, HV_UNIT_INSTANT},
      {"seconds", "time", HV_CELL_NUMBER, "s"},
      {"bytes", "size", HV_CELL_NUMBER, "bytes"},
      {"tag", "tag", HV_CELL_NUMBER},
      {"communicator", "communicator", HV_CELL_TEXT},
      {"state", "state", HV_CELL_REMARK},
  };
  g_autoptr (HvReportRows) out =
      hv_report_rows_new (self->output, self->format, columns, G_N_ELEMENTS (columns));

  for (guint i = 0; i < entries->len; i++)
    if (!add_entry (out, &g_array_index (entries, HvMessageEntry, i), communicators, error))
      return FALSE;
  return hv_report_rows_end (out, error);
}

gboolean
hv_report_messages (const HvStatistics *self, GError **error)
{
  HvMessageFilter filter = {hv_profile_get_range (self->profile), hv_profile_get_locations (self->profile)};
  g_autoptr (GPtrArray) communicators = hv_read_communicator_names (self->db, error);
  g_autoptr (GArray) entries = NULL;
  guint limit = hv_statistics_get_limit (self);
  gint64 n_open = 0;

  if (communicators == NULL)
    return FALSE;
  if (self->at >= 0) {
    entries =
        hv_list_open_messages (self->db, filter.senders, self->at, limit, &n_open, self->cancellable, error);
    hv_statistics_print_heading (self, "Messages open at %s", hv_format_instant (self->at).text);
  } else if (self->list == LIST_SLOWEST) {
    entries = hv_list_slowest_messages (self->db, &filter, limit, self->cancellable, error);
    hv_statistics_print_heading (self, "The slowest messages");
  } else if (self->list != HV_UNSET) {
    entries = hv_list_messages (self->db, &filter, limit, self->cancellable, error);
    hv_statistics_print_heading (self, "The first messages");
  } else {
    return print_classes (self, &filter, communicators, error);
  }
  if (entries == NULL || !print_entries (self, entries, communicators, error))
    return FALSE;
  hv_statistics_print_left_out (self, entries->len, (guint64) n_open);
  return TRUE;
}
