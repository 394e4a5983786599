/* Only each location's innermost frame travels. */
#include "remote/queries.h"

typedef struct {
  HvDb *db;
  HvLocationSet *locations;
  gint64 time;
  HvStacks *stacks;
} StacksCall;

static void
ask_stacks (HvWire *wire, gpointer data)
{
  StacksCall *call = data;

  hv_wire_db (wire, &call->db);
  hv_wire_locations (wire, &call->locations);
  hv_wire_int64 (wire, &call->time);
}

static gboolean
read_stacks (gpointer data, GCancellable *cancellable, GError **error)
{
  StacksCall *call = data;

  call->stacks = hv_stacks_new (call->db, call->locations, call->time, cancellable, error);
  return call->stacks != NULL;
}

static void
wire_stacks (HvWire *wire, gpointer data)
{
  StacksCall *call = data;
  const HvStacks *sent = call->stacks;
  guint32 n = sent != NULL ? sent->branches[0].n_locations : 0;

  hv_wire_count (wire, &n, sizeof (HvLocationId) + sizeof (HvContextId));

  g_autofree HvLocationId *locations = g_new0 (HvLocationId, n);
  g_autofree HvContextId *frames = g_new0 (HvContextId, n);
  for (guint32 b = 0, i = 0; sent != NULL && b < sent->n_branches; b++)
    for (guint32 k = 0; k < sent->branches[b].n_here; k++, i++) {
      locations[i] = sent->branches[b].locations[k];
      frames[i] = sent->branches[b].context;
    }
  hv_wire_steps (wire, locations, n, hv_wire_count_ids (wire, HV_ID_LOCATION));
  hv_wire_steps (wire, frames, n, hv_wire_count_ids (wire, HV_ID_DB_CONTEXT));
  if (hv_wire_has_read (wire))
    call->stacks = hv_stacks_merge (call->db, call->time, locations, frames, n);
}

static void
clear_stacks (gpointer data)
{
  g_clear_pointer (&((StacksCall *) data)->stacks, hv_stacks_free);
}

const HvProcedure hv_stacks_procedure = {"stacks",    sizeof (StacksCall), ask_stacks,
                                         read_stacks, wire_stacks,         clear_stacks};

HvStacks *
hv_fetch_stacks (HvDb *db, const HvLocationSet *locations, gint64 time, GCancellable *cancellable,
                 GError **error)
{
  StacksCall call = {db, (HvLocationSet *) locations, time};

  hv_procedure_run (&hv_stacks_procedure, db, &call, cancellable, error);
  return call.stacks;
}
