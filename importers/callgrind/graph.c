/* Joins the parts into one call graph, and gives each thread's costs to it. */
#include "importers/callgrind/profile.h"

#include "db/graph/graph.h"
#include "importers/common/ranks.h"

#include <math.h>
#include <string.h>

/* The function that hpcview's own export puts above all others. */
#define EXPORTED_ROOT "<all>"
/* In the place of an event: the number of calls. */
#define CALLS HV_NONE

typedef struct {
  HvCallgrindProfile *profile;
  HvGraph *graph;
  HvNumbering *functions; /* object, file, name */
  HvNumbering *nodes;     /* function, suffix, whether it is nested; the graph's id is one more */
  HvNumbering *lines;     /* node, file, line */
  HvNumbering *calls;     /* caller, callee, file, line */
  GArray *first_lines;    /* guint32, by function */
  GArray *weights;        /* double, by call */
  guint32 *node_of_name;  /* HV_NONE until it is needed */
  GPtrArray *items;       /* for each part, an array with each row's call or line */
  gboolean has_calls;
  gboolean has_inner_calls;
} Builder;

/* The parts of one thread. */
typedef struct {
  guint first;
  guint end;
} Thread;

static void
builder_clear (Builder *self)
{
  hv_graph_free (self->graph);
  hv_numbering_free (self->functions);
  hv_numbering_free (self->nodes);
  hv_numbering_free (self->lines);
  hv_numbering_free (self->calls);
  g_array_unref (self->first_lines);
  g_array_unref (self->weights);
  g_free (self->node_of_name);
  g_ptr_array_unref (self->items);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Builder, builder_clear)

static const HvCallgrindPart *
get_part (const Builder *self, guint index)
{
  return self->profile->parts->pdata[index];
}

static gint
compare_parts (gconstpointer first, gconstpointer second)
{
  const HvCallgrindPart *a = *(const HvCallgrindPart *const *) first;
  const HvCallgrindPart *b = *(const HvCallgrindPart *const *) second;

  if (a->run != b->run)
    return a->run < b->run ? -1 : 1;
  return (a->thread > b->thread) - (a->thread < b->thread);
}

static GArray *
list_threads (GPtrArray *parts)
{
  GArray *threads = g_array_new (FALSE, FALSE, sizeof (Thread));

  g_ptr_array_sort (parts, compare_parts);
  for (Thread thread = {0}; thread.end < parts->len; thread.first = thread.end) {
    while (thread.end < parts->len &&
           compare_parts (&parts->pdata[thread.first], &parts->pdata[thread.end]) == 0)
      thread.end++;
    g_array_append_val (threads, thread);
  }
  return threads;
}

static guint32
find_node (Builder *self, guint32 index)
{
  const HvCallgrindName *name = &g_array_index (self->profile->names, HvCallgrindName, index);

  if (self->node_of_name[index] == HV_NONE) {
    guint32 function = hv_numbering_add (self->functions, (HvTuple){{name->object, name->file, name->name}});

    g_array_set_size (self->first_lines, hv_numbering_get_size (self->functions));
    self->node_of_name[index] =
        1 + hv_numbering_add (self->nodes, (HvTuple){{function, name->suffix, name->nested}});
  }
  return self->node_of_name[index];
}

static guint32
find_caller (Builder *self, guint32 index)
{
  HvStringId name = g_array_index (self->profile->names, HvCallgrindName, index).name;

  if (self->profile->from_hpcview &&
      g_str_equal (hv_writer_get_string (self->profile->writer, name), EXPORTED_ROOT))
    return HV_GRAPH_ROOT;
  return find_node (self, index);
}

static guint32
get_function (const Builder *self, guint32 node)
{
  return hv_numbering_get_key (self->nodes, node - 1)->parts[0];
}

static guint32
add_call (Builder *self, HvTuple call, double weight)
{
  guint32 id = hv_numbering_add (self->calls, call);

  g_array_set_size (self->weights, hv_numbering_get_size (self->calls));
  g_array_index (self->weights, double, id) += weight;
  return id;
}

/* Where calls enter it, or where none does, its first line with a cost. */
static void
offer_first_line (Builder *self, guint32 node, guint32 line)
{
  guint32 *first = &g_array_index (self->first_lines, guint32, get_function (self, node));

  if (line != 0 && (*first == 0 || line < *first))
    *first = line;
}

static guint32
add_row (Builder *self, const HvCallgrindRow *row)
{
  if (row->callee == HV_NONE)
    return hv_numbering_add (self->lines, (HvTuple){{find_node (self, row->function), row->file, row->line}});

  guint32 caller = find_caller (self, row->function);
  guint32 callee = find_node (self, row->callee);

  offer_first_line (self, callee, row->callee_line);
  self->has_calls = TRUE;
  self->has_inner_calls |= caller != HV_GRAPH_ROOT;
  return add_call (self, (HvTuple){{caller, callee, row->file, row->line}}, 0);
}

