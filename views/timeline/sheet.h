/* A strip as a picture that stands by itself: under a ruler, and over the key to its colours. */
#pragma once

#include "views/chart/chart.h"
#include "views/timeline/strip.h"

/* What the ruler and the key add to the height of the question's strip. */
int hv_sheet_get_frame_height (const HvStripKind *kind, const HvStripQuestion *question);
/* The question's height is the strip's alone. */
HvChart *hv_sheet_new (const HvStripKind *kind, const HvStripQuestion *question, GCancellable *cancellable,
                       GError **error);
