#include "views/chart/change-color.h"

#include <math.h>

HvColor
hv_change_ink (const HvTheme *theme, double change)
{
  static const HvColor inks[2][2] = {{HV_RGB (0x1a5fb4), HV_RGB (0xc01c28)},
                                     {HV_RGB (0x78aeed), HV_RGB (0xff7b63)}};

  return inks[theme->dark != FALSE][change > 0];
}

HvColor
hv_change_fill (const HvTheme *theme, double fraction)
{
  static const HvColor ends[2][2] = {{HV_RGB (0x62a0ea), HV_RGB (0xf66151)},
                                     {HV_RGB (0x1c68c8), HV_RGB (0xc8262f)}};

  return hv_color_mix (theme->grid, ends[theme->dark != FALSE][fraction > 0],
                       isfinite (fraction) ? sqrt (fmin (fabs (fraction), 1)) : 0);
}
