/* Groups, and what is built on them: communicators, teams of threads and Cartesian topologies. */
#include "importers/otf2/trace.h"

static const HvOtf2Location *
find_member (const HvOtf2Definitions *definitions, const HvOtf2Group *group, const HvOtf2Group *world,
             guint32 i)
{
  guint64 member = group->members[i];

  if (group->type != OTF2_GROUP_TYPE_COMM_GROUP)
    return hv_otf2_table_find (&definitions->locations, member);
  if (world == NULL || member >= world->n_members)
    return NULL;
  return hv_otf2_table_find (&definitions->locations, world->members[member]);
}

static void
resolve_group (HvOtf2Trace *self, HvOtf2Group *group)
{
  const HvOtf2Group *world = hv_otf2_table_find (&self->definitions.worlds, group->paradigm);
  gboolean holds_ranks = group->type == OTF2_GROUP_TYPE_COMM_GROUP && world == NULL;

  group->ranks = g_new (gint32, group->n_members);
  group->locations = g_new (HvLocationId, group->n_members);
  for (guint32 i = 0; i < group->n_members; i++) {
    const HvOtf2Location *location = find_member (&self->definitions, group, world, i);

    group->locations[i] = location != NULL ? location->location : HV_NONE;
    group->ranks[i] = location != NULL ? location->rank : -1;
    if (holds_ranks && group->members[i] < self->locations->len)
      group->ranks[i] = (gint32) group->members[i];
  }
}

static const HvOtf2Group *
get_peers (const HvOtf2Definitions *definitions, const HvOtf2Group *group)
{
  const HvOtf2Group *world = hv_otf2_table_find (&definitions->worlds, group->paradigm);
  gboolean is_global =
      group->type == OTF2_GROUP_TYPE_COMM_GROUP && (group->flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS);

  return is_global && world != NULL ? world : group;
}

static void
make_rank_set (HvOtf2Group *group)
{
  if (group->rank_set != NULL)
    return;
  group->rank_set = g_hash_table_new (NULL, NULL);
  for (guint32 i = 0; i < group->n_members; i++)
    g_hash_table_add (group->rank_set, GINT_TO_POINTER (group->ranks[i]));
}

static HvCommunicatorId
add_communicator (HvOtf2Trace *self, const HvOtf2Comm *comm, const HvOtf2Group *first,
                  const HvOtf2Group *second)
{
  g_autoptr (GArray) ranks = g_array_new (FALSE, FALSE, sizeof (gint32));
  const char *name = hv_otf2_find_text (&self->definitions, comm->name);
  g_autofree char *stand_in = g_strdup_printf ("Communicator %" G_GUINT64_FORMAT, comm->id);

  if (first->type != OTF2_GROUP_TYPE_COMM_SELF)
    g_array_append_vals (ranks, first->ranks, first->n_members);

  guint32 n_first = comm->is_inter ? ranks->len : 0;
  if (comm->is_inter)
    g_array_append_vals (ranks, second->ranks, second->n_members);
  return hv_writer_add_communicator (self->writer, name[0] != '\0' ? name : stand_in, (gint32 *) ranks->data,
                                     ranks->len, n_first);
}

static gboolean
is_team (const HvOtf2Group *group)
{
  return group->paradigm == OTF2_PARADIGM_OPENMP || group->paradigm == OTF2_PARADIGM_OMPSS;
}

static void
resolve_comm (HvOtf2Trace *self, HvOtf2Comm *comm)
{
  const HvOtf2Definitions *definitions = &self->definitions;
  HvOtf2Group *first = hv_otf2_table_find (&definitions->groups, comm->group_ids[0]);
  HvOtf2Group *second = hv_otf2_table_find (&definitions->groups, comm->group_ids[1]);

  comm->communicator = HV_NONE;
  if (first == NULL || second == NULL) {
    hv_otf2_note_undefined (self->writer, 1, "group");
    return;
  }
  comm->first = first;
  comm->peers[0] = get_peers (definitions, first);
  comm->peers[1] = get_peers (definitions, second);
  if (comm->is_inter)
    make_rank_set (first);

  if (is_team (first) && first->n_members > 1 && first->locations[0] != HV_NONE) {
    comm->master = hv_otf2_get_location (self, first->locations[0]);
    comm->forks = g_array_new (FALSE, FALSE, sizeof (HvOtf2Forks));
  }
  if (!is_team (first) && first->paradigm != OTF2_PARADIGM_PTHREAD &&
      first->paradigm != OTF2_PARADIGM_MEASUREMENT_SYSTEM)
    comm->communicator = add_communicator (self, comm, first, second);
}

static int
compare_masters (gconstpointer a, gconstpointer b)
{
  HvLocationId left = (*(HvOtf2Comm *const *) a)->master->location;
  HvLocationId right = (*(HvOtf2Comm *const *) b)->master->location;

  return (left > right) - (left < right);
}

/* Threads are numbered as they are made, so a master nearly always precedes its workers. Only such pairs
 * count, which rules out circles. */
