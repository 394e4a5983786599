#include "analysis/trace/analyse.h"

#include "analysis/remap/categories.h"
#include "analysis/trace/replay-private.h"
#include "db/trace/offsets.h"

/* Each has outboxes of its own. */
#define MAX_THREADS 8
#define MAX_STEPS 4

typedef enum {
  ONCE,
  LOCATIONS,
  MEMBER_BUCKETS,
  RESULTS,
} Extent;

typedef struct {
  HvStepFunc func;
  Extent extent;
} Step;

/* The steps of a phase run side by side. What they post is read in later phases. */
typedef struct {
  const char *name;
  Step steps[MAX_STEPS];
} Phase;

static const Phase phases[] = {
    {"Reading communication", {{hv_step_scan, LOCATIONS}}},
    {"Finding wait states",
     {{hv_step_teams, LOCATIONS}, {hv_step_receives, LOCATIONS}, {hv_step_collectives, MEMBER_BUCKETS}}},
    {"Finding late receivers", {{hv_step_sends, LOCATIONS}}},
    {"Replaying the run", {{hv_step_ideal, ONCE}, {hv_step_regions, ONCE}, {hv_step_blame, LOCATIONS}}},
    {"Finding delays", {{hv_step_short_term, LOCATIONS}}},
    {"Following the critical path", {{hv_step_backward, ONCE}, {hv_step_book_waits, LOCATIONS}}},
    {"Adding up delay costs", {{hv_step_long_term, LOCATIONS}, {hv_step_path, LOCATIONS}}},
    {"Storing the analysis", {{hv_step_segments, ONCE}, {hv_step_store, RESULTS}}},
};

/* The buckets of each kind of mail, and the times that follow its key. */
static const struct {
  Extent extent;
  guint n_times;
} mails[HV_N_MAILS] = {
    [HV_MAIL_MESSAGES] = {LOCATIONS, 7}, [HV_MAIL_MEMBERS] = {MEMBER_BUCKETS},
    [HV_MAIL_TEAMS] = {LOCATIONS},       [HV_MAIL_STUCK] = {LOCATIONS, 5},
    [HV_MAIL_WAITS] = {LOCATIONS},       [HV_MAIL_SYNCS] = {LOCATIONS, 5},
    [HV_MAIL_DEPENDENCIES] = {ONCE, 1},  [HV_MAIL_BLAME] = {LOCATIONS, 2},
    [HV_MAIL_SCALES] = {LOCATIONS},      [HV_MAIL_PATH] = {LOCATIONS},
    [HV_MAIL_CELLS] = {RESULTS},
};

static guint32
count_items (const HvReplay *self, Extent extent)
{
  const guint32 counts[] = {1, self->n_locations, HV_MEMBER_BUCKETS, HV_N_RESULTS};

  return counts[extent];
}

static HvWorker *
worker_new (HvReplay *replay, guint index)
{
  HvWorker *self = g_new0 (HvWorker, 1);
  guint32 n = hv_db_get_tree (replay->db)->n;

  self->replay = replay;
  self->index = index;
  self->book = (HvBook){g_new0 (guint32, n), g_array_new (FALSE, FALSE, sizeof (HvContextId)),
                        g_array_new (FALSE, TRUE, sizeof (double))};
  self->own = hv_tally_for_contexts (n);
  self->other = hv_tally_for_contexts (n);
  return self;
}

static void
worker_free (HvWorker *self)
{
  g_free (self->book.rows);
  g_array_unref (self->book.contexts);
  g_array_unref (self->book.values);
  hv_tally_clear (&self->own);
  hv_tally_clear (&self->other);
  g_free (self);
}

static void
replay_clear (HvReplay *self)
{
  for (guint i = 0; i < self->n_workers; i++)
    g_clear_pointer (&self->workers[i], worker_free);
  for (HvMailKind mail = 0; mail < HV_N_MAILS; mail++)
    g_clear_pointer (&self->mail[mail], hv_mailbox_free);
  g_clear_pointer (&self->communicators, hv_communicators_free);
  g_clear_pointer (&self->results, hv_result_writer_free);
  g_clear_pointer (&self->outcome, hv_outcome_free);
  g_free (self->workers);
  g_free (self->has_collectives);
  g_free (self->roles);
  g_free (self->in_mpi);
  g_free (self->is_special);
  g_free (self->is_useful);
  g_free ((gpointer) self->waited);
  g_free ((gpointer) self->on_path);
  g_free (self->facts);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvReplay, replay_clear)

static gboolean
is_within (guint32 category, guint32 whole)
{
  while (category != HV_NONE && category != whole)
    category = hv_category_get_parent (category);
  return category == whole;
}

static void
classify_contexts (HvReplay *self)
{
  const HvTree *tree = hv_db_get_tree (self->db);
  g_autofree guint32 *categories = hv_categorise_functions (self->db, "time");
  guint32 runtime = hv_category_find ("omp_time");

  self->roles = hv_find_roles (self->db);
  self->in_mpi = g_new0 (guint8, tree->n);
  self->is_special = g_new0 (guint8, tree->n);
  self->is_useful = g_new0 (guint8, tree->n);
  self->waited = g_new0 (_Atomic gint64, tree->n);
  self->on_path = g_new0 (_Atomic gint64, tree->n);
  for (HvContextId c = 1; c < tree->n; c++) {
    HvCallRole role = self->roles[c];
    gboolean is_openmp = role == HV_ROLE_PARALLEL || role == HV_ROLE_BARRIER;

    self->in_mpi[c] = role >= HV_ROLE_MPI;
    self->is_special[c] = is_openmp || role == HV_ROLE_INIT || role == HV_ROLE_FINALIZE;
    self->is_useful[c] = role < HV_ROLE_BARRIER && !is_within (categories[tree->function[c]], runtime);
    self->has_teams |= is_openmp;
    self->has_sendrecv |= role == HV_ROLE_SENDRECV;
  }
}

