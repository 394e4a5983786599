#include "analysis/trace/history.h"

#include "db/trace/map.h"

typedef struct {
  gint64 serial; /* 0 for the start of the run */
  gint64 resume, first_wait;
  gboolean is_wait;
} Meeting;

typedef struct {
  Meeting meeting;
  guint32 communicator;
} GroupMeeting;

typedef struct {
  gint64 stalled;
  HvContextId context;
} Wait;

struct _HvHistory {
  HvWorker *worker;
  HvTape *tape;
  HvSorted *mail;
  const HvSyncMail *next;
  gint64 n_meetings;

  /* The last with each. */
  Meeting world, team;
  HvMap by_peer;
  GArray *peers;  /* Meeting */
  GArray *groups; /* since that with the world, the latest last */

  GArray *waits;
  gint64 first_wait; /* the number of waits[0] */

  HvInterval interval;
  gint64 interval_end, interval_n_waits;
};

HvHistory *
hv_history_new (HvWorker *worker, HvLocationId location)
{
  HvHistory *self = g_new0 (HvHistory, 1);

  self->worker = worker;
  self->tape = hv_tape_new (worker->replay->db, location, NULL);
  self->mail = hv_open_mail (worker, HV_MAIL_SYNCS, location);
  self->next = hv_sorted_next (self->mail);
  hv_map_init (&self->by_peer);
  self->peers = g_array_new (FALSE, FALSE, sizeof (Meeting));
  self->groups = g_array_new (FALSE, FALSE, sizeof (GroupMeeting));
  self->waits = g_array_new (FALSE, FALSE, sizeof (Wait));
  self->interval.meeting = -1;
  return self;
}

void
hv_history_free (HvHistory *self)
{
  hv_tape_free (self->tape);
  hv_sorted_free (self->mail);
  hv_map_clear (&self->by_peer);
  g_array_unref (self->peers);
  g_array_unref (self->groups);
  g_array_unref (self->waits);
  g_free (self);
}

gboolean
hv_history_check (HvHistory *self, GError **error)
{
  return hv_tape_check (self->tape, error);
}

const HvSyncMail *
hv_history_peek (const HvHistory *self)
{
  return self->next;
}

gint64
hv_history_count_waits (const HvHistory *self)
{
  return self->first_wait + self->waits->len;
}

/* Or NULL. */
static Meeting *
find_peer (const HvHistory *self, HvLocationId peer)
{
  guint32 i = hv_map_lookup (&self->by_peer, peer);

  return i != HV_NONE ? &g_array_index (self->peers, Meeting, i) : NULL;
}

static void
meet_peer (HvHistory *self, HvLocationId peer, Meeting meeting)
{
  Meeting *known = find_peer (self, peer);

  if (known != NULL) {
    *known = meeting;
  } else {
    hv_map_insert (&self->by_peer, peer, self->peers->len);
    g_array_append_val (self->peers, meeting);
  }
}

static void
meet_group (HvHistory *self, guint32 communicator, Meeting meeting)
{
  for (guint i = self->groups->len; i-- > 0;)
    if (g_array_index (self->groups, GroupMeeting, i).communicator == communicator) {
      g_array_remove_index (self->groups, i);
      break;
    }
  g_array_append_vals (self->groups, &(GroupMeeting){meeting, communicator}, 1);
}

/* Nothing before it is looked at again, unless by a team. */
static void
meet_world (HvHistory *self, Meeting meeting)
{
  gboolean has_teams = self->worker->replay->has_teams;

  self->world = meeting;
  g_array_set_size (self->groups, 0);
  if (!has_teams) {
    self->first_wait = meeting.first_wait;
    g_array_set_size (self->waits, 0);
  }
}

void
hv_history_advance (HvHistory *self)
{
  const HvSyncMail *sync = self->next;

  if (sync->flags & HV_SYNC_WAITS)
    g_array_append_vals (self->waits, &(Wait){sync->stalled, (HvContextId) sync->context}, 1);

  Meeting meeting = {++self->n_meetings, sync->resume, hv_history_count_waits (self),
                     (sync->flags & HV_SYNC_WAITS) != 0};
  if (sync->flags & HV_SYNC_PEER)
    meet_peer (self, (HvLocationId) sync->peer, meeting);
  else if (sync->flags & HV_SYNC_GROUP)
    meet_group (self, (guint32) sync->group, meeting);
  else if (sync->flags & HV_SYNC_WORLD)
    meet_world (self, meeting);
  else if (sync->flags & HV_SYNC_TEAM)
    self->team = meeting;
  self->next = hv_sorted_next (self->mail);
}

static Meeting
find_meeting (const HvHistory *self, HvLocationId peer)
{
  const HvReplay *replay = self->worker->replay;
  const Meeting *own = find_peer (self, peer);
  Meeting last = own != NULL && own->serial > self->world.serial ? *own : self->world;

  for (guint i = self->groups->len; i-- > 0;) {
    const GroupMeeting *group = &g_array_index (self->groups, GroupMeeting, i);

    if (group->meeting.serial < last.serial)
      break;
    if (hv_communicators_find_rank (replay->communicators, group->communicator,
                                    replay->locations[peer].rank) != HV_NONE)
      return group->meeting;
  }
  return last;
}

const HvInterval *
hv_history_look_back (HvHistory *self, HvLocationId peer, gint64 end)
{
  Meeting meeting = peer != HV_NONE ? find_meeting (self, peer) : self->team;
  gint64 n_waits = hv_history_count_waits (self);
  HvTally *work = &self->worker->own;

  /* The last to arrive at a collective is asked once for each member. */
  if (meeting.serial == self->interval.meeting && end == self->interval_end &&
      n_waits == self->interval_n_waits)
    return &self->interval;
  self->interval = (HvInterval){meeting.serial, meeting.first_wait, meeting.is_wait, 0, work};
  self->interval_end = end;
  self->interval_n_waits = n_waits;

  hv_tally_reset (work);
  hv_tape_sum (self->tape, meeting.resume, end, work);
  for (gint64 k = meeting.first_wait; k < n_waits; k++) {
    const Wait *wait = &g_array_index (self->waits, Wait, k - self->first_wait);

    self->interval.stalled += wait->stalled;
    work->values[wait->context] -= MIN (wait->stalled, work->values[wait->context]);
  }
  return &self->interval;
}
