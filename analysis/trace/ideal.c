/* Replays the run as if transfers took no time. A location's ideal time is its time outside MPI so far, plus
 * what it has had to wait in the replay. Points come in the order of their recorded times; one that comes
 * before an offer that it needs, as with equal times or wrong clocks, holds its location up until then. */
#include "analysis/trace/replay-private.h"
#include "db/trace/map.h"

/* With this many points held up, the records contradict each other, and the location goes on. */
#define MAX_HELD 16384

enum {
  OFFER,
  NEED,
  LATE_OFFER
};

/* The key is the time, and the position above one of the three. */
typedef struct {
  HvSortKey key;
  gint64 outside;
  gint64 location;
  HvSlot slot;
} Point;

typedef struct {
  HvSlot left; /* the offers and needs to come */
  gint64 time;
  HvLocationId first_held;
} Slot;

typedef struct {
  gint64 waited;
  GArray *held; /* Point; the one at `next` is a need */
  guint next;
  gboolean is_listed; /* by a slot */
  HvLocationId next_held;
} Lane;

typedef struct {
  Lane *lanes;
  HvMap by_id;
  GArray *slots;
  guint32 first_unused; /* of the slots, listed through `first_held` */
  GArray *freed;        /* locations that may go on */
} Ideal;

HvSlot
hv_new_slot (HvWorker *self, gint64 n_offers, gint64 n_needs)
{
  return (HvSlot){self->n_slots++ * self->replay->n_workers + self->index, n_offers, n_needs};
}

static void
post_point (HvWorker *self, HvSlot slot, HvPoint point, gint64 phase)
{
  Point mail = {{point.time, point.position << 2 | phase}, point.outside, point.location, slot};

  hv_post (self, HV_MAIL_DEPENDENCIES, 0, &mail, sizeof mail);
}

void
hv_post_offer (HvWorker *self, HvSlot slot, HvPoint point, gboolean late)
{
  post_point (self, slot, point, late ? LATE_OFFER : OFFER);
}

void
hv_post_need (HvWorker *self, HvSlot slot, HvPoint point)
{
  post_point (self, slot, point, NEED);
}

static Slot *
get_slot (Ideal *self, const Point *point)
{
  guint32 i = hv_map_lookup (&self->by_id, (guint64) point->slot.id);

  if (i != HV_NONE)
    return &g_array_index (self->slots, Slot, i);
  if (self->first_unused == HV_NONE) {
    self->first_unused = self->slots->len;
    g_array_append_vals (self->slots, &(Slot){.first_held = HV_NONE}, 1);
  }

  Slot *slot = &g_array_index (self->slots, Slot, self->first_unused);
  hv_map_insert (&self->by_id, (guint64) point->slot.id, self->first_unused);
  self->first_unused = slot->first_held;
  *slot = (Slot){point->slot, G_MININT64 / 2, HV_NONE};
  return slot;
}

static void
drop_slot (Ideal *self, const Point *point)
{
  guint32 i = hv_map_take (&self->by_id, (guint64) point->slot.id);

  g_array_index (self->slots, Slot, i).first_held = self->first_unused;
  self->first_unused = i;
}

/* FALSE when it has to be held. */
static gboolean
pass (Ideal *self, const Point *point, gboolean by_force)
{
  Lane *lane = &self->lanes[point->location];
  Slot *slot = get_slot (self, point);

  if ((point->key.rest & 3) != NEED) {
    slot->time = MAX (slot->time, point->outside + lane->waited);
    for (slot->left.n_offers--; slot->left.n_offers == 0 && slot->first_held != HV_NONE;) {
      g_array_append_val (self->freed, slot->first_held);
      self->lanes[slot->first_held].is_listed = FALSE;
      slot->first_held = self->lanes[slot->first_held].next_held;
    }
  } else if (slot->left.n_offers == 0 || by_force) {
    lane->waited = MAX (lane->waited, slot->time - point->outside);
    slot->left.n_needs--;
  } else {
    if (!lane->is_listed) {
      lane->next_held = slot->first_held;
      slot->first_held = (HvLocationId) point->location;
    }
    lane->is_listed = TRUE;
    return FALSE;
  }
  if (slot->left.n_offers == 0 && slot->left.n_needs == 0)
    drop_slot (self, point);
  return TRUE;
}

static void
go_on (Ideal *self, Lane *lane, gboolean by_force)
{
  if (lane->held == NULL)
    return;
  while (lane->next < lane->held->len &&
         pass (self, &g_array_index (lane->held, Point, lane->next), by_force))
    lane->next++;
  if (lane->next >= lane->held->len / 2) {
    g_array_remove_range (lane->held, 0, lane->next);
    lane->next = 0;
  }
}

static void
free_lanes (Ideal *self)
{
  for (guint i = 0; i < self->freed->len; i++)
    go_on (self, &self->lanes[g_array_index (self->freed, HvLocationId, i)], FALSE);
  self->freed->len = 0;
}

static void
add_point (Ideal *self, const Point *point)
{
  Lane *lane = &self->lanes[point->location];

  if ((lane->held != NULL && lane->held->len > 0) || !pass (self, point, FALSE)) {
    if (lane->held == NULL)
      lane->held = g_array_new (FALSE, FALSE, sizeof (Point));
    g_array_append_vals (lane->held, point, 1);
    if (lane->held->len - lane->next > MAX_HELD)
      go_on (self, lane, TRUE);
  }
  free_lanes (self);
}

gboolean
hv_step_ideal (HvWorker *worker, G_GNUC_UNUSED guint32 once, GError **error G_GNUC_UNUSED)
{
  const HvReplay *replay = worker->replay;
  HvOutcome *outcome = replay->outcome;
  g_autoptr (HvSorted) mail = hv_open_mail (worker, HV_MAIL_DEPENDENCIES, 0);
  g_autofree Lane *lanes = g_new0 (Lane, replay->n_locations);
  g_autoptr (GArray) slots = g_array_new (FALSE, FALSE, sizeof (Slot));
  g_autoptr (GArray) freed = g_array_new (FALSE, FALSE, sizeof (HvLocationId));
  Ideal self = {lanes, .slots = slots, HV_NONE, freed};
  gboolean uses_mpi = FALSE;
  guint rounds = 0;

  hv_map_init (&self.by_id);
  for (HvLocationId l = 0; l < replay->n_locations; l++)
    lanes[l].waited =
        -(replay->facts[l].init_leave >= 0 ? replay->facts[l].outside_at_start : outcome->window.from);
  for (const Point *point; !hv_is_stopped (worker, &rounds) && (point = hv_sorted_next (mail));)
    add_point (&self, point);
  for (HvLocationId l = 0; l < replay->n_locations; l++) {
    go_on (&self, &lanes[l], TRUE);
    g_clear_pointer (&lanes[l].held, g_array_unref);
    free_lanes (&self);
    if (replay->facts[l].uses_mpi)
      outcome->ideal = MAX (outcome->ideal, replay->facts[l].outside_at_end + lanes[l].waited);
    uses_mpi |= replay->facts[l].uses_mpi;
  }
  hv_map_clear (&self.by_id);
  if (!uses_mpi)
    outcome->ideal = G_MAXINT64;
  return TRUE;
}
