/* Late senders, with their wrong order, and late receivers. */
#include "analysis/trace/replay-private.h"

/* The late senders that are remembered in search of a wrong order, as in Scalasca. */
#define MEMORY 100

typedef struct {
  HvWaitInstance wait;
  gint64 sent;
} LateSender;

typedef struct {
  HvWorker *worker;
  HvLocationId location;
  HvTape *tape;

  HvTapeCall call; /* of the messages in hand */
  gboolean in_hand;
  HvMessageMail last_sent; /* of those */
  gint64 position;         /* of its receive */
  gint64 bytes, last_received;

  LateSender late[2 * MEMORY];
  guint first_late, end_late;
  gint64 latest_sent; /* of those, or later */
} Receiver;

/* A send whose receive was posted during its completing call, or with no `receiver`, the news that this call
 * waited for a sender. The key is the call's enter and position. */
typedef struct {
  HvSortKey key;
  gint64 leave, done, posted, post_enter, post_leave;
  gint64 receiver, context, position, post_position;
} StuckMail;

static HvLocationId
get_sender (const HvMessageMail *message)
{
  return (HvLocationId) message->key.rest;
}

static void
remember_late_sender (Receiver *self, const HvWaitInstance *wait, gint64 sent)
{
  if (self->end_late - self->first_late == MEMORY)
    hv_post_wait (self->worker, &self->late[self->first_late++].wait, FALSE);
  if (self->end_late == G_N_ELEMENTS (self->late)) {
    self->end_late -= self->first_late;
    memmove (self->late, self->late + self->first_late, self->end_late * sizeof *self->late);
    self->first_late = 0;
  }
  self->late[self->end_late++] = (LateSender){*wait, sent};
  self->latest_sent = MAX (self->latest_sent, sent);
}

static void
find_wrong_order (Receiver *self, const HvMessageMail *message)
{
  guint kept = self->first_late;

  if (self->latest_sent <= message->sent)
    return;
  for (guint i = self->first_late; i < self->end_late; i++) {
    LateSender *late = &self->late[i];

    if (late->sent > message->sent) {
      late->wait.pattern =
          late->wait.cause == get_sender (message) ? HV_WAIT_WRONG_ORDER_SAME : HV_WAIT_WRONG_ORDER_OTHER;
      hv_post_wait (self->worker, &late->wait, FALSE);
    } else if (kept++ != i) {
      self->late[kept - 1] = *late;
    }
  }
  self->end_late = kept;
  self->latest_sent = message->sent;
}

/* Tells the cause of a wait that the two met. */
static void
post_meeting (HvWorker *worker, HvLocationId waiter, const HvSyncMail *wait, gint64 resume)
{
  HvSyncMail meeting = {.key = hv_sync_key (wait->peer_time, wait->peer_position, FALSE),
                        .enter = wait->peer_enter,
                        .resume = resume,
                        .flags = HV_SYNC_PEER,
                        .peer = waiter};

  hv_post_sync (worker, waiter, wait);
  hv_post_sync (worker, (HvLocationId) wait->peer, &meeting);
}

/* An interval starts where the first of the two calls ends, within the location's own call. */
static void
add_late_sender (Receiver *self, gint64 end)
{
  const HvMessageMail *message = &self->last_sent;
  const HvTapeCall *call = &self->call;
  gint64 parted = MIN (call->leave, message->send_leave);
  HvSyncMail sync = {.key = hv_sync_key (message->key.time, self->position, TRUE),
                     .enter = call->enter,
                     .resume = MAX (parted, end),
                     .end = end,
                     .peer_time = message->sent,
                     .peer_enter = message->send_enter,
                     .flags = HV_SYNC_WAITS | HV_SYNC_PEER,
                     .context = call->context,
                     .peer = get_sender (message),
                     .peer_position = message->send_position,
                     .stalled = end - call->enter,
                     .delay = HV_DELAY_LATE_SENDER};

  remember_late_sender (self,
                        &(HvWaitInstance){HV_WAIT_LATE_SENDER, self->location, call->context, call->enter,
                                          end, sync.stalled, get_sender (message)},
                        message->sent);
  post_meeting (self->worker, self->location, &sync, MAX (parted, message->send_enter));
  if (self->worker->replay->roles[call->context] == HV_ROLE_WAIT) {
    gint64 at = call->enter;

    hv_post (self->worker, HV_MAIL_STUCK, self->location,
             &(StuckMail){{at, call->first}, at, at, at, at, at, HV_NONE}, sizeof (StuckMail));
  }
}

/* A call waits as long as its latest message makes it. */
static void
finish_call (Receiver *self)
{
  const HvMessageMail *message = &self->last_sent;
  const HvTapeCall *call = &self->call;
  gint64 end = MIN (message->send_enter, call->leave);
  gboolean waits = self->in_hand && self->worker->replay->roles[call->context] != HV_ROLE_TEST;

  self->in_hand = FALSE;
  if (!waits)
    return;
  if (end > call->enter)
    add_late_sender (self, end);
  hv_outcome_rank_transfer (&self->worker->outcome,
                            &(HvSlowTransfer){get_sender (message),
                                              self->location,
                                              call->context,
                                              self->bytes,
                                              {MAX (end, call->enter), self->last_received}});
}

