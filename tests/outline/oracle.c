#include "tests/outline/oracle.h"

#include <math.h>

#define MAX_CONTEXTS 90
#define MAX_RECURSIVE_CONTEXTS 1000
#define MAX_CYCLE 4
#define HUGE_COST 1e30

/* Few, so that recursion is common. Two share a name, and two have no file. */
static const char *const functions[][3] = {
    {"main", "a.c", "app"},  {"Alpha", "a.c", "app"},   {"beta1", "b.c", "app"},     {"beta1", "b.c", "lib"},
    {"Ärger", "h.h", "app"}, {"<unknown>", "-", "lib"}, {"<placeholder>", "-", "-"},
};

static const HvAggregation aggregations[] = {HV_AGGREGATE_SUM, HV_AGGREGATE_SUM, HV_AGGREGATE_MIN,
                                             HV_AGGREGATE_MAX};

static HvContextSpec
draw_context (GRand *rand, HvWriter *writer, HvContextId parent)
{
  static const HvContextKind kinds[] = {HV_CONTEXT_FUNCTION, HV_CONTEXT_FUNCTION, HV_CONTEXT_FUNCTION,
                                        HV_CONTEXT_INLINED,  HV_CONTEXT_LOOP,     HV_CONTEXT_LINE};
  static const guint32 lines[] = {0, 1, 12};
  guint f = g_rand_int_range (rand, 0, g_rand_boolean (rand) ? 3 : G_N_ELEMENTS (functions));
  HvContextSpec spec = {.parent = parent};

  spec.kind = kinds[g_rand_int_range (rand, 0, parent == HV_ROOT ? 3 : G_N_ELEMENTS (kinds))];
  if (f == G_N_ELEMENTS (functions) - 1)
    spec.kind = HV_CONTEXT_OTHER;
  spec.function = sample_add_function (writer, functions[f][0], functions[f][1], functions[f][2]);
  spec.file = hv_writer_intern (writer, g_rand_int_range (rand, 0, 5) > 0 ? "src/a1.c" : "");
  spec.line = lines[g_rand_int_range (rand, 0, G_N_ELEMENTS (lines))];
  return spec;
}

static guint32
add_contexts (GRand *rand, HvWriter *writer)
{
  guint32 n = g_rand_int_range (rand, 2, MAX_CONTEXTS), reach = g_rand_int_range (rand, 2, 20);
  HvContextId parents[MAX_CONTEXTS] = {HV_ROOT};
  guint32 n_parents = 1;

  for (guint32 i = 1; i < n; i++) {
    guint32 back = g_rand_int_range (rand, 0, MIN (reach, n_parents));
    HvContextSpec spec = draw_context (rand, writer, parents[n_parents - 1 - back]);
    HvContextId context = hv_writer_add_context (writer, &spec);

    if (spec.kind != HV_CONTEXT_LINE)
      parents[n_parents++] = context;
  }
  return n;
}

/* Goes round `cycle` below `parent`, as long as there is room. Some rounds are inlined, and few go astray. */
static HvContextId
add_recursion (GRand *rand, HvWriter *writer, const HvContextSpec *cycle, guint length, HvContextId parent,
               HvContextId end)
{
  guint inlined_every = g_rand_int_range (rand, 1, 7), side_calls = g_rand_int_range (rand, 0, 4);
  HvContextSpec side = draw_context (rand, writer, HV_ROOT);
  HvContextId latest = parent;

  for (guint i = g_rand_int_range (rand, 0, MAX_CYCLE); latest + 2 < end; i++) {
    HvContextSpec spec = g_rand_int_range (rand, 0, 400) > 0 ? cycle[i % length] : side;

    spec.parent = parent;
    if (parent == HV_ROOT || (i % inlined_every > 0 && spec.kind == HV_CONTEXT_FUNCTION))
      spec.kind = HV_CONTEXT_INLINED;
    side.parent = parent;
    if ((guint) g_rand_int_range (rand, 0, 3) < side_calls)
      hv_writer_add_context (writer, &side);
    latest = parent = hv_writer_add_context (writer, &spec);
  }
  return latest;
}

