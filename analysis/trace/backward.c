/* Goes through all waits from last to first. Each hands what it cost on to the waits of its cause, and the
 * critical path jumps to the cause of each wait that it meets. */
#include "analysis/trace/replay-private.h"

/* What the waits of a location from `first` on have cost, for each second of theirs. */
typedef struct {
  gint64 first;
  double scales[HV_N_DELAYS];
} Claim;

typedef struct {
  GArray *claims; /* by ascending `first`, each with the sum of itself and those before it */
  guint in_batch; /* its wait's index in the batch, plus one */
} Lane;

/* One of the edges that end at the same time. */
typedef struct {
  HvEdgeMail edge;
  guint next;     /* the wait of its cause that it passes costs to, plus one */
  guint n_before; /* the edges that pass costs to it */
  gboolean is_done;
} Item;

typedef struct {
  HvWorker *worker;
  Lane *lanes;

  /* Where the critical path has come to. */
  HvLocationId location; /* HV_NONE once it is complete */
  gint64 time, n_waits;
  HvContextId next_context;
} Walk;

double
hv_edge_get_scale (const HvReplay *replay, const HvEdgeMail *edge)
{
  if (edge->delay == HV_DELAY_OMP_IDLE)
    return replay->facts[edge->cause].largest_team - 1;
  return edge->excess > 0 ? MIN ((double) edge->stalled / (double) edge->excess, 1) : 0;
}

static void
add_claim (Lane *lane, gint64 first, const double *scales)
{
  if (lane->claims == NULL)
    lane->claims = g_array_new (FALSE, FALSE, sizeof (Claim));

  GArray *claims = lane->claims;
  guint at = claims->len;
  while (at > 0 && g_array_index (claims, Claim, at - 1).first >= first)
    at--;
  if (at == claims->len || g_array_index (claims, Claim, at).first != first) {
    Claim claim = at > 0 ? g_array_index (claims, Claim, at - 1) : (Claim){0};

    claim.first = first;
    g_array_insert_val (claims, at, claim);
  }
  for (; at < claims->len; at++)
    for (HvDelay kind = 0; kind < HV_N_DELAYS; kind++)
      g_array_index (claims, Claim, at).scales[kind] += scales[kind];
}

/* All claims on a wait together, or NULL. A location's waits come in falling order. */
static const double *
collect_claims (Lane *lane, gint64 wait)
{
  GArray *claims = lane->claims;

  while (claims != NULL && claims->len > 0 && g_array_index (claims, Claim, claims->len - 1).first > wait)
    claims->len--;
  return claims != NULL && claims->len > 0 ? g_array_index (claims, Claim, claims->len - 1).scales : NULL;
}

/* As in Scalasca, the long-term costs that go through a collective or a barrier are capped like short-term
 * ones, and those of idle threads end at an OpenMP barrier and do not arise after the last region. */
static void
pass_costs_on (Walk *self, const HvEdgeMail *edge)
{
  const double *claimed =
      edge->flags & HV_SYNC_WAITS ? collect_claims (&self->lanes[edge->key.rest], edge->wait) : NULL;
  HvScaleMail costs = {{edge->blame}};

  if (edge->delay == HV_N_DELAYS || edge->excess == 0)
    return;
  for (HvDelay kind = 0; claimed != NULL && kind < HV_N_DELAYS; kind++) {
    double scale = claimed[kind] * (double) edge->stalled / (double) edge->excess;

    costs.scales[kind] = edge->delay > HV_DELAY_LATE_RECEIVER ? MIN (scale, 1) : scale;
  }
  if (edge->delay == HV_DELAY_OMP_BARRIER)
    costs.scales[HV_DELAY_OMP_IDLE] = 0;
  if (claimed != NULL)
    hv_post (self->worker, HV_MAIL_SCALES, edge->cause, &costs, sizeof costs);
  costs.scales[edge->delay] += hv_edge_get_scale (self->worker->replay, edge);
  if (edge->first < edge->end && !(edge->flags & HV_SYNC_END))
    add_claim (&self->lanes[edge->cause], edge->first, costs.scales);
}

