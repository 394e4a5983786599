/* Which locations a rank of a team reads. */
#include "importers/otf2/trace.h"

/* What a location costs before its first event, in events. */
#define LOCATION_WEIGHT 1000

/* For each location, the last one that must be read with it: a process stays whole, since its threads pass
 * tasks to each other, and so does a team of threads, whose workers take their call paths from the master. */
static HvLocationId *
find_ties (const HvOtf2Trace *self)
{
  guint n = self->locations->len;
  HvLocationId *last = g_new (HvLocationId, n);

  for (HvLocationId id = 0; id < n; id++)
    last[id] = id + (id + 1 < n &&
                     hv_otf2_get_location (self, id + 1)->rank == hv_otf2_get_location (self, id)->rank);
  HV_OTF2_FOR_EACH (HvOtf2Comm, team, &self->definitions.comms)
    for (guint32 i = 0; team->master != NULL && i < team->first->n_members; i++) {
      HvLocationId member = team->first->locations[i], master = team->master->location;

      if (member != HV_NONE)
        last[MIN (member, master)] = MAX (last[MIN (member, master)], MAX (member, master));
    }
  return last;
}

HvTeamShare
hv_otf2_choose_share (const HvOtf2Trace *self)
{
  guint n = self->locations->len;
  g_autofree HvLocationId *last = find_ties (self);
  g_autofree HvLocationId *starts = g_new (HvLocationId, (gsize) n + 1);
  g_autofree guint64 *weights = g_new0 (guint64, n);
  gsize n_groups = 0;

  for (HvLocationId id = 0, end = 0; id < n; id++) {
    if (id == end)
      starts[n_groups++] = id;
    end = MAX (end, last[id] + 1);
    weights[n_groups - 1] += hv_otf2_get_location (self, id)->files.events.n + LOCATION_WEIGHT;
  }
  starts[n_groups] = n;

  HvTeamShare groups = hv_team_divide (hv_writer_get_team (self->writer), n_groups, weights);
  return (HvTeamShare){starts[groups.first], starts[groups.end]};
}
