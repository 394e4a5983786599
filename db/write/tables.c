/* The plain tables of a database, and the filling of them. */
#include "db/write/writer-private.h"

#include "base/error.h"
#include "db/sql/views.h"
#include "db/store/codec.h"

static const char tables[] =
    "CREATE TABLE properties (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;\n"
    "CREATE TABLE parts (name TEXT PRIMARY KEY, offset INTEGER, size INTEGER) WITHOUT ROWID;\n"
    "CREATE TABLE strings (id INTEGER PRIMARY KEY, text TEXT NOT NULL);\n"
    "CREATE TABLE function_defs (id INTEGER PRIMARY KEY, name_id INTEGER, link_name_id INTEGER,\n"
    "  file_id INTEGER, module_id INTEGER, line INTEGER, end_line INTEGER, paradigm_id INTEGER,\n"
    "  role_id INTEGER, function_group TEXT);\n"
    "CREATE TABLE context_defs (id INTEGER PRIMARY KEY, parent_id INTEGER, last_id INTEGER, depth INTEGER,\n"
    "  kind INTEGER, function_id INTEGER, file_id INTEGER, line INTEGER, label_id INTEGER);\n"
    "CREATE TABLE metrics (id INTEGER PRIMARY KEY, name TEXT NOT NULL, unit TEXT, parent_id INTEGER,\n"
    "  aggregation TEXT, description TEXT, title TEXT, formula TEXT, origin TEXT, hidden INTEGER, total "
    "REAL);\n"
    "CREATE TABLE metric_parts (id INTEGER PRIMARY KEY, sums_offset INTEGER, sums_size INTEGER,\n"
    "  cells_offset INTEGER, cells_size INTEGER);\n"
    "CREATE TABLE system_nodes (id INTEGER PRIMARY KEY, parent_id INTEGER, kind TEXT, name TEXT);\n"
    "CREATE TABLE location_defs (id INTEGER PRIMARY KEY, name TEXT, node TEXT, rank INTEGER, thread "
    "INTEGER,\n"
    "  kind TEXT, parent_id INTEGER, has_data INTEGER);\n"
    "CREATE TABLE topology_defs (id INTEGER PRIMARY KEY, name TEXT, offset INTEGER, size INTEGER);\n"
    "CREATE TABLE sources (file_id INTEGER PRIMARY KEY, offset INTEGER, size INTEGER);\n"
    "CREATE TABLE notes (severity TEXT, name TEXT, count INTEGER, message TEXT);\n";

gboolean
hv_writer_create_tables (HvWriter *self, GError **error)
{
  g_autofree char *views = hv_views_dup_sql ("main");

  return hv_store_execute (self->store, tables, error) &&
         hv_store_execute (self->store, hv_trace_schema, error) &&
         hv_store_execute (self->store, views, error);
}

static gboolean
store_part (HvWriter *self, const char *name, HvBlob blob, GError **error)
{
  g_autoptr (HvStatement) insert =
      hv_statement_new (self->store, "INSERT OR REPLACE INTO parts VALUES (?, ?, ?)");

  hv_statement_run (insert, "sb", name, blob);
  return hv_statement_check (insert, error);
}

/* String 0 has no row, so that SQL sees an unknown name as NULL. */
static gboolean
store_strings (HvWriter *self, GError **error)
{
  g_autoptr (HvStatement) insert = hv_statement_new (self->store, "INSERT INTO strings VALUES (?, ?)");

  for (HvStringId id = 1; id < self->strings->len; id++)
    hv_statement_run (insert, "us", id, hv_writer_get_string (self, id));
  return hv_statement_check (insert, error);
}

static gboolean
store_functions (HvWriter *self, GError **error)
{
  g_autoptr (HvStatement) insert =
      hv_statement_new (self->store, "INSERT INTO function_defs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");

  for (HvFunctionId id = 0; id < self->functions->len; id++) {
    const HvFunction *f = &g_array_index (self->functions, HvFunction, id);

    hv_statement_run (insert, "uuuuuuuuus", id, f->name, f->link_name, f->file, f->module, f->line,
                      f->end_line, f->paradigm, f->role, hv_group_name (f->group));
  }
  return hv_statement_check (insert, error);
}

/* The rows are for SQL. The engine reads the same tree from one chunk, which is many times faster. */
gboolean
hv_writer_store_plain_contexts (HvWriter *self, GError **error)
{
  const HvTree *tree = self->tree;
  g_autoptr (HvStatement) insert =
      hv_statement_new (self->store, "INSERT INTO context_defs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)");

  hv_job_begin (self->job, "Storing the call tree", tree->n);
  for (HvContextId c = 0; c < tree->n; c++) {
    hv_statement_run (insert, "unuuuuuuu", c, tree->parent[c], tree->end[c] - 1, tree->depth[c],
                      (guint32) tree->kind[c], tree->function[c], tree->file[c], tree->line[c],
                      tree->label[c]);
    if (c % 4096 == 4095) {
      hv_job_advance (self->job, 4096);
      if (!hv_job_check (self->job, error))
        return FALSE;
    }
  }
  return hv_statement_check (insert, error) &&
         hv_store_execute (self->store, "CREATE INDEX context_children ON context_defs (parent_id)", error);
}

