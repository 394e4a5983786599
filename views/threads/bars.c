/* A stacked bar for each summary and thread. A function has the same place in the order of every bar. */
#include "views/threads/thread-chart-private.h"

#include <math.h>

#define AXIS_HEIGHT 22
#define LEGEND_LINES 2
#define LEGEND_LINE_HEIGHT 18
#define MAX_LEGEND_NAME_WIDTH 190
#define SWATCH 10
#define CHARACTER_WIDTH 7.5
#define MIN_NAME_WIDTH 70
#define MIN_LABELLED_WIDTH 48
#define TICK_SPACING 110

static double
get_offset (const HvThreadChart *self, guint32 entry)
{
  gboolean follows_summaries = self->first_entry == 0 && entry >= HV_N_THREAD_SUMMARIES;

  return (double) (entry - self->first_entry) * HV_THREAD_ROW_HEIGHT +
         (follows_summaries ? HV_THREAD_GAP : 0);
}

/* The last threads have the longest numbers. */
static double
choose_name_width (const HvThreadChart *self)
{
  double width = MIN_NAME_WIDTH;

  for (guint32 entry = self->n_entries - 2; entry < self->n_entries; entry++) {
    g_autofree char *name = hv_thread_chart_dup_entry_name (self, entry);

    width = fmax (width, (double) g_utf8_strlen (name, -1) * CHARACTER_WIDTH);
  }
  return round (fmin (width + 8, self->chart.body.width / 3));
}

static void
add_bar (HvThreadChart *self, guint32 entry, double y)
{
  double total = hv_thread_chart_sum_entry (self, entry);
  double scale = self->plot.width / (self->options.normalised ? total : self->axis.max);
  double sum = 0;
  double left = self->plot.x;

  hv_thread_chart_add_cell (self,
                            (HvRect){self->chart.body.x, y, left - self->chart.body.x, HV_THREAD_ROW_HEIGHT},
                            (HvThreadCell){entry, HV_NONE});
  for (guint32 column = 0; total > 0 && column < self->table->n_functions; column++) {
    sum += fmax (hv_thread_chart_get_value (self, 0, (HvThreadCell){entry, column}), 0);

    double right = round (self->plot.x + sum * scale);
    if (right > left)
      hv_thread_chart_add_cell (self, (HvRect){left, y, right - left, HV_THREAD_ROW_HEIGHT},
                                (HvThreadCell){entry, column});
    left = right;
  }
}

void
hv_thread_bars_lay_out (HvThreadChart *self)
{
  HvChart *chart = &self->chart;
  double below = AXIS_HEIGHT + LEGEND_LINES * LEGEND_LINE_HEIGHT + HV_CHART_MARGIN;
  double longest = 0;

  chart->body = (HvRect){HV_CHART_MARGIN, HV_THREAD_HEADING_HEIGHT,
                         fmax (chart->viewport.width - 2 * HV_CHART_MARGIN, 1),
                         fmax (chart->viewport.height - HV_THREAD_HEADING_HEIGHT - below, 1)};
  chart->extent = get_offset (self, self->n_entries);

  double name_width = choose_name_width (self);
  self->plot = (HvRect){chart->body.x + name_width, chart->body.y,
                        fmax (chart->body.width - name_width - HV_CHART_MARGIN, 1),
                        fmin (chart->body.height, chart->extent)};
  for (guint32 entry = self->first_entry; entry < self->n_entries; entry++)
    longest = fmax (longest, hv_thread_chart_sum_entry (self, entry));
  self->axis = self->options.normalised
                   ? hv_axis_make (0, 100, "%", self->plot.width / TICK_SPACING, HV_AXIS_EXACT)
                   : hv_axis_make (0, longest, hv_thread_chart_get_metric (self, 0)->unit,
                                   self->plot.width / TICK_SPACING, HV_AXIS_EXACT);
  for (guint32 entry = self->first_entry; entry < self->n_entries; entry++) {
    double y = chart->body.y + get_offset (self, entry) - round (chart->viewport.top);

    if (hv_thread_chart_is_in_reach (self, y))
      add_bar (self, entry, y);
  }
}

