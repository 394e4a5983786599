#include "db/profile/cells.h"

#include "base/job.h"
#include "db/db-private.h"
#include "db/profile/profile-private.h"
#include "db/profile/timed.h"
#include "db/store/codec.h"
#include "db/waits/analysed-private.h"

#include <stdatomic.h>

typedef struct {
  HvContextId first;
  HvBlob cells;
  HvBlob sums; /* of each location over the chunk; a small chunk has none */
} Entry;

typedef struct {
  gsize n;
  Entry entries[]; /* and one more, whose `first` is the number of contexts */
} Directory;

/* A chunk, or a sparse column as a chunk with no rows. */
typedef struct _HvCellTable {
  guint32 n_rows;
  HvContextId *contexts;
  gsize *starts; /* of each row's cells, and their end */
  gsize n_cells;
  guint32 *ids;
  double *values;
  double *block_sums; /* for each block of cells and each location; NULL until they are needed */
} Chunk;

/* In a profile's cache, beside the costs of the same metric. */
#define CELLS_KEY ((guint64) 1 << 63)

/* Of a pass over all chunks: more would push each other out of the cache before the next pass. */
#define MAX_CACHED_CELLS (12 << 20)
#define MAX_THREADS 4
#define SHORT_ROW 32
/* A block has this many cells for each location. */
#define BLOCK_DEPTH 32
#define MIN_BLOCKS 4

struct _HvCells {
  HvDb *db;
  HvAggregation how;
  guint32 n_locations;
  HvUnpacker *unpacker;
  Directory *directory;
  gsize n_entries;
  const Entry *entries;

  gsize index; /* of the chunk in use */
  Chunk *chunk;
  guint32 row; /* where the last search ended */
};

static void
clear_chunk (gpointer data)
{
  Chunk *chunk = data;

  g_free (chunk->contexts);
  g_free (chunk->starts);
  g_free (chunk->ids);
  g_free (chunk->values);
  g_free (chunk->block_sums);
}

static void
unref_chunk (gpointer chunk)
{
  g_atomic_rc_box_release_full (chunk, clear_chunk);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Chunk, unref_chunk)

/* Turns gaps into ids from `first` on; FALSE when one reaches `end`. */
static gboolean
close_gaps (guint32 *ids, gsize n, guint32 first, guint32 end)
{
  guint64 next = first;

  for (gsize i = 0; i < n; i++) {
    next += ids[i];
    ids[i] = (guint32) next++;
  }
  return next <= end;
}

static void
unpack_cells (HvUnpacker *unpacker, gsize limit, Chunk *chunk)
{
  /* No value is 0, so each takes a byte or more. */
  gsize room = hv_unpacker_get_cursor (unpacker)->size + hv_unpacker_get_noise (unpacker)->size;

  chunk->n_cells = hv_unpacker_read_count (unpacker, MIN (limit, room));
  chunk->ids = g_renew (guint32, chunk->ids, chunk->n_cells);
  chunk->values = g_renew (double, chunk->values, chunk->n_cells);
  hv_unpacker_read_u32 (unpacker, chunk->ids, chunk->n_cells);
  hv_unpacker_read_doubles (unpacker, chunk->values, chunk->n_cells);
}

static Chunk *
load_sparse (HvUnpacker *unpacker, HvDb *db, HvBlob blob, guint32 n_ids, GError **error)
{
  g_autoptr (Chunk) chunk = g_atomic_rc_box_new0 (Chunk);

  if (!hv_unpacker_load (unpacker, hv_db_get_store (db), blob, error))
    return NULL;
  unpack_cells (unpacker, n_ids, chunk);
  hv_unpacker_get_cursor (unpacker)->overrun |= !close_gaps (chunk->ids, chunk->n_cells, 0, n_ids);
  return hv_unpacker_check (unpacker, error) ? g_steal_pointer (&chunk) : NULL;
}

