#include "db/waits/analysed-private.h"

#include "base/error.h"
#include "db/trace/trace.h"

#include <sched.h>
#include <unistd.h>

#define POLL_MICROSECONDS 20000
#define BACKGROUND_NICENESS 14

void
hv_analysis_state_init (HvAnalysisState *self)
{
  *self = (HvAnalysisState){0};
  g_mutex_init (&self->lock);
  g_cond_init (&self->finished);
}

void
hv_analysis_state_clear (HvAnalysisState *self)
{
  g_clear_pointer (&self->results, hv_db_unref);
  g_free (self->path);
  g_cond_clear (&self->finished);
  g_mutex_clear (&self->lock);
}

void
hv_db_set_analyser (HvDb *self, HvAnalyseFunc func, const char *path, guint n_threads)
{
  HvAnalysisState *state = hv_db_get_analysis_state (self);

  state->analyse = func;
  state->path = g_strdup (path);
  state->n_threads = n_threads;
}

void
hv_db_delegate_analysis (HvDb *self, HvDb *(*func) (HvDb *db, HvJob *job, GError **error))
{
  hv_db_get_analysis_state (self)->delegate = func;
}

HvDb *
hv_db_get_results (HvDb *db)
{
  return hv_db_get_property (db, HV_ANALYSIS_PROPERTY) != NULL
             ? db
             : g_atomic_pointer_get (&hv_db_get_analysis_state (db)->results);
}

HvDb *
hv_db_get_holder (HvDb *db, HvMetricId stored)
{
  const HvMetric *metric = &hv_db_get_metrics (db, NULL)[stored];
  HvDb *results = metric->origin == HV_ORIGIN_TRACE && !metric->pending ? hv_db_get_results (db) : NULL;

  return results != NULL ? results : db;
}

gboolean
hv_db_needs_analysis (HvDb *self)
{
  guint32 n;
  const HvMetric *metrics = hv_db_get_metrics (self, &n);

  for (HvMetricId m = 0; m < n; m++)
    if (metrics[m].pending)
      return TRUE;
  return FALSE;
}

HvDb *
hv_db_adopt_analysis (HvDb *self, const HvMetric *analysed, GError **error)
{
  guint32 n;
  const HvMetric *known = hv_db_get_metrics (self, &n);
  g_autofree HvMetric *metrics = g_memdup2 (known, n * sizeof *known);

  for (HvMetricId m = 0; m < n; m++)
    if (metrics[m].pending && metrics[m].formula == NULL) {
      metrics[m].total = analysed[m].total;
      metrics[m].empty = analysed[m].empty;
      metrics[m].pending = FALSE;
    }
  return hv_db_replace_metrics (self, metrics, n, error);
}

static guint32
count_own_metrics (HvDb *db)
{
  guint32 n;
  const HvMetric *metrics = hv_db_get_metrics (db, &n);

  while (n > 0 && metrics[n - 1].origin == HV_ORIGIN_USER)
    n--;
  return n;
}

static HvDb *
find_results (HvDb *db, const HvAnalysisState *state, HvJob *job, GError **error)
{
  guint32 n_locations[2];

  if (state->analyse == NULL) {
    hv_fail (error, HV_ERROR_UNSUPPORTED, "%s: its trace cannot be analysed here", hv_db_get_path (db));
    return NULL;
  }

  g_autoptr (HvDb) results = state->analyse (db, state->path, job, error);
  if (results == NULL)
    return NULL;
  hv_db_get_locations (db, &n_locations[0]);
  hv_db_get_locations (results, &n_locations[1]);
  if (n_locations[0] == n_locations[1] && hv_db_get_tree (db)->n == hv_db_get_tree (results)->n &&
      count_own_metrics (db) == count_own_metrics (results))
    return g_steal_pointer (&results);
  hv_fail_corrupt (error, hv_db_get_path (results), "is not the analysis of %s", hv_db_get_path (db));
  return NULL;
}

