/* OpenMP's forks and barriers. The threads of a process share a clock, and none leaves a barrier or a region
 * before all have entered it, so calls of one construct that overlap are one team's. */
#include "analysis/trace/replay-private.h"

typedef struct {
  HvTeamMail call;
  gint64 since; /* its last fork or barrier */
} Member;

typedef struct {
  HvFunctionId function;
  gint64 serial, first_leave;
  GArray *members;
} Team;

typedef struct {
  gint64 since;
  gint64 teams[2]; /* the serials of its last region and barrier */
  HvTape *tape;    /* opened when it runs tasks in a barrier */
} Thread;

typedef struct {
  HvWorker *worker;
  HvLocationId master;
  GArray *threads; /* from the master on */
  GArray *open;    /* Team */
  gint64 n_teams;
} Process;

/* The key's time is the barrier. */
typedef struct {
  HvSortKey key;
  gint64 elapsed, waited, n_threads;
} RegionMail;

static gint64
get_leave (const HvTeamMail *call)
{
  return call->key.time + call->key.rest;
}

static Thread *
get_thread (Process *self, gint64 location)
{
  guint index = (guint) (location - self->master);

  if (index >= self->threads->len)
    g_array_set_size (self->threads, index + 1);
  return &g_array_index (self->threads, Thread, index);
}

/* Tasks that run inside a barrier are work. */
static gint64
measure_wait (Process *self, const HvTeamMail *call, gint64 end)
{
  Thread *thread = get_thread (self, call->location);
  HvTally *tally = &self->worker->own;

  if (call->first == call->last)
    return end - call->key.time;
  if (thread->tape == NULL)
    thread->tape = hv_tape_new (self->worker->replay->db, (HvLocationId) call->location, NULL);
  hv_tally_reset (tally);
  hv_tape_sum (thread->tape, call->key.time, end, tally);
  return tally->values[call->context];
}

static gint64
add_barrier_wait (Process *self, const HvTeamMail *call, const HvTeamMail *last, gboolean is_second)
{
  gint64 enter = call->key.time, end = MIN (last->key.time, get_leave (call));
  gint64 waited = measure_wait (self, call, end);
  HvSyncMail sync = {.key = hv_sync_key (get_leave (call), call->last, end > enter),
                     .enter = enter,
                     .resume = get_leave (call),
                     .end = end,
                     .peer_time = get_leave (last),
                     .peer_enter = last->key.time,
                     .flags = HV_SYNC_TEAM | (end > enter ? HV_SYNC_WAITS : 0),
                     .context = call->context,
                     .peer = last->location,
                     .peer_position = last->last,
                     .stalled = waited,
                     .delay = HV_DELAY_OMP_BARRIER};

  hv_post_sync (self->worker, (HvLocationId) call->location, &sync);
  hv_post_wait (self->worker,
                &(HvWaitInstance){HV_WAIT_OMP_BARRIER, (HvLocationId) call->location,
                                  (HvContextId) call->context, enter, end, waited,
                                  (HvLocationId) last->location},
                is_second);
  return waited;
}

static void
add_barrier (Process *self, const Team *team, const Member *members, guint n)
{
  const HvTeamMail *first = &members->call, *last = first;
  RegionMail region = {{first->context}, .n_threads = n};
  gint64 since = G_MAXINT64;

  for (guint i = 0; i < n; i++) {
    first = members[i].call.key.time < first->key.time ? &members[i].call : first;
    last = members[i].call.key.time > last->key.time ? &members[i].call : last;
    since = MIN (since, members[i].since);
  }
  for (guint i = 0; i < n; i++)
    region.waited += add_barrier_wait (self, &members[i].call, last, &members[i].call != first);
  region.elapsed = team->first_leave - since;
  hv_post (self->worker, HV_MAIL_REGIONS, 0, &region, sizeof region);
}

static gboolean
is_nested (const HvReplay *replay, HvContextId region)
{
  const HvTree *tree = hv_db_get_tree (replay->db);

  for (HvContextId c = tree->parent[region]; c != HV_NONE; c = tree->parent[c])
    if (replay->roles[c] == HV_ROLE_PARALLEL)
      return TRUE;
  return FALSE;
}

/* The master is the one with calls open. The workers wait for it, though no pattern counts that. */
static void
add_fork (Process *self, const Member *members, guint n)
{
  HvReplay *replay = self->worker->replay;
  const HvTeamMail *master = &members->call;
  gint64 fork = G_MAXINT64;

  for (guint i = 0; i < n; i++) {
    master = members[i].call.depth > master->depth ? &members[i].call : master;
    fork = MIN (fork, members[i].call.key.time);
  }

  gboolean leaves_idle = !is_nested (replay, (HvContextId) master->context);
  if (leaves_idle)
    replay->facts[master->location].largest_team = MAX (replay->facts[master->location].largest_team, n);
  for (guint i = 0; i < n; i++) {
    const HvTeamMail *call = &members[i].call;
    gboolean waits = call != master;
    HvSyncMail sync = {.key = hv_sync_key (call->key.time, call->first, waits),
                       .enter = fork,
                       .resume = call->key.time,
                       .end = fork,
                       .peer_time = master->key.time,
                       .peer_enter = fork,
                       .flags = HV_SYNC_TEAM | HV_SYNC_FORK | (waits ? HV_SYNC_WAITS : 0),
                       .context = call->context,
                       .peer = master->location,
                       .peer_position = master->first,
                       .delay = !waits && leaves_idle ? HV_DELAY_OMP_IDLE : HV_N_DELAYS};

    hv_post_sync (self->worker, (HvLocationId) call->location, &sync);
  }
}

