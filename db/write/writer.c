/* A writer's life: the new file, finishing, and the commit. */
#include "db/write/writer-private.h"

#include "db/db-private.h"
#include "db/scratch.h"
#include "db/sharing.h"

static guint
hash_function (gconstpointer key)
{
  const HvFunction *function = key;

  return ((function->name * 31 + function->file) * 31 + function->module) * 31 + function->line;
}

static gboolean
equal_functions (gconstpointer first, gconstpointer second)
{
  const HvFunction *a = first;
  const HvFunction *b = second;

  return a->name == b->name && a->file == b->file && a->module == b->module && a->line == b->line;
}

static void
free_note (gpointer data)
{
  HvNote *note = data;

  g_free ((gpointer) note->name);
  g_free ((gpointer) note->message);
  g_free (note);
}

static void
clear_metric_data (gpointer data)
{
  HvMetricData *metric = data;

  g_array_unref (metric->runs);
  g_clear_pointer (&metric->range_ends, g_array_unref);
  g_clear_pointer (&metric->parts, g_byte_array_unref);
}

static void
init_definitions (HvWriter *self)
{
  self->text = g_string_chunk_new (1 << 16);
  self->strings = g_ptr_array_new ();
  self->string_ids = g_hash_table_new (g_str_hash, g_str_equal);
  self->functions = g_array_new (FALSE, FALSE, sizeof (HvFunction));
  self->function_ids = g_hash_table_new_full (hash_function, equal_functions, g_free, NULL);
  self->nodes = g_array_new (FALSE, FALSE, sizeof (HvNode));
  self->locations = g_array_new (FALSE, FALSE, sizeof (HvLocation));
  self->metrics = g_array_new (FALSE, FALSE, sizeof (HvMetric));
  self->metric_data = g_array_new (FALSE, FALSE, sizeof (HvMetricData));
  g_array_set_clear_func (self->metric_data, clear_metric_data);
  self->metric_names = g_hash_table_new (g_str_hash, g_str_equal);
  self->properties = g_hash_table_new (g_str_hash, g_str_equal);
  self->notes = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, free_note);
  self->builder = hv_tree_builder_new ();

  g_ptr_array_add (self->strings, (gpointer) "");
  /* The root's function. It stays out of the table, so that no function of the input is taken for it. */
  HvFunction root = {.name = hv_writer_intern (self, "<root>"), .group = HV_GROUP_MEASUREMENT};
  g_array_append_val (self->functions, root);
}

/* Takes `file`, which is NULL after a failure. */
static HvWriter *
writer_new (const char *path, HvReplacement *file, HvJob *job, GError **error)
{
  g_autoptr (HvWriter) self = g_new0 (HvWriter, 1);

  self->path = g_strdup (path);
  self->job = hv_job_ref (job);
  g_mutex_init (&self->lock);
  init_definitions (self);

  self->file = file;
  if (self->file == NULL)
    return NULL;
  self->store = hv_store_create (hv_replacement_get_fd (self->file), path, error);
  if (self->store == NULL || !hv_writer_create_tables (self, error))
    return NULL;
  self->spill = hv_spill_new (hv_replacement_get_folder (self->file), self->store);
  return g_steal_pointer (&self);
}

HvWriter *
hv_writer_new (const char *path, HvJob *job, GError **error)
{
  return writer_new (path, hv_replacement_new (path, error), job, error);
}

HvWriter *
hv_writer_new_scratch (const char *path, HvJob *job, GError **error)
{
  return writer_new (path, hv_replacement_new_scratch (path, error), job, error);
}

void
hv_writer_free (HvWriter *self)
{
  if (self->trace.free != NULL)
    self->trace.free (self->trace.data);
  g_clear_pointer (&self->spill, hv_spill_free);
  g_clear_pointer (&self->store, hv_store_unref);
  g_clear_pointer (&self->file, hv_replacement_free);

  g_clear_pointer (&self->builder, hv_tree_builder_free);
  g_clear_pointer (&self->tree, hv_tree_free);
  g_free (self->final_ids);
  g_free ((gpointer) self->has_cost);
  g_hash_table_unref (self->notes);
  g_hash_table_unref (self->properties);
  g_hash_table_unref (self->metric_names);
  g_array_unref (self->metric_data);
  g_array_unref (self->metrics);
  g_array_unref (self->locations);
  g_array_unref (self->nodes);
  g_hash_table_unref (self->function_ids);
  g_array_unref (self->functions);
  g_hash_table_unref (self->string_ids);
  g_ptr_array_unref (self->strings);
  g_string_chunk_free (self->text);
  g_mutex_clear (&self->lock);
  hv_job_unref (self->job);
  g_free (self->path);
  g_free (self);
}

HvJob *
hv_writer_get_job (HvWriter *self)
{
  return self->job;
}

HvStore *
hv_writer_get_store (HvWriter *self)
{
  return self->store;
}

HvSpill *
hv_writer_get_spill (HvWriter *self)
{
  return self->spill;
}

HvWriterPart *
hv_writer_get_trace_part (HvWriter *self)
{
  return &self->trace;
}

gboolean
hv_writer_check (HvWriter *self, GError **error)
{
  return hv_store_check (self->store, error) && hv_job_check (self->job, error);
}

/* The part of finishing that all ranks of a team take. */
static gboolean
store_bulk (HvWriter *self, GError **error)
{
  if (!hv_writer_unite_trees (self, error))
    return FALSE;
  hv_writer_seal_contexts (self);
  return (self->trace.finish == NULL || self->trace.finish (self->trace.data, error)) &&
         hv_writer_deal_values (self, error) && hv_writer_store_sunk_values (self, error) &&
         hv_writer_gather (self, error);
}

gboolean
hv_writer_hand_over (HvWriter *self, GError **error)
{
  return hv_writer_check (self, error) && store_bulk (self, error);
}

static gboolean
store_once (HvWriter *self, GError **error)
{
  self->definitions_stored = TRUE;
  return store_bulk (self, error) && hv_writer_store_definitions (self, error);
}

static gboolean
store_all (HvWriter *self, GError **error)
{
  return hv_writer_check (self, error) && (self->definitions_stored || store_once (self, error)) &&
         hv_writer_store_state (self, error) && hv_store_flush (self->store, error);
}

HvDb *
hv_writer_finish (HvWriter *self, GError **error)
{
  return store_all (self, error) ? hv_db_new_for_store (self->store, error) : NULL;
}

gboolean
hv_writer_commit (HvWriter *self, GError **error)
{
  g_autoptr (HvDb) db = hv_writer_finish (self, error);

  if (db == NULL || !hv_writer_store_plain_contexts (self, error))
    return FALSE;
  hv_job_begin (self->job, "Saving", 0);
  return hv_writer_store_plain_totals (self, db, error) && hv_store_commit (self->store, error) &&
         hv_replacement_sync (self->file, error) && hv_writer_check (self, error) &&
         hv_replacement_commit (self->file, error);
}