static void
draw_name (const HvThreadChart *self, HvCanvas *canvas, HvRect rect, guint32 entry)
{
  g_autofree char *name = hv_thread_chart_dup_entry_name (self, entry);

  rect.width -= 8;
  hv_canvas_text (canvas, rect, name, HV_TEXT_RIGHT | (entry < HV_N_THREAD_SUMMARIES ? HV_TEXT_BOLD : 0),
                  canvas->theme->text);
}

static void
draw_part (const HvThreadChart *self, HvCanvas *canvas, HvRect rect, guint32 column)
{
  HvColor color = hv_thread_chart_get_color (self, canvas->theme, column);

  /* The gap tells neighbours of one colour apart. */
  rect = (HvRect){rect.x, rect.y + 1, rect.width - (rect.width > 2), rect.height - 2};
  hv_canvas_fill (canvas, rect, color);
  if (hv_thread_chart_is_selected (self, column))
    hv_canvas_outline (canvas, rect, 0, fmin (1.5, rect.width / 2), canvas->theme->text);
  if (rect.width < MIN_LABELLED_WIDTH)
    return;

  g_autofree char *name = hv_thread_chart_dup_short_name (self, column);
  g_autofree char *fitted = hv_canvas_fit_name (canvas, name, rect.width - 8, HV_TEXT_SMALL);
  hv_canvas_text (canvas, hv_rect_inset (rect, 4, 0), fitted, HV_TEXT_SMALL, hv_color_text_on (color));
}

/* As many functions as fit. */
static void
draw_legend (const HvThreadChart *self, HvCanvas *canvas, HvRect room)
{
  double x = room.x;
  guint line = 0;

  for (guint32 column = 0; column < self->table->n_functions; column++) {
    g_autofree char *name = hv_thread_chart_dup_short_name (self, column);
    g_autofree char *fitted = hv_canvas_fit_name (canvas, name, MAX_LEGEND_NAME_WIDTH, HV_TEXT_SMALL);
    double width = fmin (ceil (hv_canvas_measure (canvas, fitted, HV_TEXT_SMALL)) + 1, MAX_LEGEND_NAME_WIDTH);

    if (x + SWATCH + 4 + width > room.x + room.width) {
      x = room.x;
      line++;
    }
    if (line == LEGEND_LINES)
      return;

    double y = room.y + line * LEGEND_LINE_HEIGHT;
    hv_canvas_fill_rounded (canvas, (HvRect){x, y + (LEGEND_LINE_HEIGHT - SWATCH) / 2.0, SWATCH, SWATCH}, 2,
                            hv_thread_chart_get_color (self, canvas->theme, column));
    hv_canvas_text (canvas, (HvRect){x + SWATCH + 4, y, width, LEGEND_LINE_HEIGHT}, fitted, HV_TEXT_SMALL,
                    canvas->theme->text);
    x += SWATCH + 4 + width + 14;
  }
}

void
hv_thread_bars_draw (const HvChart *chart, HvCanvas *canvas)
{
  const HvThreadChart *self = (const HvThreadChart *) chart;

  hv_thread_chart_draw_heading (self, canvas);
  hv_axis_draw_bottom (&self->axis, canvas, self->plot,
                       (HvRect){0, 0, chart->viewport.width, chart->viewport.height});
  draw_legend (self, canvas,
               (HvRect){self->plot.x, self->plot.y + self->plot.height + AXIS_HEIGHT + 4, self->plot.width});
  hv_chart_clip_body (chart, canvas);
  for (guint i = 0; i < chart->items->len; i++) {
    HvThreadCell cell = hv_thread_chart_get_cell (chart, i);

    if (cell.column == HV_NONE)
      draw_name (self, canvas, hv_chart_get_rect (chart, i), cell.entry);
    else
      draw_part (self, canvas, hv_chart_get_rect (chart, i), cell.column);
  }
  cairo_restore (canvas->cr);
}