/* `chunk` is empty, or one whose memory is used again. */
static gboolean
unpack_rows (const HvCells *self, HvUnpacker *unpacker, const Entry *entry, Chunk *chunk, GError **error)
{
  if (!hv_unpacker_load (unpacker, hv_db_get_store (self->db), entry->cells, error))
    return FALSE;

  guint32 n_rows = (guint32) hv_unpacker_read_count (unpacker, entry[1].first - entry->first);
  g_autofree guint32 *sizes = g_new (guint32, n_rows);

  chunk->n_rows = n_rows;
  chunk->contexts = g_renew (HvContextId, chunk->contexts, n_rows);
  chunk->starts = g_renew (gsize, chunk->starts, (gsize) n_rows + 1);
  chunk->starts[0] = 0;
  hv_unpacker_read_u32 (unpacker, chunk->contexts, n_rows);
  hv_unpacker_read_u32 (unpacker, sizes, n_rows);
  unpack_cells (unpacker, G_MAXSIZE, chunk);

  gboolean sound = close_gaps (chunk->contexts, n_rows, entry->first, entry[1].first);
  for (guint32 r = 0; sound && r < n_rows; r++) {
    chunk->starts[r + 1] = chunk->starts[r] + sizes[r];
    sound = sizes[r] > 0 && chunk->starts[r + 1] <= chunk->n_cells &&
            close_gaps (chunk->ids + chunk->starts[r], sizes[r], 0, self->n_locations);
  }
  hv_unpacker_get_cursor (unpacker)->overrun |= !sound || chunk->starts[n_rows] != chunk->n_cells;
  return hv_unpacker_check (unpacker, error);
}

static Chunk *
load_rows (const HvCells *self, HvUnpacker *unpacker, const Entry *entry, GError **error)
{
  g_autoptr (Chunk) chunk = g_atomic_rc_box_new0 (Chunk);

  return unpack_rows (self, unpacker, entry, chunk, error) ? g_steal_pointer (&chunk) : NULL;
}

static Chunk *
fetch (const HvCells *self, HvUnpacker *unpacker, const Entry *entry, gboolean sums, GError **error)
{
  HvCache *cache = hv_db_get_chunk_cache (self->db);
  guint64 key = sums ? hv_chunk_cache_key (HV_CACHED_SUMS, entry->sums.offset)
                     : hv_chunk_cache_key (HV_CACHED_CELLS, entry->cells.offset);
  Chunk *chunk = hv_cache_lookup (cache, key);

  if (chunk != NULL)
    return chunk;
  chunk = sums ? load_sparse (unpacker, self->db, entry->sums, self->n_locations, error)
               : load_rows (self, unpacker, entry, error);
  if (chunk != NULL)
    hv_cache_insert (cache, key, chunk, 12 * (chunk->n_cells + chunk->n_rows), unref_chunk);
  return chunk;
}

static Directory *
directory_new (gsize n, guint32 n_contexts)
{
  Directory *self = g_atomic_rc_box_alloc0 (sizeof *self + (n + 1) * sizeof (Entry));

  self->n = n;
  self->entries[n].first = n_contexts;
  return self;
}

static Directory *
load_directory (HvCells *self, HvBlob blob, GError **error)
{
  guint32 n_contexts = hv_db_get_tree (self->db)->n;
  HvCursor *cursor = hv_unpacker_get_cursor (self->unpacker);

  if (!hv_unpacker_load (self->unpacker, hv_db_get_store (self->db), blob, error))
    return NULL;

  Directory *directory = directory_new (hv_unpacker_read_count (self->unpacker, n_contexts), n_contexts);
  for (Entry *entry = directory->entries; entry < directory->entries + directory->n; entry++) {
    entry->first = (HvContextId) hv_unpacker_read_count (self->unpacker, n_contexts - 1);
    entry->cells.offset = hv_cursor_read_varint (cursor);
    entry->cells.size = hv_cursor_read_varint (cursor);
    entry->sums.offset = hv_cursor_read_varint (cursor);
    entry->sums.size = hv_cursor_read_varint (cursor);
    cursor->overrun |= entry > directory->entries && entry->first <= entry[-1].first;
  }
  if (!hv_unpacker_check (self->unpacker, error))
    g_clear_pointer (&directory, g_atomic_rc_box_release);
  return directory;
}

/* It is cached, since a reader may be opened for each context. */
static Directory *
fetch_directory (HvCells *self, HvBlob blob, GError **error)
{
  if (blob.size == 0)
    return directory_new (0, hv_db_get_tree (self->db)->n);

  HvCache *cache = hv_db_get_chunk_cache (self->db);
  guint64 key = hv_chunk_cache_key (HV_CACHED_CELL_DIRECTORY, blob.offset);
  Directory *directory = hv_cache_lookup (cache, key);

  if (directory == NULL && (directory = load_directory (self, blob, error)) != NULL)
    hv_cache_insert (cache, key, directory, (directory->n + 1) * sizeof (Entry), g_atomic_rc_box_release);
  return directory;
}

