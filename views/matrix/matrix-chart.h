/* The communication matrix as a chart: senders down, receivers across. Where there are more of them than fit,
 * neighbours share a cell. Every cell is an item, row after row. */
#pragma once

#include "db/statistics/matrix.h"
#include "views/matrix/messages.h"

/* Parties from `first` up to `end`, which is not among them. */
typedef struct {
  guint32 first, end;
} HvPartySpan;

/* All zeros is no block. */
typedef struct {
  HvPartySpan senders, receivers;
} HvMatrixBlock;

static inline gboolean
hv_matrix_block_is_set (HvMatrixBlock self)
{
  return self.senders.end > 0;
}

typedef struct {
  HvPartyChoice level;
  HvFlowFigure figure;
  gboolean logarithmic;
  HvMatrixBlock zoom; /* no block: all */
  HvMatrixBlock selected;
  HvChart *earlier; /* may be NULL; its figures are used again if they are the ones wanted */
} HvMatrixOptions;

/* Of what the profile's locations sent within its range, to anyone. */
HvChart *hv_matrix_chart_new (HvProfile *profile, const HvMatrixOptions *options, HvViewport viewport,
                              GCancellable *cancellable, GError **error);

const HvMatrix *hv_matrix_chart_get_matrix (const HvChart *chart);
/* The least block that holds two items. */
HvMatrixBlock hv_matrix_chart_get_block (const HvChart *chart, guint from, guint to);
/* "from rank 3 to ranks 4 – 7" */
char *hv_matrix_chart_describe_block (const HvChart *chart, HvMatrixBlock block);