/* Waits for whoever is at it already, and takes over if they are cancelled. */
static gboolean
make_sure_of_results (HvDb *db, HvAnalysisState *state, HvJob *job, GError **error)
{
  g_mutex_lock (&state->lock);
  while (state->running != NULL && hv_job_check (job, NULL))
    g_cond_wait_until (&state->finished, &state->lock, g_get_monotonic_time () + POLL_MICROSECONDS);

  gboolean is_done = state->results != NULL, runs = !is_done && state->running == NULL;
  if (runs)
    state->running = job;
  g_mutex_unlock (&state->lock);
  if (!runs)
    return is_done || hv_job_check (job, error);

  HvDb *results = find_results (db, state, job, error);
  g_mutex_lock (&state->lock);
  g_atomic_pointer_set (&state->results, results);
  state->running = NULL;
  g_cond_broadcast (&state->finished);
  g_mutex_unlock (&state->lock);
  return results != NULL;
}

HvDb *
hv_db_analyse (HvDb *self, HvJob *job, GError **error)
{
  if (!hv_db_needs_analysis (self))
    return hv_db_ref (self);
  if (hv_db_get_analysis_state (self)->delegate != NULL)
    return hv_db_get_analysis_state (self)->delegate (self, job, error);
  return make_sure_of_results (self, hv_db_get_analysis_state (self), job, error)
             ? hv_db_adopt_analysis (self, hv_db_get_metrics (hv_db_get_results (self), NULL), error)
             : NULL;
}

HvDb *
hv_db_analyse_quietly (HvDb *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (HvJob) job = hv_job_new (hv_db_get_analysis_state (self)->n_threads, cancellable);

  return hv_db_analyse (self, job, error);
}

typedef struct {
  HvDb *db;
  HvJob *job;
  GError **error;
} Background;

/* On Linux both settings are the thread's own, and those of the threads that it starts. */
static gpointer
analyse_nicely (gpointer data)
{
  const Background *self = data;

  if (sched_setscheduler (0, SCHED_BATCH, &(struct sched_param){0}) != 0 || nice (BACKGROUND_NICENESS) == -1)
    g_debug ("the analysis keeps its priority");
  return hv_db_analyse (self->db, self->job, self->error);
}

/* A thread cannot take its priority back, so the caller's will not do. */
HvDb *
hv_db_analyse_in_background (HvDb *self, HvJob *job, GError **error)
{
  Background background = {self, job, error};
  HvTraceInfo trace;
  GThread *thread = hv_trace_get_info (self, &trace, NULL) && trace.n_changes >= HV_LONG_ANALYSIS_CHANGES
                        ? g_thread_try_new ("hv-analysis", analyse_nicely, &background, NULL)
                        : NULL;

  return thread != NULL ? g_thread_join (thread) : hv_db_analyse (self, job, error);
}

HvWriter *
hv_writer_new_for_analysis (const char *path, HvDb *db, HvJob *job, GError **error)
{
  HvWriter *writer = hv_writer_new (path, job, error);
  const HvTree *tree = hv_db_get_tree (db);
  const HvMetric *metrics = hv_db_get_metrics (db, NULL);
  guint32 n_locations;

  if (writer == NULL)
    return NULL;

  HvFunctionId function = hv_writer_add_function (writer, &(HvFunction){hv_writer_intern (writer, "call")});
  HvNodeId node = hv_writer_add_node (writer, HV_NONE, HV_NODE_MACHINE, "machine");
  hv_writer_set_property (writer, "input", hv_db_get_path (db));
  for (HvContextId c = 1; c < tree->n; c++)
    hv_writer_add_context (writer, &(HvContextSpec){tree->parent[c], HV_CONTEXT_FUNCTION, function});
  hv_db_get_locations (db, &n_locations);
  for (HvLocationId l = 0; l < n_locations; l++)
    hv_writer_add_location (writer, &(HvLocation){node, HV_LOCATION_THREAD, "", (gint32) l});
  for (HvMetricId m = 0, n = count_own_metrics (db); m < n; m++)
    hv_writer_add_metric (writer,
                          &(HvMetric){metrics[m].name, .parent = HV_NONE, .origin = metrics[m].origin});
  hv_writer_seal_contexts (writer);
  return writer;
}