static void
add_part (Builder *self, const HvCallgrindPart *part)
{
  guint32 *items = g_new0 (guint32, part->rows->len + 1);

  for (guint r = 0; r < part->rows->len; r++)
    items[r] = add_row (self, &g_array_index (part->rows, HvCallgrindRow, r));
  g_ptr_array_add (self->items, items);
}

/* Adds what a thread has of one event to arrays by line and by call. */
static void
gather (const Builder *self, Thread thread, guint32 event, double *lines, double *calls)
{
  for (guint p = thread.first; p < thread.end; p++) {
    const HvCallgrindPart *part = get_part (self, p);
    const HvCallgrindRow *rows = &g_array_index (part->rows, HvCallgrindRow, 0);
    const guint32 *items = self->items->pdata[p];
    gsize n_columns = part->events->len;

    for (guint r = 0; event == CALLS && r < part->rows->len; r++)
      if (rows[r].callee != HV_NONE)
        calls[items[r]] += rows[r].n_calls;
    for (guint column = 0; column < n_columns; column++)
      for (guint r = 0; g_array_index (part->events, guint32, column) == event && r < part->rows->len; r++)
        (rows[r].callee != HV_NONE ? calls : lines)[items[r]] +=
            g_array_index (part->costs, double, r *n_columns + column);
  }
}

/* By node: whether the thread ran it, though no other function called it there. */
static guint8 *
find_starts (const Builder *self, Thread thread)
{
  guint32 n = hv_numbering_get_size (self->nodes) + 1;
  g_autofree guint8 *called = g_new0 (guint8, n);
  guint8 *starts = g_new0 (guint8, n);

  for (guint p = thread.first; p < thread.end; p++)
    for (guint r = 0; r < get_part (self, p)->rows->len; r++) {
      gboolean is_call = g_array_index (get_part (self, p)->rows, HvCallgrindRow, r).callee != HV_NONE;
      guint32 item = ((const guint32 *) self->items->pdata[p])[r];
      const guint32 *key = hv_numbering_get_key (is_call ? self->calls : self->lines, item)->parts;

      starts[key[0]] = TRUE;
      if (is_call && key[0] != key[1])
        called[key[1]] = TRUE;
    }
  for (guint32 node = 0; node < n; node++)
    starts[node] &= node != HV_GRAPH_ROOT && !called[node];
  return starts;
}

/* A call from the root costs what its callee spends. */
static void
fill_in_starts (Builder *self, const guint8 *starts, const double *lines, double *calls)
{
  guint32 n_nodes = hv_numbering_get_size (self->nodes) + 1;
  g_autofree double *spent = g_new0 (double, n_nodes);

  for (guint32 i = 0; i < hv_numbering_get_size (self->lines); i++)
    spent[hv_numbering_get_key (self->lines, i)->parts[0]] += lines[i];
  for (guint32 i = 0; i < hv_numbering_get_size (self->calls); i++) {
    const guint32 *key = hv_numbering_get_key (self->calls, i)->parts;

    spent[key[0]] += key[0] != key[1] ? calls[i] : 0;
  }
  for (guint32 node = 1; node < n_nodes; node++)
    if (starts[node])
      calls[add_call (self, (HvTuple){{HV_GRAPH_ROOT, node}}, 0)] = spent[node];
}

/* The values by line, and after them those by call. */
static double *
dup_values (Builder *self, Thread thread, guint32 event, const guint8 *starts)
{
  guint32 n_lines = hv_numbering_get_size (self->lines);
  double *values = g_new0 (double, (gsize) n_lines + hv_numbering_get_size (self->calls) + 1);

  gather (self, thread, event, values, values + n_lines);
  if (event != CALLS)
    fill_in_starts (self, starts, values, values + n_lines);
  return values;
}

/* Adds the calls from the root, and weighs all calls by the first event. */
static void
weigh_calls (Builder *self, Thread thread)
{
  g_autofree guint8 *starts = find_starts (self, thread);

  for (guint32 node = 1; node <= hv_numbering_get_size (self->nodes); node++)
    if (starts[node])
      add_call (self, (HvTuple){{HV_GRAPH_ROOT, node}}, 0);

  guint32 event = g_array_index (get_part (self, thread.first)->events, guint32, 0);
  g_autofree double *values = dup_values (self, thread, event, starts);

  for (guint32 i = 0; i < self->weights->len; i++)
    g_array_index (self->weights, double, i) += fabs (values[hv_numbering_get_size (self->lines) + i]);
}

static HvFunctionId
add_function (Builder *self, guint32 function)
{
  HvWriter *writer = self->profile->writer;
  const guint32 *key = hv_numbering_get_key (self->functions, function)->parts;
  HvGroup group = hv_group_guess (hv_writer_get_string (writer, key[2]),
                                  hv_writer_get_string (writer, key[0]), NULL, NULL);

  return hv_writer_add_function (writer,
                                 &(HvFunction){.name = key[2],
                                               .file = key[1],
                                               .module = key[0],
                                               .line = g_array_index (self->first_lines, guint32, function),
                                               .group = group});
}

