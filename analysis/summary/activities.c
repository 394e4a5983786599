#include "analysis/summary/activities.h"

#define INHERITED HV_N_DOINGS
#define ANY_GROUP HV_N_GROUPS

/* The first that fits a function decides. Patterns are searched for in its name, in any case. */
static const struct {
  HvGroup group;
  const char *pattern;
  HvDoing doing;
} rules[] = {
    {ANY_GROUP, "^(<(no activity|no thread|omp idle)>|COMPUTE IDLE$)", HV_DOING_NOTHING},
    {ANY_GROUP, "^((TRACE )?BUFFER FLUSH|TRACING)$", HV_DOING_MEASUREMENT},
    {HV_GROUP_MEASUREMENT, "^(hpcrun|scorep)_", HV_DOING_MEASUREMENT},
    {HV_GROUP_MEASUREMENT, NULL, INHERITED},
    {HV_GROUP_MPI, "^(p?mpi|shmem)_(init(_thread)?|finalize)(_f08)?_*\\b", HV_DOING_STARTUP},
    {HV_GROUP_MPI, NULL, HV_DOING_MPI},
    {HV_GROUP_IO, NULL, HV_DOING_IO},
    {HV_GROUP_MEMORY, NULL, HV_DOING_MEMORY},
    {HV_GROUP_GPU_API, "synchronize|wait|finish|<gpu sync", HV_DOING_GPU_WAIT},
    {HV_GROUP_GPU_API, NULL, HV_DOING_GPU_API},
    /* Formats without roles leave the bodies of constructs in this group. */
    {HV_GROUP_OPENMP,
     "^(<omp (work|expl task)|!\\$omp (parallel|for|do|loop|section|workshare|master|task |\\w+ sblock))",
     HV_DOING_WORK},
    {HV_GROUP_OPENMP, "^(!\\$omp |<omp |g?omp_|__kmpc_)(\\w*(lock|mutex)|critical|ordered|atomic)",
     HV_DOING_LOCK},
    /* Where libgomp's workers rest between parallel regions. */
    {HV_GROUP_OPENMP, "^gomp_(simple_)?barrier_wait", HV_DOING_NOTHING},
    {HV_GROUP_OPENMP, "barrier|wait", HV_DOING_BARRIER},
    {HV_GROUP_OPENMP, NULL, HV_DOING_RUNTIME},
    {HV_GROUP_THREADS, "barrier", HV_DOING_BARRIER},
    {HV_GROUP_THREADS, "join|cond_", HV_DOING_SLEEP},
    {HV_GROUP_THREADS, "lock", HV_DOING_LOCK},
    {HV_GROUP_THREADS, "^_*pthread_", HV_DOING_RUNTIME},
    {HV_GROUP_THREADS, NULL, INHERITED},
    {ANY_GROUP,
     "^(_*(GI|libc)?_*)((clock_)?nanosleep|u?sleep|p?poll|epoll_p?wait|p?select|wait(pid|4))(_nocancel)?($| "
     "\\[|@)",
     HV_DOING_SLEEP},
    {HV_GROUP_SYSTEM, NULL, INHERITED},
    {ANY_GROUP, NULL, HV_DOING_WORK},
};

#define PARALLEL_REGION                                                                                      \
  "^(!\\$omp "                                                                                               \
  "parallel|GOMP_parallel|__kmpc_fork_call|OpenMP_PARALLEL|gomp_thread_start|__kmp_launch_)|\\._omp_fn\\.|"  \
  "\\.omp_outlined"

typedef struct {
  guint8 doing; /* or INHERITED */
  guint8 is_known;
  guint8 is_recorded; /* the tool saw this very call, and did not just find it on a stack */
  guint8 is_parallel;
} Nature;

typedef struct {
  HvDb *db;
  GRegex *patterns[G_N_ELEMENTS (rules)];
  GRegex *parallel;
} Judge;

static Nature
judge_function (const Judge *judge, const HvFunction *function)
{
  const char *name = hv_db_get_string (judge->db, function->name);
  const char *paradigm = hv_db_get_string (judge->db, function->paradigm);
  Nature nature = {HV_DOING_WORK, TRUE};

  nature.is_recorded =
      *paradigm != '\0' && !g_str_equal (paradigm, "sampling") && !g_str_equal (paradigm, "unknown");
  nature.is_parallel = g_str_equal (hv_db_get_string (judge->db, function->role), "parallel") ||
                       g_regex_match (judge->parallel, name, 0, NULL);
  if (g_str_equal (paradigm, "compiler"))
    return nature;
  for (guint i = 0; i < G_N_ELEMENTS (rules); i++)
    if ((rules[i].group == ANY_GROUP || rules[i].group == function->group) &&
        (rules[i].pattern == NULL || g_regex_match (judge->patterns[i], name, 0, NULL))) {
      nature.doing = rules[i].doing;
      break;
    }
  return nature;
}

