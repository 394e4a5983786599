/* Reads a database's definitions, trusting none of them. */
#include "db/db-private.h"

#include "db/store/codec.h"
#include "db/tree.h"
#include "db/waits/analysed-private.h"

#define MAX_DIMENSIONS 64
/* In all topologies together, counting a byte of their chunks as one too. */
#define MAX_COORDINATES ((gsize) 1 << 27)

/* The value of an enum from its name in the file, or `n` when it is none of the first `n`. */
#define PARSE_ENUM(text, name_of, n, out)                                                                    \
  for ((out) = 0; (out) < (n) && g_strcmp0 (name_of (out), (text)) != 0; (out)++)                            \
    ;

typedef struct {
  HvDefinitions *definitions;
  HvStore *store;
} Loader;

/* Reads rows until the end, or gives FALSE at the first that makes no sense. */
typedef gboolean (*RowsFunc) (Loader *loader, HvStatement *rows);

static const char *
keep_text (HvDefinitions *self, const char *text)
{
  if (text == NULL || g_utf8_validate (text, -1, NULL))
    return g_string_chunk_insert (self->text, text != NULL ? text : "");

  g_autofree char *valid = g_utf8_make_valid (text, -1);
  return g_string_chunk_insert (self->text, valid);
}

static gboolean
read_properties (Loader *loader, HvStatement *rows)
{
  HvDefinitions *self = loader->definitions;
  const char *key;
  const char *value;

  while (hv_statement_next (rows, "ss", &key, &value)) {
    key = keep_text (self, key);
    g_ptr_array_add (self->property_keys, (gpointer) key);
    g_hash_table_insert (self->properties, (gpointer) key, (gpointer) keep_text (self, value));
  }
  g_ptr_array_add (self->property_keys, NULL);
  return TRUE;
}

static gboolean
read_strings (Loader *loader, HvStatement *rows)
{
  HvDefinitions *self = loader->definitions;
  HvStringId id;
  const char *text;

  g_ptr_array_add (self->strings, (gpointer) "");
  while (hv_statement_next (rows, "us", &id, &text)) {
    if (id != self->strings->len)
      return FALSE;
    g_ptr_array_add (self->strings, (gpointer) keep_text (self, text));
  }
  return TRUE;
}

static gboolean
read_functions (Loader *loader, HvStatement *rows)
{
  HvDefinitions *self = loader->definitions;
  HvFunctionId id;
  HvFunction f;
  const char *group;

  while (hv_statement_next (rows, "uuuuuuuuus", &id, &f.name, &f.link_name, &f.file, &f.module, &f.line,
                            &f.end_line, &f.paradigm, &f.role, &group)) {
    HvStringId highest =
        MAX (MAX (MAX (f.name, f.link_name), MAX (f.file, f.module)), MAX (f.paradigm, f.role));

    PARSE_ENUM (group, hv_group_name, HV_N_GROUPS, f.group)
    if (id != self->functions->len || highest >= self->strings->len || f.group == HV_N_GROUPS)
      return FALSE;
    g_array_append_val (self->functions, f);
  }
  return TRUE;
}

static gboolean
read_metrics (Loader *loader, HvStatement *rows)
{
  HvDefinitions *self = loader->definitions;
  HvMetricId id;
  HvMetric m;
  HvMetricParts parts;
  const char *aggregation;
  const char *origin;
  guint32 hidden;

  while (hv_statement_next (rows, "ussnsssssudbb", &id, &m.name, &m.unit, &m.parent, &aggregation,
                            &m.description, &m.title, &m.formula, &origin, &hidden, &m.total, &parts.sums,
                            &parts.cells)) {
    PARSE_ENUM (aggregation, hv_aggregation_name, HV_AGGREGATE_FORMULA, m.aggregation)
    PARSE_ENUM (origin, hv_origin_name, HV_ORIGIN_TRACE, m.origin)
    if (id != self->metrics->len || (m.parent != HV_NONE && m.parent >= id) ||
        (m.formula == NULL && m.aggregation == HV_AGGREGATE_FORMULA))
      return FALSE;
    m.name = keep_text (self, m.name);
    m.title = keep_text (self, m.title);
    m.unit = keep_text (self, m.unit);
    m.description = keep_text (self, m.description);
    m.formula = m.formula != NULL ? keep_text (self, m.formula) : NULL;
    m.hidden = hidden != 0;
    m.empty = parts.sums.size == 0 && parts.cells.size == 0;
    m.pending =
        m.origin == HV_ORIGIN_TRACE && !g_hash_table_contains (self->properties, HV_ANALYSIS_PROPERTY);
    m.by_location = m.empty || parts.cells.size > 0;
    g_array_append_val (self->metrics, m);
    g_array_append_val (self->metric_parts, parts);
  }
  return TRUE;
}

