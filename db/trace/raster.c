#include "db/trace/raster-private.h"

#include <string.h>

void
hv_shares_reserve (HvShares *self, gsize n_paths)
{
  if (n_paths <= self->n)
    return;
  g_free (self->shares);
  self->n = MAX (n_paths, 2 * self->n);
  self->shares = g_new0 (HvShare, self->n);
}

void
hv_shares_clear (HvShares *self)
{
  g_clear_pointer (&self->shares, g_free);
  self->n = 0;
}

HvRaster
hv_raster (HvShares *shares, const gint64 *edges, HvPath *winners, guint n)
{
  memset (winners, 0, n * sizeof *winners);
  shares->n_cells_seen++;
  return (HvRaster){.shares = shares, .edges = edges, .winners = winners, .n = n, .best = -1};
}

/* The cell being filled, in registers. */
typedef struct {
  HvShare *shares;
  guint64 stamp;
  gint64 best;
  HvPath winner;
} Cell;

/* Written with masks: which path leads is too random for branches. */
static inline void
credit (Cell *cell, HvPath path, gint64 time)
{
  HvShare *share = &cell->shares[path];
  gint64 total = (share->time & -(gint64) (share->cell == cell->stamp)) + time;
  gint64 score = total | -(gint64) (path == HV_PATH_IDLE);

  *share = (HvShare){total, cell->stamp};
  cell->winner ^= (cell->winner ^ path) & -(HvPath) (score > cell->best);
  cell->best = MAX (cell->best, score);
}

void
hv_raster_add (HvRaster *self, const gint64 *time, const HvPath *path, gsize n)
{
  Cell cell = {self->shares->shares, self->shares->n_cells_seen, self->best, HV_PATH_IDLE};
  gsize i = 0;

  if (self->cell == self->n)
    return;
  cell.winner = self->winners[self->cell];
  while (i < n && time[i] < self->edges[0] && time[i + 1] <= self->edges[0])
    i++;

  while (i < n) {
    gint64 left = self->edges[self->cell], right = self->edges[self->cell + 1];
    gint64 now = MAX (time[i], left);

    for (; i < n && time[i + 1] < right; now = time[++i])
      credit (&cell, path[i], time[i + 1] - now);
    if (i == n)
      break;
    if (now < right) {
      credit (&cell, path[i], right - now);
      i += time[i + 1] == right;
    }

    self->winners[self->cell++] = cell.winner;
    cell = (Cell){cell.shares, cell.stamp + 1, -1, HV_PATH_IDLE};
    if (self->cell == self->n)
      break;
  }
  if (self->cell < self->n)
    self->winners[self->cell] = cell.winner;
  self->shares->n_cells_seen = cell.stamp;
  self->best = cell.best;
}
