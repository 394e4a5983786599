#include "importers/cube/clusters.h"

/* Past these, expanding costs more than it tells. */
#define MAX_CONTEXTS 500000
#define MAX_CELLS 50000000

static guint64
get_number (const HvCubeReport *report, const char *key)
{
  const char *text = g_hash_table_lookup (report->attributes, key);
  guint64 value;

  return text != NULL && g_ascii_string_to_unsigned (text, 10, 0, HV_NONE, &value, NULL) ? value : HV_NONE;
}

static guint32
find_or_add_cluster (HvCubeClusters *self, guint32 call, guint32 iteration)
{
  guint32 cluster = hv_cube_find (self->of_call, call);

  if (cluster != HV_NONE)
    return cluster;
  g_array_append_val (self->calls, call);
  g_array_append_val (self->first_iterations, iteration);
  g_hash_table_insert (self->of_call, GUINT_TO_POINTER (call), GUINT_TO_POINTER (self->calls->len));
  return self->calls->len - 1;
}

static gboolean
read_iteration (HvCubeClusters *self, const HvCubeReport *report, guint32 iteration)
{
  g_autofree char *key = g_strdup_printf ("CLUSTER MAPPING %u", iteration);
  g_autoptr (GHashTable) used = g_hash_table_new (NULL, NULL);
  char *text = g_hash_table_lookup (report->attributes, key);

  for (guint32 rank = 0; rank < self->n_ranks; rank++) {
    if (text == NULL || !g_ascii_isdigit (*text))
      return FALSE;

    guint32 call = hv_cube_find (report->call_ids, g_ascii_strtoull (text, &text, 10));
    if (call == HV_NONE || hv_cube_call (report, call)->parent != self->root)
      return FALSE;

    guint32 cluster = find_or_add_cluster (self, call, iteration);
    g_array_append_val (self->mapping, cluster);
    if (g_hash_table_add (used, GUINT_TO_POINTER (cluster)))
      g_array_append_vals (self->uses, &(HvCubeShare){HV_NONE, call, iteration, cluster}, 1);
    while (*text == ',' || *text == ' ')
      text++;
  }
  return TRUE;
}

static gboolean
read_mapping (HvCubeClusters *self, const HvCubeImport *import)
{
  const HvCubeReport *report = import->report;

  self->root = hv_cube_find (report->call_ids, get_number (report, "CLUSTER ROOT CNODE ID"));
  self->n_iterations = (guint32) get_number (report, "CLUSTER ITERATION COUNT");
  self->n_ranks = (guint32) get_number (report, "CLUSTER PROCESS NUM");
  if (self->root == HV_NONE || self->n_ranks == 0 || self->n_ranks > import->n_columns)
    return FALSE;
  for (guint32 i = 0; i < self->n_iterations; i++)
    if (!read_iteration (self, report, i))
      return FALSE;
  return self->n_iterations > 0;
}

static gboolean
is_small (const HvCubeClusters *self, const HvCubeImport *import)
{
  guint64 n = 0;

  for (guint i = 0; i < self->uses->len; i++) {
    guint32 call = g_array_index (self->uses, HvCubeShare, i).call;

    n += hv_cube_call (import->report, call)->end - call;
  }
  return n <= MAX_CONTEXTS && n * import->n_columns <= MAX_CELLS;
}

HvCubeClusters *
hv_cube_clusters_new (const HvCubeImport *import)
{
  if (g_strcmp0 (g_hash_table_lookup (import->report->attributes, "CLUSTERING"), "ON") != 0)
    return NULL;

  g_autoptr (HvCubeClusters) self = g_new0 (HvCubeClusters, 1);
  self->mapping = g_array_new (FALSE, FALSE, sizeof (guint32));
  self->calls = g_array_new (FALSE, FALSE, sizeof (guint32));
  self->first_iterations = g_array_new (FALSE, FALSE, sizeof (guint32));
  self->uses = g_array_new (FALSE, FALSE, sizeof (HvCubeShare));
  self->of_call = g_hash_table_new (NULL, NULL);

  gboolean complete = read_mapping (self, import);
  if (!complete || !is_small (self, import)) {
    hv_writer_note (import->writer, HV_SEVERITY_INFO, "clusters_not_expanded", 1,
                    "Each instance=N is the sum of a cluster of similar iterations: %s.",
                    complete ? "there are too many iterations to show one by one"
                             : "the map from iterations to clusters is incomplete");
    return NULL;
  }
  self->counts = g_new0 (guint32, (gsize) self->calls->len * self->n_ranks);
  for (gsize i = 0; i < self->mapping->len; i++)
    self->counts[(gsize) g_array_index (self->mapping, guint32, i) * self->n_ranks + i % self->n_ranks]++;
  hv_writer_note (import->writer, HV_SEVERITY_INFO, "clusters_expanded", self->n_iterations,
                  "Iterations were measured in %u clusters; each iteration=N shows the mean of its cluster.",
                  self->calls->len);
  return g_steal_pointer (&self);
}

void
hv_cube_clusters_free (HvCubeClusters *self)
{
  g_array_unref (self->mapping);
  g_array_unref (self->calls);
  g_array_unref (self->first_iterations);
  g_array_unref (self->uses);
  g_hash_table_unref (self->of_call);
  g_free (self->counts);
  g_free (self);
}

double
hv_cube_clusters_get_weight (const HvCubeClusters *self, const HvCubeShare *share, gint32 rank)
{
  gsize r = (gsize) rank;
  guint32 count = r < self->n_ranks ? self->counts[(gsize) share->cluster * self->n_ranks + r] : 0;

  /* A cost that the map gives to no iteration must still count towards the totals. */
  if (count == 0)
    return g_array_index (self->first_iterations, guint32, share->cluster) == share->iteration;
  if (g_array_index (self->mapping, guint32, (gsize) share->iteration * self->n_ranks + r) != share->cluster)
    return 0;
  return 1.0 / count;
}
