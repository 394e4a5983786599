#include "db/trace/raster-private.h"

#include <string.h>

void
hv_shares_add_path (HvShares *self, HvGroup group)
{
  if (self->n == self->capacity) {
    self->capacity = MAX (2 * self->capacity, 64);
    self->shares = g_renew (HvShare, self->shares, self->capacity);
  }
  self->shares[self->n] =
      (HvShare){.group = self->n == HV_PATH_IDLE ? HV_N_GROUPS : MIN (group, HV_N_GROUPS - 1)};
  self->n++;
}

void
hv_shares_clear (HvShares *self)
{
  g_clear_pointer (&self->shares, g_free);
  self->n = self->capacity = 0;
}

HvRaster
hv_raster (HvShares *shares, const gint64 *edges, HvPath *winners, guint n)
{
  memset (winners, 0, n * sizeof *winners);
  shares->n_cells_seen++;
  return (HvRaster){.shares = shares, .edges = edges, .winners = winners, .n = n};
}

/* Written with masks: which path leads is too random for branches. Returns the bit of the path's group. */
static inline guint32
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
  return 1U << share->group;
}

static inline HvPath
elect (const HvGroupShare *groups, guint32 seen)
{
  HvPath winner = HV_PATH_IDLE;
  gint64 longest = -1;

  for (seen &= (1U << HV_N_GROUPS) - 1; seen != 0; seen &= seen - 1) {
    const HvGroupShare *group = &groups[__builtin_ctz (seen)];

    winner = group->time > longest ? group->winner : winner;
    longest = MAX (longest, group->time);
  }
  return winner;
}

void
hv_raster_add (HvRaster *self, const gint64 *time, const HvPath *path, gsize n)
{
  HvShare *shares = self->shares->shares;
  guint64 stamp = self->shares->n_cells_seen;
  guint32 seen = self->seen;
  gsize i = 0;

  while (i < n && time[i] < self->edges[0] && time[i + 1] <= self->edges[0])
    i++;

  while (i < n && self->cell < self->n) {
    gint64 left = self->edges[self->cell], right = self->edges[self->cell + 1];
    gint64 now = MAX (time[i], left);

    if (seen == 0 && time[i + 1] > right) {
      self->winners[self->cell++] = now < right ? path[i] : HV_PATH_IDLE;
      continue;
    }
    for (; i < n && time[i + 1] < right; now = time[++i])
      seen |= credit (shares, self->groups, stamp, path[i], time[i + 1] - now);
    if (i == n)
      break;
    if (now < right) {
      seen |= credit (shares, self->groups, stamp, path[i], right - now);
      i += time[i + 1] == right;
    }

    self->winners[self->cell++] = elect (self->groups, seen);
    for (stamp++; seen != 0; seen &= seen - 1)
      self->groups[__builtin_ctz (seen)] = (HvGroupShare){0};
  }
  if (self->cell < self->n)
    self->winners[self->cell] = elect (self->groups, seen);
  self->shares->n_cells_seen = stamp;
  self->seen = seen;
}
