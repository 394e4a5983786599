/* With Cairo and not as a scaled texture, which GTK would smooth at many times the cost. */
#include "views/common/picture.h"
#include "views/timeline/strip-area-private.h"

#include <math.h>

/* Beyond this the last picture tells nothing, and Cairo's fixed-point numbers overflow. */
#define MAX_STRETCH 200.0

/* Across the widget: the labels, a gap, what is left of the plot, and a gap. */
typedef struct {
  cairo_surface_t *surface;
  HvColor background;
  double labels_end, left, right, width, height;
  double shift, stretch; /* from the picture to the widget */
} Stretch;

static void
paint_part (cairo_t *cr, const Stretch *self, HvRect part, double shift, double stretch)
{
  cairo_save (cr);
  cairo_rectangle (cr, part.x, part.y, part.width, part.height);
  cairo_translate (cr, shift, 0);
  cairo_scale (cr, stretch, 1);
  cairo_set_source_surface (cr, self->surface, 0, 0);
  cairo_pattern_set_filter (cairo_get_source (cr), CAIRO_FILTER_NEAREST);
  cairo_pattern_set_extend (cairo_get_source (cr), CAIRO_EXTEND_PAD);
  cairo_fill (cr);
  cairo_restore (cr);
}

static void
paint (cairo_t *cr, gpointer data)
{
  const Stretch *self = data;

  paint_part (cr, self, (HvRect){0, 0, self->labels_end, self->height}, 0, 1);
  if (self->left < self->right)
    paint_part (cr, self, (HvRect){self->left, 0, self->right - self->left, self->height}, self->shift,
                self->stretch);
  cairo_set_source_rgb (cr, self->background.red, self->background.green, self->background.blue);
  cairo_rectangle (cr, self->labels_end, 0, self->left - self->labels_end, self->height);
  cairo_rectangle (cr, self->right, 0, self->width - self->right, self->height);
  cairo_fill (cr);
}

void
hv_strip_area_snapshot_stretched (HvStripArea *self, GtkSnapshot *snapshot)
{
  const HvStripQuestion *old = &self->strip->question;
  HvStripQuestion axis = hv_strip_area_get_axis (self);
  HvRect old_plot = hv_strip_question_get_plot (old), plot = hv_strip_question_get_plot (&axis);
  double left = hv_strip_question_time_to_x (&axis, old->range.from);
  double right = hv_strip_question_time_to_x (&axis, old->range.to);
  Stretch stretch = {self->surface,
                     old->theme->background,
                     fmin (old_plot.x, plot.x),
                     plot.x,
                     plot.x,
                     axis.width,
                     old->height,
                     .stretch = (right - left) / old_plot.width};

  if (stretch.stretch < MAX_STRETCH && stretch.stretch > 1 / MAX_STRETCH && left < plot.x + plot.width &&
      right > plot.x) {
    stretch.shift = left - old_plot.x * stretch.stretch;
    stretch.left = ceil (fmax (left, plot.x));
    stretch.right = fmax (floor (fmin (right, plot.x + plot.width)), stretch.left);
  }

  GskRenderNode *node = hv_picture_node_new (axis.width, old->height, paint, &stretch);
  gtk_snapshot_append_node (snapshot, node);
  gsk_render_node_unref (node);
}
