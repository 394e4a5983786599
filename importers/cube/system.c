#include "importers/cube/import-private.h"

#include <string.h>

typedef struct {
  guint32 place;
  guint32 id;
  guint32 process;    /* the place of its group, or of the process that uses its device */
  gboolean on_device; /* numbered after the process's own threads */
  gint32 rank;
  gint32 thread;
  HvLocationId location;
} Entry;

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int
compare_for_display (const void *left, const void *right)
{
  const Entry *a = left, *b = right;

  if (a->rank != b->rank)
    return COMPARE (a->rank, b->rank);
  if (a->process != b->process)
    return COMPARE (a->process, b->process);
  if (a->on_device != b->on_device)
    return COMPARE (a->on_device, b->on_device);
  return a->thread != b->thread && !a->on_device ? COMPARE (a->thread, b->thread) : COMPARE (a->id, b->id);
}

static int
compare_ids (const void *left, const void *right)
{
  return COMPARE (((const Entry *) left)->id, ((const Entry *) right)->id);
}

static gboolean
has_type (const HvCubePlace *place, const char *prefix)
{
  return place->type != NULL && g_str_has_prefix (place->type, prefix);
}

static gint32
get_rank (const HvCubePlace *place, guint32 fallback)
{
  gint64 rank = place->rank != NULL ? g_ascii_strtoll (place->rank, NULL, 10) : -1;

  return (gint32) (rank >= 0 && rank < G_MAXINT32 / 2 ? rank : fallback % (G_MAXINT32 / 2));
}

/* For each group: itself, or for a device the process that it names as its creator. */
static guint32 *
find_processes (const HvCubeReport *report)
{
  g_autoptr (GHashTable) by_name = g_hash_table_new (g_str_hash, g_str_equal);
  guint32 *processes = g_new (guint32, report->places->len);

  for (guint32 i = 0; i < report->places->len; i++) {
    const HvCubePlace *place = hv_cube_place (report, i);

    if (place->level == HV_CUBE_GROUP && !has_type (place, "accelerator") && place->name != NULL)
      g_hash_table_insert (by_name, (gpointer) place->name, GUINT_TO_POINTER (i + 1));
  }
  for (guint32 i = 0; i < report->places->len; i++) {
    const HvCubePlace *place = hv_cube_place (report, i);
    const char *creator = has_type (place, "accelerator") ? place->creator : NULL;
    guint32 found = creator != NULL ? GPOINTER_TO_UINT (g_hash_table_lookup (by_name, creator)) : 0;

    processes[i] = found > 0 ? found - 1 : i;
  }
  return processes;
}

/* Score-P repeats the class in the name: "node jwc07n106". */
static const char *
get_node_name (const HvCubePlace *place, HvNodeKind kind)
{
  if (place->name == NULL)
    return "";
  if ((kind == HV_NODE_HOST || kind == HV_NODE_MACHINE) && place->type != NULL &&
      g_str_has_prefix (place->name, place->type)) {
    const char *rest = place->name + strlen (place->type);

    if (rest[0] == ' ' && !g_ascii_isdigit (rest[1]))
      return rest + 1;
  }
  return place->name;
}

/* Returns the node of each place that has one. Where no class says which level is the host, it is the one
 * that holds processes. */
static HvNodeId *
add_nodes (HvCubeImport *self, const guint32 *processes)
{
  guint32 n = self->report->places->len;
  HvNodeId *nodes = g_new0 (HvNodeId, n);
  g_autofree gboolean *holds_processes = g_new0 (gboolean, n);
  g_autofree gboolean *in_host = g_new0 (gboolean, n);

  for (guint32 i = 0; i < n; i++) {
    const HvCubePlace *place = hv_cube_place (self->report, i);

    if (place->level == HV_CUBE_GROUP && place->parent != HV_NONE && !has_type (place, "metric"))
      holds_processes[place->parent] = TRUE;
  }
  for (guint32 i = 0; i < n; i++) {
    const HvCubePlace *place = hv_cube_place (self->report, i);
    gboolean is_root = place->parent == HV_NONE;
    HvNodeKind kind = is_root ? HV_NODE_MACHINE : HV_NODE_GROUP;

    if (place->level == HV_CUBE_LOCATION || processes[i] != i)
      continue;
    if (place->level == HV_CUBE_GROUP)
      kind = HV_NODE_PROCESS;
    else if ((is_root || !in_host[place->parent]) &&
             (g_strcmp0 (place->type, "node") == 0 || (holds_processes[i] && !is_root)))
      kind = HV_NODE_HOST;
    in_host[i] = kind == HV_NODE_HOST || (!is_root && in_host[place->parent]);
    nodes[i] = hv_writer_add_node (self->writer, is_root ? HV_NONE : nodes[place->parent], kind,
                                   get_node_name (place, kind));
  }
  return nodes;
}

