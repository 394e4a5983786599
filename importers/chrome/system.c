/* Makes ranks of processes, and locations of the rows of lanes. */
#include "db/labels.h"
#include "importers/chrome/trace.h"
#include "importers/common/scan.h"

#include <string.h>

#define SENSORS_NAME "Sensors"

/* Numbers by their value, and before other ids. */
static int
compare_labels (const HvChromeLabel *a, const HvChromeLabel *b)
{
  gint64 first = G_MAXINT64, second = G_MAXINT64;

  if (a->sort_index != b->sort_index)
    return HV_ORDER (a->sort_index, b->sort_index);
  g_ascii_string_to_signed (a->id, 10, G_MININT64, G_MAXINT64, &first, NULL);
  g_ascii_string_to_signed (b->id, 10, G_MININT64, G_MAXINT64, &second, NULL);
  return first != second ? HV_ORDER (first, second) : strcmp (a->id, b->id);
}

static int
compare_lanes (gconstpointer first, gconstpointer second)
{
  const HvChromeLane *a = *(const HvChromeLane *const *) first;
  const HvChromeLane *b = *(const HvChromeLane *const *) second;

  if (a->process->rank != b->process->rank)
    return HV_ORDER ((guint32) a->process->rank, (guint32) b->process->rank);
  if (a->process != b->process)
    return compare_labels (&a->process->label, &b->process->label);
  return a->kind != b->kind ? HV_ORDER (a->kind, b->kind) : compare_labels (&a->label, &b->label);
}

static HvChromeProcess *
get_process (const GPtrArray *lanes, guint index)
{
  return ((const HvChromeLane *) lanes->pdata[index])->process;
}

static gboolean
begins_process (const GPtrArray *lanes, guint index)
{
  return index == 0 || get_process (lanes, index) != get_process (lanes, index - 1);
}

static gboolean
holds_sensors (const HvChromeTrace *self, const HvChromeProcess *process)
{
  return self->is_own_export && g_strcmp0 (process->label.name, SENSORS_NAME) == 0;
}

/* The 3 of "Rank 3" or "MPI rank 3", or -1. */
static gint32
find_rank_in_name (const HvChromeProcess *process)
{
  const char *at = strcasestr (process->label.name != NULL ? process->label.name : process->label.id, "rank");
  guint64 rank;

  if (at == NULL)
    return -1;
  at += strlen ("rank");
  at += strspn (at, " _-:=");
  return hv_scan_uint (&at, &rank) && rank < G_MAXINT32 ? (gint32) rank : -1;
}

/* By their names when those tell them all apart, and otherwise by their order. */
static void
assign_ranks (const HvChromeTrace *self, const GPtrArray *lanes)
{
  g_autoptr (GHashTable) taken = g_hash_table_new (NULL, NULL);
  gboolean all_named = TRUE;

  for (guint i = 0; i < lanes->len; i++)
    if (begins_process (lanes, i)) {
      HvChromeProcess *process = get_process (lanes, i);

      process->rank = find_rank_in_name (process);
      all_named &= g_hash_table_add (taken, GINT_TO_POINTER (process->rank)) &&
                   (process->rank >= 0 || holds_sensors (self, process));
    }
  for (guint i = 0, n = 0; !all_named && i < lanes->len; i++)
    if (begins_process (lanes, i))
      get_process (lanes, i)->rank = (gint32) n++;
}

static char *
dup_label (const HvChromeLabel *label, const char *what)
{
  if (label->name != NULL)
    return g_strdup (label->name);
  if (*label->id == '\0' || strspn (label->id, "-0123456789") == strlen (label->id))
    return g_strchomp (g_strdup_printf ("%s %s", what, label->id));
  return g_strdup (label->id);
}

static char *
dup_row_name (const HvChromeLane *lane, guint32 row)
{
  static const char *const kinds[] = {"thread", "async", "counters"};
  g_autofree char *name = dup_label (&lane->label, kinds[lane->kind]);

  return row > 0 ? g_strdup_printf ("%s (row %u)", name, row + 1) : g_steal_pointer (&name);
}

static void
add_rows (HvChromeTrace *self, HvChromeLane *lane, HvNodeId process, gint32 *n_threads)
{
  HvLocation location = {process, lane->is_gpu ? HV_LOCATION_GPU : HV_LOCATION_THREAD, NULL,
                         lane->process->rank};

  if (lane->kind == HV_LANE_COUNTERS || holds_sensors (self, lane->process))
    location.kind = HV_LOCATION_SENSOR;
  for (guint32 row = 0; row < lane->n_rows; row++) {
    g_autofree char *name = dup_row_name (lane, row);

    location.name = name;
    location.thread = location.kind == HV_LOCATION_SENSOR ? -1 : (*n_threads)++;
    lane->first_location = hv_writer_add_location (self->writer, &location) - row;
  }
}

void
hv_chrome_trace_add_locations (HvChromeTrace *self)
{
  g_autoptr (GPtrArray) lanes = g_ptr_array_new ();
  HvNodeId machine = hv_writer_add_node (self->writer, HV_NONE, HV_NODE_MACHINE, "machine");
  HvNodeId process = HV_NONE;
  gint32 n_threads = 0;

  for (guint i = 0; i < self->lanes->len; i++)
    if (((const HvChromeLane *) self->lanes->pdata[i])->n_rows > 0)
      g_ptr_array_add (lanes, self->lanes->pdata[i]);
  g_ptr_array_sort (lanes, compare_lanes);
  assign_ranks (self, lanes);
  if (!self->is_own_export)
    hv_writer_label_by_name (self->writer);
  g_ptr_array_sort (lanes, compare_lanes);

  for (guint i = 0; i < lanes->len; i++) {
    if (begins_process (lanes, i)) {
      g_autofree char *name = dup_label (&get_process (lanes, i)->label, "process");

      process = hv_writer_add_node (self->writer, machine, HV_NODE_PROCESS, name);
      n_threads = 0;
    }
    add_rows (self, lanes->pdata[i], process, &n_threads);
  }
}
