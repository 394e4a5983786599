/* Waiting in collective operations, and in MPI_Init and MPI_Finalize. */
#include "analysis/trace/replay-private.h"

typedef struct {
  HvMemberMail mail;
  HvLocationId location;
  guint32 place; /* its rank in the communicator, where that matters */
  guint side;    /* of an inter-communicator; otherwise 0 */
} Member;

/* One operation. */
typedef struct {
  HvWorker *worker;
  guint32 communicator;
  HvOperation operation;
  gboolean is_inter;
  Member *members, *end;
  const Member *root; /* or NULL */
  gint64 first_end;
  const Member *first; /* to begin, which waits longest */
} Instance;

static gboolean
moves_data (const Instance *self)
{
  return self->operation != HV_OPERATION_BARRIER && self->operation < HV_OPERATION_INIT;
}

static gboolean
is_awaited (const Instance *self, const Member *member)
{
  return member->mail.sends || !moves_data (self);
}

static gboolean
may_wait (const Instance *self, const Member *member)
{
  return member->mail.receives || !moves_data (self);
}

/* Of those on one side that are waited for; NULL when there is none. */
static const Member *
find_last (const Instance *self, guint side)
{
  const Member *last = NULL;

  for (const Member *member = self->members; member < self->end; member++)
    if (member->side == side && is_awaited (self, member) &&
        (last == NULL || member->mail.begin > last->mail.begin))
      last = member;
  return last;
}

static gint64
get_wait_end (const Member *member, const Member *cause)
{
  return CLAMP (cause->mail.begin, member->mail.begin, member->mail.end);
}

static void
add_wait (const Instance *self, HvWait pattern, const Member *member, const Member *cause)
{
  gint64 begin = member->mail.begin, end = get_wait_end (member, cause);

  hv_post_wait (self->worker,
                &(HvWaitInstance){pattern, member->location, (HvContextId) member->mail.context, begin, end,
                                  end - begin, cause->location},
                member != self->first && member != self->root);
}

static void
check_clocks (const Instance *self, const Member *member, const Member *cause)
{
  self->worker->outcome.n_collective_violations += cause != NULL && cause->mail.begin > member->mail.end;
}

/* With no `cause`, or one that came no later, the member did not wait. */
static HvSyncMail
make_sync (const Member *member, const Member *cause, HvSyncFlags flags, HvDelay delay)
{
  const HvMemberMail *own = &member->mail;
  gint64 end = cause != NULL ? get_wait_end (member, cause) : own->begin;
  gboolean waits = end > own->begin || (flags & HV_SYNC_START);
  HvSyncMail sync = {hv_sync_key (own->end, own->position, waits),
                     own->enter,
                     own->leave,
                     end,
                     .flags = flags,
                     .context = own->context};

  if (waits) {
    sync.flags |= HV_SYNC_WAITS;
    sync.peer = cause->location;
    sync.peer_time = cause->mail.end;
    sync.peer_enter = cause->mail.enter;
    sync.peer_position = cause->mail.position;
    sync.stalled = end - own->begin;
    sync.delay = delay;
  }
  return sync;
}

static HvSyncFlags
get_reach (const Instance *self)
{
  const HvReplay *replay = self->worker->replay;

  return self->operation >= HV_OPERATION_INIT ||
                 hv_communicators_get_size (replay->communicators, self->communicator) >= replay->n_ranks
             ? HV_SYNC_WORLD
             : HV_SYNC_GROUP;
}

static void
add_group_sync (const Instance *self, const Member *member, const Member *cause, HvDelay delay)
{
  HvSyncMail sync = make_sync (
      member, cause, get_reach (self) | (self->operation == HV_OPERATION_INIT ? HV_SYNC_START : 0), delay);

  sync.group = self->communicator;
  if (self->operation != HV_OPERATION_ALL_TO_ONE)
    sync.resume = MAX (sync.resume - (member->mail.end - self->first_end), sync.end);
  hv_post_sync (self->worker, member->location, &sync);
}

/* Only the two met, and only if the member waited. The last to contribute to a reduction does not notice. */
static void
add_pair_sync (const Instance *self, const Member *member, const Member *cause, HvDelay delay)
{
  HvSyncMail sync = make_sync (member, cause, HV_SYNC_PEER, delay);
  HvSyncMail meeting = make_sync (cause, NULL, HV_SYNC_PEER, delay);

  if (!(sync.flags & HV_SYNC_WAITS))
    return;
  meeting.peer = member->location;
  hv_post_sync (self->worker, member->location, &sync);
  if (cause == self->root)
    hv_post_sync (self->worker, cause->location, &meeting);
}