/* Takes it. */
static void
set_directory (HvCells *self, Directory *directory)
{
  self->directory = directory;
  self->n_entries = directory->n;
  self->entries = directory->entries;
}

HvCells *
hv_cells_open (HvDb *db, HvMetricId stored, GError **error)
{
  g_autoptr (HvCells) self = g_new0 (HvCells, 1);

  self->db = hv_db_ref (hv_db_get_holder (db, stored));
  self->how = hv_db_get_metrics (db, NULL)[stored].aggregation;
  self->unpacker = hv_unpacker_new ();
  hv_db_get_locations (db, &self->n_locations);

  Directory *directory = fetch_directory (self, hv_db_get_metric_parts (self->db, stored).cells, error);
  if (directory == NULL)
    return NULL;
  set_directory (self, directory);
  return g_steal_pointer (&self);
}

HvCellTable *
hv_cell_table_new (const HvLooseCell *cells, gsize n, guint32 n_contexts)
{
  Chunk *self = g_atomic_rc_box_new0 (Chunk);
  g_autofree gsize *ends = g_new0 (gsize, (gsize) n_contexts + 1);
  g_autofree guint32 *order = g_new0 (guint32, n);

  for (gsize i = 0; i < n; i++)
    ends[cells[i].context + 1]++;
  for (HvContextId c = 0; c < n_contexts; c++)
    ends[c + 1] += ends[c];
  for (gsize i = 0; i < n; i++)
    order[ends[cells[i].context]++] = (guint32) i;

  self->contexts = g_new (HvContextId, MIN (n, n_contexts) + 1);
  self->starts = g_new (gsize, MIN (n, n_contexts) + 1);
  self->ids = g_new (guint32, n + 1);
  self->values = g_new0 (double, n + 1);
  for (gsize i = 0; i < n; i++) {
    const HvLooseCell *cell = &cells[order[i]];
    gboolean starts_row = i == 0 || cell->context != cells[order[i - 1]].context;

    if (starts_row) {
      self->contexts[self->n_rows] = cell->context;
      self->starts[self->n_rows++] = self->n_cells;
    }
    if (starts_row || cell->location != cells[order[i - 1]].location)
      self->ids[self->n_cells++] = cell->location;
    self->values[self->n_cells - 1] += cell->value;
  }
  self->starts[self->n_rows] = self->n_cells;
  return self;
}

gboolean
hv_profile_has_cells (HvProfile *profile, HvMetricId metric)
{
  return hv_db_get_metrics (profile->db, NULL)[metric].by_location && hv_profile_resolves (profile, metric);
}

static Chunk *
fetch_range (HvProfile *profile, HvMetricId stored, GCancellable *cancellable, GError **error)
{
  Chunk *chunk = hv_cache_lookup (profile->costs, stored | CELLS_KEY);

  if (chunk != NULL)
    return chunk;
  chunk = hv_profile_resolves (profile, stored) ? hv_timed_read_cells (profile, stored, cancellable, error)
                                                : hv_cell_table_new (NULL, 0, 0);
  if (chunk != NULL)
    hv_cache_insert (profile->costs, stored | CELLS_KEY, chunk, 12 * (chunk->n_cells + chunk->n_rows),
                     unref_chunk);
  return chunk;
}

/* A range's cells are one chunk, which is in use from the start. */
HvCells *
hv_profile_open_cells (HvProfile *profile, HvMetricId stored, GCancellable *cancellable, GError **error)
{
  if (profile->traced == NULL)
    return hv_cells_open (profile->db, stored, error);

  Chunk *chunk = fetch_range (profile, stored, cancellable, error);
  if (chunk == NULL)
    return NULL;

  HvCells *self = g_new0 (HvCells, 1);
  *self = (HvCells){.db = hv_db_ref (profile->db), .chunk = chunk};
  hv_db_get_locations (profile->db, &self->n_locations);
  set_directory (self, directory_new (1, hv_db_get_tree (profile->db)->n));
  return self;
}

void
hv_cells_free (HvCells *self)
{
  g_clear_pointer (&self->chunk, unref_chunk);
  g_clear_pointer (&self->unpacker, hv_unpacker_free);
  hv_db_unref (self->db);
  g_clear_pointer (&self->directory, g_atomic_rc_box_release);
  g_free (self);
}

