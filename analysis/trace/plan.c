#include "analysis/trace/plan.h"

#include "analysis/metric-names.h"
#include "analysis/trace/roles.h"
#include "base/error.h"
#include "db/trace/trace.h"

static const struct {
  const char *names[2];
  const char *title;
  HvWait pattern;
} delays[HV_N_DELAYS] = {
    {{"delay_latesender", "delay_latesender_longterm"}, "late senders", HV_WAIT_LATE_SENDER},
    {{"delay_latereceiver", "delay_latereceiver_longterm"}, "late receivers", HV_WAIT_LATE_RECEIVER},
    {{"delay_barrier", "delay_barrier_longterm"}, "waits at barriers", HV_WAIT_BARRIER},
    {{"delay_n2n", "delay_n2n_longterm"}, "waits at N x N", HV_WAIT_NXN},
    {{"delay_12n", "delay_12n_longterm"}, "late broadcasts", HV_WAIT_LATE_BROADCAST},
    {{"delay_ompbarrier", "delay_ompbarrier_longterm"}, "waits at OpenMP barriers", HV_WAIT_OMP_BARRIER},
    {{"delay_ompidle", "delay_ompidle_longterm"}, "idle threads", HV_WAIT_OMP_BARRIER},
};

const char *
hv_delay_get_metric_name (HvDelay kind, gboolean long_term)
{
  return delays[kind].names[long_term != FALSE];
}

HvWait
hv_delay_get_pattern (HvDelay kind)
{
  return delays[kind].pattern;
}

static const char *
get_result_name (guint result)
{
  if (result < HV_N_WAITS)
    return hv_wait_get_pattern (result)->name;
  if (result < HV_RESULT_SHORT_TERM)
    return result == HV_RESULT_PATH ? HV_METRIC_CRITICAL_PATH : HV_METRIC_PATH_IMBALANCE;
  return hv_delay_get_metric_name ((result - HV_RESULT_SHORT_TERM) % HV_N_DELAYS,
                                   result >= HV_RESULT_LONG_TERM);
}

HvMetricId
hv_plan_find_metric (HvDb *db, guint result)
{
  HvMetricId id = hv_find_metric_exactly (db, get_result_name (result));

  return id != HV_NONE && hv_db_get_metrics (db, NULL)[id].origin == HV_ORIGIN_TRACE ? id : HV_NONE;
}

typedef struct {
  HvTraceInfo trace;
  HvGaps gaps;
  gboolean calls[HV_N_ROLES];
  gboolean has_mpi, has_openmp;
  guint32 n_timelines;
} Evidence;

static gboolean
gather_evidence (HvDb *db, Evidence *self, GError **error)
{
  guint32 n;
  const HvLocation *locations = hv_db_get_locations (db, &n);

  if (!hv_trace_get_info (db, &self->trace, error))
    return FALSE;

  g_autofree guint8 *roles = hv_find_roles (db);
  for (HvContextId c = 0; c < hv_db_get_tree (db)->n; c++) {
    self->calls[roles[c]] = TRUE;
    self->has_mpi |= roles[c] >= HV_ROLE_MPI;
  }
  self->has_mpi |= self->trace.n_messages > 0 || self->trace.n_collectives > 0;
  self->has_openmp = self->calls[HV_ROLE_PARALLEL] || self->calls[HV_ROLE_BARRIER];
  for (HvLocationId l = 0; l < n; l++)
    self->n_timelines += locations[l].has_data && locations[l].kind != HV_LOCATION_SENSOR;
  return TRUE;
}

static HvAvailability
assess_messages (const Evidence *self)
{
  const HvTraceInfo *trace = &self->trace;
  gint64 n_unmatched = MAX (trace->n_unmatched_sends, trace->n_unmatched_receives);
  gboolean has_calls =
      self->calls[HV_ROLE_SEND] || self->calls[HV_ROLE_SENDRECV] || self->calls[HV_ROLE_MESSAGE];

  if (trace->n_messages + n_unmatched == 0 && has_calls)
    return (HvAvailability){"the trace has no records of messages"};
  if (n_unmatched > trace->n_messages)
    return (HvAvailability){trace->n_unmatched_sends == n_unmatched
                                ? "the trace does not record when most messages were received"
                                : "the trace does not record when most messages were sent"};
  if (n_unmatched > 0)
    return (HvAvailability){.incomplete = "some messages are recorded at one end only"};
  return (HvAvailability){
      .incomplete = self->gaps & HV_GAP_SENDRECV ? "the messages of MPI_Sendrecv are not recorded" : NULL};
}

static HvAvailability
assess_collectives (const Evidence *self)
{
  if (self->trace.n_collectives == 0 && self->calls[HV_ROLE_COLLECTIVE])
    return (HvAvailability){"the trace has no records of collective operations"};
  if (self->gaps & HV_GAP_COLLECTIVES)
    return (HvAvailability){.incomplete = "some collective operations are not recorded on all their ranks"};
  return (HvAvailability){.incomplete = self->calls[HV_ROLE_NONBLOCKING_COLLECTIVE]
                                            ? "waiting for non-blocking collectives is not analysed"
                                            : NULL};
}

