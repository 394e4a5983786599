#include "importers/tau/timers.h"

#include "base/numbering.h"
#include "db/graph/graph.h"
#include "importers/common/scan.h"
#include "importers/tau/names.h"

#include <math.h>
#include <string.h>

/* What is left of a flat row below this share of it is the noise of adding up. */
#define NOISE 1e-12

typedef enum {
  TIMER,
  SAMPLE,
  PARAMETER,  /* a part of a timer's cost, for one value of a parameter */
  CALL_SITE,  /* a part of a timer's cost, for one place that calls it */
  REPETITION, /* any other row whose cost is in others too */
} Role;

typedef struct {
  Role role;
  gboolean used;
  GArray *path; /* HvFunctionId; for a sample, the timers above it */
  double weight;
  guint32 call;        /* of a timer with callers */
  HvContextId context; /* of a sample */
} Timer;

typedef struct {
  double calls;
  double exclusive;
  double inclusive;
} Figures;

typedef struct {
  gboolean is_root; /* in some sheet */
  double root_weight;
  guint32 root_call;
  guint32 any_call;

  /* Of the sheet at hand: */
  gboolean has_flat_row;
  Figures flat;
  Figures on_paths;
  double outer_inclusive; /* of the paths that it is not on twice */
} Function;

struct _HvTauTimers {
  HvWriter *writer;
  const HvTauCatalogue *catalogue;
  GArray *timers;
  GArray *functions; /* by the writer's ids */
  gboolean has_samples;
  gboolean has_sample_paths;

  HvGraph *graph;
  HvNumbering *steps; /* a sequence of functions is numbered by its start and its last one */
  GArray *nodes;      /* by that number; 0 until it is needed */
  guint32 n_calls;
};

static void
clear_timer (gpointer data)
{
  g_array_unref (((Timer *) data)->path);
}

HvTauTimers *
hv_tau_timers_new (HvWriter *writer, const HvTauCatalogue *catalogue)
{
  HvTauTimers *self = g_new0 (HvTauTimers, 1);

  *self = (HvTauTimers){writer,
                        catalogue,
                        g_array_new (FALSE, FALSE, sizeof (Timer)),
                        g_array_new (FALSE, TRUE, sizeof (Function)),
                        .graph = hv_graph_new (),
                        .steps = hv_numbering_new (),
                        .nodes = g_array_new (FALSE, TRUE, sizeof (guint32))};
  g_array_set_clear_func (self->timers, clear_timer);
  return self;
}

void
hv_tau_timers_free (HvTauTimers *self)
{
  g_array_unref (self->timers);
  g_array_unref (self->functions);
  hv_graph_free (self->graph);
  hv_numbering_free (self->steps);
  g_array_unref (self->nodes);
  g_free (self);
}

static gboolean
is_marked (const char *step, const char *mark)
{
  return hv_scan_word (&step, mark);
}

/* Below a timer, "[CONTEXT] TIMER" leads to its samples, and "[UNWIND] ..." are the callers of one. */
static gboolean
is_sampled (const char *step)
{
  return is_marked (step, "[CONTEXT]") || is_marked (step, "[INTERMEDIATE]") ||
         is_marked (step, "[UNWIND]") || is_marked (step, "[SUMMARY]") || is_marked (step, "[SAMPLE]");
}

static Role
find_role (const char *name, const char *last_step, const char *groups)
{
  /* ParaProf adds a row for each end of a path, and saves those with the measured ones. */
  if (hv_tau_has_group (groups, "TAU_CALLPATH_DERIVED"))
    return REPETITION;
  if (is_marked (last_step, "[SAMPLE]"))
    return SAMPLE;
  if (is_sampled (last_step))
    return REPETITION;
  if (strstr (name, "[CALLSITE]") != NULL)
    return CALL_SITE;
  return hv_tau_has_group (groups, "TAU_PARAM") ? PARAMETER : TIMER;
}

static Timer
parse_timer (HvTauTimers *self, const char *name, const char *groups)
{
  g_auto (GStrv) steps = g_strsplit (*name != '\0' ? name : " ", HV_TAU_ARROW, -1);
  Timer timer = {find_role (name, steps[g_strv_length (steps) - 1], groups),
                 .path = g_array_new (FALSE, FALSE, sizeof (HvFunctionId)), .context = HV_NONE};

  for (guint i = 0;
       timer.role <= SAMPLE && steps[i] != NULL && (timer.role == TIMER || !is_sampled (steps[i])); i++) {
    HvFunction function = hv_tau_parse_frame (self->writer, steps[i], steps[i + 1] == NULL ? groups : "");
    HvFunctionId id = hv_writer_add_function (self->writer, &function);

    g_array_append_val (timer.path, id);
    g_array_set_size (self->functions, MAX (self->functions->len, id + 1));
  }
  return timer;
}

