/* Decides when each process's messages are matched: once all locations are written, from the first up to the
 * last of its own and of those that it sent to. Where locations come in order and talk to their neighbours,
 * the ends of messages then leave the stash before they would have to go to the disk. The rest is matched
 * when the writer finishes, and so are receives that turn up later, which can have no send. */
#include "db/sharing.h"
#include "db/trace/ledger-private.h"

/* The most senders that a thread matches after finishing a stream: more than one, so that it catches up, but
 * few, since the other threads may soon have nothing to do. */
#define MAX_MATCHED_AT_ONCE 2

typedef struct {
  GArray *runs;         /* HvEntryRun; NULL for none */
  HvLocationId awaited; /* it is due when all locations up to this one are written */
  guint32 next;         /* in its list */
} Sender;

struct _HvSenders {
  GMutex lock;
  Sender *senders;       /* by process, with the one that does not exist */
  guint32 *first_waiter; /* by location: a list of the senders that await it or a later one */
  guint8 *is_written;
  guint32 n_written; /* in a row, from the first location */
  guint32 n_begun;
  guint32 first_due;
  const HvProcesses *processes;
};

static void
push (HvSenders *self, guint32 *list, guint32 sender)
{
  self->senders[sender].next = *list;
  *list = sender;
}

static guint32
pop (HvSenders *self, guint32 *list)
{
  guint32 sender = *list;

  if (sender != HV_NONE)
    *list = self->senders[sender].next;
  return sender;
}

HvSenders *
hv_senders_new (const HvProcesses *processes)
{
  HvSenders *self = g_new0 (HvSenders, 1);

  g_mutex_init (&self->lock);
  self->senders = g_new0 (Sender, (gsize) processes->n + 1);
  self->first_waiter = g_new (guint32, processes->n_locations);
  self->is_written = g_new0 (guint8, (gsize) processes->n_locations + 1);
  self->first_due = HV_NONE;
  self->processes = processes;
  for (HvLocationId id = 0; id < processes->n_locations; id++)
    self->first_waiter[id] = HV_NONE;
  for (guint32 process = 0; process < processes->n; process++)
    push (self, &self->first_waiter[processes->last[process]], process);
  return self;
}

void
hv_senders_free (HvSenders *self)
{
  for (guint32 process = 0; process <= self->processes->n; process++)
    g_clear_pointer (&self->senders[process].runs, g_array_unref);
  g_free (self->senders);
  g_free (self->first_waiter);
  g_free (self->is_written);
  g_mutex_clear (&self->lock);
  g_free (self);
}

void
hv_senders_begin_location (HvSenders *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->n_begun++;
}

static void
file_runs (HvSenders *self, GArray *runs)
{
  for (guint i = 0; i < runs->len; i++) {
    const HvEntryRun *run = &g_array_index (runs, HvEntryRun, i);
    Sender *sender = &self->senders[run->sender];

    if (sender->runs == NULL)
      sender->runs = g_array_new (FALSE, FALSE, sizeof (HvEntryRun));
    g_array_append_vals (sender->runs, run, 1);
  }
  g_array_set_size (runs, 0);
}

static void
end_location (HvSenders *self, HvLocationId location, HvLocationId last_receiver, GArray *runs)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  Sender *own = &self->senders[self->processes->of_location[location]];

  file_runs (self, runs);
  own->awaited = MAX (own->awaited, last_receiver);
  for (self->is_written[location] = TRUE; self->is_written[self->n_written]; self->n_written++)
    for (guint32 process; (process = pop (self, &self->first_waiter[self->n_written])) != HV_NONE;) {
      const Sender *sender = &self->senders[process];

      if (sender->awaited > self->n_written)
        push (self, &self->first_waiter[sender->awaited], process);
      else if (sender->runs != NULL)
        push (self, &self->first_due, process);
    }
}

/* The runs of a sender that is due, or NULL. None is given once every location has begun, since the last pass
 * spreads the rest better over the threads. */
static GArray *
take_due (HvSenders *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->first_due == HV_NONE || self->n_begun == self->processes->n_locations)
    return NULL;
  return g_steal_pointer (&self->senders[pop (self, &self->first_due)].runs);
}

gboolean
hv_senders_end_location (HvBench *bench, HvLocationId location, HvLocationId last_receiver, GError **error)
{
  HvSenders *self = bench->trace->senders;

  end_location (self, location, last_receiver, bench->runs);
  for (guint n = 0; n < MAX_MATCHED_AT_ONCE; n++) {
    g_autoptr (GArray) runs = take_due (self);

    if (runs == NULL)
      break;
    if (!hv_match_sender (bench, runs, error))
      return FALSE;
    for (guint i = 0; i < runs->len; i++)
      if (!hv_entry_run_give_back (&g_array_index (runs, HvEntryRun, i), bench->trace->stash, error))
        return FALSE;
  }
  return TRUE;
}

static gboolean
deal_runs (HvTraceWriter *trace, GError **error)
{
  HvSenders *self = trace->senders;
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (HvEntryRun));

  for (guint32 process = 0; process <= trace->processes.n; process++) {
    g_autoptr (GArray) runs = g_steal_pointer (&self->senders[process].runs);

    if (runs != NULL)
      g_array_append_vals (all, runs->data, runs->len);
  }
  if (!hv_trace_writer_deal_runs (trace, all, error))
    return FALSE;
  file_runs (self, all);
  return TRUE;
}

typedef struct {
  HvTraceWriter *trace;
  GPtrArray *runs; /* those of each sender that is left */
} Job;

static gboolean
match_item (gsize item, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
  Job *job = data;
  g_autoptr (HvBench) bench = hv_trace_writer_take_bench (job->trace);

  hv_job_advance (hv_writer_get_job (job->trace->writer), 1);
  return hv_match_sender (bench, job->runs->pdata[item], error);
}

gboolean
hv_trace_writer_match (HvTraceWriter *self, GError **error)
{
  g_autoptr (GPtrArray) runs = g_ptr_array_new ();
  Job job = {self, runs};

  hv_bench_release (hv_trace_writer_take_bench (self)); /* there may have been no stream */
  if (hv_writer_get_team (self->writer) != NULL && !deal_runs (self, error))
    return FALSE;
  for (guint32 process = 0; process <= self->processes.n; process++)
    if (self->senders->senders[process].runs != NULL)
      g_ptr_array_add (runs, self->senders->senders[process].runs);
  if (runs->len == 0)
    return TRUE;
  hv_job_begin (hv_writer_get_job (self->writer), "Matching messages", runs->len);
  return hv_job_parallel (hv_writer_get_job (self->writer), runs->len, match_item, &job, error);
}
