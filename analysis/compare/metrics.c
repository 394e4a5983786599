/* Writes each pair's metrics. A run's stored values are copied as they are, and its formulas are kept as
 * formulas, so a ratio is still formed from summed parts. What a formula or a conversion of units builds on
 * comes along as a hidden metric. */
#include "analysis/compare/compare-private.h"

#include "analysis/metric-names.h"
#include "db/formula.h"

typedef struct {
  HvComparer *comparer;
  guint run;
  HvSide *side;
  char **names; /* for each of the run's metrics: its name in the comparison, or NULL */
  guint32 n_metrics;
  GArray *hidden; /* HvMetricId: those that have to be added under such a name */
  GArray *stored; /* Copy */
} Source;

typedef struct {
  HvMetricId from, to;
  gboolean has_given;
} Copy;

typedef struct {
  const HvMetricPair *pair;
  const HvMetric *lead; /* whose name and unit stand for all */
  HvMetricId ids[HV_ROLE_RATIO + 1][HV_MAX_COMPARED_RUNS];
} Family;

static void
source_clear (gpointer data)
{
  Source *self = data;

  for (HvMetricId m = 0; m < self->n_metrics; m++)
    g_free (self->names[m]);
  g_free (self->names);
  g_array_unref (self->hidden);
  g_array_unref (self->stored);
}

static Source
make_source (HvComparer *comparer, guint run)
{
  Source self = {comparer, run, &comparer->sides[run],
                 .hidden = g_array_new (FALSE, FALSE, sizeof (HvMetricId)),
                 .stored = g_array_new (FALSE, FALSE, sizeof (Copy))};

  hv_db_get_metrics (self.side->db, &self.n_metrics);
  self.names = g_new0 (char *, self.n_metrics);
  return self;
}

/* As it is written in a formula. */
static char *
dup_reference (Source *self, HvMetricId metric)
{
  if (self->names[metric] == NULL) {
    self->names[metric] =
        g_strdup_printf ("%c: %s", hv_run_letter (self->run), hv_side_get_metric (self->side, metric)->name);
    g_array_append_val (self->hidden, metric);
  }
  return hv_formula_quote (self->names[metric]);
}

static char *
rename_operand (const char *name, gpointer data)
{
  Source *self = data;

  return dup_reference (self, hv_db_find_metric (self->side->db, name, NULL));
}

/* `metric` says all but where the values come from. */
static HvMetricId
add_copy (Source *self, HvMetricId from, HvMetric metric)
{
  const HvMetric *original = hv_side_get_metric (self->side, from);
  g_autofree char *formula =
      original->formula != NULL ? hv_formula_rename (original->formula, rename_operand, self) : NULL;

  metric.formula = formula;
  metric.aggregation = original->aggregation;

  gboolean has_given = formula == NULL && hv_profile_get_given (self->side->profile, from) != HV_NONE;
  Copy copy = {
      from,
      (has_given ? hv_writer_add_metric_with_given : hv_writer_add_metric) (self->comparer->writer, &metric),
      has_given};
  if (formula == NULL && !original->empty)
    g_array_append_val (self->stored, copy);
  return copy.to;
}

static double
get_factor (const HvMetric *from, const HvMetric *to)
{
  return hv_unit_parse (from->unit).factor / hv_unit_parse (to->unit).factor;
}

/* What a run's metric includes and another run's does not, or HV_NONE. */
static HvMetricId
find_surplus (const HvComparer *self, const HvMetricPair *pair, guint run)
{
  for (guint other = 0; other < self->n_sides; other++)
    if (hv_find_included_idleness (self->sides[other].db, pair->metrics[other]) == HV_NONE)
      return hv_find_included_idleness (self->sides[run].db, pair->metrics[run]);
  return HV_NONE;
}

