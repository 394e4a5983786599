#include "importers/chrome/trace.h"

static int
compare_edges (gconstpointer first, gconstpointer second)
{
  const HvChromeEdge *a = first, *b = second;

  if (a->lane != b->lane)
    return HV_ORDER (a->lane, b->lane);
  return a->family != b->family ? HV_ORDER (a->family, b->family) : HV_ORDER (a->time, b->time);
}

/* Callers come before what they call. */
static int
compare_slices (gconstpointer first, gconstpointer second)
{
  const HvChromeSlice *a = first, *b = second;

  if (a->lane != b->lane)
    return HV_ORDER (a->lane, b->lane);
  if (a->start != b->start)
    return HV_ORDER (a->start, b->start);
  return a->opened != b->opened ? HV_ORDER (a->opened, b->opened) : HV_ORDER (b->end, a->end);
}

static int
compare_rows (gconstpointer first, gconstpointer second)
{
  const HvChromeSlice *a = first, *b = second;

  return a->lane != b->lane ? HV_ORDER (a->lane, b->lane) : HV_ORDER (a->row, b->row);
}

static int
compare_flow_steps (gconstpointer first, gconstpointer second)
{
  const HvChromeFlowStep *a = first, *b = second;

  return a->flow != b->flow ? HV_ORDER (a->flow, b->flow) : HV_ORDER (a->time, b->time);
}

static int
compare_points (gconstpointer first, gconstpointer second)
{
  const HvChromePoint *a = first, *b = second;

  return a->lane != b->lane ? HV_ORDER (a->lane, b->lane) : HV_ORDER (a->time, b->time);
}

/* Frees a process or a lane, which begin with their label. */
static void
free_labelled (gpointer data)
{
  HvChromeLabel *label = data;

  g_free (label->id);
  g_free (label->name);
  g_free (data);
}

void
hv_chrome_trace_init (HvChromeTrace *self, HvWriter *writer)
{
  *self = (HvChromeTrace){
      .writer = writer,
      .processes = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, free_labelled),
      .lanes = g_ptr_array_new_with_free_func (free_labelled),
      .lanes_by_key = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
      .key = g_string_new (NULL),
      .start = G_MAXINT64,
      .end = G_MININT64,
      .edges = hv_sorter_new (writer, sizeof (HvChromeEdge), compare_edges),
      .complete_slices = hv_sorter_new (writer, sizeof (HvChromeSlice), compare_slices),
      .paired_slices = hv_sorter_new (writer, sizeof (HvChromeSlice), compare_slices),
      .placed_slices = hv_sorter_new (writer, sizeof (HvChromeSlice), compare_rows),
      .flow_steps = hv_sorter_new (writer, sizeof (HvChromeFlowStep), compare_flow_steps),
      .points = hv_sorter_new (writer, sizeof (HvChromePoint), compare_points),
  };
}

void
hv_chrome_trace_clear (HvChromeTrace *self)
{
  g_hash_table_unref (self->processes);
  g_ptr_array_unref (self->lanes);
  g_hash_table_unref (self->lanes_by_key);
  g_string_free (self->key, TRUE);
  hv_sorter_free (self->edges);
  hv_sorter_free (self->complete_slices);
  hv_sorter_free (self->paired_slices);
  hv_sorter_free (self->placed_slices);
  hv_sorter_free (self->flow_steps);
  hv_sorter_free (self->points);
}

HvChromeProcess *
hv_chrome_trace_get_process (HvChromeTrace *self, const char *id)
{
  HvChromeProcess *process = g_hash_table_lookup (self->processes, id);

  if (process == NULL) {
    process = g_new0 (HvChromeProcess, 1);
    process->label.id = g_strdup (id);
    g_hash_table_insert (self->processes, process->label.id, process);
  }
  return process;
}

HvChromeLane *
hv_chrome_trace_get_lane (HvChromeTrace *self, const char *process, HvLaneKind kind, const char *thread)
{
  g_string_assign (self->key, process);
  g_string_append_c (self->key, (char) (kind + 1));
  g_string_append (self->key, thread);

  HvChromeLane *lane = g_hash_table_lookup (self->lanes_by_key, self->key->str);
  if (lane == NULL) {
    lane = g_new (HvChromeLane, 1);
    *lane = (HvChromeLane){
        {g_strdup (thread)}, hv_chrome_trace_get_process (self, process), kind, self->lanes->len};
    g_ptr_array_add (self->lanes, lane);
    g_hash_table_insert (self->lanes_by_key, g_strdup (self->key->str), lane);
  }
  return lane;
}