static void
assign_rounds (HvOtf2Trace *self)
{
  g_autoptr (GPtrArray) teams = g_ptr_array_new ();

  HV_OTF2_FOR_EACH (HvOtf2Comm, comm, &self->definitions.comms)
    if (comm->master != NULL)
      g_ptr_array_add (teams, comm);
  g_ptr_array_sort (teams, compare_masters);

  for (guint i = 0; i < teams->len; i++) {
    const HvOtf2Comm *team = g_ptr_array_index (teams, i);

    for (guint32 member = 1; member < team->first->n_members; member++) {
      HvLocationId id = team->first->locations[member];

      if (id != HV_NONE && id > team->master->location) {
        HvOtf2Location *worker = hv_otf2_get_location (self, id);

        worker->round = MAX (worker->round, team->master->round + 1);
      }
    }
  }
}

void
hv_otf2_define_communicators (HvOtf2Trace *self)
{
  HV_OTF2_FOR_EACH (HvOtf2Group, world, &self->definitions.worlds)
    resolve_group (self, world);
  HV_OTF2_FOR_EACH (HvOtf2Group, group, &self->definitions.groups)
    resolve_group (self, group);
  HV_OTF2_FOR_EACH (HvOtf2Comm, comm, &self->definitions.comms)
    resolve_comm (self, comm);
  assign_rounds (self);
}

typedef struct {
  const HvOtf2Group *members;
  guint32 n_dimensions;
  HvDimension dimensions[G_MAXUINT8];
} Grid;

static gboolean
resolve_grid (const HvOtf2Definitions *definitions, const HvOtf2Topology *topology, Grid *grid)
{
  const HvOtf2Comm *comm = hv_otf2_table_find (&definitions->comms, topology->comm);

  if (comm == NULL || comm->first == NULL)
    return FALSE;
  grid->members = comm->peers[0];
  grid->n_dimensions = topology->n_dimensions;
  for (guint32 i = 0; i < topology->n_dimensions; i++) {
    const HvOtf2Dimension *dimension = hv_otf2_table_find (&definitions->dimensions, topology->dimensions[i]);

    if (dimension == NULL)
      return FALSE;
    grid->dimensions[i] =
        (HvDimension){hv_otf2_find_text (definitions, dimension->name), dimension->size, dimension->periodic};
  }
  return grid->n_dimensions > 0;
}

/* HV_NONE when the point is not one of the grid's. */
static HvLocationId
locate_point (const Grid *grid, const HvOtf2Coordinate *point)
{
  guint32 rank = (guint32) point->id;

  if (rank >= grid->members->n_members || point->n_dimensions != grid->n_dimensions)
    return HV_NONE;
  for (guint32 i = 0; i < grid->n_dimensions; i++)
    if (point->coordinates[i] >= grid->dimensions[i].size)
      return HV_NONE;
  return grid->members->locations[rank];
}

/* Returns how many of the points it placed. */
static guint32
add_topology (HvOtf2Trace *self, const HvOtf2Topology *topology, const HvOtf2Coordinate *points,
              guint32 n_points)
{
  g_autoptr (GArray) locations = g_array_new (FALSE, FALSE, sizeof (HvLocationId));
  g_autoptr (GArray) coordinates = g_array_new (FALSE, FALSE, sizeof (guint32));
  Grid grid;

  if (!resolve_grid (&self->definitions, topology, &grid))
    return 0;
  for (guint32 i = 0; i < n_points; i++) {
    HvLocationId location = locate_point (&grid, &points[i]);

    if (location != HV_NONE) {
      g_array_append_val (locations, location);
      g_array_append_vals (coordinates, points[i].coordinates, grid.n_dimensions);
    }
  }
  if (locations->len > 0)
    hv_writer_add_topology (self->writer,
                            &(HvTopology){hv_otf2_find_text (&self->definitions, topology->name),
                                          grid.n_dimensions, grid.dimensions, locations->len,
                                          (HvLocationId *) locations->data, (guint32 *) coordinates->data});
  return locations->len;
}

void
hv_otf2_define_topologies (HvOtf2Trace *self)
{
  const HvOtf2Coordinate *points = hv_otf2_table_at (&self->definitions.coordinates, 0);
  guint32 n_points = self->definitions.coordinates.items->len;
  guint32 n_placed = 0;

  for (guint32 first = 0, end = 0; first < n_points; first = end) {
    guint64 id = points[first].id >> 32;
    const HvOtf2Topology *topology = hv_otf2_table_find (&self->definitions.topologies, id);

    while (end < n_points && points[end].id >> 32 == id)
      end++;
    if (topology != NULL)
      n_placed += add_topology (self, topology, points + first, end - first);
  }
  if (n_placed < n_points)
    hv_writer_note (self->writer, HV_SEVERITY_INFO, "bad_coordinate", n_points - n_placed,
                    "Coordinates that do not fit their topology were left out.");
}
