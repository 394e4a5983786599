/* Answers the window's search box for the timeline: counts the calls that it finds and goes to them. */
#pragma once

#include "views/timeline/strip-area.h"

typedef struct _HvFinder HvFinder;

/* Both must outlive it. */
HvFinder *hv_finder_new (HvBoard *board, HvStripArea *master);
void hv_finder_free (HvFinder *self);

void hv_finder_count (HvFinder *self);
/* From the cursor, and round the end of the run. */
void hv_finder_step (HvFinder *self, gboolean backwards);
void hv_finder_show_longest (HvFinder *self);