static gboolean
read_nodes (Loader *loader, HvStatement *rows)
{
  HvDefinitions *self = loader->definitions;
  HvNodeId id;
  HvNode node;
  const char *kind;

  while (hv_statement_next (rows, "unss", &id, &node.parent, &kind, &node.name)) {
    PARSE_ENUM (kind, hv_node_kind_name, HV_NODE_PROCESS, node.kind)
    if (id != self->nodes->len || (node.parent != HV_NONE && node.parent >= id))
      return FALSE;
    node.name = keep_text (self, node.name);
    g_array_append_val (self->nodes, node);
  }
  return TRUE;
}

static gboolean
read_locations (Loader *loader, HvStatement *rows)
{
  HvDefinitions *self = loader->definitions;
  HvLocationId id;
  HvLocation location;
  gint64 rank;
  gint64 thread;
  const char *kind;
  guint32 has_data;

  while (hv_statement_next (rows, "usiisuu", &id, &location.name, &rank, &thread, &kind, &location.parent,
                            &has_data)) {
    PARSE_ENUM (kind, hv_location_kind_name, HV_LOCATION_SENSOR, location.kind)
    if (id != self->locations->len || location.parent >= self->nodes->len)
      return FALSE;
    location.name = keep_text (self, location.name);
    location.rank = (gint32) rank;
    location.thread = (gint32) thread;
    location.has_data = has_data != 0;
    g_array_append_val (self->locations, location);
  }
  return TRUE;
}

static void
clear_topology (gpointer data)
{
  HvTopology *topology = data;

  g_free ((gpointer) topology->dimensions);
  g_free ((gpointer) topology->locations);
  g_free ((gpointer) topology->coordinates);
}

static gboolean
unpack_topology (HvDefinitions *self, HvUnpacker *unpacker, HvTopology *topology, gsize *room)
{
  guint32 n_dimensions = (guint32) hv_unpacker_read_count (unpacker, MAX_DIMENSIONS);
  HvDimension *dimensions = g_new (HvDimension, n_dimensions);
  HvCursor *cursor = hv_unpacker_get_cursor (unpacker);

  for (guint32 d = 0; d < n_dimensions; d++) {
    dimensions[d].size = (guint32) hv_unpacker_read_varint (unpacker);
    dimensions[d].periodic = hv_unpacker_read_varint (unpacker) != 0;
    dimensions[d].name = keep_text (self, hv_cursor_read_string (cursor));
  }

  /* Points of location 0 alone take no room. */
  guint32 n_points = (guint32) hv_unpacker_read_count (unpacker, cursor->size + self->locations->len +
                                                                     hv_unpacker_get_noise (unpacker)->size);
  gsize n_coordinates = (gsize) n_points * n_dimensions;
  gsize size = cursor->size + n_points + n_coordinates;

  cursor->overrun |= size > *room;
  if (cursor->overrun)
    n_coordinates = n_points = 0;
  *room -= MIN (size, *room);

  HvLocationId *locations = g_new (HvLocationId, n_points);
  guint32 *coordinates = g_new (guint32, n_coordinates);

  *topology = (HvTopology){topology->name, n_dimensions, dimensions, n_points, locations, coordinates};
  hv_unpacker_read_u32 (unpacker, locations, n_points);
  hv_unpacker_read_u32 (unpacker, coordinates, n_coordinates);
  for (guint32 i = 0; i < n_points; i++)
    cursor->overrun |= locations[i] >= self->locations->len;
  for (gsize i = 0; i < n_coordinates; i++)
    cursor->overrun |= coordinates[i] >= dimensions[i % n_dimensions].size;
  return hv_unpacker_check (unpacker, NULL);
}

static gboolean
read_topologies (Loader *loader, HvStatement *rows)
{
  HvDefinitions *self = loader->definitions;
  g_autoptr (HvUnpacker) unpacker = hv_unpacker_new ();
  gsize room = MAX_COORDINATES;
  const char *name;
  HvBlob blob;

  while (hv_statement_next (rows, "sb", &name, &blob)) {
    HvTopology topology = {.name = keep_text (self, name)};
    gboolean sound = hv_unpacker_load (unpacker, loader->store, blob, NULL) &&
                     unpack_topology (self, unpacker, &topology, &room);

    g_array_append_val (self->topologies, topology);
    if (!sound)
      return FALSE;
  }
  return TRUE;
}