static guint32
add_recursions (GRand *rand, HvWriter *writer)
{
  HvContextSpec cycle[MAX_CYCLE];
  guint length = g_rand_int_range (rand, 1, MAX_CYCLE + 1);
  HvContextId latest = HV_ROOT;

  for (guint i = 0; i < length; i++) {
    cycle[i] = draw_context (rand, writer, HV_ROOT);
    if (i > 0 && g_rand_int_range (rand, 0, 4) == 0)
      cycle[i].kind = HV_CONTEXT_LOOP;
  }
  for (guint n = g_rand_int_range (rand, 1, 5); n > 0; n--) {
    HvContextId parent =
        g_rand_int_range (rand, 0, (gint32) (g_rand_boolean (rand) ? latest : MIN (latest, 3)) + 1);

    latest = add_recursion (rand, writer, cycle, length, parent,
                            latest + g_rand_int_range (rand, 100, MAX_RECURSIVE_CONTEXTS / 4));
  }
  return latest + 1;
}

static void
draw_cell (GRand *rand, OracleCell cell)
{
  for (guint l = 0; l < ORACLE_N_LOCATIONS; l++)
    for (guint m = 0; m < N_STORED_METRICS; m++)
      if (g_rand_int_range (rand, 0, m == METRIC_WAIT ? 8 : 2) == 0)
        cell[m][l] = g_rand_int_range (rand, 1, 50);
  for (guint l = 0; l < ORACLE_N_LOCATIONS; l++)
    cell[METRIC_TIME][l] += cell[METRIC_WAIT][l];
}

/* Fills `cells` by the database's contexts. */
static HvDb *
write_run (GRand *rand, gboolean recursive, OracleCell *cells)
{
  HvWriter *writer = sample_begin (ORACLE_N_LOCATIONS);
  guint32 n = recursive ? add_recursions (rand, writer) : add_contexts (rand, writer);

  hv_writer_add_metric (writer, &(HvMetric){.name = "wait", .parent = METRIC_TIME});
  hv_writer_add_metric (writer,
                        &(HvMetric){.name = "least", .parent = HV_NONE, .aggregation = HV_AGGREGATE_MIN});
  hv_writer_add_metric (writer,
                        &(HvMetric){.name = "most", .parent = HV_NONE, .aggregation = HV_AGGREGATE_MAX});
  hv_writer_add_metric (writer, &(HvMetric){.name = "ratio", .parent = HV_NONE, .formula = "wait / time"});
  hv_writer_seal_contexts (writer);
  for (HvContextId c = 1; c < n; c++)
    if (g_rand_int_range (rand, 0, 4) > 0)
      draw_cell (rand, cells[c]);
  for (guint i = 0; recursive && i < 2; i++)
    cells[g_rand_int_range (rand, 1, (gint32) n / 2)][METRIC_TIME][i] = HUGE_COST;
  for (HvMetricId m = 0; m < N_STORED_METRICS; m++) {
    g_autoptr (HvRowWriter) rows = hv_row_writer_new (writer, m);

    for (HvContextId c = 1; c < n; c++)
      hv_row_writer_add_dense (rows, c, cells[c][m]);
  }
  return sample_end (writer);
}

static void
take_cell (Oracle *self, HvContextId context, OracleCell cell)
{
  const HvLocationSet *locations = hv_profile_get_locations (self->profile);

  for (guint m = 0; m < N_STORED_METRICS; m++)
    for (guint32 i = 0; i < locations->n; i++) {
      double *own = &self->own[context][m][locations->ids[i]];
      *own = hv_aggregate (aggregations[m], *own, cell[m][locations->ids[i]]);
    }
}