static const char *
explain_missing_calls (const Evidence *self)
{
  if (!self->trace.present)
    return "the run is a profile, with no trace";
  return self->trace.n_slices == 0 ? "the trace has samples, and no records of calls" : NULL;
}

static HvAvailability
assess_wait (const Evidence *self, HvWait wait)
{
  gboolean is_openmp = wait == HV_WAIT_OMP_BARRIER;
  HvAvailability found = {explain_missing_calls (self)};

  if (found.unavailable == NULL && !(is_openmp ? self->has_openmp : self->has_mpi))
    return (HvAvailability){is_openmp ? "the trace has no OpenMP regions" : "the trace has no MPI calls"};
  if (found.unavailable != NULL)
    return (HvAvailability){found.unavailable, NULL, is_openmp ? self->has_openmp : self->has_mpi};

  if (is_openmp)
    found.unavailable = self->calls[HV_ROLE_BARRIER] ? NULL : "the trace does not record OpenMP barriers";
  else if (wait == HV_WAIT_FINALIZE)
    found.unavailable = self->calls[HV_ROLE_FINALIZE] ? NULL : "the trace does not record MPI_Finalize";
  else
    found = wait <= HV_WAIT_LATE_RECEIVER ? assess_messages (self) : assess_collectives (self);
  found.applies = TRUE;
  return found;
}

static HvAvailability
assess_path (const Evidence *self, const HvPlan *plan)
{
  const HvAvailability *messages = &plan->waits[HV_WAIT_LATE_SENDER];
  const HvAvailability *collectives = &plan->waits[HV_WAIT_BARRIER];
  HvAvailability path = {explain_missing_calls (self), NULL, TRUE};

  if (path.unavailable != NULL)
    return path;
  if (!self->has_mpi && !self->has_openmp && self->n_timelines > 1)
    return (HvAvailability){"the trace does not record how its threads waited for each other"};
  if (!self->has_mpi)
    return path;

  const char *missing = messages->unavailable != NULL ? messages->unavailable : collectives->unavailable;
  if (missing != NULL && self->trace.n_messages + self->trace.n_collectives == 0)
    path.unavailable = missing;
  else if (missing != NULL)
    path.incomplete = missing;
  else
    path.incomplete = messages->incomplete != NULL ? messages->incomplete : collectives->incomplete;
  return path;
}

gboolean
hv_plan_make (HvDb *db, HvGaps gaps, HvPlan *plan, GError **error)
{
  Evidence evidence = {.gaps = gaps};

  if (!gather_evidence (db, &evidence, error))
    return FALSE;
  for (HvWait wait = 0; wait < HV_N_WAITS; wait++)
    plan->waits[wait] = assess_wait (&evidence, wait);
  plan->path = assess_path (&evidence, plan);
  return TRUE;
}

/* NULL when it is available. */
static const char *
explain_result (const HvPlan *plan, guint result)
{
  if (result < HV_N_WAITS)
    return plan->waits[result].unavailable;
  if (result < HV_RESULT_SHORT_TERM || plan->path.unavailable != NULL)
    return plan->path.unavailable;
  return plan->waits[delays[(result - HV_RESULT_SHORT_TERM) % HV_N_DELAYS].pattern].unavailable;
}

gboolean
hv_plan_check_metric (HvDb *db, const char *name, GError **error)
{
  guint result = 0;
  HvPlan plan;

  while (result < HV_N_RESULTS && !g_str_equal (name, get_result_name (result)))
    result++;
  if (result == HV_N_RESULTS || hv_db_find_metric (db, name, NULL) != HV_NONE)
    return TRUE;
  return hv_plan_make (db, 0, &plan, error) &&
         (explain_result (&plan, result) == NULL ||
          hv_fail (error, HV_ERROR_INVALID, "'%s' is not available, because %s", name,
                   explain_result (&plan, result)));
}

typedef struct {
  HvWriter *writer;
  HvPlan plan;
  const char *unit;
} Adder;

static HvMetricId
add (const Adder *self, HvMetric metric)
{
  metric.unit = self->unit;
  metric.origin = HV_ORIGIN_TRACE;
  return hv_writer_add_metric (self->writer, &metric);
}

static gboolean
is_waiting (guint result)
{
  return hv_wait_get_pattern (result)->whole == result && !hv_wait_get_pattern (result)->is_completion;
}

/* Of the available results from `first` to `end` - 1, less the patterns that are no waiting of their own. */
static char *
make_sum (const Adder *self, guint first, guint end)
{
  GString *sum = g_string_new (NULL);

  for (guint result = first; result < end; result++)
    if (explain_result (&self->plan, result) == NULL && (result >= HV_N_WAITS || is_waiting (result)))
      g_string_append_printf (sum, "%s%s", sum->len > 0 ? " + " : "", get_result_name (result));
  return g_string_free (sum, sum->len == 0);
}

