/* Chooses what a row shows that stands for several locations: in each column, a call of the party that most
 * of the busy locations are in. The cost of a location depends on its spans, not on the columns. */
#pragma once

#include "db/trace/trace.h"

typedef struct _HvBallot HvBallot;

/* Party `n_parties` - 1 wins wherever it has a vote. */
HvBallot *hv_ballot_new (guint n_columns, guint32 n_parties);
void hv_ballot_free (HvBallot *self);

/* For the columns from `start` to the span's end; its value is a frame. */
void hv_ballot_add (HvBallot *self, guint32 party, guint32 start, HvPixelSpan span, HvLocationId owner);
/* Leaves alone the columns with no vote, and empties the ballot. */
void hv_ballot_count (HvBallot *self, HvContextId *frames, HvLocationId *owners);
