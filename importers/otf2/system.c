/* The system tree, and each location's process, rank and thread number. */
#include "base/error.h"
#include "importers/otf2/trace.h"

/* A device's streams belong to the process that made its context. */
static HvOtf2LocationGroup *
find_process (HvOtf2Trace *self, const HvOtf2Location *location)
{
  const HvOtf2Table *groups = &self->definitions.location_groups;
  HvOtf2LocationGroup *group = hv_otf2_table_find (groups, location->group);

  if (group == NULL) {
    hv_otf2_note_undefined (self->writer, location->group != OTF2_UNDEFINED_LOCATION_GROUP, "process");
    return &self->orphans;
  }
  if (group->type != OTF2_LOCATION_GROUP_TYPE_ACCELERATOR)
    return group;

  HvOtf2LocationGroup *creator = hv_otf2_table_find (groups, group->creator);
  return creator != NULL ? creator : group;
}

static HvLocationKind
get_kind (const HvOtf2Location *location)
{
  if (location->type == OTF2_LOCATION_TYPE_METRIC)
    return HV_LOCATION_SENSOR;
  return location->type == OTF2_LOCATION_TYPE_ACCELERATOR_STREAM ? HV_LOCATION_GPU : HV_LOCATION_THREAD;
}

/* Returns the size of MPI_COMM_WORLD. */
static gint32
assign_mpi_ranks (HvOtf2Definitions *definitions)
{
  const HvOtf2Group *world = hv_otf2_table_find (&definitions->worlds, OTF2_PARADIGM_MPI);
  gint32 size = world != NULL ? (gint32) world->n_members : 0;

  for (gint32 rank = 0; rank < size; rank++) {
    HvOtf2Location *location = hv_otf2_table_find (&definitions->locations, world->members[rank]);

    if (location == NULL || location->rank >= 0)
      continue;
    location->rank = rank;
    if (location->process->rank < 0)
      location->process->rank = rank;
  }
  return size;
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Sensors come last, so that a process that holds nothing else does not take a rank from a real one. */
static int
compare_processes (gconstpointer a, gconstpointer b)
{
  const HvOtf2Location *left = *(HvOtf2Location *const *) a;
  const HvOtf2Location *right = *(HvOtf2Location *const *) b;
  int order = COMPARE (get_kind (left) == HV_LOCATION_SENSOR, get_kind (right) == HV_LOCATION_SENSOR);

  return order != 0 ? order : COMPARE (left->process->id, right->process->id);
}

static int
compare_for_display (gconstpointer a, gconstpointer b)
{
  const HvOtf2Location *left = *(HvOtf2Location *const *) a;
  const HvOtf2Location *right = *(HvOtf2Location *const *) b;

  if (left->rank != right->rank)
    return COMPARE (left->rank, right->rank);
  if (get_kind (left) != get_kind (right))
    return COMPARE (get_kind (left), get_kind (right));
  return COMPARE (left->id, right->id);
}

/* The id of the first thread of each process. `locations` are in the order of processes. */
static GArray *
list_first_threads (HvOtf2Trace *self)
{
  GArray *ids = g_array_new (FALSE, FALSE, sizeof (guint64));
  const HvOtf2LocationGroup *last = NULL;

  for (guint i = 0; i < self->locations->len; i++) {
    const HvOtf2Location *location = hv_otf2_get_location (self, i);

    if (get_kind (location) == HV_LOCATION_THREAD && location->process != last) {
      g_array_append_val (ids, location->id);
      last = location->process;
    }
  }
  return ids;
}

/* Some versions of TAU list the wrong locations as the ranks of MPI. When there are as many processes as
 * ranks, each must be one. */
static void
repair_world (HvOtf2Trace *self)
{
  HvOtf2Group *world = hv_otf2_table_find (&self->definitions.worlds, OTF2_PARADIGM_MPI);
  g_autoptr (GArray) first_threads = list_first_threads (self);
  g_autoptr (GHashTable) listed = g_hash_table_new (NULL, NULL);

  if (world == NULL || world->n_members != first_threads->len)
    return;
  for (guint32 rank = 0; rank < world->n_members; rank++) {
    const HvOtf2Location *location = hv_otf2_table_find (&self->definitions.locations, world->members[rank]);

    if (location != NULL)
      g_hash_table_add (listed, location->process);
  }
  if (g_hash_table_size (listed) == world->n_members)
    return;
  for (guint32 rank = 0; rank < world->n_members; rank++)
    world->members[rank] = g_array_index (first_threads, guint64, rank);
  hv_writer_note (
      self->writer, HV_SEVERITY_WARNING, "ranks_by_order", world->n_members - g_hash_table_size (listed),
      "Processes are missing from the trace's list of MPI ranks; ranks follow the order of processes.");
}

static void
order_locations (HvOtf2Trace *self)
{
  self->orphans = (HvOtf2LocationGroup){.id = G_MAXUINT64,
                                        .name = OTF2_UNDEFINED_STRING,
                                        .parent = OTF2_UNDEFINED_SYSTEM_TREE_NODE,
                                        .rank = -1,
                                        .node = HV_NONE};
  self->locations = g_ptr_array_new ();
  HV_OTF2_FOR_EACH (HvOtf2Location, location, &self->definitions.locations) {
    location->process = find_process (self, location);
    g_ptr_array_add (self->locations, location);
  }

  g_ptr_array_sort (self->locations, compare_processes);
  repair_world (self);

  gint32 next_rank = assign_mpi_ranks (&self->definitions);
  for (guint i = 0; i < self->locations->len; i++) {
    HvOtf2Location *location = hv_otf2_get_location (self, i);

    if (location->process->rank < 0)
      location->process->rank = next_rank++;
    if (location->rank < 0)
      location->rank = location->process->rank;
  }
  g_ptr_array_sort (self->locations, compare_for_display);
}

/* Few writers declare their hosts; otherwise a host is what is called a node, or what holds processes. */
static gboolean
is_host (const HvOtf2Definitions *definitions, const HvOtf2Node *node)
{
  return hv_otf2_table_find (&definitions->hosts, node->id) != NULL || node->holds_process ||
         g_ascii_strcasecmp (hv_otf2_find_text (definitions, node->class_name), "node") == 0;
}

static void
add_node (HvOtf2Trace *self, HvOtf2Node *node)
{
  const HvOtf2Definitions *definitions = &self->definitions;
  const HvOtf2Node *parent = node->parent != OTF2_UNDEFINED_SYSTEM_TREE_NODE
                                 ? hv_otf2_table_find (&definitions->nodes, node->parent)
                                 : NULL;
  const char *name = hv_otf2_find_text (definitions, node->name);
  const char *class_name = hv_otf2_find_text (definitions, node->class_name);
  HvNodeKind kind = parent == NULL ? HV_NODE_MACHINE : HV_NODE_GROUP;
  g_autofree char *full_name = NULL;

  hv_otf2_note_undefined (self->writer, parent == NULL && node->parent != OTF2_UNDEFINED_SYSTEM_TREE_NODE,
                          "system tree node");
  node->within_host = parent != NULL && parent->within_host;
  if (!node->within_host && is_host (definitions, node)) {
    kind = HV_NODE_HOST;
    node->within_host = TRUE;
  }
  /* Racks, sockets and devices are often named by a bare number. */
  if (name[0] == '\0' || (kind == HV_NODE_GROUP && !g_str_has_prefix (name, class_name)))
    name = full_name = g_strstrip (g_strconcat (class_name, " ", name, NULL));
  node->node = hv_writer_add_node (self->writer, parent != NULL ? parent->node : HV_NONE, kind, name);
}

static HvNodeId
get_process_node (HvOtf2Trace *self, HvOtf2LocationGroup *process)
{
  if (process->node == HV_NONE) {
    const HvOtf2Node *parent = hv_otf2_table_find (&self->definitions.nodes, process->parent);
    const char *name = hv_otf2_find_text (&self->definitions, process->name);
    g_autofree char *stand_in = g_strdup_printf ("Process %d", process->rank);

    process->node = hv_writer_add_node (self->writer, parent != NULL ? parent->node : HV_NONE,
                                        HV_NODE_PROCESS, name[0] != '\0' ? name : stand_in);
  }
  return process->node;
}

static void
add_location (HvOtf2Trace *self, HvOtf2Location *location, gint32 thread)
{
  HvLocation spec = {
      .kind = get_kind (location),
      .name = hv_otf2_find_text (&self->definitions, location->name),
      .rank = location->rank,
      .thread = thread,
  };
  g_autofree char *stand_in = NULL;

  if (spec.kind == HV_LOCATION_SENSOR && location->observed != NULL)
    spec.parent = location->observed->node;
  else
    spec.parent = get_process_node (self, location->process);
  if (spec.name[0] == '\0' && spec.kind == HV_LOCATION_SENSOR)
    spec.name = hv_writer_get_string (self->writer, location->sensor_name);
  if (spec.name[0] == '\0')
    spec.name = stand_in = g_strdup_printf ("Location %" G_GUINT64_FORMAT, location->id);
  location->location = hv_writer_add_location (self->writer, &spec);
}

gboolean
hv_otf2_define_system (HvOtf2Trace *self, GError **error)
{
  HvOtf2Definitions *definitions = &self->definitions;
  g_autoptr (GArray) order =
      hv_otf2_table_order_by_descent (&definitions->nodes, offsetof (HvOtf2Node, parent));

  if (order == NULL) {
    g_autofree char *path = hv_otf2_archive_dup_path (&self->archive, "def");

    return hv_fail_corrupt (error, path, "a node of the system tree is its own ancestor");
  }

  order_locations (self);
  HV_OTF2_FOR_EACH (HvOtf2Location, location, &definitions->locations) {
    HvOtf2Node *node = hv_otf2_table_find (&definitions->nodes, location->process->parent);

    if (node != NULL && get_kind (location) == HV_LOCATION_THREAD && definitions->hosts.items->len == 0)
      node->holds_process = TRUE;
  }
  for (guint i = 0; i < order->len; i++)
    add_node (self, hv_otf2_table_at (&definitions->nodes, g_array_index (order, guint32, i)));

  /* GPU streams are numbered on from the threads of their process. */
  gint32 thread = 0;
  for (guint i = 0; i < self->locations->len; i++) {
    HvOtf2Location *location = hv_otf2_get_location (self, i);

    thread = i > 0 && hv_otf2_get_location (self, i - 1)->rank == location->rank ? thread + 1 : 0;
    add_location (self, location, get_kind (location) == HV_LOCATION_SENSOR ? -1 : thread);
  }
  return TRUE;
}
