#include "importers/hpcrun/metric-tables.h"

#include "base/names.h"
#include "db/formula.h"
#include "importers/hpctoolkit/metrics.h"

#include <string.h>

typedef struct {
  const char *name; /* unique */
  HvMetricId id;
  gboolean defined;
} Metric;

struct _HvMetricTables {
  HvWriter *writer;
  GMutex lock;
  GHashTable *tables; /* by all that they say */
  GStringChunk *strings;
  GHashTable *metrics; /* Metric, by kind, name and place among namesakes */
  GHashTable *names;   /* of the metrics, to how many wanted each */
  GHashTable *stored;  /* the names of those that are no formula */
};

static void
free_table (gpointer data)
{
  HvMetricTable *table = data;

  g_free (table->metrics);
  g_free (table->ids);
  g_free (table);
}

HvMetricTables *
hv_metric_tables_new (HvWriter *writer)
{
  HvMetricTables *self = g_new0 (HvMetricTables, 1);

  self->writer = writer;
  g_mutex_init (&self->lock);
  self->tables =
      g_hash_table_new_full (g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref, free_table);
  self->strings = g_string_chunk_new (1 << 12);
  self->metrics = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->names = g_hash_table_new (g_str_hash, g_str_equal);
  self->stored = g_hash_table_new (g_str_hash, g_str_equal);
  return self;
}

void
hv_metric_tables_free (HvMetricTables *self)
{
  g_hash_table_unref (self->stored);
  g_hash_table_unref (self->names);
  g_hash_table_unref (self->metrics);
  g_hash_table_unref (self->tables);
  g_string_chunk_free (self->strings);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static GBytes *
describe (const GArray *metrics)
{
  GString *key = g_string_new (NULL);

  for (guint i = 0; i < metrics->len; i++) {
    const HvProfileMetric *metric = &g_array_index (metrics, HvProfileMetric, i);

    g_string_append_c (key, (char) (metric->hidden | metric->of_frame << 1 | (metric->first == i) << 2));
    g_string_append_c (g_string_append (key, metric->name), '\0');
    g_string_append_c (g_string_append (key, metric->description), '\0');
    g_string_append_c (g_string_append (key, metric->formula), '\0');
  }
  return g_string_free_to_bytes (key);
}

static const char *
keep (HvMetricTables *self, const char *text)
{
  g_autofree char *valid = hv_name_mend (text);

  return g_string_chunk_insert_const (self->strings, valid);
}

HvMetricTable *
hv_metric_tables_add (HvMetricTables *self, const HvProfileFile *profile)
{
  g_autoptr (GBytes) key = describe (profile->metrics);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  HvMetricTable *table = g_hash_table_lookup (self->tables, key);

  if (table != NULL)
    return table;
  table = g_new0 (HvMetricTable, 1);
  table->n = profile->metrics->len;
  table->metrics = g_memdup2 (profile->metrics->data, table->n * sizeof *table->metrics);
  for (HvProfileMetric *metric = table->metrics; table->n > 0 && metric < table->metrics + table->n;
       metric++) {
    metric->name = keep (self, *metric->name != '\0' ? metric->name : "unnamed");
    metric->description = keep (self, metric->description);
    metric->formula = keep (self, metric->formula);
  }
  g_hash_table_insert (self->tables, g_steal_pointer (&key), table);
  return table;
}

/* Counts one more of `name`, and returns how many came before. */
static guint
count_name (GHashTable *counts, const char *name)
{
  guint before = GPOINTER_TO_UINT (g_hash_table_lookup (counts, name));

  g_hash_table_insert (counts, (gpointer) name, GUINT_TO_POINTER (before + 1));
  return before;
}

/* An event that was measured twice is NAME and NAME.1, as in hpcprof's databases. */
static Metric *
find_metric (HvMetricTables *self, const HvProfileMetric *wanted, guint n_namesakes)
{
  g_autofree char *key = g_strdup_printf ("%d %u %s", *wanted->formula != '\0', n_namesakes, wanted->name);
  Metric *metric = g_hash_table_lookup (self->metrics, key);

  if (metric != NULL)
    return metric;

  const char *name = wanted->name;
  for (guint before; (before = count_name (self->names, name)) > 0;) {
    g_autofree char *numbered = g_strdup_printf ("%s.%u", name, before);

    name = keep (self, numbered);
  }
  metric = g_memdup2 (&(Metric){.name = name, .id = HV_NONE}, sizeof *metric);
  g_hash_table_insert (self->metrics, g_steal_pointer (&key), metric);
  return metric;
}

/* "100*(#76/#77)", where the numbers count in the metric's own table and "@" means the total. */
static char *
translate (const HvMetricTable *table, Metric *const *found, const HvProfileMetric *metric)
{
  g_autoptr (GString) out = g_string_new (NULL);

  for (const char *at = metric->formula; *at != '\0';) {
    char *end = NULL;

    if (strchr ("#$@", *at) == NULL) {
      g_string_append_c (out, *at++);
      continue;
    }

    guint64 number = g_ascii_isdigit (at[1]) ? g_ascii_strtoull (at + 1, &end, 10) : G_MAXUINT64;
    if (number >= table->n - metric->first || *table->metrics[metric->first + number].formula != '\0')
      return NULL;

    g_autofree char *quoted = hv_formula_quote (found[metric->first + number]->name);
    g_string_append_printf (out, *at == '@' ? "total(%s)" : "(%s)", quoted);
    at = end;
  }
  return g_strdup (out->str);
}

/* Words in a formula could pass for the names of metrics that do not exist. */
static gboolean
is_sound (const HvMetricTables *self, const char *formula)
{
  g_autoptr (HvFormula) parsed = formula != NULL ? hv_formula_parse (formula, NULL) : NULL;
  guint n = 0;
  const HvOperand *operands = parsed != NULL ? hv_formula_get_operands (parsed, &n) : NULL;

  for (guint i = 0; i < n; i++)
    if (!g_hash_table_contains (self->stored, operands[i].name))
      return FALSE;
  return parsed != NULL;
}

static void
define_metric (HvMetricTables *self, const HvMetricTable *table, Metric *const *found, guint32 index)
{
  const HvProfileMetric *given = &table->metrics[index];
  Metric *metric = found[index];

  metric->defined = TRUE;
  if (*given->formula == '\0') {
    metric->id =
        hv_hpctoolkit_add_metric (self->writer, metric->name, given->description, NULL, given->hidden);
    return;
  }

  g_autofree char *formula = translate (table, found, given);
  if (is_sound (self, formula))
    hv_hpctoolkit_add_metric (self->writer, metric->name, given->description, formula, given->hidden);
  else
    hv_hpctoolkit_note_lost_formula (self->writer, metric->name);
}

void
hv_metric_tables_define (HvMetricTables *self, HvMetricTable *table)
{
  if (table->ids != NULL)
    return;

  g_autoptr (GHashTable) namesakes = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree Metric **found = g_new (Metric *, table->n);

  for (guint32 i = 0; i < table->n; i++) {
    if (table->metrics[i].first == i)
      g_hash_table_remove_all (namesakes);
    found[i] = find_metric (self, &table->metrics[i], count_name (namesakes, table->metrics[i].name));
    if (*table->metrics[i].formula == '\0')
      g_hash_table_add (self->stored, (gpointer) found[i]->name);
  }
  table->ids = g_new (HvMetricId, table->n);
  for (guint32 i = 0; i < table->n; i++) {
    if (!found[i]->defined)
      define_metric (self, table, found, i);
    table->ids[i] = found[i]->id;
  }
}
