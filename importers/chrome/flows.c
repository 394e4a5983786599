/* Makes a message of each hop of a flow. */
#include "importers/chrome/trace.h"

typedef struct {
  gint32 sender, receiver; /* ranks */
  HvChromeFlowStep from, to;
} Hop;

typedef struct {
  HvChromeTrace *trace;
  HvSorter *hops;
  GArray *ranks;
  guint n_communicators;
} Linker;

static int
compare_channels (const Hop *a, const Hop *b)
{
  if (a->sender != b->sender)
    return HV_ORDER (a->sender, b->sender);
  return a->receiver != b->receiver ? HV_ORDER (a->receiver, b->receiver)
                                    : HV_ORDER (a->from.tag, b->from.tag);
}

static int
compare_hops (gconstpointer first, gconstpointer second)
{
  const Hop *a = first, *b = second;
  int order = compare_channels (a, b);

  if (order != 0)
    return order;
  return a->from.time != b->from.time ? HV_ORDER (a->from.time, b->from.time)
                                      : HV_ORDER (a->to.time, b->to.time);
}

static gint32
get_rank (const Linker *self, guint32 lane)
{
  return ((const HvChromeLane *) self->trace->lanes->pdata[lane])->process->rank;
}

static void
add_hop (Linker *self, const HvChromeFlowStep *from, const HvChromeFlowStep *to)
{
  Hop hop = {get_rank (self, from->lane), get_rank (self, to->lane), *from, *to};

  hv_sorter_add (self->hops, &hop);
}

/* Returns how many steps are part of no hop. Where clocks disagree, a flow ends before it starts. */
static guint64
find_hops (Linker *self)
{
  HvSorter *steps = self->trace->flow_steps;
  HvChromeFlowStep before = {0};
  gboolean before_is_used = TRUE;
  guint64 n_loose = 0;

  for (const HvChromeFlowStep *next; (next = hv_sorter_peek (steps)) != NULL;) {
    HvChromeFlowStep step = *next;

    hv_sorter_drop (steps);
    next = hv_sorter_peek (steps);

    gboolean goes_on = next != NULL && next->flow == step.flow && next->arrives;
    gboolean forward = before.flow == step.flow && before.leaves && step.arrives;
    gboolean backward =
        before.flow == step.flow && !before_is_used && !before.leaves && !step.arrives && !goes_on;

    if (forward || backward)
      add_hop (self, forward ? &before : &step, forward ? &step : &before);
    else
      n_loose += !before_is_used;
    before = step;
    before_is_used = forward || backward;
  }
  return n_loose + !before_is_used;
}

static int
compare_ranks (gconstpointer a, gconstpointer b)
{
  return HV_ORDER (*(const gint32 *) a, *(const gint32 *) b);
}

static GArray *
list_ranks (const HvChromeTrace *trace)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  GArray *ranks = g_array_new (FALSE, FALSE, sizeof (gint32));

  for (guint i = 0; i < trace->lanes->len; i++) {
    const HvChromeLane *lane = trace->lanes->pdata[i];

    if (lane->n_rows > 0 && lane->process->rank >= 0 && g_hash_table_add (seen, lane->process))
      g_array_append_val (ranks, lane->process->rank);
  }
  g_array_sort (ranks, compare_ranks);
  return ranks;
}

/* The messages of a channel are matched in order, so one that overtakes others takes a further communicator.
 * `arrivals` has the last arrival on each, and descends. */
static HvCommunicatorId
choose_communicator (Linker *self, GArray *arrivals, gint64 arrival)
{
  guint low = 0;

  for (guint high = arrivals->len; low < high;) {
    guint middle = low + (high - low) / 2;

    if (g_array_index (arrivals, gint64, middle) >= arrival)
      low = middle + 1;
    else
      high = middle;
  }
  g_array_set_size (arrivals, MAX (arrivals->len, low + 1));
  g_array_index (arrivals, gint64, low) = arrival;
  if (low == self->n_communicators) {
    g_autofree char *name = low > 0 ? g_strdup_printf ("flows %u", low + 1) : g_strdup ("flows");

    hv_writer_add_communicator (self->trace->writer, name, (const gint32 *) (gpointer) self->ranks->data,
                                self->ranks->len, 0);
    self->n_communicators++;
  }
  return low;
}

static void
add_messages (Linker *self)
{
  g_autoptr (GArray) arrivals = g_array_new (FALSE, FALSE, sizeof (gint64));
  Hop before = {0};

  for (const Hop *hop; (hop = hv_sorter_peek (self->hops)) != NULL; hv_sorter_drop (self->hops)) {
    if (compare_channels (&before, hop) != 0)
      g_array_set_size (arrivals, 0);
    before = *hop;

    HvEnvelope envelope = {hop->receiver, choose_communicator (self, arrivals, hop->to.time), hop->from.tag,
                           hop->from.bytes};
    hv_sorter_add (self->trace->points,
                   &(HvChromePoint){hop->from.lane, HV_POINT_SEND, hop->from.time, .envelope = envelope});
    envelope.peer = hop->sender;
    hv_sorter_add (self->trace->points,
                   &(HvChromePoint){hop->to.lane, HV_POINT_RECEIVE, hop->to.time, .envelope = envelope});
  }
}

gboolean
hv_chrome_trace_link_flows (HvChromeTrace *self, GError **error)
{
  g_autoptr (HvSorter) hops = hv_sorter_new (self->writer, sizeof (Hop), compare_hops);
  g_autoptr (GArray) ranks = list_ranks (self);
  Linker linker = {self, hops, ranks};

  hv_job_begin (hv_writer_get_job (self->writer), "Linking flows",
                hv_sorter_count (self->flow_steps) * 3 / 2);
  hv_writer_note (self->writer, HV_SEVERITY_INFO, "loose_flow", find_hops (&linker),
                  "flow events whose other end is not in the trace were skipped");
  add_messages (&linker);
  return hv_sorter_check (self->flow_steps, error) && hv_sorter_check (hops, error);
}
