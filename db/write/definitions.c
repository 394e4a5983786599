/* Collects what an importer defines. */
#include "db/write/writer-private.h"

#include "base/error.h"
#include "base/names.h"
#include "db/path-property.h"
#include "db/store/codec.h"

static const char *
keep_text (HvWriter *self, const char *text)
{
  if (text == NULL || g_utf8_validate (text, -1, NULL))
    return g_string_chunk_insert (self->text, text != NULL ? text : "");

  g_autofree char *valid = hv_name_mend (text);
  return g_string_chunk_insert (self->text, valid);
}

static void
keep_failure (HvWriter *self, HvStatement *statement)
{
  GError *error = NULL;

  if (!hv_statement_check (statement, &error))
    hv_store_keep_error (self->store, error);
}

void
hv_writer_set_property (HvWriter *self, const char *key, const char *value)
{
  if (value == NULL || *value == '\0')
    return;

  g_autofree char *valid = g_utf8_make_valid (value, -1);
  g_autofree char *escaped_key = g_strconcat (key, HV_ESCAPED_KEY_SUFFIX, NULL);

  g_hash_table_insert (self->properties, (gpointer) keep_text (self, key),
                       (gpointer) keep_text (self, valid));
  g_hash_table_remove (self->properties, escaped_key);
  if (*value == '/' && !g_str_equal (value, valid)) {
    g_autofree char *escaped = g_uri_escape_string (value, "/", FALSE);

    g_hash_table_insert (self->properties, (gpointer) keep_text (self, escaped_key),
                         (gpointer) keep_text (self, escaped));
  }
}

void
hv_writer_note (HvWriter *self, HvSeverity severity, const char *name, guint64 count, const char *format, ...)
{
  va_list args;

  if (count == 0)
    return;
  va_start (args, format);
  g_autofree char *raw = g_strdup_vprintf (format, args);
  va_end (args);

  g_autofree char *message = g_utf8_make_valid (raw, -1);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  HvNote *note = g_hash_table_lookup (self->notes, name);

  if (note == NULL) {
    note = g_new0 (HvNote, 1);
    note->name = g_strdup (name);
    g_hash_table_insert (self->notes, (gpointer) note->name, note);
  }
  note->severity = MAX (note->severity, severity);
  note->count += count;
  if (note->message == NULL || strcmp (message, note->message) < 0) {
    g_free ((gpointer) note->message);
    note->message = g_steal_pointer (&message);
  }
}

HvStringId
hv_writer_intern (HvWriter *self, const char *text)
{
  if (text == NULL || *text == '\0')
    return 0;

  HvStringId id = GPOINTER_TO_UINT (g_hash_table_lookup (self->string_ids, text));
  if (id != 0)
    return id;

  const char *kept = keep_text (self, text);
  /* Mending its bytes may have made it equal to another. */
  id = GPOINTER_TO_UINT (g_hash_table_lookup (self->string_ids, kept));
  if (id != 0)
    return id;

  g_assert (!self->definitions_stored);
  id = self->strings->len;
  g_ptr_array_add (self->strings, (gpointer) kept);
  g_hash_table_insert (self->string_ids, (gpointer) kept, GUINT_TO_POINTER (id));
  return id;
}

const char *
hv_writer_get_string (HvWriter *self, HvStringId id)
{
  return g_ptr_array_index (self->strings, id);
}

HvFunctionId
hv_writer_add_function (HvWriter *self, const HvFunction *function)
{
  HvFunctionId id = GPOINTER_TO_UINT (g_hash_table_lookup (self->function_ids, function));

  if (id == 0) {
    id = self->functions->len;
    g_array_append_vals (self->functions, function, 1);
    g_hash_table_insert (self->function_ids, g_memdup2 (function, sizeof *function), GUINT_TO_POINTER (id));
  }
  return id;
}

HvContextId
hv_writer_add_context (HvWriter *self, const HvContextSpec *spec)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return hv_tree_builder_add (self->builder, spec);
}

HvContextId
hv_writer_merge_context (HvWriter *self, const HvContextSpec *spec, guint64 order)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return hv_tree_builder_merge (self->builder, spec, order);
}

HvFunctionId
hv_writer_get_context_function (HvWriter *self, HvContextId context)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->tree != NULL ? self->tree->function[hv_writer_get_final_context (self, context)]
                            : hv_tree_builder_get_function (self->builder, context);
}

const HvTree *
hv_writer_seal_contexts (HvWriter *self)
{
  if (self->tree == NULL) {
    self->tree = hv_tree_builder_build (self->builder, &self->final_ids);
    self->has_cost = g_malloc0 (self->tree->n);
    g_clear_pointer (&self->builder, hv_tree_builder_free);
  }
  return self->tree;
}

HvContextId
hv_writer_get_final_context (HvWriter *self, HvContextId context)
{
  g_assert (context < self->tree->n);
  return self->final_ids[context];
}

