#include "db/trace/bursts-private.h"

/* No burst of a digest lasts longer than this part of it. */
#define PARTS_PER_DIGEST 96

/* Wraps, since sizes come from the input. */
void
hv_burst_add (HvBurst *self, const HvBurst *other)
{
  if (other->count == 0)
    return;
  self->first = self->count != 0 ? MIN (self->first, other->first) : other->first;
  self->last = self->count != 0 ? MAX (self->last, other->last) : other->last;
  self->count = (gint64) ((guint64) self->count + (guint64) other->count);
  self->bytes = (gint64) ((guint64) self->bytes + (guint64) other->bytes);
}

/* Joins `next` to the last burst, if that then lasts no longer than `limit`. Returns how long the last lasts.
 */
static inline gint64
append (HvRows *rows, HvBurst next, gint64 limit)
{
  HvBurst *last = rows->n > 0 ? (HvBurst *) hv_rows_get (rows, rows->n - 1) : NULL;

  if (last != NULL && next.last - last->first <= limit) {
    hv_burst_add (last, &next);
  } else {
    last = (HvBurst *) hv_rows_add (rows);
    *last = next;
  }
  return last->last - last->first;
}

gint64
hv_digest_events (HvRows *digest, HvTrackKind kind, const HvRows *events)
{
  gint64 limit = (*hv_rows_get (events, events->n - 1) - *hv_rows_get (events, 0)) / PARTS_PER_DIGEST;
  HvBurst burst = hv_burst_of_row (kind, events->values);
  gint64 grain = 0;

  for (gsize i = 1, n = events->n, width = events->width; i < n; i++) {
    HvBurst next = hv_burst_of_row (kind, events->values + i * width);

    if (next.last - burst.first <= limit) {
      burst.last = next.last;
      burst.count++;
      burst.bytes = (gint64) ((guint64) burst.bytes + (guint64) next.bytes);
    } else {
      grain = MAX (grain, burst.last - burst.first);
      *(HvBurst *) hv_rows_add (digest) = burst;
      burst = next;
    }
  }
  *(HvBurst *) hv_rows_add (digest) = burst;
  return MAX (grain, burst.last - burst.first);
}

gint64
hv_coarsen_bursts (HvRows *rows)
{
  const HvBurst *bursts = (const HvBurst *) rows->values;
  gsize n = rows->n;
  gint64 limit = (bursts[n - 1].last - bursts[0].first) / PARTS_PER_DIGEST;
  gint64 grain = 0;

  /* In place: it never writes beyond what it has read. */
  rows->n = 0;
  for (gsize i = 0; i < n; i++) {
    gint64 length = append (rows, bursts[i], limit);

    grain = MAX (grain, length);
  }
  return grain;
}