static Timer *
get_timer (const HvTauTimers *self, guint32 number)
{
  return &g_array_index (self->timers, Timer, number);
}

static HvFunctionId
get_step (const Timer *timer, guint index)
{
  return g_array_index (timer->path, HvFunctionId, index);
}

static Function *
get_callee (const HvTauTimers *self, const Timer *timer)
{
  return &g_array_index (self->functions, Function, get_step (timer, timer->path->len - 1));
}

static gboolean
is_recursive (const Timer *timer)
{
  for (guint i = 0; i + 1 < timer->path->len; i++)
    if (get_step (timer, i) == get_step (timer, timer->path->len - 1))
      return TRUE;
  return FALSE;
}

static gboolean
is_blank (const HvTauRow *row)
{
  return row->calls == 0 && row->exclusive == 0 && row->inclusive == 0;
}

static void
sum_functions (HvTauTimers *self, const GArray *rows)
{
  for (guint f = 0; f < self->functions->len; f++) {
    Function *function = &g_array_index (self->functions, Function, f);

    *function = (Function){function->is_root, function->root_weight, function->root_call, function->any_call};
  }
  for (guint i = 0; i < rows->len; i++) {
    const HvTauRow *row = &g_array_index (rows, HvTauRow, i);
    const Timer *timer = get_timer (self, row->timer);

    if (timer->role != TIMER || is_blank (row))
      continue;

    Function *function = get_callee (self, timer);
    Figures *sum = timer->path->len == 1 ? &function->flat : &function->on_paths;

    *sum =
        (Figures){sum->calls + row->calls, sum->exclusive + row->exclusive, sum->inclusive + row->inclusive};
    function->has_flat_row |= timer->path->len == 1;
    function->outer_inclusive += timer->path->len > 1 && !is_recursive (timer) ? row->inclusive : 0;
  }
}

/* FALSE when the paths leave nothing of its flat row. */
static gboolean
find_rest (const Function *function, Figures *rest)
{
  const Figures *flat = &function->flat;

  *rest = (Figures){flat->calls - function->on_paths.calls, flat->exclusive - function->on_paths.exclusive};
  rest->inclusive = MAX (flat->inclusive - function->outer_inclusive, rest->exclusive);
  return function->has_flat_row &&
         (function->on_paths.calls == 0 || fabs (rest->calls) > NOISE * flat->calls ||
          fabs (rest->exclusive) > NOISE * fabs (flat->exclusive));
}

void
hv_tau_timers_survey (HvTauTimers *self, const GArray *rows, gboolean weigh)
{
  for (guint i = self->timers->len; i < self->catalogue->names->len; i++) {
    Timer timer = parse_timer (self, self->catalogue->names->pdata[i], self->catalogue->groups->pdata[i]);

    g_array_append_val (self->timers, timer);
  }
  for (guint i = 0; i < rows->len; i++) {
    const HvTauRow *row = &g_array_index (rows, HvTauRow, i);
    Timer *timer = get_timer (self, row->timer);

    timer->used |= !is_blank (row);
    timer->weight += weigh && isfinite (row->inclusive) ? fabs (row->inclusive) : 0;
    self->has_samples |= timer->used && timer->role == SAMPLE;
    self->has_sample_paths |= timer->used && timer->role == SAMPLE && timer->path->len > 0;
  }
  sum_functions (self, rows);
  for (guint f = 0; f < self->functions->len; f++) {
    Function *function = &g_array_index (self->functions, Function, f);
    Figures rest;

    if (find_rest (function, &rest)) {
      function->is_root = TRUE;
      function->root_weight += weigh && isfinite (rest.inclusive) ? fabs (rest.inclusive) : 0;
    }
  }
}

static guint32
number_steps (HvTauTimers *self, const HvFunctionId *steps, guint n)
{
  guint32 number = HV_NONE;

  for (guint i = 0; i < n; i++)
    number = hv_numbering_add (self->steps, (HvTuple){{number, steps[i]}});
  return number;
}

/* The node of the last of `steps`, called through the others. */
static guint32
find_node (HvTauTimers *self, const HvFunctionId *steps, guint n)
{
  guint32 number = number_steps (self, steps, n);

  g_array_set_size (self->nodes, hv_numbering_get_size (self->steps));

  guint32 *node = &g_array_index (self->nodes, guint32, number);
  if (*node == 0)
    *node = hv_graph_add_node (self->graph, steps[n - 1], FALSE);
  return *node;
}