static GArray *
list_locations (const HvCubeReport *report, const guint32 *processes)
{
  GArray *entries = g_array_new (FALSE, FALSE, sizeof (Entry));

  for (guint32 i = 0; i < report->places->len; i++) {
    const HvCubePlace *place = hv_cube_place (report, i);

    if (place->level != HV_CUBE_LOCATION)
      continue;

    guint32 process = processes[place->parent];
    Entry entry = {
        .place = i,
        .id = place->id,
        .process = process,
        .on_device = process != place->parent,
        .rank = get_rank (hv_cube_place (report, process), hv_cube_place (report, process)->id),
        .thread = get_rank (place, i - place->parent - 1),
    };
    g_array_append_val (entries, entry);
  }
  g_array_sort (entries, compare_for_display);
  return entries;
}

static HvLocationKind
get_location_kind (const HvCubePlace *place)
{
  if (has_type (place, "metric"))
    return HV_LOCATION_SENSOR;
  return has_type (place, "gpu") || has_type (place, "accelerator") ? HV_LOCATION_GPU : HV_LOCATION_THREAD;
}

/* Scalasca pads a run with processes and threads of this name, to fill a Blue Gene partition or to give all
 * ranks as many threads. They would count as idle in every mean. */
static gboolean
is_padding (const HvCubeReport *report, const HvCubePlace *location)
{
  const char *names[] = {location->name, hv_cube_place (report, location->parent)->name};

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    if (names[i] != NULL && strstr (names[i], "VOID") != NULL)
      return TRUE;
  return FALSE;
}

static void
add_topology (HvCubeImport *self, const HvCubeTopology *source, guint number, const HvLocationId *of_place)
{
  guint32 n_dimensions = source->dimensions->len;
  HvDimension *dimensions = (HvDimension *) source->dimensions->data;
  g_autoptr (GArray) locations = g_array_new (FALSE, FALSE, sizeof (HvLocationId));
  g_autoptr (GArray) coordinates = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autofree char *fallback_name = g_strdup_printf ("Topology %u", number);

  for (guint32 i = 0; n_dimensions > 0 && i < source->places->len; i++) {
    guint32 place = hv_cube_find (self->report->location_ids, g_array_index (source->places, guint32, i));
    const guint32 *point = &g_array_index (source->coordinates, guint32, (gsize) i * n_dimensions);
    gboolean fits = place != HV_NONE;

    for (guint32 d = 0; d < n_dimensions; d++)
      fits = fits && point[d] < dimensions[d].size;
    if (fits) {
      g_array_append_val (locations, of_place[place]);
      g_array_append_vals (coordinates, point, n_dimensions);
    }
  }
  if (locations->len < source->places->len)
    hv_writer_note (self->writer, HV_SEVERITY_INFO, "topology_points_skipped",
                    source->places->len - locations->len,
                    "Points of a topology lie outside its grid or name no location, and are left out.");
  if (locations->len == 0)
    return;
  for (guint32 d = 0; d < n_dimensions; d++)
    if (dimensions[d].name == NULL)
      dimensions[d].name = "";
  hv_writer_add_topology (self->writer,
                          &(HvTopology){source->name != NULL ? source->name : fallback_name, n_dimensions,
                                        dimensions, locations->len, (HvLocationId *) locations->data,
                                        (guint32 *) coordinates->data});
}

void
hv_cube_define_system (HvCubeImport *self)
{
  const HvCubeReport *report = self->report;
  g_autofree guint32 *processes = find_processes (report);
  g_autofree HvNodeId *nodes = add_nodes (self, processes);
  g_autoptr (GArray) list = list_locations (report, processes);
  g_autofree HvLocationId *of_place = g_new (HvLocationId, report->places->len);
  Entry *entries = (Entry *) list->data;

  for (guint32 i = 0; i < list->len; i++) {
    Entry *entry = &entries[i];
    const HvCubePlace *place = hv_cube_place (report, entry->place);

    if (entry->on_device && i > 0 && entries[i - 1].process == entry->process)
      entry->thread = entries[i - 1].thread + 1;
    entry->location = of_place[entry->place] = hv_writer_add_location (
        self->writer, &(HvLocation){nodes[entry->process], get_location_kind (place),
                                    place->name != NULL ? place->name : "", entry->rank, entry->thread,
                                    !is_padding (report, place)});
  }
  g_array_sort (list, compare_ids);
  self->n_columns = list->len;
  self->columns = g_new (HvCubeColumn, list->len);
  for (guint32 i = 0; i < list->len; i++)
    self->columns[i] = (HvCubeColumn){entries[i].place, entries[i].rank, entries[i].location};

  for (guint i = 0; i < report->topologies->len; i++)
    add_topology (self, &g_array_index (report->topologies, HvCubeTopology, i), i + 1, of_place);
}