static Oracle *
make_oracle (guint32 seed, gboolean recursive)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  g_autofree OracleCell *cells = g_new0 (OracleCell, MAX_RECURSIVE_CONTEXTS);
  g_autoptr (HvDb) db = write_run (rand, recursive, cells);
  g_autoptr (HvLocationSet) some = hv_location_set_new ((HvLocationId[]){1, 3, 4}, 3);
  const HvFilter filters[] = {{g_rand_int_range (rand, 0, 3), "beta?"},
                              {g_rand_int_range (rand, 0, 3), "<*"}};
  HvScope scope = {seed & 1 ? some : NULL, filters, seed & 2 ? G_N_ELEMENTS (filters) : 0,
                   !recursive && seed % 12 >= 8};
  Oracle *self = g_new0 (Oracle, 1);

  self->profile = hv_profile_new (db, &scope, NULL);
  self->tree = hv_profile_get_tree (self->profile);
  self->folds_recursion = scope.fold_recursion;
  self->own = g_new0 (OracleCell, self->tree->n);
  for (HvContextId c = 0; c < hv_db_get_tree (db)->n; c++)
    if (hv_profile_map_context (self->profile, c) != HV_NONE)
      take_cell (self, hv_profile_map_context (self->profile, c), cells[c]);
  return self;
}

Oracle *
oracle_new (guint32 seed)
{
  return make_oracle (seed, FALSE);
}

Oracle *
oracle_new_recursive (guint32 seed)
{
  return make_oracle (seed, TRUE);
}

void
oracle_free (Oracle *self)
{
  hv_profile_unref (self->profile);
  g_free (self->own);
  g_free (self);
}

static HvContextId
get_frame (const HvTree *tree, HvContextId context)
{
  while (!hv_context_kind_is_frame (tree->kind[context]))
    context = tree->parent[context];
  return context;
}

char *
oracle_dup_path (HvTreeView view, const char *parent_path, const HvRow *row)
{
  if (view == HV_VIEW_TOP_DOWN)
    return g_strdup_printf ("%u", row->id);
  if (row->kind == HV_ROW_MODULE || row->kind == HV_ROW_FILE)
    return g_strdup_printf ("%s/%u", parent_path, row->kind == HV_ROW_FILE ? row->file : row->module);
  if (row->kind == HV_ROW_LOOP || row->kind == HV_ROW_LINE)
    return g_strdup_printf ("%s/%u %u:%u", parent_path, row->kind, row->file, row->line);
  return g_strdup_printf ("%s/%u %u:%u", parent_path, row->function, row->call_file, row->call_line);
}

static void
add_to_row (GHashTable *rows, const GString *path, HvContextId context)
{
  if (!g_hash_table_contains (rows, path->str))
    g_hash_table_insert (rows, g_strdup (path->str), g_array_new (FALSE, FALSE, sizeof (HvContextId)));
  g_array_append_val (g_hash_table_lookup (rows, path->str), context);
}

static void
add_to_callers (const HvTree *tree, GHashTable *rows, GString *path, HvContextId context)
{
  g_string_printf (path, "/%u 0:0", tree->function[context]);
  add_to_row (rows, path, context);
  for (HvContextId callee = context, caller; (caller = get_frame (tree, tree->parent[callee])) != HV_ROOT;
       callee = caller) {
    g_string_append_printf (path, "/%u %u:%u", tree->function[caller], tree->file[callee],
                            tree->line[callee]);
    add_to_row (rows, path, context);
  }
}

static void
add_to_flat (const Oracle *self, GHashTable *rows, GString *path, HvContextId context)
{
  const HvTree *tree = self->tree;
  HvContextId frame = get_frame (tree, context);
  const HvFunction *function =
      &hv_db_get_functions (hv_profile_get_db (self->profile), NULL)[tree->function[frame]];

  g_string_printf (path, "/%u", function->module);
  if (frame == context)
    add_to_row (rows, path, context);
  g_string_append_printf (path, "/%u", function->file);
  if (frame == context)
    add_to_row (rows, path, context);
  g_string_append_printf (path, "/%u 0:0", tree->function[frame]);
  for (HvContextId c = frame + 1; c <= context; c++)
    if (tree->end[c] > context)
      g_string_append_printf (path, "/%u %u:%u", tree->kind[c], tree->file[c], tree->line[c]);
  add_to_row (rows, path, context);
}

