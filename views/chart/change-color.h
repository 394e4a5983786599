/* Red for more cost and blue for less, which those who confuse red and green tell apart too. */
#pragma once

#include "views/chart/theme.h"

/* For text and bars. */
HvColor hv_change_ink (const HvTheme *theme, double change);
/* For an area: neutral at 0, and strongest at -1 and 1. Small changes get more than their share of colour. */
HvColor hv_change_fill (const HvTheme *theme, double fraction);
