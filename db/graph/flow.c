/* Lets one metric of one location flow through the unfolded tree.
 *
 * At each node, callers first, what it spends on its lines and calls is dealt out to its unfolded frames in
 * proportion to what flows into them. Whole numbers are dealt out whole, so that every sum closes. */
#include "db/graph/graph-private.h"

#include <math.h>
#include <string.h>

typedef struct {
  const HvGraph *graph;
  const HvGraphValues *values;
  HvValueSink *sink;
  HvMetricId metric;
  HvLocationId location;
  gboolean whole;

  /* By frame: */
  double *inflow; /* its part of its call's cost; then, without what lies in the frame itself */
  double *inclusive;

  /* Scratch, each with room for all frames and lines: */
  double *weights;
  double *shares;
  double *left;
  double *parts;
} Flow;

static double
get_or_zero (const double *values, guint32 n, guint32 index)
{
  return values != NULL && index < n ? values[index] : 0;
}

static double
get_inclusive (const Flow *self, guint32 call)
{
  return get_or_zero (self->values->call_inclusive, self->graph->n_given_calls, call);
}

static double
get_own (const Flow *self, guint32 call)
{
  return get_or_zero (self->values->call_own, self->graph->n_given_calls, call);
}

static double
sum_positive (const double *values, guint32 n)
{
  double sum = 0;

  for (guint32 i = 0; i < n; i++)
    sum += MAX (values[i], 0);
  return sum;
}

/* Divides `amount` by the weights that are above 0. FALSE when there is none. */
static gboolean
apportion (const Flow *self, double amount, const double *weights, guint32 n, double *out)
{
  double sum = sum_positive (weights, n);
  double passed = 0;
  double dealt = 0;

  for (guint32 i = 0; sum > 0 && i < n; i++) {
    passed += MAX (weights[i], 0);

    double due = passed == sum ? amount : passed * (amount / sum);
    due = self->whole ? round (due) : due;
    out[i] = amount == sum ? MAX (weights[i], 0) : due - dealt;
    dealt = due;
  }
  return sum > 0;
}

/* The same by a value of each of `frames`. Where none has any, the weightiest takes all. */
static void
apportion_to_frames (Flow *self, double amount, const double *by, const guint32 *frames, guint32 n,
                     double *out)
{
  for (guint32 i = 0; i < n; i++)
    self->weights[i] = by[frames[i]];
  if (apportion (self, amount, self->weights, n, out))
    return;
  memset (out, 0, n * sizeof *out);
  out[hv_graph_find_weightiest (self->graph, frames, n)] = amount;
}

/* What the tree has below a frame of the call. Of a call that closes a cycle, the rest is elsewhere. */
static double
get_passing (const Flow *self, guint32 call)
{
  if (self->values->call_inclusive == NULL || hv_graph_closes_cycle (self->graph, call))
    return get_own (self, call);
  return get_inclusive (self, call);
}

/* Gives a frame `parts` of its node's lines and then of its calls. */
static void
spend (Flow *self, guint32 frame, guint32 n_lines, guint32 n_calls, const double *parts)
{
  const HvGraphFrame *about = hv_graph_get_frame (self->graph, frame);

  for (guint32 i = 0; i < n_lines; i++)
    hv_value_sink_add (self->sink, self->metric,
                       g_array_index (self->graph->line_contexts, HvContextId, about->first_line + i),
                       self->location, parts[i]);
  for (guint32 i = 0; i < n_calls; i++)
    self->inflow[about->first_child + i] = parts[n_lines + i];
}

/* Each frame takes its share from all that is left, and the last one takes the rest. So each frame gets as
 * much as flows into it, and each line and call is dealt out in full. */
static void
deal_out (Flow *self, guint32 node)
{
  const HvGraph *graph = self->graph;
  const guint32 *frames = hv_buckets_get (&graph->open_by_node, node);
  guint32 n_frames = hv_buckets_count (&graph->open_by_node, node);
  guint32 n_lines = hv_buckets_count (&graph->lines_by_node, node);
  guint32 n_calls = hv_buckets_count (&graph->calls_by_caller, node);
  guint32 n = n_lines + n_calls;

  for (guint32 i = 0; i < n_lines; i++)
    self->left[i] = get_or_zero (self->values->line_own, graph->lines->len,
                                 hv_buckets_get (&graph->lines_by_node, node)[i]);
  for (guint32 i = 0; i < n_calls; i++)
    self->left[n_lines + i] = get_passing (self, hv_buckets_get (&graph->calls_by_caller, node)[i]);
  apportion_to_frames (self, sum_positive (self->left, n), self->inflow, frames, n_frames, self->shares);
  while (n_frames > 1 && self->shares[n_frames - 1] == 0)
    n_frames--;

  for (guint32 f = 0; f + 1 < n_frames; f++)
    if (self->shares[f] > 0 && apportion (self, self->shares[f], self->left, n, self->parts)) {
      spend (self, frames[f], n_lines, n_calls, self->parts);
      for (guint32 i = 0; i < n; i++)
        self->left[i] -= self->parts[i];
    }
  spend (self, frames[n_frames - 1], n_lines, n_calls, self->left);
}

