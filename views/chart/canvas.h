/* A Cairo context with a theme and a font: what every chart draws on. Lengths are in pixels. */
#pragma once

#include "views/chart/theme.h"

#include <pango/pangocairo.h>

/* The height that a line of text needs. */
#define HV_LINE_HEIGHT 16

typedef struct {
  double x, y, width, height;
} HvRect;

static inline gboolean
hv_rect_contains (HvRect rect, double x, double y)
{
  return x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;
}

static inline HvRect
hv_rect_inset (HvRect rect, double dx, double dy)
{
  return (HvRect){rect.x + dx, rect.y + dy, rect.width - 2 * dx, rect.height - 2 * dy};
}

typedef struct {
  cairo_t *cr;
  const HvTheme *theme;
  PangoLayout *layout; /* private */
} HvCanvas;

/* It belongs to the thread that made it. */
HvCanvas *hv_canvas_new (cairo_t *cr, const HvTheme *theme);
void hv_canvas_free (HvCanvas *self);

void hv_canvas_set_color (HvCanvas *self, HvColor color, double alpha);
void hv_canvas_fill (HvCanvas *self, HvRect rect, HvColor color);
void hv_canvas_fill_rounded (HvCanvas *self, HvRect rect, double radius, HvColor color);
/* The line lies inside the rectangle. */
void hv_canvas_outline (HvCanvas *self, HvRect rect, double radius, double thickness, HvColor color);
/* Crisp lines, one pixel thick. */
void hv_canvas_hline (HvCanvas *self, double x0, double x1, double y, HvColor color);
void hv_canvas_vline (HvCanvas *self, double x, double y0, double y1, HvColor color);
/* The heat scale, from `coldest` at the left to 1 at the right. */
void hv_canvas_heat_scale (HvCanvas *self, HvRect rect, double coldest);

typedef enum {
  HV_TEXT_LEFT = 0,
  HV_TEXT_CENTER = 1 << 0,
  HV_TEXT_RIGHT = 1 << 1,
  HV_TEXT_BOLD = 1 << 2,
  HV_TEXT_SMALL = 1 << 3,
  HV_TEXT_WRAP = 1 << 4, /* as many lines as fit, and not only one */
} HvTextStyle;

/* Draws any text, never as markup, in the middle of the box's height and cut with an ellipsis to its width.
 * `style` joins HvTextStyle flags. Returns the width drawn: 0 when there is no room for a letter or two. */
double hv_canvas_text (HvCanvas *self, HvRect box, const char *text, guint style, HvColor color);
double hv_canvas_measure (HvCanvas *self, const char *text, guint style);
/* What is best shown of a function's short name in `width`. Where all of it does not fit, it loses its module
 * and then its outer scopes, since a row of "Kokkos::Im…" tells nothing apart. */
char *hv_canvas_fit_name (HvCanvas *self, const char *name, double width, guint style);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvCanvas, hv_canvas_free)