static void
post_dependency (HvWorker *worker, HvPoint offer, HvPoint need)
{
  HvSlot slot = hv_new_slot (worker, 1, 1);

  hv_post_offer (worker, slot, offer, FALSE);
  hv_post_need (worker, slot, need);
}

static void
find_stuck_send (Receiver *self, const HvMessageMail *message)
{
  gint64 position;
  HvTapeCall post =
      hv_tape_find_call (self->tape, (HvStamp){message->posted, (guint) message->posted_tie}, &position);

  if (post.enter <= message->done_enter || post.enter >= message->done_leave)
    return;
  hv_post (self->worker, HV_MAIL_STUCK, get_sender (message),
           &(StuckMail){{message->done_enter, message->done_first},
                        message->done_leave,
                        message->done,
                        message->posted,
                        post.enter,
                        post.leave,
                        self->location,
                        message->done_context,
                        message->done_position,
                        position},
           sizeof (StuckMail));
  post_dependency (self->worker,
                   (HvPoint){self->location, post.enter, post.first, post.enter - post.timed_before},
                   (HvPoint){get_sender (message), message->done_leave, message->done_position,
                             message->done_enter - message->done_in_mpi});
}

static void
receive (Receiver *self, const HvMessageMail *message)
{
  gint64 position;
  HvTapeCall call = hv_tape_find_call (
      self->tape, (HvStamp){message->key.time, (guint) (message->key.rest >> 32)}, &position);

  if (call.first != self->call.first || call.enter != self->call.enter)
    finish_call (self);
  find_wrong_order (self, message);
  if (!self->in_hand || message->send_enter > self->last_sent.send_enter) {
    memcpy (&self->last_sent, message, offsetof (HvMessageMail, done_first));
    self->position = position;
  }
  self->bytes = (gint64) ((guint64) (self->in_hand ? self->bytes : 0) + (guint64) message->bytes);
  self->last_received = message->key.time;
  self->call = call;
  self->in_hand = TRUE;

  post_dependency (self->worker,
                   (HvPoint){get_sender (message), message->send_enter, message->send_position,
                             message->send_enter - message->send_in_mpi},
                   (HvPoint){self->location, call.leave, position, call.enter - call.timed_before});
  if (message->done_context != HV_ROOT)
    find_stuck_send (self, message);
}

gboolean
hv_step_receives (HvWorker *worker, guint32 location, GError **error)
{
  if (!hv_has_mail (worker, HV_MAIL_MESSAGES, location))
    return TRUE;

  g_autoptr (HvTape) tape = hv_tape_new (worker->replay->db, location, worker->replay->in_mpi);
  g_autoptr (HvSorted) mail = hv_open_mail (worker, HV_MAIL_MESSAGES, location);
  Receiver self = {worker, location, tape};
  guint rounds = 0;

  for (const HvMessageMail *message; !hv_is_stopped (worker, &rounds) && (message = hv_sorted_next (mail));)
    receive (&self, message);
  finish_call (&self);
  for (guint i = self.first_late; i < self.end_late; i++)
    hv_post_wait (worker, &self.late[i].wait, FALSE);
  return hv_tape_check (tape, error);
}

static void
add_late_receiver (HvWorker *worker, HvLocationId location, const StuckMail *send)
{
  gint64 enter = send->key.time;
  HvSyncMail sync = {.key = hv_sync_key (send->done, send->position, TRUE),
                     .enter = enter,
                     .resume = send->leave,
                     .end = send->post_enter,
                     .peer_time = send->posted,
                     .peer_enter = send->post_enter,
                     .flags = HV_SYNC_WAITS | HV_SYNC_PEER,
                     .context = send->context,
                     .peer = send->receiver,
                     .peer_position = send->post_position,
                     .stalled = send->post_enter - enter,
                     .delay = HV_DELAY_LATE_RECEIVER};

  hv_post_wait (worker,
                &(HvWaitInstance){HV_WAIT_LATE_RECEIVER, location, (HvContextId) send->context, enter,
                                  sync.end, sync.stalled, (HvLocationId) send->receiver},
                FALSE);
  post_meeting (worker, location, &sync, MIN (send->post_leave, send->leave));
}

/* The news of a late sender beats all, and then the longest wait. */
static gboolean
outweighs (const StuckMail *a, const StuckMail *b)
{
  if (a->receiver == HV_NONE || b->receiver == HV_NONE)
    return a->receiver == HV_NONE;
  return a->post_enter != b->post_enter ? a->post_enter > b->post_enter : a->receiver < b->receiver;
}

gboolean
hv_step_sends (HvWorker *worker, guint32 location, GError **error G_GNUC_UNUSED)
{
  g_autoptr (HvSorted) mail = hv_open_mail (worker, HV_MAIL_STUCK, location);
  guint rounds = 0;

  for (const StuckMail *send = hv_sorted_next (mail); send != NULL && !hv_is_stopped (worker, &rounds);) {
    StuckMail chosen = *send;

    while ((send = hv_sorted_next (mail)) != NULL && send->key.time == chosen.key.time &&
           send->key.rest == chosen.key.rest)
      if (outweighs (send, &chosen))
        chosen = *send;
    if (chosen.receiver != HV_NONE)
      add_late_receiver (worker, location, &chosen);
  }
  return TRUE;
}