static void
fill_graph (Builder *self)
{
  for (guint32 i = 0; i < hv_numbering_get_size (self->lines); i++) {
    const guint32 *key = hv_numbering_get_key (self->lines, i)->parts;

    if (key[1] == hv_numbering_get_key (self->functions, get_function (self, key[0]))->parts[1] &&
        !self->has_calls)
      offer_first_line (self, key[0], key[2]);
  }
  for (guint32 i = 0; i < hv_numbering_get_size (self->nodes); i++) {
    const guint32 *key = hv_numbering_get_key (self->nodes, i)->parts;

    hv_graph_add_node (self->graph, add_function (self, key[0]), key[2] != 0);
  }
  for (guint32 i = 0; i < hv_numbering_get_size (self->lines); i++) {
    const guint32 *key = hv_numbering_get_key (self->lines, i)->parts;

    hv_graph_add_line (self->graph, &(HvGraphLine){key[0], key[1], key[2]});
  }
  for (guint32 i = 0; i < hv_numbering_get_size (self->calls); i++) {
    const guint32 *key = hv_numbering_get_key (self->calls, i)->parts;

    hv_graph_add_call (self->graph, &(HvGraphCall){key[0], key[1], key[2], key[3],
                                                   g_array_index (self->weights, double, i)});
  }
}

static HvMetricId
add_visits (const Builder *self)
{
  for (guint i = 0; i < self->profile->events->len; i++)
    if (g_str_equal (((HvCallgrindEvent *) self->profile->events->pdata[i])->name, "visits"))
      return HV_NONE;
  if (!self->has_calls || self->profile->calls_uncounted)
    return HV_NONE;
  return hv_writer_add_metric (self->profile->writer,
                               &(HvMetric){"visits", .description = "Number of calls", .parent = HV_NONE});
}

static gboolean
add_values (Builder *self, const GArray *threads, GError **error)
{
  HvWriter *writer = self->profile->writer;
  g_autofree HvMetricId *metrics = hv_callgrind_add_metrics (self->profile, self->has_calls);
  HvMetricId visits = add_visits (self);
  g_autoptr (HvRanks) ranks = hv_ranks_new (writer);
  g_autoptr (HvValueSink) sink = hv_value_sink_new (writer);
  guint32 n_lines = hv_numbering_get_size (self->lines);

  hv_job_begin (hv_writer_get_job (writer), "Unfolding the call graph", threads->len);
  for (guint t = 0; t < threads->len; t++) {
    Thread thread = g_array_index (threads, Thread, t);
    const HvCallgrindPart *part = get_part (self, thread.first);
    HvLocationId location =
        hv_ranks_add (ranks, &(HvRankThread){.rank = (gint32) part->run, .thread = (gint32) part->thread});
    g_autofree guint8 *starts = find_starts (self, thread);
    g_autofree double *counts = dup_values (self, thread, CALLS, starts);

    if (visits != HV_NONE)
      hv_graph_add_values (self->graph, sink, visits, location,
                           &(HvGraphValues){.call_own = counts + n_lines});
    for (guint i = 0; i < self->profile->counted->len; i++) {
      g_autofree double *values =
          dup_values (self, thread, g_array_index (self->profile->counted, guint32, i), starts);

      hv_graph_add_values (self->graph, sink, metrics[i], location,
                           &(HvGraphValues){self->has_calls ? values + n_lines : NULL, .line_own = values});
      if (!hv_writer_check (writer, error))
        return FALSE;
    }
    hv_job_advance (hv_writer_get_job (writer), 1);
  }
  return TRUE;
}

gboolean
hv_callgrind_write (HvCallgrindProfile *profile, GError **error)
{
  g_autoptr (GArray) threads = list_threads (profile->parts);
  g_auto (Builder) self = {
      .profile = profile,
      .graph = hv_graph_new (),
      .functions = hv_numbering_new (),
      .nodes = hv_numbering_new (),
      .lines = hv_numbering_new (),
      .calls = hv_numbering_new (),
      .first_lines = g_array_new (FALSE, TRUE, sizeof (guint32)),
      .weights = g_array_new (FALSE, TRUE, sizeof (double)),
      .node_of_name = g_new (guint32, profile->names->len + 1),
      .items = g_ptr_array_new_with_free_func (g_free),
  };

  memset (self.node_of_name, 0xff, profile->names->len * sizeof *self.node_of_name);
  for (guint p = 0; p < profile->parts->len; p++)
    add_part (&self, get_part (&self, p));
  for (guint t = 0; t < threads->len; t++)
    weigh_calls (&self, g_array_index (threads, Thread, t));
  fill_graph (&self);

  gboolean is_estimate =
      hv_graph_unfold (self.graph, profile->writer, (guint64) threads->len * profile->counted->len);
  hv_writer_set_call_paths (profile->writer, !self.has_inner_calls ? HV_PATHS_UNKNOWN
                                             : is_estimate         ? HV_PATHS_ESTIMATED
                                                                   : HV_PATHS_MEASURED);
  return add_values (&self, threads, error);
}