static gboolean
read_notes (Loader *loader, HvStatement *rows)
{
  HvDefinitions *self = loader->definitions;
  HvNote note;
  const char *severity;
  gint64 count;

  while (hv_statement_next (rows, "ssis", &severity, &note.name, &count, &note.message)) {
    PARSE_ENUM (severity, hv_severity_name, HV_SEVERITY_WARNING, note.severity)
    note.name = keep_text (self, note.name);
    note.message = keep_text (self, note.message);
    note.count = (guint64) count;
    g_array_append_val (self->notes, note);
  }
  return TRUE;
}

/* In the order in which they refer to each other. */
static const struct {
  const char *complaint;
  const char *sql;
  RowsFunc read;
} tables[] = {
    {"bad properties", "SELECT key, value FROM properties ORDER BY key", read_properties},
    {"a string is missing", "SELECT id, text FROM strings ORDER BY id", read_strings},
    {"a function is badly defined",
     "SELECT id, name_id, link_name_id, file_id, module_id, line, end_line, paradigm_id, role_id, "
     "function_group "
     "FROM function_defs ORDER BY id",
     read_functions},
    {"a metric is badly defined",
     "SELECT id, name, unit, parent_id, aggregation, description, title, formula, origin, hidden, total, "
     "sums_offset, sums_size, cells_offset, cells_size FROM metrics JOIN metric_parts USING (id) ORDER BY id",
     read_metrics},
    {"the system tree is no tree", "SELECT id, parent_id, kind, name FROM system_nodes ORDER BY id",
     read_nodes},
    {"a location is badly defined",
     "SELECT id, name, rank, coalesce(thread, -1), kind, parent_id, has_data FROM location_defs ORDER BY id",
     read_locations},
    {"a topology is badly defined", "SELECT name, offset, size FROM topology_defs ORDER BY id",
     read_topologies},
    {"bad notes", "SELECT severity, name, count, message FROM notes", read_notes},
};

gboolean
hv_definitions_find_part (HvStore *store, const char *name, HvBlob *blob, GError **error)
{
  g_autoptr (HvStatement) rows = hv_statement_new (store, "SELECT offset, size FROM parts WHERE name = ?");

  hv_statement_bind (rows, "s", name);
  if (hv_statement_next (rows, "b", blob))
    return TRUE;
  return hv_statement_check (rows, error) && hv_store_fail_damaged (store, "a part is missing", error);
}

static HvDefinitions *
definitions_new (void)
{
  HvDefinitions *self = g_new (HvDefinitions, 1);

  *self = (HvDefinitions){
      .text = g_string_chunk_new (1 << 16),
      .strings = g_ptr_array_new (),
      .properties = g_hash_table_new (g_str_hash, g_str_equal),
      .property_keys = g_ptr_array_new (),
      .functions = g_array_new (FALSE, FALSE, sizeof (HvFunction)),
      .metrics = g_array_new (FALSE, FALSE, sizeof (HvMetric)),
      .metric_parts = g_array_new (FALSE, FALSE, sizeof (HvMetricParts)),
      .nodes = g_array_new (FALSE, FALSE, sizeof (HvNode)),
      .locations = g_array_new (FALSE, FALSE, sizeof (HvLocation)),
      .topologies = g_array_new (FALSE, FALSE, sizeof (HvTopology)),
      .notes = g_array_new (FALSE, FALSE, sizeof (HvNote)),
  };
  g_array_set_clear_func (self->topologies, clear_topology);
  return self;
}

HvDefinitions *
hv_definitions_load (HvStore *store, GError **error)
{
  g_autoptr (HvDefinitions) self = definitions_new ();
  HvBlob tree;

  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++) {
    g_autoptr (HvStatement) rows = hv_statement_new (store, tables[i].sql);
    gboolean sound = tables[i].read (&(Loader){self, store}, rows);

    if (!hv_statement_check (rows, error) ||
        (!sound && !hv_store_fail_damaged (store, tables[i].complaint, error)))
      return NULL;
  }
  if (!hv_definitions_find_part (store, "tree", &tree, error))
    return NULL;
  self->tree = hv_tree_load (store, tree, self->functions->len, self->strings->len, error);
  return self->tree != NULL ? g_steal_pointer (&self) : NULL;
}

void
hv_definitions_free (HvDefinitions *self)
{
  g_clear_pointer (&self->tree, hv_tree_free);
  g_array_unref (self->notes);
  g_array_unref (self->topologies);
  g_array_unref (self->locations);
  g_array_unref (self->nodes);
  g_array_unref (self->metric_parts);
  g_array_unref (self->metrics);
  g_array_unref (self->functions);
  g_ptr_array_unref (self->property_keys);
  g_hash_table_unref (self->properties);
  g_ptr_array_unref (self->strings);
  g_string_chunk_free (self->text);
  g_free (self);
}
