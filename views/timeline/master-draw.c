#include "views/timeline/overlay.h"
#include "views/timeline/ruler.h"

#include <math.h>
#include <string.h>

/* Slices narrower than this get no edge, and are darkened when they stand alone. */
#define THIN 4

typedef struct {
  const HvMaster *master;
  const HvTheme *theme;
  const HvFunctionId *functions;
  const HvContextId *found;
  guint32 *colors; /* by function; 0 until it is needed */
} Painter;

static guint32
get_color (const Painter *self, HvContextId frame)
{
  HvFunctionId function = self->functions[frame];

  if (self->colors[function] == 0)
    self->colors[function] =
        hv_color_to_pixel (hv_coloring_shade (self->master->strip.question.coloring, self->theme, function));
  return self->colors[function];
}

static gboolean
is_backdrop (const Painter *self, HvContextId frame)
{
  return frame == HV_ROOT || (self->found != NULL && self->found[frame] == HV_ROOT);
}

/* `line` has the background. */
static void
paint_line (const Painter *self, const HvContextId *frames, guint32 *line)
{
  guint n = self->master->pixels.n;
  guint32 ink = hv_color_to_pixel (self->theme->text);

  for (guint x = 0, end, previous_width = 0; x < n; previous_width = end - x, x = end) {
    for (end = x + 1; end < n && frames[end] == frames[x];)
      end++;
    if (frames[x] == HV_ROOT)
      continue;

    guint32 color = get_color (self, frames[x]);
    if (end - x < THIN && !is_backdrop (self, frames[x]) && (x == 0 || is_backdrop (self, frames[x - 1])) &&
        (end == n || is_backdrop (self, frames[end])))
      color = hv_pixel_blend (color, ink, 70);
    for (guint i = x; i < end; i++)
      line[i] = color;
    if (end - x >= THIN && previous_width >= THIN && frames[x - 1] != HV_ROOT)
      line[x] = hv_pixel_blend (color, 0, 44);
  }
}

/* A dotted line, which hides little of a crowded row. */
static void
paint_burst (const HvMaster *self, const HvBandBurst *burst, const HvPixelArea *area, int top)
{
  HvRect rect = hv_master_get_burst_rect (self, burst);
  guint32 color = hv_color_to_pixel (hv_sign_get_color (&(HvEvent){burst->kind}, HV_ARROWS_PLAIN));
  guint32 strength = burst->kind == HV_EVENT_COLLECTIVE ? 60 : burst->kind == HV_EVENT_MESSAGE ? 130 : 256;

  for (int y = MAX ((int) rect.y, top); y < fmin (rect.y + rect.height, area->bottom); y++) {
    guint32 *line = hv_pixel_area_get (area, (int) rect.x, y);

    for (int x = 0; x < rect.width; x++)
      if (x % 4 < 2)
        line[x] = hv_pixel_blend (line[x], color, strength);
  }
}

static void
make_backdrop (const HvMaster *self, const HvTheme *theme, guint32 *line)
{
  const HvStripQuestion *question = &self->strip.question;
  HvTicks ticks = hv_ticks_choose (question->range, self->pixels.n);
  guint32 background = hv_color_to_pixel (theme->background);

  for (guint x = 0; x < self->pixels.n; x++)
    line[x] = background;
  for (gint64 time = ticks.first; time < question->range.to; time += ticks.step)
    line[MIN ((guint) (hv_strip_question_time_to_x (question, time) - question->label_width),
              self->pixels.n - 1)] = hv_color_to_pixel (theme->grid);
}