static HvDoing
find_doing (HvDoing above, Nature nature)
{
  /* Threading libraries call the program back, and so may whatever a thread's first frames are. */
  const HvDoings calling_back = HV_DOING (RUNTIME) | HV_DOING (BARRIER);

  if (nature.doing == INHERITED)
    return above;
  if (above == HV_DOING_WORK || nature.is_recorded || nature.doing == HV_DOING_NOTHING ||
      nature.doing == HV_DOING_MEASUREMENT)
    return nature.doing;
  if (nature.doing == HV_DOING_WORK)
    return (1u << above & calling_back) != 0 ? HV_DOING_WORK : above;
  return above == HV_DOING_RUNTIME ? nature.doing : above;
}

static void
follow_paths (HvActivities *self, const Judge *judge)
{
  const HvTree *tree = hv_db_get_tree (judge->db);
  guint32 n;
  const HvFunction *functions = hv_db_get_functions (judge->db, &n);
  g_autofree Nature *natures = g_new0 (Nature, n);

  for (HvContextId c = 1; c < tree->n; c++) {
    HvContextId parent = tree->parent[c];
    Nature *nature = &natures[tree->function[c]];
    gboolean is_frame = hv_context_kind_is_frame (tree->kind[c]);

    if (!nature->is_known)
      *nature = judge_function (judge, &functions[tree->function[c]]);
    self->doing[c] = is_frame ? find_doing (self->doing[parent], *nature) : self->doing[parent];
    self->in_parallel[c] = self->in_parallel[parent] || nature->is_parallel;
    self->has_mpi |= self->doing[c] == HV_DOING_MPI || self->doing[c] == HV_DOING_STARTUP;
    self->has_openmp |= nature->is_parallel || functions[tree->function[c]].group == HV_GROUP_OPENMP;

    gboolean begins = is_frame && (self->doing[c] != self->doing[parent] || nature->is_recorded ||
                                   (self->doing[c] == HV_DOING_WORK && nature->doing != INHERITED));
    self->call[c] = begins ? c : self->call[parent];
    self->caller[c] =
        begins && self->doing[parent] == HV_DOING_WORK ? self->call[parent] : self->caller[parent];
  }
}

static void
number_sites (HvActivities *self, const HvTree *tree)
{
  g_autoptr (GHashTable) first = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (HvContextId c = 1; c < tree->n; c++) {
    if (self->call[c] != c || self->doing[c] == HV_DOING_WORK) {
      self->site[c] = self->call[c] == c ? c : self->site[self->call[c]];
      continue;
    }

    char *key =
        g_strdup_printf ("%u %u %u", tree->function[c], tree->function[self->caller[c]], tree->line[c]);
    HvContextId known = GPOINTER_TO_UINT (g_hash_table_lookup (first, key));
    self->site[c] = known != HV_ROOT ? known : c;
    g_hash_table_insert (first, key, GUINT_TO_POINTER (self->site[c]));
  }
}

HvActivities
hv_activities_find (HvDb *db)
{
  guint32 n = hv_db_get_tree (db)->n;
  HvActivities self = {g_new0 (guint8, n), g_new0 (guint8, n), g_new0 (HvContextId, n),
                       g_new0 (HvContextId, n), g_new0 (HvContextId, n)};
  Judge judge = {db, .parallel = g_regex_new (PARALLEL_REGION, G_REGEX_RAW, 0, NULL)};

  for (guint i = 0; i < G_N_ELEMENTS (rules); i++)
    if (rules[i].pattern != NULL)
      judge.patterns[i] = g_regex_new (rules[i].pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
  follow_paths (&self, &judge);
  number_sites (&self, hv_db_get_tree (db));
  for (guint i = 0; i < G_N_ELEMENTS (rules); i++)
    g_clear_pointer (&judge.patterns[i], g_regex_unref);
  g_regex_unref (judge.parallel);
  return self;
}

void
hv_activities_clear (HvActivities *self)
{
  g_free (self->doing);
  g_free (self->in_parallel);
  g_free (self->call);
  g_free (self->caller);
  g_free (self->site);
}
