#include "views/chart/theme.h"

#define FONT "Adwaita Sans,Cantarell,Sans"

const HvTheme *
hv_theme_get (gboolean dark)
{
  static const HvTheme light_theme = {
      .dark = FALSE,
      .font = FONT,
      .background = HV_RGB (0xffffff),
      .surface = HV_RGB (0xf1f1f2),
      .grid = HV_RGB (0xe4e4e6),
      .line = HV_RGB (0xa4a4aa),
      .dim_text = HV_RGB (0x68686e),
      .text = HV_RGB (0x2e2e32),
      .accent = HV_RGB (0x3584e4),
      .emphasis = HV_RGB (0xc64600),
      .match = HV_RGB (0xffd91f),
  };
  static const HvTheme dark_theme = {
      .dark = TRUE,
      .font = FONT,
      .background = HV_RGB (0x1e1e1e),
      .surface = HV_RGB (0x2e2e30),
      .grid = HV_RGB (0x38383b),
      .line = HV_RGB (0x6e6e74),
      .dim_text = HV_RGB (0xa6a6ac),
      .text = HV_RGB (0xf2f2f2),
      .accent = HV_RGB (0x62a0ea),
      .emphasis = HV_RGB (0xffa348),
      .match = HV_RGB (0xffd91f),
  };

  return dark ? &dark_theme : &light_theme;
}
