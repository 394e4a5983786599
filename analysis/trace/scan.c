/* The first step: finds the calls that a location's records lie in, and posts them to where they are
 * matched. */
#include "analysis/trace/replay-private.h"

#define OPERATIONS_PER_BUCKET 256
#define KNOWN_OPERATIONS 32

typedef struct {
  HvWorker *worker;
  const HvReplay *replay;
  HvLocationId location;
  HvLocationFacts *facts;
  HvTape *tape;
  HvExchanges *records;
  GPtrArray *siblings; /* HvExchanges of the process's other threads that have collectives */
  GArray *sibling_ids;
  GHashTable *counts; /* of the process's collectives so far, by communicator */
  struct {
    HvStringId name;
    HvOperation operation;
  } known[KNOWN_OPERATIONS];
} Scan;

static void
scan_clear (Scan *self)
{
  hv_tape_free (self->tape);
  hv_exchanges_free (self->records);
  g_ptr_array_unref (self->siblings);
  g_array_unref (self->sibling_ids);
  g_hash_table_unref (self->counts);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Scan, scan_clear)

static void
post_member (Scan *self, gint64 communicator, gint64 number, HvMemberMail *member)
{
  member->key = (HvSortKey){number, (gint64) ((guint64) communicator << 32 | self->location)};
  hv_post (self->worker, HV_MAIL_MEMBERS, (communicator + number / OPERATIONS_PER_BUCKET) % HV_MEMBER_BUCKETS,
           member, sizeof *member);
}

/* They count as the one collective of two communicators of their own. */
static void
add_start_or_end (Scan *self, const HvTapeCall *call, gboolean is_start)
{
  HvLocationFacts *facts = self->facts;
  gint64 *time = is_start ? &facts->init_leave : &facts->finalize_enter;
  HvMemberMail member = {.begin = call->enter,
                         .end = call->leave,
                         .enter = call->enter,
                         .leave = call->leave,
                         .context = call->context,
                         .position = call->last,
                         .operation = is_start ? HV_OPERATION_INIT : HV_OPERATION_FINALIZE};

  if (*time >= 0)
    return;
  *time = is_start ? call->leave : call->enter;
  *(is_start ? &facts->outside_at_start : &facts->outside_at_end) = call->enter - call->timed_before;
  post_member (self, (gint64) hv_communicators_get_n (self->replay->communicators) + is_start, 0, &member);
}

static void
add_special_calls (Scan *self, gint64 until)
{
  HvTapeCall call;

  while (hv_tape_next_call (self->tape, self->replay->is_special, until, &call)) {
    HvCallRole role = self->replay->roles[call.context];
    HvTeamMail mail = {{call.enter, call.leave - call.enter},
                       self->location,
                       call.context,
                       call.first,
                       call.last,
                       call.depth};

    if (role >= HV_ROLE_MPI)
      add_start_or_end (self, &call, role == HV_ROLE_INIT);
    else
      hv_post (self->worker, HV_MAIL_TEAMS, self->facts->master, &mail, sizeof mail);
  }
}

static HvOperation
get_operation (Scan *self, HvStringId name)
{
  guint slot = name % KNOWN_OPERATIONS;

  if (self->known[slot].name != name || name == 0) {
    self->known[slot].name = name;
    self->known[slot].operation = hv_find_operation (hv_db_get_string (self->replay->db, name));
  }
  return self->known[slot].operation;
}

/* Its number among the process's on that communicator, or -1 for one that nobody can wait in. */
static gint64
count_collective (Scan *self, const HvExchangedCollective *record)
{
  gpointer key = GUINT_TO_POINTER (record->communicator);

  if (get_operation (self, record->operation) == HV_OPERATION_NONE ||
      hv_communicators_get_size (self->replay->communicators, record->communicator) < 2)
    return -1;

  gsize number = GPOINTER_TO_SIZE (g_hash_table_lookup (self->counts, key));
  g_hash_table_insert (self->counts, key, GSIZE_TO_POINTER (number + 1));
  return (gint64) number;
}

static void
add_collective (Scan *self, const HvExchangedCollective *record)
{
  HvExchangedCollective other;
  gint64 position;

  for (guint i = 0; i < self->siblings->len; i++) {
    gint64 until = record->end.time - (g_array_index (self->sibling_ids, HvLocationId, i) > self->location);

    while (hv_exchanges_next_collective (self->siblings->pdata[i], until, &other))
      count_collective (self, &other);
  }

  gint64 number = count_collective (self, record);
  if (number < 0)
    return;

  HvTapeCall call = hv_tape_find_call (self->tape, record->end, &position);
  post_member (self, record->communicator, number,
               &(HvMemberMail){.begin = record->begin,
                               .end = record->end.time,
                               .enter = MIN (call.enter, record->begin),
                               .leave = call.leave,
                               .context = call.context,
                               .position = position,
                               .in_mpi = call.timed_before,
                               .operation = get_operation (self, record->operation),
                               .root = record->root,
                               .sends = record->sends,
                               .receives = record->receives});
}