HvNodeId
hv_writer_add_node (HvWriter *self, HvNodeId parent, HvNodeKind kind, const char *name)
{
  HvNode node = {parent, kind, keep_text (self, name)};

  g_assert (parent == HV_NONE || parent < self->nodes->len);
  g_array_append_val (self->nodes, node);
  return self->nodes->len - 1;
}

HvLocationId
hv_writer_add_location (HvWriter *self, const HvLocation *location)
{
  HvLocation copy = *location;

  g_assert (copy.parent < self->nodes->len);
  copy.name = keep_text (self, copy.name);
  g_array_append_val (self->locations, copy);
  return self->locations->len - 1;
}

const HvLocation *
hv_writer_get_locations (HvWriter *self, guint32 *n)
{
  if (n != NULL)
    *n = self->locations->len;
  return (const HvLocation *) (gconstpointer) self->locations->data;
}

void
hv_writer_mark_location (HvWriter *self, HvLocationId location)
{
  gboolean *has_data = &g_array_index (self->locations, HvLocation, location).has_data;

  if (!g_atomic_int_get (has_data))
    g_atomic_int_set (has_data, TRUE);
}

/* A topology's chunk: the number of dimensions; each one's size, periodicity and NUL-ended name; the number
 * of points; the columns of locations and coordinates. */
void
hv_writer_add_topology (HvWriter *self, const HvTopology *topology)
{
  g_autoptr (HvPacker) packer = hv_packer_new ();

  hv_packer_add_varint (packer, topology->n_dimensions);
  for (guint32 d = 0; d < topology->n_dimensions; d++) {
    const char *name = keep_text (self, topology->dimensions[d].name);
    gsize size = strlen (name) + 1;

    hv_packer_add_varint (packer, topology->dimensions[d].size);
    hv_packer_add_varint (packer, topology->dimensions[d].periodic != FALSE);
    memcpy (hv_packer_reserve (packer, size), name, size);
  }
  hv_packer_add_varint (packer, topology->n_points);
  hv_packer_add_u32 (packer, topology->locations, topology->n_points);
  hv_packer_add_u32 (packer, topology->coordinates, (gsize) topology->n_points * topology->n_dimensions);

  g_autoptr (HvStatement) insert =
      hv_statement_new (self->store, "INSERT INTO topology_defs VALUES (?, ?, ?, ?)");
  hv_statement_run (insert, "usb", self->n_topologies++, keep_text (self, topology->name),
                    hv_packer_store (packer, self->store));
  keep_failure (self, insert);
}

static const char *
claim_metric_name (HvWriter *self, const char *wanted)
{
  const char *base = keep_text (self, wanted != NULL && *wanted != '\0' ? wanted : "metric");
  const char *name = base;
  /* Each name remembers the last number that was put behind it. */
  guint number = MAX (1, GPOINTER_TO_UINT (g_hash_table_lookup (self->metric_names, base)));

  while (g_hash_table_contains (self->metric_names, name)) {
    g_autofree char *numbered = g_strdup_printf ("%s #%u", base, ++number);

    name = keep_text (self, numbered);
  }
  g_hash_table_insert (self->metric_names, (gpointer) name, NULL);
  g_hash_table_insert (self->metric_names, (gpointer) base, GUINT_TO_POINTER (number));
  return name;
}

HvMetricId
hv_writer_add_metric (HvWriter *self, const HvMetric *metric)
{
  HvMetric copy = *metric;
  HvMetricData data = {.runs = g_array_new (FALSE, FALSE, sizeof (HvCellRun))};

  copy.name = claim_metric_name (self, metric->name);
  copy.title = keep_text (self, metric->title);
  copy.unit = keep_text (self, metric->unit);
  copy.description = keep_text (self, metric->description);
  copy.formula = metric->formula != NULL ? keep_text (self, metric->formula) : NULL;
  copy.parent = metric->parent < self->metrics->len ? metric->parent : HV_NONE;
  copy.total = 0;
  copy.empty = copy.by_location = TRUE;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  g_array_append_val (self->metrics, copy);
  g_array_append_val (self->metric_data, data);
  return self->metrics->len - 1;
}

void
hv_writer_add_source (HvWriter *self, HvStringId file, GBytes *text)
{
  g_autoptr (HvPacker) packer = hv_packer_new ();
  gsize size;
  const void *data = g_bytes_get_data (text, &size);

  if (size > 0)
    memcpy (hv_packer_reserve (packer, size), data, size);

  HvBlob blob = hv_packer_store (packer, self->store);
  g_autoptr (HvStatement) insert =
      hv_statement_new (self->store, "INSERT OR REPLACE INTO sources VALUES (?, ?, ?)");
  hv_statement_run (insert, "ub", file, blob);
  keep_failure (self, insert);
}