static HvMetricId
add_cost (Source *self, const Family *family, HvMetric metric)
{
  HvMetricId from = family->pair->metrics[self->run];
  double factor = get_factor (hv_side_get_metric (self->side, from), family->lead);
  HvMetricId surplus = find_surplus (self->comparer, family->pair, self->run);

  metric.description = hv_side_get_metric (self->side, from)->description;
  if (factor == 1 && surplus == HV_NONE)
    return add_copy (self, from, metric);

  g_autofree char *reference = dup_reference (self, from);
  if (surplus != HV_NONE) {
    g_autofree char *whole = g_steal_pointer (&reference);
    g_autofree char *idle = dup_reference (self, surplus);

    reference = g_strdup_printf ("(%s - %s)", whole, idle);
    metric.description = "Time without idle threads, as in the other runs";
  }

  g_autofree char *formula = g_strdup_printf ("%s * %s", reference, hv_format_exact (factor).text);
  metric.formula = formula;
  return hv_writer_add_metric (self->comparer->writer, &metric);
}

static char *
dup_cost_reference (const Family *family, guint run)
{
  g_autofree char *name = hv_compared_metric_dup_name (family->lead->name, HV_ROLE_COST, run);

  return hv_formula_quote (name);
}

static HvMetricId
add_change (HvWriter *writer, const Family *family, HvRole role, guint run, HvMetric metric)
{
  g_autofree char *before = dup_cost_reference (family, 0);
  g_autofree char *after = dup_cost_reference (family, run);
  g_autofree char *plain = g_strdup_printf ("%s %c %s", after, role == HV_ROLE_RATIO ? '/' : '-', before);
  /* In a minimum or a maximum, 0 is no value. */
  g_autofree char *guarded = g_strdup_printf ("if(%s * %s, %s, 0 / 0)", after, before, plain);
  HvAggregation how = family->lead->aggregation;

  metric.formula = how == HV_AGGREGATE_MIN || how == HV_AGGREGATE_MAX ? guarded : plain;
  metric.description = plain;
  metric.unit = role == HV_ROLE_RATIO ? NULL : metric.unit;
  return hv_writer_add_metric (writer, &metric);
}

static void
add_member (Source *source, Family *family, const Family *parent, HvRole role)
{
  guint run = source->run;
  g_autofree char *name = hv_compared_metric_dup_name (family->lead->name, role, run);
  g_autofree char *title = hv_compared_metric_dup_title (family->lead->title, role, run);
  HvMetric metric = {name, title, family->lead->unit,
                     .parent = parent != NULL ? parent->ids[role][run] : HV_NONE,
                     .origin = HV_ORIGIN_ANALYSIS};

  family->ids[role][run] = role == HV_ROLE_COST
                               ? add_cost (source, family, metric)
                               : add_change (source->comparer->writer, family, role, run, metric);
}

/* Seconds before microseconds, and "time" before "CPUTIME (sec)", whichever run has it. */
static gboolean
leads (const HvMetric *metric, const HvMetric *other)
{
  gboolean is_base = hv_unit_parse (metric->unit).factor == 1;

  if (is_base != (hv_unit_parse (other->unit).factor == 1))
    return is_base;
  if (strlen (metric->name) != strlen (other->name))
    return strlen (metric->name) < strlen (other->name);
  return strcmp (metric->name, other->name) > 0;
}

/* `names` has those of the earlier leads. */
static const HvMetric *
choose_lead (const HvComparer *self, const HvMetricPair *pair, GHashTable *names)
{
  const HvMetric *lead = NULL;

  for (guint run = 0; run < self->n_sides; run++) {
    const HvMetric *metric = hv_side_get_metric (&self->sides[run], pair->metrics[run]);

    if (!g_hash_table_contains (names, metric->name) && (lead == NULL || leads (metric, lead)))
      lead = metric;
  }
  return lead;
}

