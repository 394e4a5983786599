/* Finds the metrics that measure one thing in all runs: by name, then by name without its decoration, then by
 * what the name is known to mean. Their units must convert. */
#include "analysis/compare/compare-private.h"

#include "analysis/ready-made.h"
#include "base/error.h"
#include "base/order.h"

#include <string.h>

#define MAX_NAMED 6

typedef enum {
  BY_NAME,
  BY_SIMPLE_NAME,
  BY_MEANING,
  N_WAYS,
} Way;

static gboolean
is_known_in_scope (const HvSide *side, HvMetricId metric)
{
  g_autoptr (HvLocationSet) all =
      hv_side_get_metric (side, metric)->by_location ? NULL : hv_location_set_new_all (side->db);

  return hv_profile_resolves (side->profile, metric) &&
         (all == NULL || hv_location_set_equal (all, hv_profile_get_locations (side->profile)));
}

/* Equal for metrics whose values can stand side by side. */
static char *
dup_dimension (const HvMetric *metric)
{
  HvQuantity quantity = hv_unit_parse (metric->unit).quantity;

  return g_strdup_printf ("%d %d %s", metric->aggregation, quantity,
                          quantity == HV_QUANTITY_OTHER ? metric->unit : "");
}

static char *
dup_key (const HvMetric *metric, Way way)
{
  g_autofree char *dimension = dup_dimension (metric);
  g_autofree char *simple = hv_metric_dup_simple_name (metric->name);
  const char *name = way == BY_NAME          ? metric->name
                     : way == BY_SIMPLE_NAME ? simple
                                             : hv_metric_get_meaning (simple);

  return name != NULL ? g_strconcat (dimension, "\n", name, NULL) : NULL;
}

/* From a key to one more than the id of the first free metric that has it. */
static GHashTable *
index_metrics (const HvSide *side, const guint8 *taken, Way way)
{
  GHashTable *by_key = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  guint32 n;
  const HvMetric *metrics = hv_db_get_metrics (side->db, &n);

  for (HvMetricId m = n; m-- > 0;) {
    gboolean is_free = !taken[m] && !metrics[m].hidden && (way == BY_NAME || !metrics[m].empty);
    char *key = is_free && is_known_in_scope (side, m) ? dup_key (&metrics[m], way) : NULL;
    /* "L1 hits" and "L1 misses" have one simple name, which says nothing then. */
    gboolean is_ambiguous = key != NULL && way == BY_SIMPLE_NAME && g_hash_table_contains (by_key, key);

    if (key != NULL)
      g_hash_table_insert (by_key, key, GUINT_TO_POINTER (is_ambiguous ? 0 : m + 1));
  }
  return by_key;
}

static void
pair_by (const HvComparer *self, Way way, GPtrArray *taken, GArray *pairs)
{
  g_autoptr (GPtrArray) indexes = g_ptr_array_new_with_free_func ((GDestroyNotify) g_hash_table_unref);
  GHashTableIter keys;

  for (guint run = 0; run < self->n_sides; run++)
    g_ptr_array_add (indexes, index_metrics (&self->sides[run], taken->pdata[run], way));
  g_hash_table_iter_init (&keys, indexes->pdata[0]);
  for (gpointer key; g_hash_table_iter_next (&keys, &key, NULL);) {
    HvMetricPair pair = {{0}};
    gboolean is_whole = TRUE, is_empty = TRUE;

    for (guint run = 0; is_whole && run < self->n_sides; run++) {
      pair.metrics[run] = GPOINTER_TO_UINT (g_hash_table_lookup (indexes->pdata[run], key)) - 1;
      is_whole = pair.metrics[run] != HV_NONE;
      is_empty &= is_whole && hv_side_get_metric (&self->sides[run], pair.metrics[run])->empty;
    }
    if (!is_whole || is_empty)
      continue;
    for (guint run = 0; run < self->n_sides; run++)
      ((guint8 *) taken->pdata[run])[pair.metrics[run]] = TRUE;
    g_array_append_val (pairs, pair);
  }
}

/* In the order of A. */
static GArray *
find_all_pairs (const HvComparer *self)
{
  GArray *pairs = g_array_new (FALSE, FALSE, sizeof (HvMetricPair));
  g_autoptr (GPtrArray) taken = g_ptr_array_new_with_free_func (g_free);

  for (guint run = 0; run < self->n_sides; run++) {
    guint32 n;

    hv_db_get_metrics (self->sides[run].db, &n);
    g_ptr_array_add (taken, g_new0 (guint8, n + 1));
  }
  for (Way way = 0; way < N_WAYS; way++)
    pair_by (self, way, taken, pairs);
  g_array_sort (pairs, hv_compare_u32);
  return pairs;
}

static const HvMetricPair *
find_pair (const GArray *pairs, guint run, HvMetricId metric)
{
  for (guint i = 0; i < pairs->len; i++)
    if (g_array_index (pairs, HvMetricPair, i).metrics[run] == metric)
      return &g_array_index (pairs, HvMetricPair, i);
  return NULL;
}

/* A metric is in one pair at most; FALSE when it is already. */
static gboolean
add_pair (const HvComparer *self, GArray *pairs, const HvMetricPair *pair)
{
  for (guint run = 0; run < self->n_sides; run++)
    if (find_pair (pairs, run, pair->metrics[run]) != NULL)
      return FALSE;
  g_array_append_vals (pairs, pair, 1);
  return TRUE;
}

/* Those with values that are in none of `pairs`, like "A has time, visits; B has Ir". Returns their number.
 */
