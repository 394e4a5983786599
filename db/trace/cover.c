#include "db/trace/cover-private.h"

void
hv_cover_clear (HvCover *self)
{
  for (guint level = 0; level < self->levels.n_levels; level++)
    g_clear_pointer (&self->held[level], hv_chunk_unref);
  hv_levels_clear (&self->levels);
}

void
hv_cover_shorten (HvCover *self, gint64 to)
{
  self->to = MIN (self->to, to);
  if (self->from >= self->to)
    self->end = 0;
  else if (self->end > 0)
    self->end = hv_directory_seek_first (self->levels.levels[0], self->to);
}

gboolean
hv_cover_start (HvCover *self, HvDb *db, const HvTrack *track, HvTrackKind summary, gint64 from, gint64 to,
                GError **error)
{
  if ((self->trace = hv_trace_get (db, error)) == NULL)
    return FALSE;
  self->from = from;
  self->to = to;
  track = hv_trace_find_track (self->trace, track->location, track->kind, track->key, 0);
  if (track == NULL)
    return TRUE;
  if (!hv_trace_load_levels (self->trace, track, summary, &self->levels, error))
    return FALSE;
  self->next = hv_directory_seek_last (self->levels.levels[0], from);
  self->end = self->levels.levels[0]->n;
  hv_cover_shorten (self, to);
  return TRUE;
}

/* The chunks in a node of that level. */
static guint64
get_size (guint level)
{
  return G_GUINT64_CONSTANT (1) << (level * HV_FAN_OUT_BITS);
}

/* Of the node of that level which holds the next chunk. */
static guint32
get_index (const HvCover *self, guint level)
{
  return (guint32) (self->next >> (level * HV_FAN_OUT_BITS));
}

static const HvChunkInfo *
get_node (const HvCover *self, guint level)
{
  return &self->levels.levels[level]->chunks[get_index (self, level)];
}

static gboolean
load (HvCover *self, guint level, GError **error)
{
  guint32 index = get_index (self, level);

  if (self->held[level] == NULL || self->held_index[level] != index) {
    g_clear_pointer (&self->held[level], hv_chunk_unref);
    self->held[level] =
        hv_trace_skim_chunk (self->trace, self->levels.levels[level], index, self->from, self->to, error);
    self->held_index[level] = index;
  }
  self->piece = self->held[level];
  self->is_summary = level > 0;
  return self->piece != NULL;
}

static gboolean
step_at (HvCover *self, guint level, GError **error)
{
  if (!load (self, level, error))
    return FALSE;
  self->first_row = 0;
  self->end_row = self->piece->rows.n;
  self->next = (get_index (self, level) + G_GUINT64_CONSTANT (1)) * get_size (level);
  return TRUE;
}

gboolean
hv_cover_step_to_chunk (HvCover *self, GError **error)
{
  return step_at (self, 0, error);
}

gboolean
hv_cover_step_finely (HvCover *self, gint64 grain, gboolean may_overhang, GError **error)
{
  guint level = self->levels.n_levels - 1;

  for (; level > 0; level--) {
    const HvChunkInfo *node = get_node (self, level);

    if (node->grain <= grain && (may_overhang || (node->first >= self->from && node->last < self->to)))
      break;
  }
  return step_at (self, level, error);
}

/* Whether a child of the parted node of that level starts at the next chunk, and has its sums there. */
static gboolean
has_part (const HvCover *self, guint level)
{
  return self->next % get_size (level - 1) == 0 &&
         (get_node (self, level)->kept >> get_index (self, level - 1) % HV_FAN_OUT & 1) != 0;
}

static gboolean
has_part_within (const HvCover *self, guint level)
{
  const HvDirectory *chunks = self->levels.levels[0];

  return hv_cover_has_more (self) && has_part (self, level) &&
         chunks->chunks[self->next].first >= self->from &&
         chunks->chunks[MIN (self->next + get_size (level - 1), chunks->n) - 1].last < self->to;
}

/* The highest level with such a part, or 0. */
static guint
find_part_within (const HvCover *self)
{
  guint level = self->levels.n_levels - 1;

  while (level > 0 && !has_part_within (self, level))
    level--;
  return level;
}

void
hv_cover_skip_to_sums (HvCover *self)
{
  while (hv_cover_has_more (self) && find_part_within (self) == 0)
    self->next++;
}

gboolean
hv_cover_step (HvCover *self, GError **error)
{
  guint level = find_part_within (self);

  if (level == 0)
    return hv_cover_step_to_chunk (self, error);
  if (!load (self, level, error))
    return FALSE;

  guint child = get_index (self, level - 1) % HV_FAN_OUT;
  self->first_row = self->piece->parts[child];
  do
    self->next += get_size (level - 1);
  while (++child < HV_FAN_OUT && has_part_within (self, level));
  self->end_row = self->piece->parts[child];
  return TRUE;
}

gboolean
hv_cover_skip (HvCover *self, gboolean (*wants) (const HvRows *summary, gpointer data), gpointer data,
               GError **error)
{
  for (guint level = self->levels.n_levels; hv_cover_has_more (self) && --level > 0;) {
    if (!has_part (self, level))
      continue;
    if (!load (self, level, error))
      return FALSE;

    const guint32 *part = &self->piece->parts[get_index (self, level - 1) % HV_FAN_OUT];
    HvRows sums = {hv_rows_get (&self->piece->rows, part[0]), part[1] - part[0],
                   .width = self->piece->rows.width};
    if (!wants (&sums, data)) {
      self->next += get_size (level - 1);
      level = self->levels.n_levels;
    }
  }
  return TRUE;
}

void
hv_cover_find_rows (const HvCover *self, gsize *first, gsize *end)
{
  const HvRows *rows = &self->piece->rows;

  *first =
      self->is_summary ? self->first_row : hv_times_seek (rows->values, rows->n, rows->width, self->from);
  *end = self->is_summary ? self->end_row : hv_times_seek (rows->values, rows->n, rows->width, self->to);
  *end = MAX (*first, *end);
}