static int
compare_members (gconstpointer a, gconstpointer b)
{
  return (int) (((const Member *) a)->call.location - ((const Member *) b)->call.location);
}

static void
close_team (Process *self, guint index)
{
  Team *team = &g_array_index (self->open, Team, index);
  const Member *members = &g_array_index (team->members, Member, 0);

  g_array_sort (team->members, compare_members);
  if (self->worker->replay->roles[members->call.context] == HV_ROLE_BARRIER)
    add_barrier (self, team, members, team->members->len);
  else
    add_fork (self, members, team->members->len);
  g_array_unref (team->members);
  g_array_remove_index (self->open, index);
}

static void
add_call (Process *self, const HvTeamMail *call)
{
  const HvReplay *replay = self->worker->replay;
  HvFunctionId function = hv_db_get_tree (replay->db)->function[call->context];
  gboolean is_barrier = replay->roles[call->context] == HV_ROLE_BARRIER;
  Thread thread = *get_thread (self, call->location);
  guint index = 0;

  for (guint i = self->open->len; i-- > 0;) {
    const Team *team = &g_array_index (self->open, Team, i);

    if (team->first_leave < call->key.time ||
        (team->function == function && team->serial == thread.teams[is_barrier]))
      close_team (self, i);
  }
  while (index < self->open->len && g_array_index (self->open, Team, index).function != function)
    index++;
  if (index == self->open->len)
    g_array_append_vals (
        self->open,
        &(Team){function, ++self->n_teams, G_MAXINT64, g_array_new (FALSE, FALSE, sizeof (Member))}, 1);

  Team *team = &g_array_index (self->open, Team, index);
  g_array_append_vals (team->members,
                       &(Member){*call, thread.teams[FALSE] > 0 ? thread.since : call->key.time}, 1);
  team->first_leave = MIN (team->first_leave, get_leave (call));
  get_thread (self, call->location)->teams[is_barrier] = team->serial;
  get_thread (self, call->location)->since = is_barrier ? get_leave (call) : call->key.time;
}

static void
add_end (Process *self, HvLocationId location)
{
  const HvLocationFacts *facts = &self->worker->replay->facts[location];
  gint64 end = facts->extent.to;

  if (facts->largest_team > 1)
    hv_post_sync (self->worker, location,
                  &(HvSyncMail){hv_sync_key (end + 1, 0, FALSE), end, end,
                                .flags = HV_SYNC_TEAM | HV_SYNC_FORK | HV_SYNC_END,
                                .delay = HV_DELAY_OMP_IDLE});
}

gboolean
hv_step_teams (HvWorker *worker, guint32 master, GError **error)
{
  g_autoptr (HvSorted) mail = hv_open_mail (worker, HV_MAIL_TEAMS, master);
  g_autoptr (GArray) threads = g_array_new (FALSE, TRUE, sizeof (Thread));
  g_autoptr (GArray) open = g_array_new (FALSE, FALSE, sizeof (Team));
  Process self = {worker, master, threads, open};
  gboolean ok = TRUE;
  guint rounds = 0;

  for (const HvTeamMail *call; !hv_is_stopped (worker, &rounds) && (call = hv_sorted_next (mail));)
    add_call (&self, call);
  while (open->len > 0)
    close_team (&self, 0);
  for (guint i = 0; i < threads->len; i++) {
    g_autoptr (HvTape) tape = g_array_index (threads, Thread, i).tape;

    add_end (&self, master + i);
    ok = ok && (tape == NULL || hv_tape_check (tape, error));
  }
  return ok;
}

static int
compare_regions (gconstpointer first, gconstpointer second)
{
  const HvBarrierRegion *a = first, *b = second;

  return (a->elapsed < b->elapsed) - (a->elapsed > b->elapsed);
}

gboolean
hv_step_regions (HvWorker *worker, G_GNUC_UNUSED guint32 once, GError **error G_GNUC_UNUSED)
{
  const HvReplay *replay = worker->replay;
  g_autoptr (HvSorted) mail = hv_open_mail (worker, HV_MAIL_REGIONS, 0);
  GArray *regions = g_array_new (FALSE, FALSE, sizeof (HvBarrierRegion));

  for (const RegionMail *next = hv_sorted_next (mail); next != NULL;) {
    HvBarrierRegion region = {(HvContextId) next->key.time, (HvContextId) next->key.time};

    for (; next != NULL && next->key.time == region.barrier; next = hv_sorted_next (mail)) {
      region.count++;
      region.elapsed += next->elapsed;
      region.thread_time += next->elapsed * next->n_threads;
      region.waited += next->waited;
      region.max_threads = MAX (region.max_threads, (guint32) next->n_threads);
    }
    while (region.parallel != HV_ROOT && replay->roles[region.parallel] != HV_ROLE_PARALLEL)
      region.parallel = hv_db_get_tree (replay->db)->parent[region.parallel];
    g_array_append_val (regions, region);
  }
  g_array_sort (regions, compare_regions);
  replay->outcome->n_regions = regions->len;
  replay->outcome->regions = (HvBarrierRegion *) (gpointer) g_array_free (regions, FALSE);
  return TRUE;
}