/* The last chunk that starts at or before `context`, or the first. */
static gsize
find_entry (const HvCells *self, HvContextId context)
{
  gsize low = 0;
  gsize high = self->n_entries;

  if (self->entries[self->index].first <= context && context < self->entries[self->index + 1].first)
    return self->index;
  while (high - low > 1) {
    gsize middle = low + (high - low) / 2;

    if (self->entries[middle].first <= context)
      low = middle;
    else
      high = middle;
  }
  return low;
}

static gboolean
use_chunk (HvCells *self, gsize index, GError **error)
{
  if (self->chunk == NULL || self->index != index) {
    g_clear_pointer (&self->chunk, unref_chunk);
    self->chunk = fetch (self, self->unpacker, &self->entries[index], FALSE, error);
    self->index = index;
    self->row = 0;
  }
  return self->chunk != NULL;
}

/* The first row of the chunk in use that is not before `context`. */
static guint32
find_row (HvCells *self, HvContextId context)
{
  const HvContextId *contexts = self->chunk->contexts;
  guint32 low = self->row > 0 && contexts[self->row - 1] < context ? self->row : 0;
  guint32 high = self->chunk->n_rows;

  if (low + 1 < high && contexts[low + 1] >= context)
    high = low + 1;
  while (low < high) {
    guint32 middle = low + (high - low) / 2;

    if (contexts[middle] < context)
      low = middle + 1;
    else
      high = middle;
  }
  return self->row = low;
}

gboolean
hv_cells_read_row (HvCells *self, HvContextId context, HvCellRow *row, GError **error)
{
  *row = (HvCellRow){0, NULL, NULL};
  if (self->n_entries == 0)
    return TRUE;
  if (!use_chunk (self, find_entry (self, context), error))
    return FALSE;

  const Chunk *chunk = self->chunk;
  guint32 r = find_row (self, context);

  if (r < chunk->n_rows && chunk->contexts[r] == context)
    *row = (HvCellRow){(guint32) (chunk->starts[r + 1] - chunk->starts[r]), chunk->ids + chunk->starts[r],
                       chunk->values + chunk->starts[r]};
  return TRUE;
}

static void
add_cells (const Chunk *chunk, gsize first, gsize end, HvAggregation how, double *sums)
{
  for (gsize i = first; i < end; i++)
    sums[chunk->ids[i]] = hv_aggregate (how, sums[chunk->ids[i]], chunk->values[i]);
}

/* Of two threads that make them, one keeps them. */
static const double *
get_block_sums (const HvCells *self, gsize size)
{
  Chunk *chunk = self->chunk;
  gsize n_blocks = chunk->n_cells / size;

  if (g_atomic_pointer_get (&chunk->block_sums) == NULL) {
    double *sums = g_new0 (double, n_blocks * self->n_locations);

    for (gsize block = 0; block < n_blocks; block++)
      add_cells (chunk, block * size, (block + 1) * size, self->how, sums + block * self->n_locations);
    if (!g_atomic_pointer_compare_and_exchange (&chunk->block_sums, NULL, sums))
      g_free (sums);
  }
  return g_atomic_pointer_get (&chunk->block_sums);
}

/* Of the chunk in use. Each context of a deep stack asks for nearly the same cells. */
static void
add_cells_by_blocks (const HvCells *self, gsize first, gsize end, double *sums)
{
  gsize n = self->n_locations, size = BLOCK_DEPTH * n;

  if (end - first <= MIN_BLOCKS * size) {
    add_cells (self->chunk, first, end, self->how, sums);
    return;
  }

  const double *block_sums = get_block_sums (self, size);
  gsize block = (first + size - 1) / size;

  add_cells (self->chunk, first, block * size, self->how, sums);
  for (; block < end / size; block++)
    for (gsize i = 0; i < n; i++)
      sums[i] = hv_aggregate (self->how, sums[i], block_sums[block * n + i]);
  add_cells (self->chunk, block * size, end, self->how, sums);
}

gboolean
hv_cells_add_range (HvCells *self, HvContextId first, HvContextId end, double *sums, GError **error)
{
  if (self->n_entries == 0)
    return TRUE;

  for (gsize i = find_entry (self, first); i < self->n_entries && self->entries[i].first < end; i++) {
    const Entry *entry = &self->entries[i];

    if (entry->sums.size > 0 && first <= entry->first && entry[1].first <= end) {
      g_autoptr (Chunk) whole = fetch (self, self->unpacker, entry, TRUE, error);

      if (whole == NULL)
        return FALSE;
      add_cells (whole, 0, whole->n_cells, self->how, sums);
    } else {
      if (!use_chunk (self, i, error))
        return FALSE;

      gsize start = self->chunk->starts[find_row (self, first)];
      add_cells_by_blocks (self, start, MAX (start, self->chunk->starts[find_row (self, end)]), sums);
    }
  }
  return TRUE;
}