static HvPoint
get_point (const Member *member, gboolean at_end)
{
  const HvMemberMail *own = &member->mail;

  return (HvPoint){member->location, at_end ? own->leave : own->enter, own->position,
                   own->enter - own->in_mpi};
}

static gboolean
offers (const Instance *self, const Member *member, guint side)
{
  return member->side == side && is_awaited (self, member) &&
         (self->operation != HV_OPERATION_ONE_TO_ALL || member == self->root);
}

static gboolean
needs (const Instance *self, const Member *member, guint side)
{
  return (member->side ^ (guint) self->is_inter) == side && may_wait (self, member) &&
         (self->operation != HV_OPERATION_ALL_TO_ONE || member == self->root);
}

/* Of those that get data from one side. */
static void
add_dependencies (const Instance *self, guint side)
{
  HvSlot slot = hv_new_slot (self->worker, 0, 0);

  for (const Member *member = self->members; member < self->end; member++) {
    slot.n_offers += offers (self, member, side);
    slot.n_needs += needs (self, member, side);
  }
  for (const Member *member = self->members; slot.n_offers > 0 && slot.n_needs > 0 && member < self->end;
       member++) {
    if (offers (self, member, side))
      hv_post_offer (self->worker, slot, get_point (member, FALSE), FALSE);
    if (needs (self, member, side))
      hv_post_need (self->worker, slot, get_point (member, TRUE));
  }
}

static void
add_completions (const Instance *self, HvWait pattern, gint64 last_begin)
{
  gint64 start = MAX (self->first_end, last_begin);
  const Member *slowest = self->members;

  for (const Member *member = self->members; member < self->end; member++)
    slowest = member->mail.end > slowest->mail.end ? member : slowest;
  for (const Member *member = self->members; member < self->end; member++)
    hv_post_wait (self->worker,
                  &(HvWaitInstance){pattern, member->location, (HvContextId) member->mail.context,
                                    MAX (start, member->mail.begin), member->mail.end,
                                    member->mail.end - MAX (start, member->mail.begin), HV_NONE},
                  member != slowest);
}

static void
add_all_to_all (const Instance *self)
{
  gboolean is_barrier = self->operation == HV_OPERATION_BARRIER;
  const Member *last[] = {find_last (self, 0), find_last (self, 1)};
  gint64 last_begin = 0;

  for (const Member *member = self->members; member < self->end; member++) {
    const Member *cause = may_wait (self, member) ? last[member->side ^ (guint) self->is_inter] : NULL;

    check_clocks (self, member, cause);
    add_group_sync (self, member, cause, is_barrier ? HV_DELAY_BARRIER : HV_DELAY_NXN);
    if (cause != NULL) {
      add_wait (self, is_barrier ? HV_WAIT_BARRIER : HV_WAIT_NXN, member, cause);
      last_begin = MAX (last_begin, cause->mail.begin);
    }
  }
  if (last[0] != NULL || last[1] != NULL)
    add_completions (self, is_barrier ? HV_WAIT_BARRIER_COMPLETION : HV_WAIT_NXN_COMPLETION, last_begin);
}

static void
add_one_to_all (const Instance *self)
{
  for (const Member *member = self->members; member < self->end; member++)
    if (member != self->root && may_wait (self, member)) {
      check_clocks (self, member, self->root);
      add_wait (self, HV_WAIT_LATE_BROADCAST, member, self->root);
      add_pair_sync (self, member, self->root, HV_DELAY_BROADCAST);
      if (get_wait_end (member, self->root) == member->mail.begin)
        hv_post_bystander (self->worker, self->root->location, self->root->mail.end,
                           self->root->mail.position, member->location);
    }
}

/* The pattern ends with the first contribution, but the root cannot go on before the last. Where nobody left
 * before the last came, all were held. */
static void
add_all_to_one (const Instance *self)
{
  const Member *last = find_last (self, self->root->side ^ (guint) self->is_inter);
  const Member *first = NULL;

  if (last == NULL || !may_wait (self, self->root))
    return;
  for (const Member *member = self->members; member < self->end; member++)
    if (member != self->root && is_awaited (self, member) &&
        (first == NULL || member->mail.begin < first->mail.begin))
      first = member;
  check_clocks (self, self->root, last);
  if (first != NULL)
    add_wait (self, HV_WAIT_EARLY_REDUCE, self->root, first);
  if (last->mail.begin >= self->first_end)
    add_pair_sync (self, self->root, last, HV_N_DELAYS);
  for (const Member *member = self->members; last->mail.begin < self->first_end && member < self->end;
       member++)
    add_group_sync (self, member, last, HV_N_DELAYS);
}

static int
compare_places (const void *first, const void *second)
{
  const Member *a = first, *b = second;

  return (a->place > b->place) - (a->place < b->place);
}