static void
add_waits (const Adder *self)
{
  g_autofree char *sum = make_sum (self, 0, HV_N_WAITS);
  HvMetricId ids[HV_N_WAITS];

  if (sum == NULL)
    return;

  HvMetricId all = add (self, (HvMetric){HV_METRIC_WAITING, "Waiting", .formula = sum, .parent = HV_NONE,
                                         .description = "Time spent waiting for other ranks and threads"});
  for (HvWait wait = 0; wait < HV_N_WAITS; wait++) {
    const HvWaitPattern *pattern = hv_wait_get_pattern (wait);
    HvMetricId parent = pattern->is_completion ? HV_NONE : all;

    ids[wait] = HV_NONE;
    if (explain_result (&self->plan, wait) == NULL)
      ids[wait] = add (self, (HvMetric){pattern->name, pattern->title, .description = pattern->description,
                                        .parent = pattern->whole != wait ? ids[pattern->whole] : parent});
  }
}

static void
add_path (const Adder *self)
{
  HvMetricId path =
      add (self, (HvMetric){HV_METRIC_CRITICAL_PATH, "Critical path", .parent = HV_NONE,
                            .description = "Time on the chain of work that sets the run's length"});

  add (self,
       (HvMetric){HV_METRIC_PATH_IMBALANCE, "Critical-path imbalance", .parent = path,
                  .description = "Time on the critical path beyond the call path's mean over locations"});
}

static void
add_delays_of_term (const Adder *self, HvMetricId all, gboolean long_term)
{
  guint first = long_term ? HV_RESULT_LONG_TERM : HV_RESULT_SHORT_TERM;
  const char *how = long_term ? "further on" : "directly";
  g_autofree char *sum = make_sum (self, first, first + HV_N_DELAYS);
  g_autofree char *about = g_strdup_printf ("Waiting that a call path caused %s", how);
  HvMetricId term = add (self, (HvMetric){long_term ? HV_METRIC_LONG_TERM : HV_METRIC_SHORT_TERM,
                                          long_term ? "Long-term delay cost" : "Short-term delay cost",
                                          .description = about, .formula = sum, .parent = all});

  for (HvDelay kind = 0; kind < HV_N_DELAYS; kind++) {
    g_autofree char *title =
        g_strdup_printf ("%s: %s", long_term ? "Long-term" : "Short-term", delays[kind].title);
    g_autofree char *description =
        g_strdup_printf ("Time of %s that a call path caused %s", delays[kind].title, how);

    if (explain_result (&self->plan, first + kind) == NULL)
      add (self,
           (HvMetric){get_result_name (first + kind), title, .description = description, .parent = term});
  }
}

static void
add_delays (const Adder *self)
{
  g_autofree char *any = make_sum (self, HV_RESULT_SHORT_TERM, HV_RESULT_LONG_TERM);

  if (any == NULL)
    return;

  HvMetricId all = add (self, (HvMetric){HV_METRIC_DELAY, "Delay cost", .parent = HV_NONE,
                                         .description = "Waiting, booked on the call path that caused it",
                                         .formula = HV_METRIC_SHORT_TERM " + " HV_METRIC_LONG_TERM});
  add_delays_of_term (self, all, FALSE);
  add_delays_of_term (self, all, TRUE);
}

/* Formulas name their parts, so none of the names may be the input's. */
static gboolean
are_names_free (HvDb *db)
{
  static const char *const sums[] = {HV_METRIC_WAITING, HV_METRIC_DELAY, HV_METRIC_SHORT_TERM,
                                     HV_METRIC_LONG_TERM};

  for (guint i = 0; i < HV_N_RESULTS + G_N_ELEMENTS (sums); i++)
    if (hv_find_metric_exactly (db, i < HV_N_RESULTS ? get_result_name (i) : sums[i - HV_N_RESULTS]) !=
        HV_NONE)
      return FALSE;
  return TRUE;
}

gboolean
hv_plan_add_metrics (HvWriter *writer, HvDb *db, GError **error)
{
  HvMetricId time = hv_find_metric_exactly (db, "time");
  Adder adder = {writer, .unit = time != HV_NONE ? hv_db_get_metrics (db, NULL)[time].unit : "sec"};
  HvTraceInfo trace;

  if (!hv_trace_get_info (db, &trace, error))
    return FALSE;
  if (trace.n_slices == 0 || !are_names_free (db))
    return TRUE;
  if (!hv_plan_make (db, 0, &adder.plan, error))
    return FALSE;
  add_waits (&adder);
  if (adder.plan.path.unavailable == NULL)
    add_path (&adder);
  add_delays (&adder);
  return TRUE;
}
