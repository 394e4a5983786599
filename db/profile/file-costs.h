/* One source file's costs, line by line, as a gutter shows them.
 *
 * A line stands for its statements, for the calls and the loop that start on it, and for a function that is
 * defined on it. So a profile without line-level data still has a cost at each function's head. Inclusive
 * cost counts recursion once; exclusive cost is what was spent on the line itself. */
#pragma once

#include "db/profile/profile.h"

typedef struct {
  guint32 line;
  double value;
  HvContextId context; /* the costliest of those that it stands for */
} HvLineCost;

/* HvLineCost by line, for the lines that stand for anything. */
GArray *hv_profile_read_file_costs (HvProfile *self, HvStringId file, HvMeasure measure,
                                    GCancellable *cancellable, GError **error);