static guint32
add_call (HvTauTimers *self, guint32 caller, guint32 callee, double weight)
{
  self->n_calls++;
  return hv_graph_add_call (self->graph, &(HvGraphCall){caller, callee, .weight = weight});
}

/* The rows of a callee start one step later than its own, once that is as long as rows get. */
static void
add_path (HvTauTimers *self, Timer *timer, guint64 depth)
{
  const HvFunctionId *steps = &g_array_index (timer->path, HvFunctionId, 0);
  guint n = timer->path->len;
  guint n_cut = n >= depth;
  guint32 caller = find_node (self, steps, n - 1);

  timer->call = add_call (self, caller, find_node (self, steps + n_cut, n - n_cut), timer->weight);
  get_callee (self, timer)->any_call = timer->call + 1;
}

static gboolean
is_path (const Timer *timer)
{
  return timer->used && timer->role == TIMER && timer->path->len > 1;
}

/* `calls` maps the numbers of paths to their calls, plus 1. */
static HvContextId
find_sampled_timer (HvTauTimers *self, const Timer *sample, GHashTable *calls)
{
  if (sample->path->len == 0)
    return HV_ROOT;

  guint32 path = number_steps (self, &g_array_index (sample->path, HvFunctionId, 0), sample->path->len);
  guint32 call = GPOINTER_TO_UINT (g_hash_table_lookup (calls, GUINT_TO_POINTER (path)));

  call = call != 0 ? call : get_callee (self, sample)->any_call;
  return call != 0 ? hv_graph_get_context (self->graph, call - 1) : HV_ROOT;
}

/* The steps are "[UNWIND] CALLEE [@] FUNCTION [{FILE} {LINE}]" and "[SAMPLE] FUNCTION [{FILE} {LINE}]". */
static HvContextId
add_sample (HvTauTimers *self, const char *name, HvContextId parent, guint64 order)
{
  g_auto (GStrv) steps = g_strsplit (name, HV_TAU_ARROW, -1);
  HvContextSpec spec = {parent, HV_CONTEXT_FUNCTION};

  for (guint i = 0; steps[i] != NULL; i++) {
    const char *at = steps[i];

    if (!hv_scan_word (&at, "[SAMPLE]") && !hv_scan_word (&at, "[UNWIND]"))
      continue;
    if (strstr (at, "[@]") != NULL)
      at = strstr (at, "[@]") + strlen ("[@]");

    HvFunction function = hv_tau_parse_frame (self->writer, at, "");
    guint32 line = function.line;

    function.line = 0;
    spec.function = hv_writer_add_function (self->writer, &function);
    spec = (HvContextSpec){hv_writer_merge_context (self->writer, &spec, order), HV_CONTEXT_FUNCTION, 0,
                           line != 0 ? function.file : 0, line};
  }
  spec.kind = HV_CONTEXT_LINE;
  return spec.line != 0 ? hv_writer_merge_context (self->writer, &spec, spec.line) : spec.parent;
}

static void
add_samples (HvTauTimers *self)
{
  g_autoptr (GHashTable) calls = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < self->timers->len; i++) {
    const Timer *timer = get_timer (self, i);

    if (is_path (timer))
      g_hash_table_insert (calls,
                           GUINT_TO_POINTER (number_steps (
                               self, &g_array_index (timer->path, HvFunctionId, 0), timer->path->len)),
                           GUINT_TO_POINTER (timer->call + 1));
  }
  for (guint i = 0; i < self->timers->len; i++) {
    Timer *timer = get_timer (self, i);

    /* The flat rows of samples repeat those with paths. */
    if (timer->used && timer->role == SAMPLE && (timer->path->len > 0 || !self->has_sample_paths))
      timer->context = add_sample (self, self->catalogue->names->pdata[i],
                                   find_sampled_timer (self, timer, calls), (guint64) G_MAXUINT32 << 32 | i);
  }
}

static void
note_rows (HvTauTimers *self)
{
  for (guint i = 0; i < self->timers->len; i++) {
    const Timer *timer = get_timer (self, i);
    const char *name = self->catalogue->names->pdata[i];

    hv_writer_note (self->writer, HV_SEVERITY_INFO, "parameter_rows", timer->used && timer->role == PARAMETER,
                    "Rows for the values of parameters are left out; their timers hold their costs");
    hv_writer_note (self->writer, HV_SEVERITY_INFO, "call_site_rows", timer->used && timer->role == CALL_SITE,
                    "Rows for call sites are left out; their timers hold their costs");
    hv_writer_note (
        self->writer, HV_SEVERITY_WARNING, "throttled",
        timer->used && timer->role == TIMER && timer->path->len == 1 && strstr (name, "[THROTTLED]") != NULL,
        "TAU stopped measuring small timers that were called very often; their later cost is in their "
        "callers. One is %s",
        name);
  }
}

