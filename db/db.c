#include "db/db-private.h"

#include "base/error.h"
#include "base/file.h"
#include "base/path.h"
#include "db/distrust.h"
#include "db/skeleton.h"
#include "db/store/codec.h"
#include "db/waits/analysed-private.h"

#define CHUNK_CACHE_BUDGET ((gsize) 256 << 20)
/* SQLite's header, and where it keeps the two numbers that are ours. */
#define HEADER_SIZE 100
#define VERSION_OFFSET 60
#define APPLICATION_OFFSET 68

/* What all HvDbs of one open file share. */
typedef struct {
  HvStore *store;
  HvDefinitions *definitions;
  HvCache *chunks;
  GMutex trace_lock;
  gpointer trace;
  GDestroyNotify free_trace;
  HvAnalysisState analysis;
  gpointer remote;
  GDestroyNotify free_remote;
} File;

struct _HvDb {
  File *file;
  HvMetricSet *metrics;
};

static gboolean
parse_header (const guint8 *header, gsize size, guint32 *version)
{
  HvCursor cursor = hv_cursor_be (header, size);

  hv_cursor_seek (&cursor, VERSION_OFFSET);
  *version = hv_cursor_read_u32 (&cursor);
  hv_cursor_seek (&cursor, APPLICATION_OFFSET);
  return hv_cursor_read_u32 (&cursor) == HV_APPLICATION_ID && memcmp (header, "SQLite format 3", 16) == 0;
}

gboolean
hv_db_recognise (const char *path)
{
  guint8 header[HEADER_SIZE];
  guint32 version;

  return parse_header (header, hv_file_peek (path, header, sizeof header), &version);
}

guint
hv_db_format_version (void)
{
  return HV_FORMAT_VERSION;
}

static gboolean
check_header (const char *path, guint64 *size, GError **error)
{
  g_autoptr (HvFile) file = hv_file_open (path, error);
  guint8 header[HEADER_SIZE];
  guint32 version;

  if (file == NULL)
    return FALSE;
  if (!parse_header (header, hv_file_peek (path, header, sizeof header), &version))
    return hv_fail (error, HV_ERROR_UNSUPPORTED, "%s: not an hpcview database", path);
  if (version > HV_FORMAT_VERSION)
    return hv_fail (error, HV_ERROR_UNSUPPORTED,
                    "%s: written by a newer hpcview: it has format version %u, and this one reads up to %u",
                    path, version, HV_FORMAT_VERSION);
  *size = hv_file_get_size (file);
  if (*size % HV_PAGE_SIZE != 0)
    return hv_fail_corrupt (error, path, "damaged database: the file is truncated");
  return TRUE;
}

static void
clear_file (gpointer data)
{
  File *file = data;

  if (file->trace != NULL)
    file->free_trace (file->trace);
  if (file->remote != NULL)
    file->free_remote (file->remote);
  hv_analysis_state_clear (&file->analysis);
  hv_cache_free (file->chunks);
  hv_definitions_free (file->definitions);
  hv_store_unref (file->store);
  g_mutex_clear (&file->trace_lock);
}

HvDb *
hv_db_new_for_store (HvStore *store, GError **error)
{
  g_autoptr (HvDefinitions) definitions = hv_definitions_load (store, error);
  g_autoptr (GError) fault = NULL;

  if (definitions == NULL)
    return NULL;

  HvMetricSet *metrics = hv_metric_set_new ((const HvMetric *) (gpointer) definitions->metrics->data,
                                            definitions->metrics->len, &fault);
  if (metrics == NULL) {
    hv_store_fail_damaged (store, fault->message, error);
    return NULL;
  }

  HvDb *self = g_atomic_rc_box_new0 (HvDb);
  self->metrics = metrics;
  self->file = g_atomic_rc_box_new0 (File);
  self->file->store = hv_store_ref (store);
  self->file->definitions = g_steal_pointer (&definitions);
  self->file->chunks = hv_cache_new (CHUNK_CACHE_BUDGET);
  g_mutex_init (&self->file->trace_lock);
  hv_analysis_state_init (&self->file->analysis);
  return self;
}

