/* The colours of data. A function's colour depends on its group and name alone, so it is the same in every
 * view, theme and run. Write on any of these with hv_color_text_on(). */
#pragma once

#include "db/db.h"
#include "views/chart/theme.h"

/* The groups differ in lightness as well as hue, so colour-blind users can tell them apart. */
HvColor hv_palette_group (HvGroup group);
/* For a legend, like "GPU kernel". */
const char *hv_palette_group_title (HvGroup group);
/* A shade of the group's colour. Application functions, which are the most, have several cool, pale hues. */
HvColor hv_palette_function (HvGroup group, const char *name);
/* The same for a function of a database; HV_NONE, as for the root, is grey. */
HvColor hv_palette_db_function (HvDb *db, HvFunctionId function);

/* A sequential scale: 0 is close to the background and 1 is the hottest. Anything else is clamped. */
HvColor hv_palette_heat (const HvTheme *theme, double fraction);