/* The costs' names are settled first, since a formula may name a later metric. */
static GArray *
found_families (const HvComparer *self, const GArray *pairs, Source *sources)
{
  GArray *families = g_array_new (FALSE, FALSE, sizeof (Family));
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < pairs->len; i++) {
    const HvMetricPair *pair = &g_array_index (pairs, HvMetricPair, i);
    Family family = {pair, choose_lead (self, pair, names)};

    if (family.lead == NULL)
      continue;
    g_hash_table_add (names, (gpointer) family.lead->name);
    g_array_append_val (families, family);
    for (guint run = 0; run < self->n_sides; run++)
      if (get_factor (hv_side_get_metric (&self->sides[run], pair->metrics[run]), family.lead) == 1 &&
          find_surplus (self, pair, run) == HV_NONE)
        sources[run].names[pair->metrics[run]] =
            hv_compared_metric_dup_name (family.lead->name, HV_ROLE_COST, run);
  }
  return families;
}

/* The earlier family that holds the parents of this one's metrics in all runs, or NULL. */
static const Family *
find_parent (const HvComparer *self, const Family *first, const Family *family)
{
  for (const Family *other = first; other < family; other++) {
    guint run = 0;

    while (run < self->n_sides &&
           hv_side_get_metric (&self->sides[run], family->pair->metrics[run])->parent ==
               other->pair->metrics[run])
      run++;
    if (run == self->n_sides)
      return other;
  }
  return NULL;
}

/* A difference comes first, so that the comparison opens with it. */
static void
add_families (const HvComparer *self, GArray *families, Source *sources)
{
  static const HvRole roles[] = {HV_ROLE_DIFFERENCE, HV_ROLE_COST, HV_ROLE_RATIO};
  Family *first = &g_array_index (families, Family, 0);

  for (Family *family = first; family < first + families->len; family++) {
    const Family *parent = find_parent (self, first, family);

    for (gsize i = 0; i < G_N_ELEMENTS (roles); i++)
      for (guint run = roles[i] == HV_ROLE_COST ? 0 : 1; run < self->n_sides; run++)
        add_member (&sources[run], family, parent, roles[i]);
  }
}

/* The list grows while it is worked through. */
static void
add_hidden_metrics (Source *self)
{
  for (guint i = 0; i < self->hidden->len; i++) {
    HvMetricId from = g_array_index (self->hidden, HvMetricId, i);

    add_copy (self, from,
              (HvMetric){self->names[from], .unit = hv_side_get_metric (self->side, from)->unit,
                         .parent = HV_NONE, .origin = HV_ORIGIN_ANALYSIS, .hidden = TRUE});
  }
}

static gboolean
copy_values (Source *self, GError **error)
{
  HvWriter *writer = self->comparer->writer;
  HvJob *job = hv_writer_get_job (writer);
  g_autoptr (HvValueSink) sink = hv_value_sink_new (writer);

  hv_job_begin (job, "Reading costs", self->stored->len);
  for (guint i = 0; i < self->stored->len; i++) {
    Copy copy = g_array_index (self->stored, Copy, i);
    g_autoptr (HvCosts) costs =
        hv_profile_read_costs (self->side->profile, copy.from, hv_job_get_cancellable (job), error);

    if (costs == NULL)
      return FALSE;
    for (HvContextId c = 0; c < self->side->tree->n; c++)
      if (costs->self[c] != 0)
        hv_value_sink_add (sink, copy.to, hv_comparer_place_context (self->comparer, self->side, c),
                           HV_ALL_LOCATIONS, costs->self[c]);
    if (copy.has_given)
      hv_comparer_copy_given (self->comparer, self->side, costs, sink, copy.to + 1);
    hv_job_advance (job, 1);
  }
  return TRUE;
}

gboolean
hv_comparer_write_metrics (HvComparer *self, const GArray *pairs, GError **error)
{
  g_autoptr (GArray) list = g_array_new (FALSE, FALSE, sizeof (Source));

  g_array_set_clear_func (list, source_clear);
  for (guint run = 0; run < self->n_sides; run++) {
    Source source = make_source (self, run);

    g_array_append_val (list, source);
  }

  Source *sources = &g_array_index (list, Source, 0);
  g_autoptr (GArray) families = found_families (self, pairs, sources);
  add_families (self, families, sources);
  for (guint run = 0; run < self->n_sides; run++) {
    add_hidden_metrics (&sources[run]);
    if (!copy_values (&sources[run], error))
      return FALSE;
  }
  return TRUE;
}
