#include "db/trace/raster-private.h"

void
hv_shares_add_path (HvShares *self, HvGroup group)
{
  if (self->n == self->capacity) {
    self->capacity = MAX (2 * self->capacity, 64);
    self->shares = g_renew (HvShare, self->shares, self->capacity);
  }
  self->shares[self->n] =
      (HvShare){.group = self->n == HV_PATH_IDLE ? HV_N_GROUPS : MIN (group, HV_N_GROUPS - 1)};
  self->groups |= 1U << self->shares[self->n++].group;
}

void
hv_shares_reset (HvShares *self)
{
  self->n = 0;
  self->groups = 0;
}

void
hv_shares_clear (HvShares *self)
{
  g_free (self->shares);
  *self = (HvShares){0};
}

HvRaster
hv_raster (HvShares *shares, const gint64 *edges, HvPixelSpan *spans, guint n)
{
  shares->n_cells_seen++;
  spans[0] = (HvPixelSpan){0, HV_PATH_IDLE};
  return (HvRaster){shares, edges, n, spans};
}

/* All up to `end` that has no path yet gets this one. Which path wins is too random for branches. */
static inline void
extend (HvRaster *self, guint end, HvPath path)
{
  const HvPixelSpan *last = &self->spans[self->last_span];

  self->last_span += (last->value != path) & (last->end > 0);
  self->spans[self->last_span] = (HvPixelSpan){end, path};
  self->cell = end;
}

static inline void
credit (HvShare *shares, HvGroupShare *groups, guint64 stamp, HvPath path, gint64 time)
{
  HvShare *share = &shares[path];
  HvGroupShare *group = &groups[share->group];
  gint64 total = (share->time & -(gint64) (share->cell == stamp)) + time;

  share->time = total;
  share->cell = stamp;
  group->time += time;
  group->winner ^= (group->winner ^ path) & -(HvPath) (total >= group->best);
  group->best = MAX (group->best, total + 1);
}

/* Goes through all groups of the location, not only the cell's, so that the processor foresees the loop. */
static inline void
close_cell (HvRaster *self)
{
  HvPath winner = HV_PATH_IDLE;
  gint64 longest = 0;

  for (guint32 left = self->shares->groups & ((1U << HV_N_GROUPS) - 1); left != 0; left &= left - 1) {
    HvGroupShare *group = &self->groups[__builtin_ctz (left)];
    gint64 time = group->time + (group->best > 0);

    winner ^= (winner ^ group->winner) & -(HvPath) (time > longest);
    longest = MAX (longest, time);
    *group = (HvGroupShare){0};
  }
  self->groups[HV_N_GROUPS].time = 0;
  self->shares->n_cells_seen++;
  self->is_open = FALSE;
  extend (self, self->cell + 1, winner);
}

/* The first cell that ends at or after `time`, or `n`; it lies beyond the one being filled. */
static inline guint
find_cell (const HvRaster *self, gint64 time, double cells_per_ns)
{
  double guess = (double) (time - self->edges[0]) * cells_per_ns;
  guint cell = MAX ((guint) MIN (guess, self->n), self->cell + 1);

  while (self->edges[cell] >= time)
    cell--;
  while (cell < self->n && self->edges[cell + 1] < time)
    cell++;
  return cell;
}

void
hv_raster_add (HvRaster *self, const gint64 *time, const HvPath *path, gsize n)
{
  HvRaster raster = *self;
  HvShare *shares = raster.shares->shares;
  const gint64 *edges = raster.edges;
  double cells_per_ns = raster.n / ((double) (edges[raster.n] - edges[0]) + 1);
  gsize i = 0;

  while (i < n && time[i] < edges[0] && time[i + 1] <= edges[0])
    i++;
  if (i < n && raster.cell < raster.n && !raster.is_open && time[i] >= edges[raster.cell + 1])
    extend (&raster, find_cell (&raster, time[i] + 1, cells_per_ns), HV_PATH_IDLE);

  while (i < n && raster.cell < raster.n) {
    gint64 right = edges[raster.cell + 1], now = MAX (time[i], edges[raster.cell]);
    guint64 stamp = raster.shares->n_cells_seen;

    if (!raster.is_open && time[i + 1] > right) {
      extend (&raster, find_cell (&raster, time[i + 1], cells_per_ns), path[i]);
      continue;
    }
    raster.is_open = TRUE;
    for (; i < n && time[i + 1] < right; now = time[++i])
      credit (shares, raster.groups, stamp, path[i], time[i + 1] - now);
    if (i == n)
      break;
    if (now < right) {
      credit (shares, raster.groups, stamp, path[i], right - now);
      i += time[i + 1] == right;
    }
    close_cell (&raster);
  }
  *self = raster;
}

guint
hv_raster_finish (HvRaster *self)
{
  if (self->is_open)
    close_cell (self);
  if (self->cell < self->n)
    extend (self, self->n, HV_PATH_IDLE);
  return self->last_span + 1;
}