static void
add_completion (Scan *self, const HvExchangedMessage *message, HvMessageMail *mail)
{
  HvTapeCall call = hv_tape_find_call (self->tape, message->completed, &mail->done_position);
  HvCallRole role = self->replay->roles[call.context];

  if ((role != HV_ROLE_SEND && role != HV_ROLE_WAIT) || call.enter >= message->posted.time)
    return;
  mail->done = message->completed.time;
  mail->done_enter = call.enter;
  mail->done_leave = call.leave;
  mail->done_context = call.context;
  mail->done_first = call.first;
  mail->done_in_mpi = call.timed_before;
}

static void
add_message (Scan *self, const HvExchangedMessage *message)
{
  const gint64 *offsets = self->replay->offsets;
  gint64 position, received = message->received.time, flight = received - message->sent.time;
  HvTapeCall call = hv_tape_find_call (self->tape, message->sent, &position);
  HvMessageMail mail = {{received, (gint64) message->received.tie << 32 | self->location},
                        message->sent.time,
                        call.enter,
                        call.leave,
                        message->posted.time,
                        received,
                        received,
                        received,
                        position,
                        call.timed_before,
                        message->posted.tie,
                        message->bytes};

  self->worker->outcome.n_message_violations += flight < 0;
  self->worker->outcome.n_recorded_violations +=
      flight < (offsets != NULL ? offsets[message->receiver] - offsets[self->location] : 0);
  self->worker->saw_sendrecv |= self->replay->roles[call.context] == HV_ROLE_SENDRECV;
  if (message->has_completion && message->posted.time > call.enter)
    add_completion (self, message, &mail);
  hv_post (self->worker, HV_MAIL_MESSAGES, message->receiver, &mail,
           mail.done_context != HV_ROOT ? sizeof mail : offsetof (HvMessageMail, done_first));
}

static void
find_siblings (Scan *self)
{
  const HvReplay *replay = self->replay;

  for (HvLocationId l = self->facts->master;
       replay->has_collectives[self->location] && l < replay->n_locations &&
       replay->facts[l].master == self->facts->master;
       l++)
    if (l != self->location && replay->has_collectives[l]) {
      g_ptr_array_add (self->siblings, hv_exchanges_new (replay->db, l));
      g_array_append_val (self->sibling_ids, l);
    }
}

/* All kinds of records advance together, so that the timeline is decoded once. */
static void
add_records (Scan *self)
{
  HvExchangedMessage message;
  HvExchangedCollective collective;
  guint rounds = 0;

  for (gboolean more = TRUE; more && !hv_is_stopped (self->worker, &rounds);) {
    gint64 until =
        (more = hv_exchanges_next_message (self->records, &message)) ? message.sent.time : G_MAXINT64;

    while (hv_exchanges_next_collective (self->records, until, &collective) &&
           !hv_is_stopped (self->worker, &rounds)) {
      add_special_calls (self, collective.end.time);
      add_collective (self, &collective);
    }
    add_special_calls (self, until);
    if (more)
      add_message (self, &message);
  }
}

gboolean
hv_step_scan (HvWorker *worker, guint32 location, GError **error)
{
  const HvReplay *replay = worker->replay;
  HvLocationFacts *facts = &replay->facts[location];
  g_auto (Scan) self = {worker,
                        replay,
                        location,
                        facts,
                        hv_tape_new (replay->db, location, replay->in_mpi),
                        hv_exchanges_new (replay->db, location),
                        g_ptr_array_new_with_free_func ((GDestroyNotify) hv_exchanges_free),
                        g_array_new (FALSE, FALSE, sizeof (HvLocationId)),
                        g_hash_table_new (NULL, NULL)};

  find_siblings (&self);
  add_records (&self);

  gint64 in_mpi = hv_tape_get_timed (self.tape);
  facts->extent = hv_tape_get_extent (self.tape);
  facts->uses_mpi = in_mpi > 0;
  if (facts->finalize_enter < 0)
    facts->outside_at_end = facts->extent.to - in_mpi;
  return hv_tape_check (self.tape, error) && hv_exchanges_check (self.records, error);
}