static void
add_stretch (Walk *self, HvPathMail stretch)
{
  stretch.key.rest = self->time;
  stretch.next_context = self->next_context;
  if (stretch.key.time < self->time)
    hv_post (self->worker, HV_MAIL_PATH, self->location, &stretch, sizeof stretch);
}

static void
follow_path (Walk *self, const HvEdgeMail *edge)
{
  gint64 end = -edge->key.time;

  if (!(edge->flags & HV_SYNC_WAITS) || edge->key.rest != self->location || edge->wait >= self->n_waits ||
      end > self->time)
    return;
  add_stretch (self, (HvPathMail){{end}, MIN (edge->lead, self->time - end), edge->context, edge->cause});
  self->location = edge->flags & HV_SYNC_START ? HV_NONE : (HvLocationId) edge->cause;
  self->time = end;
  self->n_waits = edge->end;
  self->next_context = (HvContextId) edge->context;
}

/* Takes the item, and then those that only waited for it. */
static void
take_chain (Walk *self, Item *items, Item *item)
{
  while (item != NULL && !item->is_done) {
    item->is_done = TRUE;
    pass_costs_on (self, &item->edge);
    follow_path (self, &item->edge);
    item = item->next > 0 && --items[item->next - 1].n_before == 0 ? &items[item->next - 1] : NULL;
  }
}

/* A wait may end at the very time that it ends another, which then has to go first. */
static void
take_batch (Walk *self, Item *items, guint n)
{
  for (guint i = 0; i < n; i++)
    if (items[i].edge.flags & HV_SYNC_WAITS)
      self->lanes[items[i].edge.key.rest].in_batch = i + 1;
  for (guint i = 0; i < n; i++) {
    guint next = self->lanes[items[i].edge.cause].in_batch;

    if (next > 0 && next != i + 1 && items[next - 1].edge.wait < items[i].edge.end) {
      items[i].next = next;
      items[next - 1].n_before++;
    }
  }
  for (guint i = 0; i < n; i++)
    if (items[i].n_before == 0)
      take_chain (self, items, &items[i]);
  for (guint i = 0; i < n; i++) {
    take_chain (self, items, &items[i]);
    self->lanes[items[i].edge.key.rest].in_batch = 0;
  }
}

/* With the last to enter MPI_Finalize, or else the thread that ends last. */
static void
find_path_end (Walk *self)
{
  const HvReplay *replay = self->worker->replay;

  for (int finalized = TRUE; finalized >= FALSE && self->location == HV_NONE; finalized--)
    for (HvLocationId l = 0; l < replay->n_locations; l++) {
      gint64 end = finalized ? replay->facts[l].finalize_enter : replay->facts[l].extent.to;

      if (end > self->time && replay->locations[l].kind == HV_LOCATION_THREAD) {
        self->location = l;
        self->time = end;
      }
    }
}

gboolean
hv_step_backward (HvWorker *worker, G_GNUC_UNUSED guint32 once, GError **error G_GNUC_UNUSED)
{
  const HvReplay *replay = worker->replay;
  g_autoptr (HvSorted) mail = hv_open_mail (worker, HV_MAIL_EDGES, 0);
  g_autoptr (GArray) batch = g_array_new (FALSE, FALSE, sizeof (Item));
  g_autofree Lane *lanes = g_new0 (Lane, replay->n_locations);
  Walk self = {worker, lanes, HV_NONE, 0, G_MAXINT64, HV_ROOT};
  guint rounds = 0;

  find_path_end (&self);
  for (const HvEdgeMail *edge = hv_sorted_next (mail); edge != NULL && !hv_is_stopped (worker, &rounds);) {
    gint64 time = edge->key.time;

    for (batch->len = 0; edge != NULL && edge->key.time == time; edge = hv_sorted_next (mail))
      g_array_append_vals (batch, &(Item){*edge}, 1);
    take_batch (&self, &g_array_index (batch, Item, 0), batch->len);
  }
  if (self.location != HV_NONE)
    add_stretch (&self, (HvPathMail){{replay->facts[self.location].extent.from}, .cause = HV_NONE});
  for (HvLocationId l = 0; l < replay->n_locations; l++)
    g_clear_pointer (&lanes[l].claims, g_array_unref);
  return TRUE;
}