static guint
list_unpaired (const HvComparer *self, const GArray *pairs, GString *text)
{
  guint count = 0;

  for (guint run = 0; run < self->n_sides; run++) {
    guint32 n;
    const HvMetric *metrics = hv_db_get_metrics (self->sides[run].db, &n);
    guint n_here = 0;

    for (HvMetricId m = 0; m < n; m++) {
      if (metrics[m].hidden || metrics[m].empty || (pairs != NULL && find_pair (pairs, run, m) != NULL))
        continue;
      if (n_here++ == 0)
        g_string_append_printf (text, "%s%c has %s", count > 0 ? "; " : "", hv_run_letter (run),
                                metrics[m].name);
      else if (n_here <= MAX_NAMED)
        g_string_append_printf (text, ", %s", metrics[m].name);
    }
    g_string_append (text, n_here > MAX_NAMED ? " and more" : "");
    count += n_here;
  }
  return count;
}

static gboolean
fail_unshared (const HvComparer *self, const char *name, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);
  g_autofree char *what = name != NULL ? g_strdup_printf (" '%s'", name) : g_strdup ("");

  if (list_unpaired (self, NULL, names) == 0)
    g_string_append (names, "none has a value");
  return hv_fail (
      error, HV_ERROR_INVALID,
      "%s and %s%s share no metric%s: %s. `hpcview diff --metric NAME=NAME` pairs two of different names",
      self->sides[0].path, self->sides[1].path, self->n_sides > 2 ? " and the others" : "", what, names->str);
}

static gboolean
parse_pair (const HvComparer *self, GStrv names, HvMetricPair *pair, GError **error)
{
  g_autofree char *first = NULL;

  for (guint run = 0; run < self->n_sides; run++) {
    const HvSide *side = &self->sides[run];
    HvMetricId metric = pair->metrics[run] = hv_db_find_metric (side->db, names[run], error);

    if (metric == HV_NONE) {
      g_prefix_error (error, "%s: ", side->path);
      return FALSE;
    }
    if (!is_known_in_scope (side, metric))
      return hv_fail (error, HV_ERROR_INVALID, "%s: '%s' is known only for the whole run", side->path,
                      names[run]);

    g_autofree char *dimension = dup_dimension (hv_side_get_metric (side, metric));
    if (first == NULL)
      first = g_steal_pointer (&dimension);
    else if (!g_str_equal (first, dimension))
      return hv_fail (
          error, HV_ERROR_INVALID,
          "%s: '%s' cannot be compared with '%s': their units or the ways in which they add up differ",
          side->path, names[run], names[0]);
  }
  return TRUE;
}

static gboolean
add_named_pair (const HvComparer *self, const GArray *known, const char *name, GArray *pairs, GError **error)
{
  g_autofree char *valid = g_utf8_make_valid (name, -1);
  g_auto (GStrv) names = g_strsplit (valid, "=", -1);
  const HvMetricPair *pair = NULL;
  HvMetricPair parsed = {{0}};

  for (guint run = 0; pair == NULL && run < self->n_sides; run++)
    pair = find_pair (known, run, hv_db_find_metric (self->sides[run].db, valid, NULL));
  if (pair == NULL && g_strv_length (names) != self->n_sides)
    return fail_unshared (self, valid, error);
  if (pair == NULL && !parse_pair (self, names, &parsed, error))
    return FALSE;
  return add_pair (self, pairs, pair != NULL ? pair : &parsed) ||
         hv_fail (error, HV_ERROR_INVALID, "'%s' names a metric that is compared already", valid);
}

static gboolean
add_default_pair (const HvComparer *self, const GArray *known, GArray *pairs, GError **error)
{
  if (known->len == 0)
    return fail_unshared (self, NULL, error);

  for (guint run = 0; run < self->n_sides && pairs->len == 0; run++) {
    const HvMetricPair *pair =
        find_pair (known, run, hv_profile_get_default_metric (self->sides[run].profile));

    if (pair != NULL)
      add_pair (self, pairs, pair);
  }
  if (pairs->len == 0) {
    add_pair (self, pairs, &g_array_index (known, HvMetricPair, 0));
    hv_writer_note (
        self->writer, HV_SEVERITY_WARNING, "main_metrics_differ", 1,
        "The runs do not share their main metrics, so '%s' is compared",
        hv_side_get_metric (self->sides, g_array_index (known, HvMetricPair, 0).metrics[0])->name);
  }
  return TRUE;
}

GArray *
hv_comparer_pair_metrics (HvComparer *self, const HvComparisonSpec *spec, GError **error)
{
  g_autoptr (GArray) known = find_all_pairs (self);
  g_autoptr (GArray) pairs = g_array_new (FALSE, FALSE, sizeof (HvMetricPair));
  g_autoptr (GString) unpaired = g_string_new (NULL);

  for (const char *const *name = spec->metrics; name != NULL && *name != NULL; name++)
    if (!add_named_pair (self, known, *name, pairs, error))
      return NULL;
  if (pairs->len == 0 && !add_default_pair (self, known, pairs, error))
    return NULL;
  if (!spec->all_metrics)
    return g_steal_pointer (&pairs);

  for (guint i = 0; i < known->len; i++)
    add_pair (self, pairs, &g_array_index (known, HvMetricPair, i));

  guint n_unpaired = list_unpaired (self, pairs, unpaired);
  hv_writer_note (self->writer, HV_SEVERITY_INFO, "metrics_not_shared", n_unpaired,
                  "Metrics that not all runs have are left out: %s", unpaired->str);
  return g_steal_pointer (&pairs);
}
