#include "db/trace/track-writer-private.h"

#include "db/trace/digest-private.h"

/* A chunk's sums, or a mark, are kept when they have at most one row for this many records. */
#define MIN_GAIN 8
/* With a mark after every second chunk, each chunk touches one. */
#define MIN_MARK_DISTANCE 2

/* The node that is being filled at one level. */
typedef struct {
  HvRows rows;
  HvRows parts; /* parted: the rows that are stored */
  HvChunkInfo span;
  guint n_children;
  gboolean is_incomplete; /* a child was given up for its many classes */
  HvDirectoryWriter directory;
} Level;

/* The totals since the start of the epoch. */
typedef struct {
  HvRows rows;
  gsize n_paths; /* among the rows when they were last joined */
  gint64 time;
  gint64 n_chunks, n_marked;
  HvDirectoryWriter directory;
} Marks;

struct _HvPyramid {
  HvTrackKind kind;
  const HvShares *shares;
  Marks marks;
  Level levels[HV_MAX_LEVELS]; /* from level 1 */
};

HvPyramid *
hv_pyramid_new (HvBench *bench, HvLocationId location, HvTrackKind kind, guint32 key)
{
  HvPyramid *self = g_new (HvPyramid, 1);
  HvRows empty = hv_rows_for_layout (hv_track_kind_get_layout (kind));

  self->kind = kind;
  self->shares = NULL;
  self->marks = (Marks){empty, .directory = hv_directory_writer (bench, location, kind, key, 0)};
  for (guint i = 0; i < HV_MAX_LEVELS; i++)
    self->levels[i] =
        (Level){empty, empty, .directory = hv_directory_writer (bench, location, kind, key, i + 1)};
  return self;
}

HvPyramid *
hv_pyramid_new_sketch (HvBench *bench, HvLocationId location, const HvShares *shares)
{
  HvPyramid *self = hv_pyramid_new (bench, location, HV_TRACK_SKETCH, 0);

  self->shares = shares;
  return self;
}

void
hv_pyramid_free (HvPyramid *self)
{
  hv_rows_clear (&self->marks.rows);
  hv_directory_writer_clear (&self->marks.directory);
  for (guint i = 0; i < HV_MAX_LEVELS; i++) {
    hv_rows_clear (&self->levels[i].rows);
    hv_rows_clear (&self->levels[i].parts);
    hv_directory_writer_clear (&self->levels[i].directory);
  }
  g_free (self);
}

static void
add_child (HvPyramid *self, Level *level, const HvRows *digest, const HvChunkInfo *child)
{
  HvChunkInfo *span = &level->span;

  if (level->n_children++ == 0)
    *span = (HvChunkInfo){.first = child->first, .earliest = child->earliest};
  span->last = child->last;
  span->earliest = MIN (span->earliest, child->earliest);
  span->latest = MAX (span->latest, child->latest);
  if (!hv_track_kind_is_keyed (self->kind))
    span->grain = MAX (span->grain, child->grain);
  hv_rows_append (&level->rows, digest);
}

/* Of the child that was added last. */
static void
keep_part (Level *level, const HvRows *digest)
{
  gint64 child = level->n_children - 1;

  level->span.kept |= G_GINT64_CONSTANT (1) << child;
  hv_rows_append (&level->parts, digest);
  for (gsize i = level->parts.n - digest->n; i < level->parts.n; i++)
    *hv_rows_get (&level->parts, i) = *hv_rows_get (&level->parts, i) << HV_FAN_OUT_BITS | child;
}

static void
close_parted_node (HvPyramid *self, Level *level, Level *parent)
{
  if (level->span.kept == 0)
    memset (hv_rows_add (&level->parts), 0, level->parts.width * sizeof (gint64));
  hv_directory_writer_add_rows (&level->directory, &level->parts, level->span);
  if (parent == NULL)
    return;

  hv_digest_join (self->kind, &level->rows);
  if (level->is_incomplete || (self->kind == HV_TRACK_CLASSES && level->rows.n > HV_MAX_MESSAGE_CLASSES)) {
    level->rows.n = 0;
    parent->is_incomplete = TRUE;
  }
  add_child (self, parent, &level->rows, &level->span);
  if (level->rows.n > 0)
    keep_part (parent, &level->rows);
}

static void
close_node (HvPyramid *self, guint i)
{
  Level *level = &self->levels[i], *parent = i + 1 < HV_MAX_LEVELS ? level + 1 : NULL;

  if (hv_track_kind_is_parted (self->kind)) {
    close_parted_node (self, level, parent);
  } else {
    hv_digest_join (self->kind, &level->rows);
    hv_directory_writer_add_rows (&level->directory, &level->rows, level->span);
    if (parent != NULL) {
      hv_digest_coarsen (self->kind, &level->rows, &level->span, self->shares);
      add_child (self, parent, &level->rows, &level->span);
    }
  }
  level->rows.n = level->parts.n = 0;
  level->n_children = 0;
  level->is_incomplete = FALSE;
}

static void
store_mark (Marks *self)
{
  HvChunkInfo info = {self->time, self->time, self->time, self->time, .place = self->n_chunks};

  hv_directory_writer_add_rows (&self->directory, &self->rows, info);
  self->n_marked = self->n_chunks;
}

static gboolean
is_mark_due (const Marks *self)
{
  gint64 distance = self->n_chunks - self->n_marked;

  return distance >= MIN_MARK_DISTANCE && self->n_paths * MIN_GAIN <= (gsize) distance * HV_CHUNK_SIZE;
}

static void
add_to_marks (Marks *self, const HvRows *digest, const HvChunkInfo *chunk)
{
  self->time = chunk->last;
  if (++self->n_chunks % (1 << HV_EPOCH_BITS) == 0) {
    self->rows.n = self->n_paths = 0;
    self->n_marked = self->n_chunks;
    return;
  }
  hv_rows_append (&self->rows, digest);
  if (!is_mark_due (self))
    return;
  hv_digest_join (HV_TRACK_TOTALS, &self->rows);
  self->n_paths = self->rows.n;
  if (is_mark_due (self))
    store_mark (self);
}

void
hv_pyramid_add (HvPyramid *self, const HvRows *digest, const HvChunkInfo *chunk)
{
  if (self->kind == HV_TRACK_TOTALS)
    add_to_marks (&self->marks, digest, chunk);
  add_child (self, &self->levels[0], digest, chunk);
  if (hv_track_kind_is_parted (self->kind) && digest->n * MIN_GAIN <= (gsize) chunk->count)
    keep_part (&self->levels[0], digest);
  for (guint i = 0; i < HV_MAX_LEVELS && self->levels[i].n_children == HV_FAN_OUT; i++)
    close_node (self, i);
}

void
hv_pyramid_finish (HvPyramid *self)
{
  if (self->marks.n_marked < self->marks.n_chunks) {
    hv_digest_join (HV_TRACK_TOTALS, &self->marks.rows);
    store_mark (&self->marks);
  }
  hv_directory_writer_finish (&self->marks.directory);
  for (guint i = 0; i < HV_MAX_LEVELS; i++) {
    Level *level = &self->levels[i];

    /* The level below is a single node: the top. */
    if (level->directory.chunks.n == 0 && level->n_children <= 1)
      return;
    if (level->n_children > 0)
      close_node (self, i);
    hv_directory_writer_finish (&level->directory);
  }
}
