#include "analysis/remap/partition.h"

#include "analysis/metric-names.h"
#include "analysis/remap/categories.h"
#include "db/profile/cells.h"
#include "db/profile/profile.h"
#include "db/trace/stream.h"

enum {
  TIME,
  VISITS,
  BYTES_SENT,
  BYTES_RECEIVED
};

static const char *const source_names[HV_PARTITION_N_SOURCES] = {"time", "visits", "bytes_sent",
                                                                 "bytes_received"};

typedef struct {
  guint32 parent;
  gboolean taken;   /* the run has a metric of this name, or of an ancestor's: its functions move up */
  gboolean has_own; /* cost that is in none of its children */
  gboolean present;
  gboolean stored;
  HvMetricId id;
} Part;

typedef struct {
  HvMetricId metric;   /* HV_NONE when it is not divided */
  guint32 *categories; /* of each function */
} Source;

struct _HvPartition {
  HvWriter *writer;
  HvDb *db;
  const HvCategory *categories;
  guint n;
  Part *parts;
  Source sources[HV_PARTITION_N_SOURCES];
};

static gboolean
has_metric (const HvPartition *self, const char *name)
{
  return hv_find_metric_exactly (self->db, name) != HV_NONE;
}

/* Scalasca's own bytes_sent, which has bytes_rcvd beside it, counts only point-to-point messages. */
static gboolean
is_wanted (const HvPartition *self, guint source)
{
  if (source == TIME)
    return TRUE;
  if (source == VISITS)
    return !has_metric (self, "mpi_file_ops");
  return !has_metric (self, "bytes_rcvd") && !has_metric (self, "bytes");
}

static gboolean
find_costs (HvPartition *self, HvProfile *profile, guint index, GError **error)
{
  const HvTree *tree = hv_db_get_tree (self->db);
  Source *source = &self->sources[index];
  guint32 n_functions;

  source->metric =
      is_wanted (self, index) ? hv_find_measured_metric (self->db, source_names[index]) : HV_NONE;
  if (source->metric == HV_NONE)
    return TRUE;

  hv_db_get_functions (self->db, &n_functions);
  source->categories = hv_categorise_functions (self->db, source_names[index]);
  for (guint32 f = 0; f < n_functions; f++)
    while (source->categories[f] != HV_NONE && self->parts[source->categories[f]].taken)
      source->categories[f] = self->parts[source->categories[f]].parent;

  g_autoptr (HvCosts) costs = hv_profile_read_costs (profile, source->metric, NULL, error);
  if (costs == NULL)
    return FALSE;
  for (HvContextId c = 1; c < tree->n; c++)
    if (costs->self[c] != 0 && source->categories[tree->function[c]] != HV_NONE)
      self->parts[source->categories[tree->function[c]]].has_own = TRUE;
  return TRUE;
}

static void
append_term (GString *formula, const char *sign, const char *name)
{
  g_string_append_printf (formula, "%s%s", formula->len > 0 ? sign : "", name);
}

/* The measured metrics that are a part of a category. Scalasca measures the time that OpenMP takes to start
 * and end teams, within the own time of parallel regions. */
static void
append_measured (const HvPartition *self, guint32 index, GString *formula)
{
  static const char *const parts[][2] = {
      {"bytes_rma", "bytes_put"}, {"bytes_rma", "bytes_get"}, {"omp_time", "omp_management"}};

  if (self->categories[index].kind == HV_CATEGORY_ONE_SIDED && !is_wanted (self, BYTES_SENT))
    return;
  for (guint i = 0; i < G_N_ELEMENTS (parts); i++)
    if (g_str_equal (parts[i][0], self->categories[index].name) &&
        hv_find_measured_metric (self->db, parts[i][1]) != HV_NONE)
      append_term (formula, " + ", parts[i][1]);
}

static void
find_present (HvPartition *self)
{
  for (guint32 i = self->n; i-- > 0;) {
    Part *part = &self->parts[i];
    g_autoptr (GString) measured = g_string_new (NULL);

    append_measured (self, i, measured);
    part->present |= part->has_own || (measured->len > 0 && !part->taken);
    part->stored = part->has_own && self->categories[i].kind == HV_CATEGORY_PART;
    if (part->present && part->parent != HV_NONE)
      self->parts[part->parent].present = TRUE;
    part->present &= !part->taken;
  }
}