/* The critical path leaves the waits of a scan, but delay costs do not follow them, as in Scalasca. */
static void
add_scan (Instance *self)
{
  const Member *last = NULL;
  HvSlot slot = {0};

  qsort (self->members, (gsize) (self->end - self->members), sizeof (Member), compare_places);
  for (const Member *member = self->members; member < self->end; member++) {
    if (last != NULL && (member->mail.sends || member->mail.receives)) {
      HvSyncMail sync = make_sync (member, last, 0, HV_N_DELAYS);

      self->first = member;
      sync.stalled = 0;
      check_clocks (self, member, last);
      add_wait (self, HV_WAIT_EARLY_SCAN, member, last);
      if (sync.flags & HV_SYNC_WAITS)
        hv_post_sync (self->worker, member->location, &sync);
    }
    if (last != NULL)
      hv_post_need (self->worker, slot, get_point (member, TRUE));
    if (member + 1 < self->end)
      hv_post_offer (self->worker, slot = hv_new_slot (self->worker, 1, 1), get_point (member, TRUE), TRUE);
    last = last == NULL || member->mail.begin > last->mail.begin ? member : last;
  }
}

static void
add_start_or_end (const Instance *self)
{
  const Member *last = find_last (self, 0);

  for (const Member *member = self->members; member < self->end; member++) {
    add_group_sync (self, member, last, HV_N_DELAYS);
    if (self->operation == HV_OPERATION_FINALIZE)
      add_wait (self, HV_WAIT_FINALIZE, member, last);
  }
}

/* FALSE when the members disagree. */
static gboolean
survey (Instance *self)
{
  const HvReplay *replay = self->worker->replay;
  guint32 split = hv_communicators_get_split (replay->communicators, self->communicator);

  self->is_inter = split > 0;
  self->first = self->members;
  for (Member *member = self->members; member < self->end; member++) {
    gint32 rank = replay->locations[member->location].rank;

    if (member->mail.operation != self->operation)
      return FALSE;
    if (self->is_inter || self->operation == HV_OPERATION_SCAN)
      member->place = hv_communicators_find_rank (replay->communicators, self->communicator, rank);
    member->side = self->is_inter && member->place >= split;
    self->root = member->mail.root == rank ? member : self->root;
    self->first = member->mail.begin < self->first->mail.begin ? member : self->first;
    self->first_end = MIN (self->first_end, member->mail.end);
  }
  return self->root != NULL ||
         (self->operation != HV_OPERATION_ONE_TO_ALL && self->operation != HV_OPERATION_ALL_TO_ONE);
}

static void
add_instance (HvWorker *worker, Member *members, guint n)
{
  Instance self = {worker,
                   (guint32) ((guint64) members->mail.key.rest >> 32),
                   (HvOperation) members->mail.operation,
                   .members = members,
                   .end = members + n,
                   .first_end = G_MAXINT64};
  gboolean agree = survey (&self);

  if (!agree || n < hv_communicators_get_size (worker->replay->communicators, self.communicator))
    worker->gaps |= HV_GAP_COLLECTIVES;
  if (!agree)
    return;
  if (self.operation >= HV_OPERATION_INIT)
    add_start_or_end (&self);
  else if (self.operation == HV_OPERATION_SCAN)
    add_scan (&self);
  else if (self.operation == HV_OPERATION_ONE_TO_ALL)
    add_one_to_all (&self);
  else if (self.operation == HV_OPERATION_ALL_TO_ONE)
    add_all_to_one (&self);
  else
    add_all_to_all (&self);
  for (guint side = 0; self.operation < HV_OPERATION_SCAN && side <= (guint) self.is_inter; side++)
    add_dependencies (&self, side);
}

gboolean
hv_step_collectives (HvWorker *worker, guint32 bucket, GError **error G_GNUC_UNUSED)
{
  g_autoptr (HvSorted) mail = hv_open_mail (worker, HV_MAIL_MEMBERS, bucket);
  g_autoptr (GArray) members = g_array_new (FALSE, FALSE, sizeof (Member));
  guint rounds = 0;

  for (const HvMemberMail *next = hv_sorted_next (mail); next != NULL && !hv_is_stopped (worker, &rounds);) {
    HvSortKey key = next->key;

    for (g_array_set_size (members, 0);
         next != NULL && next->key.time == key.time && next->key.rest >> 32 == key.rest >> 32;
         next = hv_sorted_next (mail))
      g_array_append_vals (members, &(Member){*next, (HvLocationId) next->key.rest}, 1);
    add_instance (worker, &g_array_index (members, Member, 0), members->len);
  }
  return TRUE;
}
