#include "db/trace/track-writer-private.h"

#include "db/trace/digest-private.h"

/* Each message may have a tag of its own. */
#define MAX_CLASSES 1024
/* A chunk's digest is kept when it has at most one row for this many records. */
#define MIN_DIGEST_GAIN 8

/* The node that is being filled at one level. */
typedef struct {
  HvRows rows;
  HvChunkInfo span;
  guint n_children;
  HvDirectoryWriter directory;
} Level;

struct _HvPyramid {
  HvTrackKind kind;
  const HvShares *shares;
  HvDirectoryWriter digests;
  Level levels[HV_MAX_LEVELS]; /* from level 1 */
};

HvPyramid *
hv_pyramid_new (HvBench *bench, HvLocationId location, HvTrackKind kind, guint32 key)
{
  HvPyramid *self = g_new (HvPyramid, 1);

  self->kind = kind;
  self->shares = NULL;
  self->digests = hv_directory_writer (bench, location, kind, key, 0);
  for (guint i = 0; i < HV_MAX_LEVELS; i++)
    self->levels[i] = (Level){.rows = hv_rows_for_layout (hv_track_kind_get_layout (kind)),
                              .directory = hv_directory_writer (bench, location, kind, key, i + 1)};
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
  hv_directory_writer_clear (&self->digests);
  for (guint i = 0; i < HV_MAX_LEVELS; i++) {
    hv_rows_clear (&self->levels[i].rows);
    hv_directory_writer_clear (&self->levels[i].directory);
  }
  g_free (self);
}

static void
add_child (Level *level, const HvRows *digest, const HvChunkInfo *child)
{
  HvChunkInfo *span = &level->span;

  if (level->n_children++ == 0)
    *span = (HvChunkInfo){.first = child->first, .earliest = child->earliest};
  span->last = child->last;
  span->earliest = MIN (span->earliest, child->earliest);
  span->latest = MAX (span->latest, child->latest);
  if (span->grain != HV_GRAIN_NOT_KEPT)
    span->grain = child->grain != HV_GRAIN_NOT_KEPT ? MAX (span->grain, child->grain) : HV_GRAIN_NOT_KEPT;
  hv_rows_append (&level->rows, digest);
}

static void
close_node (HvPyramid *self, guint i)
{
  Level *level = &self->levels[i];

  hv_digest_join (self->kind, &level->rows);
  if (self->kind == HV_TRACK_CLASSES && level->rows.n > MAX_CLASSES)
    level->span.grain = HV_GRAIN_NOT_KEPT;
  if (level->span.grain == HV_GRAIN_NOT_KEPT)
    level->rows.n = 1;
  hv_directory_writer_add_rows (&level->directory, &level->rows, level->span);
  if (i + 1 < HV_MAX_LEVELS) {
    hv_digest_coarsen (self->kind, &level->rows, &level->span, self->shares);
    add_child (level + 1, &level->rows, &level->span);
  }
  level->rows.n = 0;
  level->n_children = 0;
}

static void
store_digest (HvPyramid *self, const HvRows *digest, const HvChunkInfo *chunk)
{
  HvChunkInfo span = {chunk->first, chunk->last, chunk->earliest, chunk->latest};
  HvRows rows = *digest;

  if (rows.n * MIN_DIGEST_GAIN > (gsize) chunk->count) {
    span.grain = HV_GRAIN_NOT_KEPT;
    rows.n = 1;
  }
  hv_directory_writer_add_rows (&self->digests, &rows, span);
}

void
hv_pyramid_add (HvPyramid *self, const HvRows *digest, const HvChunkInfo *chunk)
{
  if (hv_track_kind_has_digests (self->kind))
    store_digest (self, digest, chunk);
  add_child (&self->levels[0], digest, chunk);
  for (guint i = 0; i < HV_MAX_LEVELS && self->levels[i].n_children == HV_FAN_OUT; i++)
    close_node (self, i);
}

void
hv_pyramid_finish (HvPyramid *self)
{
  hv_directory_writer_finish (&self->digests);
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