static char *
make_formula (const HvPartition *self, guint32 index)
{
  const HvCategory *category = &self->categories[index];
  guint32 parent = self->parts[index].parent;
  gboolean is_rest = category->kind == HV_CATEGORY_REST;
  GString *formula = g_string_new (NULL);

  append_measured (self, index, formula);
  if (is_rest)
    g_string_append (formula, parent != HV_NONE ? self->categories[parent].name : category->source);
  for (guint32 i = 0; i < self->n; i++) {
    if (i == index || !self->parts[i].present || self->parts[i].parent != (is_rest ? parent : index))
      continue;
    if (!is_rest || g_strcmp0 (hv_category_get_source (i), hv_category_get_source (index)) == 0)
      append_term (formula, is_rest ? " - " : " + ", self->categories[i].name);
  }
  return g_string_free (formula, FALSE);
}

static void
add_metric (HvPartition *self, guint32 index)
{
  const HvCategory *category = &self->categories[index];
  const char *source = hv_category_get_source (index);
  const HvMetric *metrics = hv_db_get_metrics (self->db, NULL);
  gboolean is_time = g_strcmp0 (source, "time") == 0;
  Part *part = &self->parts[index];
  g_autofree char *formula = part->stored ? NULL : make_formula (self, index);
  HvMetric metric = {
      .name = category->name,
      .title = category->title,
      .unit = source != NULL ? metrics[hv_find_metric_exactly (self->db, source)].unit : "bytes",
      .description = category->description,
      .formula = formula,
      .parent = part->parent != HV_NONE ? self->parts[part->parent].id
                : is_time               ? self->sources[TIME].metric
                                        : HV_NONE,
      .origin = HV_ORIGIN_ANALYSIS,
  };

  part->id = hv_writer_add_metric (self->writer, &metric);
  if (part->stored && source != NULL)
    hv_writer_trace_metric_part (self->writer, part->id, hv_find_metric_exactly (self->db, source));
}

HvPartition *
hv_partition_new (HvWriter *writer, HvDb *db, GError **error)
{
  g_autoptr (HvPartition) self = g_new0 (HvPartition, 1);
  g_autoptr (HvProfile) profile = hv_profile_new (db, NULL, error);

  if (profile == NULL)
    return NULL;
  self->writer = writer;
  self->db = db;
  self->categories = hv_get_categories (&self->n);
  self->parts = g_new0 (Part, self->n);
  for (guint32 i = 0; i < self->n; i++) {
    guint32 parent = hv_category_get_parent (i);
    gboolean taken =
        has_metric (self, self->categories[i].name) || (parent != HV_NONE && self->parts[parent].taken);

    self->parts[i] = (Part){.parent = parent, .taken = taken, .id = HV_NONE};
  }
  for (guint i = 0; i < HV_PARTITION_N_SOURCES; i++)
    if (!find_costs (self, profile, i, error))
      return NULL;

  find_present (self);
  for (guint32 i = 0; i < self->n; i++)
    if (self->parts[i].present)
      add_metric (self, i);
  return g_steal_pointer (&self);
}

void
hv_partition_free (HvPartition *self)
{
  for (guint i = 0; i < HV_PARTITION_N_SOURCES; i++)
    g_free (self->sources[i].categories);
  g_free (self->parts);
  g_free (self);
}

const guint32 *
hv_partition_get_time_categories (const HvPartition *self)
{
  return self->sources[TIME].categories;
}

static void
close_row_writer (gpointer writer)
{
  if (writer != NULL)
    hv_row_writer_close (writer);
}

gboolean
hv_partition_write (const HvPartition *self, guint source, GError **error)
{
  const HvTree *tree = hv_db_get_tree (self->db);

  if (self->sources[source].metric == HV_NONE)
    return TRUE;

  g_autoptr (GPtrArray) writers = g_ptr_array_new_with_free_func (close_row_writer);
  g_autoptr (HvCells) cells = hv_cells_open (self->db, self->sources[source].metric, error);
  if (cells == NULL)
    return FALSE;
  g_ptr_array_set_size (writers, (int) self->n);

  for (HvContextId c = 1; c < tree->n; c++) {
    for (guint32 i = self->sources[source].categories[tree->function[c]]; i != HV_NONE;
         i = self->parts[i].parent) {
      HvCellRow row;

      if (!self->parts[i].stored)
        continue;
      if (!hv_job_check (hv_writer_get_job (self->writer), error) ||
          !hv_cells_read_row (cells, c, &row, error))
        return FALSE;
      if (writers->pdata[i] == NULL)
        writers->pdata[i] = hv_row_writer_new (self->writer, self->parts[i].id);
      hv_row_writer_add (writers->pdata[i], c, row.n, row.locations, row.values);
    }
  }
  return TRUE;
}