HvDb *
hv_db_open (const char *path, GError **error)
{
  guint64 size = 0;
  g_autoptr (HvStore) store = check_header (path, &size, error) ? hv_store_open (path, error) : NULL;

  return store != NULL && hv_distrust_store (store, size, error) ? hv_db_new_for_store (store, error) : NULL;
}

HvDb *
hv_db_ref (HvDb *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_db (gpointer data)
{
  HvDb *self = data;

  hv_metric_set_free (self->metrics);
  g_atomic_rc_box_release_full (self->file, clear_file);
}

void
hv_db_unref (HvDb *self)
{
  g_atomic_rc_box_release_full (self, clear_db);
}

HvDb *
hv_db_replace_metrics (HvDb *self, const HvMetric *metrics, guint32 n, GError **error)
{
  HvMetricSet *set = hv_metric_set_new (metrics, n, error);

  if (set == NULL)
    return NULL;

  HvDb *other = g_atomic_rc_box_new0 (HvDb);
  other->file = g_atomic_rc_box_acquire (self->file);
  other->metrics = set;
  return other;
}

HvAnalysisState *
hv_db_get_analysis_state (HvDb *self)
{
  return &self->file->analysis;
}

const char *
hv_db_get_path (HvDb *self)
{
  return hv_store_get_name (self->file->store);
}

const char *
hv_db_get_property (HvDb *self, const char *key)
{
  return g_hash_table_lookup (self->file->definitions->properties, key);
}

const char *const *
hv_db_get_property_keys (HvDb *self)
{
  return (const char *const *) self->file->definitions->property_keys->pdata;
}

const char *
hv_db_get_string (HvDb *self, HvStringId id)
{
  g_return_val_if_fail (id < self->file->definitions->strings->len, "");
  return g_ptr_array_index (self->file->definitions->strings, id);
}

guint32
hv_db_get_n_strings (HvDb *self)
{
  return self->file->definitions->strings->len;
}

const HvTree *
hv_db_get_tree (HvDb *self)
{
  return self->file->definitions->tree;
}

/* Never NULL, to which C allows no offset, not even 0. */
static gconstpointer
borrow (GArray *array, guint32 *n)
{
  static const max_align_t nothing;

  if (n != NULL)
    *n = array->len;
  return array->data != NULL ? (gconstpointer) array->data : &nothing;
}

const char *
hv_db_get_function_name (HvDb *self, HvFunctionId function)
{
  return hv_db_get_string (self, hv_db_get_functions (self, NULL)[function].name);
}

const HvFunction *
hv_db_get_functions (HvDb *self, guint32 *n)
{
  return borrow (self->file->definitions->functions, n);
}

const HvNode *
hv_db_get_nodes (HvDb *self, guint32 *n)
{
  return borrow (self->file->definitions->nodes, n);
}

const HvLocation *
hv_db_get_locations (HvDb *self, guint32 *n)
{
  return borrow (self->file->definitions->locations, n);
}

const HvTopology *
hv_db_get_topologies (HvDb *self, guint32 *n)
{
  return borrow (self->file->definitions->topologies, n);
}

const HvNote *
hv_db_get_notes (HvDb *self, guint32 *n)
{
  return borrow (self->file->definitions->notes, n);
}

const HvMetric *
hv_db_get_metrics (HvDb *self, guint32 *n)
{
  return hv_metric_set_get_metrics (self->metrics, n);
}

HvMetricId
hv_db_find_metric (HvDb *self, const char *name, GError **error)
{
  return hv_metric_set_find (self->metrics, name, error);
}

HvMetricId
hv_db_get_default_metric (HvDb *self)
{
  guint32 n;
  const HvMetric *metrics = hv_db_get_metrics (self, &n);
  HvMetricId first = HV_NONE;

  for (HvMetricId m = 0; m < n; m++) {
    if (metrics[m].hidden || metrics[m].empty)
      continue;
    if (g_ascii_strcasecmp (metrics[m].name, "time") == 0)
      return m;
    first = MIN (first, m);
  }
  return first == HV_NONE && n > 0 ? 0 : first;
}

gboolean
hv_db_evaluate (HvDb *self, HvMeasure measure, gsize n, HvStoredFunc func, gpointer data, double *out,
                GError **error)
{
  return hv_metric_set_evaluate (self->metrics, measure, n, func, data, out, error);
}

char *
hv_db_dup_context_name (HvDb *self, const HvTree *tree, HvContextId context)
{
  if (hv_context_kind_is_frame (tree->kind[context]))
    return g_strdup (hv_db_get_function_name (self, tree->function[context]));

  const char *path = tree->file[context] != 0 ? hv_db_get_string (self, tree->file[context]) : "?";

  return g_strdup_printf ("%s%s:%u", tree->kind[context] == HV_CONTEXT_LOOP ? "loop at " : "",
                          hv_path_skip_folders (path), tree->line[context]);
}

static GBytes *
read_packed_bytes (HvDb *self, HvBlob blob, GError **error)
{
  g_autoptr (HvUnpacker) unpacker = hv_unpacker_new ();

  if (!hv_unpacker_load (unpacker, self->file->store, blob, error))
    return NULL;
  return g_bytes_new (hv_unpacker_get_cursor (unpacker)->data, hv_unpacker_get_cursor (unpacker)->size);
}

GBytes *
hv_db_read_source (HvDb *self, HvStringId file, GError **error)
{
  g_autoptr (HvStatement) rows =
      hv_statement_new (self->file->store, "SELECT offset, size FROM sources WHERE file_id = ?");
  HvBlob blob;

  hv_statement_bind (rows, "u", file);
  if (hv_statement_next (rows, "b", &blob))
    return read_packed_bytes (self, blob, error);
  hv_statement_check (rows, error);
  return NULL;
}

guint8 *
hv_db_read_has_cost (HvDb *self, GError **error)
{
  g_autoptr (GBytes) flags = NULL;
  HvBlob blob;
  gsize size;

  if (!hv_definitions_find_part (self->file->store, "has_cost", &blob, error) ||
      (flags = read_packed_bytes (self, blob, error)) == NULL)
    return NULL;
  if (g_bytes_get_size (flags) != hv_db_get_tree (self)->n) {
    hv_store_fail_damaged (self->file->store, "its parts disagree on the number of contexts", error);
    return NULL;
  }
  return g_bytes_unref_to_data (g_steal_pointer (&flags), &size);
}

HvMetricParts
hv_db_get_metric_parts (HvDb *self, HvMetricId stored)
{
  g_assert (stored < self->file->definitions->metric_parts->len);
  return g_array_index (self->file->definitions->metric_parts, HvMetricParts, stored);
}

HvStore *
hv_db_get_store (HvDb *self)
{
  return self->file->store;
}

void
hv_db_set_remote (HvDb *self, gpointer remote, GDestroyNotify free_remote)
{
  self->file->remote = remote;
  self->file->free_remote = free_remote;
}

gpointer
hv_db_get_remote (HvDb *self)
{
  return self->file->remote;
}

HvCache *
hv_db_get_chunk_cache (HvDb *self)
{
  return self->file->chunks;
}

gpointer
hv_db_get_trace_part (HvDb *self, gpointer (*load) (HvDb *, GError **), GDestroyNotify free_part,
                      GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->file->trace_lock);

  if (self->file->trace == NULL) {
    self->file->trace = load (self, error);
    self->file->free_trace = free_part;
  }
  return self->file->trace;
}