static void
group_locations (HvReplay *self)
{
  self->facts = g_new0 (HvLocationFacts, self->n_locations);
  for (HvLocationId l = 0; l < self->n_locations; l++) {
    gboolean is_first = l == 0 || self->locations[l].rank != self->locations[l - 1].rank;

    self->facts[l] = (HvLocationFacts){
        .init_leave = -1, .finalize_enter = -1, .master = is_first ? l : self->facts[l - 1].master};
    self->n_ranks += is_first && self->locations[l].kind != HV_LOCATION_SENSOR;
  }
}

static gboolean
prepare (HvReplay *self, GError **error)
{
  self->locations = hv_db_get_locations (self->db, &self->n_locations);
  if (!hv_trace_get_info (self->db, &self->trace, error) ||
      !hv_trace_get_offsets (self->db, &self->offsets, error) ||
      (self->communicators = hv_communicators_load (self->db, error)) == NULL ||
      (self->has_collectives = hv_exchanges_find_collectives (self->db, error)) == NULL)
    return FALSE;

  classify_contexts (self);
  group_locations (self);
  for (guint result = 0; result < HV_N_RESULTS; result++)
    self->metrics[result] = hv_plan_find_metric (self->db, result);
  self->n_workers = hv_job_get_n_threads (self->job);
  self->workers = g_new0 (HvWorker *, self->n_workers);
  for (HvMailKind mail = 0; mail < HV_N_MAILS; mail++)
    self->mail[mail] = hv_mailbox_new (self->writer, self->n_workers, count_items (self, mails[mail].extent),
                                       mails[mail].n_times);
  self->results = hv_result_writer_new (self->writer, (HvTimeRange){self->trace.start, self->trace.end});
  self->outcome = g_new0 (HvOutcome, 1);
  self->outcome->useful = g_new0 (gint64, self->n_locations);
  self->outcome->in_mpi = g_new0 (gint64, self->n_locations);
  return TRUE;
}

typedef struct {
  HvReplay *replay;
  const Phase *phase;
} Round;

static gboolean
run_item (gsize item, guint worker, gpointer data, GError **error)
{
  HvReplay *replay = ((Round *) data)->replay;
  const Step *step = ((Round *) data)->phase->steps;

  for (; item >= count_items (replay, step->extent); step++)
    item -= count_items (replay, step->extent);
  if (replay->workers[worker] == NULL)
    replay->workers[worker] = worker_new (replay, worker);

  gboolean ok = step->func (replay->workers[worker], (guint32) item, error);
  hv_job_advance (replay->job, 1);
  return ok && hv_writer_check (replay->writer, error);
}

static gboolean
run_phase (HvReplay *self, const Phase *phase, GError **error)
{
  gsize n = 0;

  for (const Step *step = phase->steps; step < phase->steps + MAX_STEPS && step->func != NULL; step++)
    n += count_items (self, step->extent);
  hv_job_begin (self->job, phase->name, n);
  if (!hv_job_parallel_limited (self->job, MAX_THREADS, n, run_item, &(Round){self, phase}, error))
    return FALSE;
  for (HvMailKind mail = 0; mail < HV_N_MAILS; mail++)
    hv_mailbox_seal (self->mail[mail]);
  return hv_writer_check (self->writer, error);
}

static void
find_window (HvReplay *self)
{
  HvTimeRange whole = {G_MAXINT64, 0}, window = {G_MAXINT64, -1};

  for (const HvLocationFacts *facts = self->facts; facts < self->facts + self->n_locations; facts++) {
    if (facts->extent.to > 0)
      whole = (HvTimeRange){MIN (whole.from, facts->extent.from), MAX (whole.to, facts->extent.to)};
    if (facts->init_leave >= 0)
      window.from = MIN (window.from, facts->init_leave);
    window.to = MAX (window.to, facts->finalize_enter);
  }
  window.to = window.to >= 0 ? window.to : whole.to;
  window.from = MIN (window.from != G_MAXINT64 ? window.from : whole.from, window.to);
  self->outcome->window = window;
}

static gboolean
finish (HvReplay *self, GError **error)
{
  HvOutcome *outcome = self->outcome;
  gboolean lacks_sendrecv = self->has_sendrecv;
  HvGaps gaps = 0;

  for (guint i = 0; i < self->n_workers; i++)
    if (self->workers[i] != NULL) {
      hv_outcome_merge (outcome, &self->workers[i]->outcome);
      gaps |= self->workers[i]->gaps;
      lacks_sendrecv &= !self->workers[i]->saw_sendrecv;
    }
  for (HvLocationId l = 0; l < self->n_locations; l++)
    outcome->ideal = MAX (outcome->ideal, outcome->useful[l]);
  outcome->ideal = MIN (outcome->ideal, outcome->window.to - outcome->window.from);
  hv_outcome_write (outcome, self->n_locations, gaps | (lacks_sendrecv ? HV_GAP_SENDRECV : 0), self->results);
  return hv_result_writer_finish (self->results, error);
}

gboolean
hv_analyse_trace (HvWriter *writer, HvDb *db, GError **error)
{
  g_auto (HvReplay) self = {db, writer, hv_writer_get_job (writer)};

  if (!prepare (&self, error))
    return FALSE;
  for (const Phase *phase = phases; phase < phases + G_N_ELEMENTS (phases); phase++) {
    if (!run_phase (&self, phase, error))
      return FALSE;
    if (phase == phases)
      find_window (&self);
  }
  return finish (&self, error);
}
