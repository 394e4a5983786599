#include "views/timeline/ballot.h"

#include <string.h>

/* What a party has at one column. */
typedef struct {
  gint32 gain;      /* in votes, over the column before */
  HvPixelSpan span; /* the longest that starts here */
  HvLocationId owner;
} Column;

struct _HvBallot {
  guint n_columns;
  guint32 n_parties;
  Column **parties; /* NULL until it gets a vote; one more column than there are */
  gint32 *leads;    /* the votes of each column's winner so far */
};

HvBallot *
hv_ballot_new (guint n_columns, guint32 n_parties)
{
  HvBallot *self = g_new (HvBallot, 1);

  *self = (HvBallot){n_columns, n_parties, g_new0 (Column *, n_parties), g_new (gint32, n_columns)};
  return self;
}

void
hv_ballot_free (HvBallot *self)
{
  for (guint32 party = 0; party < self->n_parties; party++)
    g_free (self->parties[party]);
  g_free (self->parties);
  g_free (self->leads);
  g_free (self);
}

void
hv_ballot_add (HvBallot *self, guint32 party, guint32 start, HvPixelSpan span, HvLocationId owner)
{
  if (self->parties[party] == NULL)
    self->parties[party] = g_new0 (Column, (gsize) self->n_columns + 1);

  Column *columns = self->parties[party];
  columns[start].gain++;
  columns[span.end].gain--;
  if (span.end > columns[start].span.end) {
    columns[start].span = span;
    columns[start].owner = owner;
  }
}

/* A span speaks for its party until it ends; then the one takes over that lasts longest. */
static void
count_party (HvBallot *self, const Column *columns, gboolean always_wins, HvContextId *frames,
             HvLocationId *owners)
{
  const Column *speaker = columns, *longest = columns;
  gint32 votes = 0;

  for (guint x = 0; x < self->n_columns; x++) {
    votes += columns[x].gain;
    longest = columns[x].span.end > longest->span.end ? &columns[x] : longest;
    speaker = speaker->span.end > x ? speaker : longest;
    if (votes > (always_wins ? 0 : self->leads[x])) {
      self->leads[x] = votes;
      frames[x] = speaker->span.value;
      owners[x] = speaker->owner;
    }
  }
}

void
hv_ballot_count (HvBallot *self, HvContextId *frames, HvLocationId *owners)
{
  memset (self->leads, 0, self->n_columns * sizeof *self->leads);
  for (guint32 party = 0; party < self->n_parties; party++) {
    if (self->parties[party] != NULL)
      count_party (self, self->parties[party], party + 1 == self->n_parties, frames, owners);
    g_clear_pointer (&self->parties[party], g_free);
  }
}
