/* The communication matrix: what was sent from whom to whom within a range. */
#pragma once

#include "db/statistics/flow.h"
#include "db/statistics/parties.h"
#include "db/time-range.h"

/* Parties `first` to `end` - 1, of which each `step` in a row share a cell; the last cell may have fewer. */
typedef struct {
  HvParties *parties;
  guint32 first, end;
  guint32 step;
  guint32 n_cells;
} HvMatrixSide;

/* With the smallest step that makes at most `max_cells`. `first` and `end` are cut to the parties there are,
 * so 0 and HV_NONE are all. It borrows `parties`. */
HvMatrixSide hv_matrix_side (HvParties *parties, guint32 first, guint32 end, guint32 max_cells);
/* The parties of a cell. hv_parties_dup_locations() of them make an HvMessageFilter for its messages. */
void hv_matrix_side_get_span (const HvMatrixSide *self, guint32 cell, guint32 *first, guint32 *end);

typedef struct {
  guint32 row, column; /* cells of the senders and of the receivers */
  HvFlow flow;
} HvMatrixCell;

typedef struct {
  HvMatrixSide senders, receivers; /* it holds references to their parties */
  gsize n_cells;
  HvMatrixCell *cells; /* those with messages, by row and then by column */
  HvFlow total;        /* of the cells */
  HvFlow elsewhere;    /* from these senders to other receivers, or to ranks that the trace does not have */
} HvMatrix;

/* Of the messages that were sent within the range. One that was never received counts for the first location
 * of the rank that it was sent to. */
HvMatrix *hv_matrix_new (HvDb *db, HvTimeRange range, const HvMatrixSide *senders,
                         const HvMatrixSide *receivers, GCancellable *cancellable, GError **error);
void hv_matrix_free (HvMatrix *self);
/* NULL for a cell with no messages. */
const HvFlow *hv_matrix_find (const HvMatrix *self, guint32 row, guint32 column);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvMatrix, hv_matrix_free)