typedef struct {
  const HvCells *cells;
  HvLocationId first, end; /* around the chosen locations */
  const guint8 *wanted;
  double *out;
  atomic_size_t n_cached; /* cells */
  HvUnpacker *unpackers[MAX_THREADS];
  Chunk spares[MAX_THREADS]; /* for chunks that are not cached, since fresh memory is slow */
} Choice;

/* The first cell of the row whose location is not before `location`. */
static gsize
find_cell (const Chunk *chunk, guint32 row, HvLocationId location)
{
  gsize low = chunk->starts[row], high = chunk->starts[row + 1];

  while (low < high) {
    gsize middle = low + (high - low) / 2;

    if (chunk->ids[middle] < location)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static void
sum_rows (const Choice *choice, const Chunk *chunk)
{
  HvAggregation how = choice->cells->how;

  for (guint32 r = 0; r < chunk->n_rows; r++) {
    gsize end = chunk->starts[r + 1];
    gsize i = end - chunk->starts[r] > SHORT_ROW ? find_cell (chunk, r, choice->first) : chunk->starts[r];
    double sum = 0;

    for (; i < end && chunk->ids[i] < choice->end; i++)
      sum = hv_aggregate (how, sum, choice->wanted[chunk->ids[i]] ? chunk->values[i] : 0);
    choice->out[chunk->contexts[r]] = sum;
  }
}

static gboolean
sum_chunk (gsize index, guint worker, gpointer data, GError **error)
{
  Choice *choice = data;
  const Entry *entry = &choice->cells->entries[index];

  if (choice->n_cached >= MAX_CACHED_CELLS) {
    if (!unpack_rows (choice->cells, choice->unpackers[worker], entry, &choice->spares[worker], error))
      return FALSE;
    sum_rows (choice, &choice->spares[worker]);
    return TRUE;
  }

  g_autoptr (Chunk) chunk = fetch (choice->cells, choice->unpackers[worker], entry, FALSE, error);
  if (chunk == NULL)
    return FALSE;
  choice->n_cached += chunk->n_cells;
  sum_rows (choice, chunk);
  return TRUE;
}

static gboolean
sum_chosen (const HvCells *self, const HvLocationSet *chosen, double *out, GCancellable *cancellable,
            GError **error)
{
  if (chosen->n == 0)
    return TRUE;

  g_autofree guint8 *wanted = g_new0 (guint8, self->n_locations);
  g_autoptr (HvJob) job = hv_job_new (0, cancellable);
  Choice choice = {self, chosen->ids[0], chosen->ids[chosen->n - 1] + 1, wanted, out};

  for (guint32 i = 0; i < chosen->n; i++)
    wanted[chosen->ids[i]] = 1;
  for (guint i = 0; i < MAX_THREADS; i++)
    choice.unpackers[i] = hv_unpacker_new ();

  gboolean done = hv_job_parallel_limited (job, MAX_THREADS, self->n_entries, sum_chunk, &choice, error);
  for (guint i = 0; i < MAX_THREADS; i++) {
    hv_unpacker_free (choice.unpackers[i]);
    clear_chunk (&choice.spares[i]);
  }
  return done;
}

gboolean
hv_cells_read_sums (HvDb *db, HvMetricId stored, const HvLocationSet *chosen, double *out,
                    GCancellable *cancellable, GError **error)
{
  HvDb *holder = hv_db_get_holder (db, stored);
  HvBlob blob = hv_db_get_metric_parts (holder, stored).sums;

  if (chosen != NULL) {
    g_autoptr (HvCells) cells = hv_cells_open (db, stored, error);

    return cells != NULL && sum_chosen (cells, chosen, out, cancellable, error);
  }
  if (blob.size == 0)
    return TRUE;

  g_autoptr (HvUnpacker) unpacker = hv_unpacker_new ();
  g_autoptr (Chunk) sums = load_sparse (unpacker, holder, blob, hv_db_get_tree (db)->n, error);

  for (gsize i = 0; sums != NULL && i < sums->n_cells; i++)
    out[sums->ids[i]] = sums->values[i];
  return sums != NULL;
}
