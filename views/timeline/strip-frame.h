/* One of the strips under the master timeline, with a title bar that has its options and resizes it. */
#pragma once

#include "views/timeline/strip-area.h"

/* `hide_action` is for its close button. */
GtkWidget *hv_strip_frame_new (HvBoard *board, const HvStripKind *kind, const char *hide_action);