/* `area` is the plot. */
static void
paint_calls (const HvMaster *self, const HvTheme *theme, const HvPixelArea *area)
{
  const HvStripQuestion *question = &self->strip.question;
  gsize line_size = self->pixels.n * sizeof (guint32);
  g_autofree guint32 *backdrop = g_malloc (line_size);
  g_autofree guint32 *line = g_malloc (line_size);
  guint32 n_functions;
  int y = 0;

  hv_db_get_functions (question->db, &n_functions);
  g_autofree guint32 *colors = g_new0 (guint32, n_functions + 1);
  Painter painter = {self, theme, hv_db_get_tree (question->db)->function,
                     hv_coloring_get_found (question->coloring), colors};

  make_backdrop (self, theme, backdrop);
  for (guint i = 0; i < self->bands->len; i++) {
    const HvBand *band = hv_master_get_band (self, i);
    HvRect rect = hv_master_get_band_rect (self, band);

    memcpy (line, backdrop, line_size);
    paint_line (&painter, band->frames, line);
    for (; y < fmin (rect.y + rect.height, area->bottom); y++)
      memcpy (hv_pixel_area_get (area, area->left, y),
              y < MAX (band->y, hv_master_get_ceiling (self, band)) ? backdrop : line, line_size);
  }
  for (; y < area->bottom; y++)
    memcpy (hv_pixel_area_get (area, area->left, y), backdrop, line_size);

  for (guint i = 0; i < self->bursts->len; i++) {
    const HvBandBurst *burst = &g_array_index (self->bursts, HvBandBurst, i);

    paint_burst (self, burst, area, hv_master_get_ceiling (self, hv_master_get_band (self, burst->band)));
  }
}

/* The canvas is clipped to the plot. */
static void
draw_calls (const HvMaster *self, HvCanvas *canvas, HvRect plot)
{
  HvPixelArea area;

  if (hv_pixel_area_begin (&area, canvas) && area.right - area.left == plot.width && area.top == 0) {
    paint_calls (self, canvas->theme, &area);
    hv_pixel_area_finish (canvas);
    return;
  }

  HvPixelBuffer buffer = hv_pixel_buffer_begin (plot);
  area = (HvPixelArea){buffer.pixels,    self->pixels.n, (int) plot.x, 0, (int) (plot.x + plot.width),
                       (int) plot.height};
  paint_calls (self, canvas->theme, &area);
  hv_pixel_buffer_finish (&buffer, canvas);
}

/* Messages come first, and are drawn last. */
static void
draw_events (const HvMaster *self, HvCanvas *canvas)
{
  double size = CLAMP (self->layout.row_height / 4, 2, 4.5);
  /* Many arrows would hide the calls, and any would hide what a search found. */
  double alpha = hv_coloring_get_found (self->strip.question.coloring) != NULL
                     ? 0.25
                     : CLAMP (400.0 / (self->events->len + 1), 0.55, 1);

  cairo_set_antialias (canvas->cr, CAIRO_ANTIALIAS_FAST);
  for (guint i = self->events->len; i-- > 0;) {
    const HvEvent *event = &g_array_index (self->events, HvEvent, i);
    HvSegment line;

    if (hv_master_get_segment (self, event, &line))
      hv_sign_draw (canvas, event, self->strip.question.master.arrow_colors, line, size, alpha);
  }
}

/* Without it, one would think that there are none. */
static void
draw_hidden_messages_note (HvCanvas *canvas, HvRect plot)
{
  const char *text = "Too many messages to draw";
  double width = ceil (hv_canvas_measure (canvas, text, HV_TEXT_SMALL)) + 16;
  HvRect box = {plot.x + plot.width - width, plot.y + plot.height - 18, width, 18};

  hv_canvas_fill (canvas, box, canvas->theme->background);
  hv_canvas_text (canvas, box, text, HV_TEXT_SMALL | HV_TEXT_CENTER, canvas->theme->dim_text);
}

void
hv_master_draw (const HvStrip *strip, HvCanvas *canvas)
{
  const HvMaster *self = (const HvMaster *) strip;
  HvRect plot = hv_strip_question_get_plot (&strip->question);

  if (self->layout.lanes->n == 0) {
    hv_canvas_text (canvas, plot, "No location matches the filter.", HV_TEXT_CENTER, canvas->theme->dim_text);
    return;
  }
  hv_master_draw_labels (self, canvas);

  cairo_save (canvas->cr);
  cairo_rectangle (canvas->cr, plot.x, plot.y, plot.width, plot.height);
  cairo_clip (canvas->cr);
  draw_calls (self, canvas, plot);
  hv_overlay_draw (self, canvas);
  hv_master_draw_names (self, canvas);
  draw_events (self, canvas);
  if (self->hides_messages)
    draw_hidden_messages_note (canvas, plot);
  cairo_restore (canvas->cr);
  if (self->layout.body_top > 0)
    hv_canvas_hline (canvas, 0, strip->question.width, self->layout.body_top - 4, canvas->theme->line);
}