GHashTable *
oracle_list_rows (const Oracle *self, HvTreeView view)
{
  GHashTable *rows = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_array_unref);
  g_autoptr (GString) path = g_string_new (NULL);

  for (HvContextId c = 1; c < self->tree->n; c++) {
    g_string_printf (path, "%u", c);
    if (view == HV_VIEW_TOP_DOWN)
      add_to_row (rows, path, c);
    else if (view == HV_VIEW_FLAT)
      add_to_flat (self, rows, path, c);
    else if (hv_context_kind_is_frame (self->tree->kind[c]))
      add_to_callers (self->tree, rows, path, c);
  }
  return rows;
}

static gboolean
counts_towards (const HvTree *tree, HvContextId context, HvContextId owner, HvFlavour flavour)
{
  if (context < owner || context >= tree->end[owner])
    return FALSE;
  if (flavour == HV_INCLUSIVE || context == owner)
    return TRUE;
  if (tree->kind[owner] == HV_CONTEXT_LOOP)
    return tree->kind[context] == HV_CONTEXT_LINE && tree->parent[context] == owner;
  return get_frame (tree, context) == owner;
}

/* Each context's own cost counts once, however many of the row's contexts lie above it. */
static double
get_stored (const Oracle *self, const GArray *contexts, HvMetricId metric, HvFlavour flavour,
            HvLocationId location)
{
  double value = 0;

  for (HvContextId c = 0; c < self->tree->n; c++) {
    gboolean counts = FALSE;

    for (guint i = 0; i < contexts->len && !counts; i++)
      counts = counts_towards (self->tree, c, g_array_index (contexts, HvContextId, i), flavour);
    for (HvLocationId l = 0; l < ORACLE_N_LOCATIONS && counts; l++)
      if (location == HV_NONE || location == l)
        value = hv_aggregate (aggregations[metric], value, self->own[c][metric][l]);
  }
  return value;
}

double
oracle_get_value (const Oracle *self, const GArray *contexts, HvMeasure measure, HvLocationId location)
{
  if (measure.metric != METRIC_RATIO && !measure.own)
    return get_stored (self, contexts, measure.metric, measure.flavour, location);

  double time = get_stored (self, contexts, METRIC_TIME, measure.flavour, location);
  double wait = get_stored (self, contexts, METRIC_WAIT, measure.flavour, location);
  if (measure.own)
    return time - wait;
  return time != 0 ? wait / time : NAN;
}

double
oracle_get_column (const Oracle *self, const GArray *contexts, HvColumn column)
{
  const HvLocationSet *locations = hv_profile_get_locations (self->profile);
  gboolean zero_is_none = column.measure.metric == METRIC_LEAST || column.measure.metric == METRIC_MOST;
  double min = INFINITY, max = -INFINITY, sum = 0, squares = 0, n = 0;

  if (column.statistic == HV_STATISTIC_TOTAL)
    return oracle_get_value (self, contexts, column.measure, HV_NONE);
  for (guint32 i = 0; i < locations->n; i++) {
    double value = oracle_get_value (self, contexts, column.measure, locations->ids[i]);

    if (isnan (value) || (zero_is_none && value == 0))
      continue;
    min = fmin (min, value);
    max = fmax (max, value);
    sum += value;
    squares += value * value;
    n++;
  }
  if (n == 0)
    return NAN;

  double mean = sum / n;
  const double statistics[] = {
      sum, min, mean, max, sqrt (fmax (0, squares / n - mean * mean)), max > 0 ? 1 - mean / max : 0};
  return statistics[column.statistic];
}