static gboolean
store_nodes (HvWriter *self, GError **error)
{
  g_autoptr (HvStatement) insert =
      hv_statement_new (self->store, "INSERT INTO system_nodes VALUES (?, ?, ?, ?)");

  for (HvNodeId id = 0; id < self->nodes->len; id++) {
    const HvNode *node = &g_array_index (self->nodes, HvNode, id);

    hv_statement_run (insert, "unss", id, node->parent, hv_node_kind_name (node->kind), node->name);
  }
  return hv_statement_check (insert, error);
}

static gboolean
store_locations (HvWriter *self, GError **error)
{
  g_autoptr (HvStatement) insert =
      hv_statement_new (self->store, "INSERT INTO location_defs VALUES (?, ?, ?, ?, nullif(?, -1), ?, ?, ?)");
  g_autofree const char **hosts = g_new0 (const char *, self->nodes->len);

  for (HvNodeId id = 0; id < self->nodes->len; id++) {
    const HvNode *node = &g_array_index (self->nodes, HvNode, id);

    if (node->kind == HV_NODE_HOST)
      hosts[id] = node->name;
    else if (node->parent != HV_NONE)
      hosts[id] = hosts[node->parent];
  }
  for (HvLocationId id = 0; id < self->locations->len; id++) {
    const HvLocation *location = &g_array_index (self->locations, HvLocation, id);

    hv_statement_run (insert, "ussiisuu", id, location->name, hosts[location->parent],
                      (gint64) location->rank, (gint64) location->thread,
                      hv_location_kind_name (location->kind), location->parent,
                      (guint32) (location->has_data && location->kind != HV_LOCATION_SENSOR));
  }
  return hv_statement_check (insert, error);
}

gboolean
hv_writer_store_definitions (HvWriter *self, GError **error)
{
  return store_strings (self, error) && store_functions (self, error) &&
         store_part (self, "tree", hv_tree_store (self->tree, self->store), error) &&
         store_nodes (self, error) && store_locations (self, error);
}

static gboolean
store_metrics (HvWriter *self, GError **error)
{
  g_autoptr (HvMetricSet) set =
      hv_metric_set_new ((const HvMetric *) (gpointer) self->metrics->data, self->metrics->len, error);

  if (set == NULL) {
    const char *input = g_hash_table_lookup (self->properties, "input");

    g_prefix_error (error, "%s: ", input != NULL ? input : self->path);
    return FALSE;
  }

  g_autoptr (HvStatement) insert = hv_statement_new (
      self->store, "INSERT OR REPLACE INTO metrics VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  g_autoptr (HvStatement) insert_parts =
      hv_statement_new (self->store, "INSERT OR REPLACE INTO metric_parts VALUES (?, ?, ?, ?, ?)");

  for (HvMetricId id = 0; id < self->metrics->len; id++) {
    const HvMetric *metric = &hv_metric_set_get_metrics (set, NULL)[id];
    const HvMetricData *data = &g_array_index (self->metric_data, HvMetricData, id);

    hv_statement_run (insert, "ussnsssssud", id, metric->name, metric->unit, metric->parent,
                      hv_aggregation_name (metric->aggregation), metric->description, metric->title,
                      metric->formula, hv_origin_name (metric->origin), (guint32) (metric->hidden != FALSE),
                      metric->total);
    hv_statement_run (insert_parts, "ubb", id, data->sums, data->cells);
  }
  return hv_statement_check (insert, error) && hv_statement_check (insert_parts, error);
}

static gboolean
store_has_cost (HvWriter *self, GError **error)
{
  g_autoptr (HvPacker) packer = hv_packer_new ();
  guint8 *flags = hv_packer_reserve (packer, self->tree->n);

  for (HvContextId c = 0; c < self->tree->n; c++)
    flags[c] = atomic_load_explicit (&self->has_cost[c], memory_order_relaxed);
  if (flags[HV_ROOT])
    return hv_fail (error, HV_ERROR_INVALID, "%s: the importer put a cost outside every function",
                    self->path);
  return store_part (self, "has_cost", hv_packer_store (packer, self->store), error);
}

static gint
compare_notes (gconstpointer first, gconstpointer second)
{
  const HvNote *a = first;
  const HvNote *b = second;

  return a->severity != b->severity ? (int) b->severity - (int) a->severity : strcmp (a->name, b->name);
}

static gboolean
store_notes (HvWriter *self, GError **error)
{
  g_autoptr (GList) notes = g_list_sort (g_hash_table_get_values (self->notes), compare_notes);

  if (!hv_store_execute (self->store, "DELETE FROM notes", error))
    return FALSE;

  g_autoptr (HvStatement) insert = hv_statement_new (self->store, "INSERT INTO notes VALUES (?, ?, ?, ?)");
  for (const GList *link = notes; link != NULL; link = link->next) {
    const HvNote *note = link->data;

    hv_statement_run (insert, "ssis", hv_severity_name (note->severity), note->name, (gint64) note->count,
                      note->message);
  }
  return hv_statement_check (insert, error);
}

static gboolean
store_properties (HvWriter *self, GError **error)
{
  g_autoptr (HvStatement) insert =
      hv_statement_new (self->store, "INSERT OR REPLACE INTO properties VALUES (?, ?)");
  GHashTableIter iter;
  gpointer key;
  gpointer value;

  g_hash_table_iter_init (&iter, self->properties);
  while (g_hash_table_iter_next (&iter, &key, &value))
    hv_statement_run (insert, "ss", key, value);
  return hv_statement_check (insert, error);
}

gboolean
hv_writer_store_state (HvWriter *self, GError **error)
{
  return store_metrics (self, error) && store_has_cost (self, error) && store_notes (self, error) &&
         store_properties (self, error);
}