/* Then "a => b" says that b ran during the phase a, whatever called it. */
static gboolean
has_phases (const HvTauTimers *self)
{
  for (guint i = 0; i < self->timers->len; i++)
    if (get_timer (self, i)->used && hv_tau_has_group (self->catalogue->groups->pdata[i], "TAU_PHASE"))
      return TRUE;
  return FALSE;
}

void
hv_tau_timers_unfold (HvTauTimers *self, guint64 depth, guint64 n_sheets)
{
  guint longest = 0;

  for (guint i = 0; i < self->timers->len; i++)
    longest = MAX (longest, is_path (get_timer (self, i)) ? get_timer (self, i)->path->len : 0);
  for (guint i = 0; i < self->timers->len; i++)
    if (is_path (get_timer (self, i)))
      add_path (self, get_timer (self, i), MAX (depth, longest));
  for (HvFunctionId f = 0; f < self->functions->len; f++) {
    Function *function = &g_array_index (self->functions, Function, f);

    if (function->is_root) {
      function->root_call = add_call (self, HV_GRAPH_ROOT, find_node (self, &f, 1), function->root_weight);
      function->any_call = function->root_call + 1;
    }
  }

  gboolean is_by_phase = longest > 0 && has_phases (self);
  gboolean is_estimate = hv_graph_unfold (self->graph, self->writer, n_sheets) || is_by_phase;
  hv_writer_note (
      self->writer, HV_SEVERITY_WARNING, "phases", is_by_phase,
      "This is a phase profile: a timer stands below the phase that it ran in, which need not be its caller");
  hv_writer_set_call_paths (self->writer, longest == 0  ? HV_PATHS_UNKNOWN
                                          : is_estimate ? HV_PATHS_ESTIMATED
                                                        : HV_PATHS_MEASURED);
  add_samples (self);
  note_rows (self);
}

gboolean
hv_tau_timers_have_samples (const HvTauTimers *self)
{
  return self->has_samples;
}

/* Arrays by call. */
typedef struct {
  double *calls;
  double *exclusive;
  double *inclusive;
} Columns;

static void
add_figures (Columns columns, guint32 call, Figures figures)
{
  columns.calls[call] += figures.calls;
  columns.exclusive[call] += figures.exclusive;
  columns.inclusive[call] += figures.inclusive;
}

gboolean
hv_tau_timers_add_values (HvTauTimers *self, HvValueSink *sink, const HvTauMetrics *metrics,
                          HvLocationId location, const GArray *rows)
{
  gsize n = self->n_calls;
  g_autofree double *memory = g_new0 (double, 3 * n + self->functions->len + 1);
  Columns columns = {memory, memory + n, memory + 2 * n};
  double *function_inclusive = memory + 3 * n;

  if (self->timers->len != self->catalogue->names->len)
    return FALSE;
  for (guint i = 0; i < rows->len; i++) {
    const HvTauRow *row = &g_array_index (rows, HvTauRow, i);
    const Timer *timer = get_timer (self, row->timer);

    if (is_path (timer))
      add_figures (columns, timer->call, (Figures){row->calls, row->exclusive, row->inclusive});
    if (timer->context != HV_NONE)
      hv_value_sink_add (sink, metrics->sampled_cost, timer->context, location, row->exclusive);
    if (timer->context != HV_NONE && metrics->samples != HV_NONE)
      hv_value_sink_add (sink, metrics->samples, timer->context, location, row->calls);
  }
  sum_functions (self, rows);
  for (guint f = 0; f < self->functions->len; f++) {
    const Function *function = &g_array_index (self->functions, Function, f);
    Figures rest;

    if (find_rest (function, &rest) && function->is_root)
      add_figures (columns, function->root_call, rest);
    function_inclusive[f] = function->has_flat_row ? function->flat.inclusive : function->outer_inclusive;
  }
  hv_graph_add_values (self->graph, sink, metrics->cost, location,
                       &(HvGraphValues){columns.inclusive, columns.exclusive, NULL, function_inclusive});
  if (metrics->visits != HV_NONE)
    hv_graph_add_values (self->graph, sink, metrics->visits, location,
                         &(HvGraphValues){.call_own = columns.calls});
  return TRUE;
}
