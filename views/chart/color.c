#include "views/chart/color.h"

#include <math.h>

HvColor
hv_color_mix (HvColor a, HvColor b, double share)
{
  return (HvColor){a.red + (b.red - a.red) * share, a.green + (b.green - a.green) * share,
                   a.blue + (b.blue - a.blue) * share};
}

static double
to_linear (double channel)
{
  return channel <= 0.04045 ? channel / 12.92 : pow ((channel + 0.055) / 1.055, 2.4);
}

static double
luminance (HvColor color)
{
  return 0.2126 * to_linear (color.red) + 0.7152 * to_linear (color.green) + 0.0722 * to_linear (color.blue);
}

double
hv_color_contrast (HvColor a, HvColor b)
{
  double ratio = (luminance (a) + 0.05) / (luminance (b) + 0.05);

  return ratio < 1 ? 1 / ratio : ratio;
}

HvColor
hv_color_text_on (HvColor background)
{
  const HvColor black = {0, 0, 0};
  const HvColor white = {1, 1, 1};

  return hv_color_contrast (background, black) >= hv_color_contrast (background, white) ? black : white;
}

static guint32
to_byte (double channel)
{
  return (guint32) lround (CLAMP (channel, 0, 1) * 255);
}

guint32
hv_color_to_pixel (HvColor color)
{
  return 0xff000000U | to_byte (color.red) << 16 | to_byte (color.green) << 8 | to_byte (color.blue);
}