/* Settles what the frames of a call keep for themselves, and what they pass on. */
static void
enter_call (Flow *self, guint32 call)
{
  const HvGraph *graph = self->graph;
  const guint32 *frames = hv_buckets_get (&graph->frames_by_call, call);
  guint32 n = hv_buckets_count (&graph->frames_by_call, call);
  const double *by = self->inflow;

  if (get_inclusive (self, call) != 0) {
    apportion_to_frames (self, get_inclusive (self, call), by, frames, n, self->shares);
    for (guint32 i = 0; i < n; i++)
      self->inclusive[frames[i]] = self->shares[i];
  }
  if (get_own (self, call) == 0)
    return;
  apportion_to_frames (self, get_own (self, call), by, frames, n, self->shares);
  for (guint32 i = 0; i < n; i++) {
    hv_value_sink_add (self->sink, self->metric, hv_graph_get_frame (graph, frames[i])->context,
                       self->location, self->shares[i]);
    /* A count, such as that of calls, is no part of what follows, but says how much does. */
    if (self->values->call_inclusive != NULL)
      self->inflow[frames[i]] -= self->shares[i];
  }
}

/* By cycle of functions: all that its functions spend on themselves and on others. */
static double *
sum_cycles (const Flow *self)
{
  const HvGraph *graph = self->graph;
  double *sums = g_new0 (double, graph->n_functions);

  for (guint32 i = 0; i < graph->lines->len; i++)
    sums[graph->cycle[hv_graph_get_function (graph, g_array_index (graph->lines, HvGraphLine, i).node)]] +=
        get_or_zero (self->values->line_own, graph->lines->len, i);
  for (guint32 call = 0; call < graph->calls->len; call++) {
    guint32 from = graph->cycle[hv_graph_get_function (graph, hv_graph_get_call (graph, call)->caller)];
    guint32 to = graph->cycle[hv_graph_get_function (graph, hv_graph_get_call (graph, call)->callee)];

    sums[from] += from != to ? get_inclusive (self, call) : 0;
    sums[to] += get_own (self, call);
  }
  return sums;
}

/* Sets the weights to the inclusive costs of those of the frames that are of one kind. */
static double
weigh_entries (Flow *self, const guint32 *frames, guint32 n, HvEntryKind entry)
{
  for (guint32 i = 0; i < n; i++)
    self->weights[i] =
        hv_graph_get_frame (self->graph, frames[i])->entry == entry ? self->inclusive[frames[i]] : 0;
  return sum_positive (self->weights, n);
}

/* Calls within a cycle may repeat each other's cost, but no function costs more than its cycle. */
static double
find_function_cost (Flow *self, const guint32 *frames, guint32 n, double cycle_cost)
{
  double sure = weigh_entries (self, frames, n, HV_ENTRY_FROM_OUTSIDE);
  double doubtful = weigh_entries (self, frames, n, HV_ENTRY_FIRST_ON_PATH) +
                    weigh_entries (self, frames, n, HV_ENTRY_AGAIN_ON_PATH);

  return MIN (sure + doubtful, MAX (sure, cycle_cost));
}

static void
give (Flow *self, const guint32 *frames, guint32 n, const double *shares)
{
  for (guint32 i = 0; i < n; i++)
    hv_value_sink_add (self->sink, self->metric + 1, hv_graph_get_frame (self->graph, frames[i])->context,
                       self->location, shares[i]);
}

/* Recursion counts once: the calls that are least likely to be recursive are served first. */
static void
give_function_cost (Flow *self, HvFunctionId function, double cycle_cost)
{
  const guint32 *frames = hv_buckets_get (&self->graph->frames_by_function, function);
  guint32 n = hv_buckets_count (&self->graph->frames_by_function, function);
  double left = self->values->function_inclusive != NULL ? self->values->function_inclusive[function]
                                                         : find_function_cost (self, frames, n, cycle_cost);

  for (HvEntryKind entry = HV_ENTRY_FROM_OUTSIDE; entry < HV_ENTRY_RECURSIVE && left > 0; entry++) {
    double sum = weigh_entries (self, frames, n, entry);
    double amount = MIN (left, sum);

    if (apportion (self, amount, self->weights, n, self->shares))
      give (self, frames, n, self->shares);
    left -= amount;
  }
  if (left != 0) {
    apportion_to_frames (self, left, self->inclusive, frames, n, self->shares);
    give (self, frames, n, self->shares);
  }
}

static gboolean
are_whole (const double *values, guint32 n)
{
  for (guint32 i = 0; values != NULL && i < n; i++)
    if (values[i] != floor (values[i]))
      return FALSE;
  return TRUE;
}

void
hv_graph_add_values (const HvGraph *graph, HvValueSink *sink, HvMetricId metric, HvLocationId location,
                     const HvGraphValues *values)
{
  gsize n = graph->frames->len;
  gsize room = n + graph->lines->len;
  g_autofree double *memory = g_new0 (double, 2 * n + 4 * room);
  double *scratch = memory + 2 * n;
  Flow self = {graph,
               values,
               sink,
               metric,
               location,
               .inflow = memory,
               .inclusive = memory + n,
               .weights = scratch,
               .shares = scratch + room,
               .left = scratch + 2 * room,
               .parts = scratch + 3 * room};

  self.whole = are_whole (values->call_inclusive, graph->n_given_calls) &&
               are_whole (values->call_own, graph->n_given_calls) &&
               are_whole (values->line_own, graph->lines->len) &&
               are_whole (values->function_inclusive, graph->n_functions);
  for (guint32 i = 0; i < graph->nodes->len; i++) {
    guint32 node = graph->order[i];

    deal_out (&self, node);
    for (guint32 k = 0; k < hv_buckets_count (&graph->calls_by_caller, node); k++)
      enter_call (&self, hv_buckets_get (&graph->calls_by_caller, node)[k]);
  }
  if (values->call_inclusive == NULL)
    return;

  g_autofree double *cycle_costs = sum_cycles (&self);
  for (HvFunctionId function = 1; function < graph->n_functions; function++)
    if (hv_buckets_count (&graph->frames_by_function, function) > 0)
      give_function_cost (&self, function, cycle_costs[graph->cycle[function]]);
}
