#include "views/timeline/key.h"

#include <math.h>

/* Signs lie on pale slices, so all but the marker's, which has an outline, are dark. */
static const struct {
  const char *title;
  HvColor color;
} kinds[HV_N_EVENT_KINDS] = {
    [HV_EVENT_MESSAGE] = {"Message", HV_RGB (0x101014)},
    [HV_EVENT_COLLECTIVE] = {"Collective", HV_RGB (0x4a1008)},
    [HV_EVENT_IO] = {"I/O operation", HV_RGB (0x0a2f6a)},
    [HV_EVENT_TRANSFER] = {"One-sided transfer", HV_RGB (0x46228c)},
    [HV_EVENT_MARKER] = {"Marker", HV_RGB (0xffd91f)},
};

static const struct {
  gint64 from;
  const char *title;
  HvColor color;
} sizes[] = {
    {0, "Under 1 kB", HV_RGB (0x555c68)},
    {1000, "Under 32 kB", HV_RGB (0x101014)},
    {32000, "Under 1 MB", HV_RGB (0x0b47d0)},
    {1000000, "1 MB or more", HV_RGB (0xb4008c)},
};

static const struct {
  const char *title;
  HvColor color;
} tags[] = {
    {"Tag 0, 6…", HV_RGB (0x101014)}, {"Tag 1, 7…", HV_RGB (0x0b47d0)},  {"Tag 2, 8…", HV_RGB (0xb4008c)},
    {"Tag 3, 9…", HV_RGB (0x00693c)}, {"Tag 4, 10…", HV_RGB (0x8a5a00)}, {"Tag 5, 11…", HV_RGB (0x6b7280)},
};

HvColor
hv_sign_get_color (const HvEvent *event, HvArrowColors by)
{
  gsize size = G_N_ELEMENTS (sizes) - 1;

  if (event->kind != HV_EVENT_MESSAGE || by == HV_ARROWS_PLAIN)
    return kinds[event->kind].color;
  if (by == HV_ARROWS_BY_TAG)
    return tags[(guint64) event->number % G_N_ELEMENTS (tags)].color;
  while (size > 0 && event->bytes < sizes[size].from)
    size--;
  return sizes[size].color;
}

static void
draw_line (HvCanvas *canvas, HvSegment line, double width, HvColor color, double alpha)
{
  HvPixelArea area;

  if (cairo_get_dash_count (canvas->cr) == 0 && hv_pixel_area_begin (&area, canvas)) {
    hv_pixel_area_draw_line (&area, line, width, color, alpha);
    hv_pixel_area_finish (canvas);
    return;
  }
  cairo_move_to (canvas->cr, line.x0, line.y0);
  cairo_line_to (canvas->cr, line.x1, line.y1);
  hv_canvas_set_color (canvas, color, alpha);
  cairo_set_line_width (canvas->cr, width);
  cairo_stroke (canvas->cr);
}

/* In the dark theme a pale edge carries the line across idle rows. */
static void
stroke (HvCanvas *canvas, HvSegment line, HvColor color, double width, double alpha)
{
  if (canvas->theme->dark)
    draw_line (canvas, line, width + 1.6, canvas->theme->text, 0.3 * alpha);
  draw_line (canvas, line, width, color, 0.9 * alpha);
}

/* With its tip at `x`, `y`, pointing along the unit vector. */
static void
trace_triangle (cairo_t *cr, double x, double y, double dx, double dy, double length, double half_width)
{
  cairo_move_to (cr, x, y);
  cairo_line_to (cr, x - dx * length - dy * half_width, y - dy * length + dx * half_width);
  cairo_line_to (cr, x - dx * length + dy * half_width, y - dy * length - dx * half_width);
  cairo_close_path (cr);
}

static void
draw_arrow (HvCanvas *canvas, const HvEvent *event, HvSegment line, HvColor color, double size, double alpha)
{
  static const double dashes[] = {4, 2};
  double length = hypot (line.x1 - line.x0, line.y1 - line.y0);

  cairo_set_dash (canvas->cr, dashes, event->kind == HV_EVENT_TRANSFER ? G_N_ELEMENTS (dashes) : 0, 0);
  stroke (canvas, line, color, 1, alpha);
  cairo_set_dash (canvas->cr, NULL, 0, 0);
  if (event->unmatched) {
    stroke (canvas, (HvSegment){line.x1 - 2.5, line.y1 - 2.5, line.x1 + 2.5, line.y1 + 2.5}, color, 1.4,
            alpha);
    stroke (canvas, (HvSegment){line.x1 - 2.5, line.y1 + 2.5, line.x1 + 2.5, line.y1 - 2.5}, color, 1.4,
            alpha);
    return;
  }
  trace_triangle (canvas->cr, line.x1, line.y1, length > 0 ? (line.x1 - line.x0) / length : 1,
                  length > 0 ? (line.y1 - line.y0) / length : 0, 1.6 * size, 0.6 * size);
  hv_canvas_set_color (canvas, color, alpha);
  cairo_fill (canvas->cr);
}

static void
draw_marker (HvCanvas *canvas, double x, double y, double size)
{
  trace_triangle (canvas->cr, x, y + size, 0, 1, 1.6 * size, 0.9 * size);
  hv_canvas_set_color (canvas, kinds[HV_EVENT_MARKER].color, 1);
  cairo_fill_preserve (canvas->cr);
  hv_canvas_set_color (canvas, kinds[HV_EVENT_MESSAGE].color, 0.8);
  cairo_set_line_width (canvas->cr, 0.8);
  cairo_stroke (canvas->cr);
}

void
hv_sign_draw (HvCanvas *canvas, const HvEvent *event, HvArrowColors by, HvSegment line, double size,
              double alpha)
{
  HvColor color = hv_sign_get_color (event, by);
  double y = floor (line.y0), right = floor (line.x1);

  if (event->kind == HV_EVENT_MESSAGE || event->kind == HV_EVENT_TRANSFER) {
    draw_arrow (canvas, event, line, color, size, alpha);
  } else if (event->kind == HV_EVENT_MARKER) {
    draw_marker (canvas, right + 0.5, y, size);
  } else if (event->kind == HV_EVENT_COLLECTIVE) {
    hv_canvas_hline (canvas, floor (line.x0), right + 1, y, color);
    hv_canvas_fill (canvas, (HvRect){right - 1, y - round (size), 2, round (size)}, color);
  } else {
    hv_canvas_hline (canvas, floor (line.x0), right + 1, y, color);
    trace_triangle (canvas->cr, right + 0.5, y + 1 - 1.6 * size, 0, -1, 1.6 * size, 0.9 * size);
    cairo_fill (canvas->cr);
  }
}

GArray *
hv_key_list_groups (HvDb *db, HvColoring *coloring)
{
  HvGrouping *grouping = hv_coloring_get_grouping (coloring);
  const guint32 *groups = hv_grouping_get_groups (grouping);
  guint32 n_groups = hv_grouping_get_n_groups (grouping);
  g_autofree guint8 *occurs = g_new0 (guint8, n_groups);
  const HvTree *tree = hv_db_get_tree (db);
  GArray *entries = g_array_new (FALSE, FALSE, sizeof (HvKeyEntry));

  for (HvContextId c = 1; c < tree->n; c++)
    occurs[groups[tree->function[c]]] = TRUE;
  for (guint32 group = 0; group < n_groups; group++) {
    HvKeyEntry entry = {hv_coloring_get_group_title (coloring, group), group,
                        hv_coloring_get_group_color (coloring, group)};

    if (occurs[group])
      g_array_append_val (entries, entry);
  }
  return entries;
}

static void
add_sign (GArray *entries, const char *title, HvEvent example, HvArrowColors by, gboolean is_burst)
{
  HvKeyEntry entry = {title, HV_NONE, .example = example, .arrow_colors = by, .is_burst = is_burst};

  g_array_append_val (entries, entry);
}

static void
add_messages (GArray *entries, const HvTraceInfo *trace, HvArrowColors by)
{
  for (gsize i = 0; by == HV_ARROWS_BY_SIZE && i < G_N_ELEMENTS (sizes); i++)
    add_sign (entries, sizes[i].title, (HvEvent){.bytes = sizes[i].from}, by, FALSE);
  for (gsize i = 0; by == HV_ARROWS_BY_TAG && i < G_N_ELEMENTS (tags); i++)
    add_sign (entries, tags[i].title, (HvEvent){.number = (gint64) i}, by, FALSE);
  if (trace->n_unmatched_sends > 0)
    add_sign (entries, "Never received", (HvEvent){.unmatched = TRUE}, HV_ARROWS_PLAIN, FALSE);
  add_sign (entries, "Burst", (HvEvent){0}, HV_ARROWS_PLAIN, TRUE);
}

void
hv_key_add_signs (GArray *entries, const HvTraceInfo *trace, const HvMasterOptions *options)
{
  for (HvEventKind kind = 0; kind < HV_N_EVENT_KINDS; kind++) {
    if ((options->hidden & 1U << kind) != 0 || hv_trace_count_events (trace, kind) == 0)
      continue;
    if (kind != HV_EVENT_MESSAGE || options->arrow_colors == HV_ARROWS_PLAIN)
      add_sign (entries, kinds[kind].title, (HvEvent){kind}, HV_ARROWS_PLAIN, FALSE);
    if (kind == HV_EVENT_MESSAGE)
      add_messages (entries, trace, options->arrow_colors);
  }
}

void
hv_key_draw_swatch (HvCanvas *canvas, const HvKeyEntry *entry, double x, double middle)
{
  HvRect box = {x, middle - 7, HV_SWATCH_WIDTH, 14};
  HvEventKind kind = entry->example.kind;
  double y = middle + (kind == HV_EVENT_COLLECTIVE || kind == HV_EVENT_IO ? 3 : 0.5);
  double right = x + (kind == HV_EVENT_MARKER ? HV_SWATCH_WIDTH / 2.0 : HV_SWATCH_WIDTH - 4.5);

  hv_canvas_fill_rounded (canvas, box, 3,
                          entry->group != HV_NONE || entry->is_overlay ? entry->color
                                                                       : (HvColor) HV_RGB (0xe6e7ea));
  for (int i = 2; entry->is_burst && i + 2 < HV_SWATCH_WIDTH; i += 4)
    hv_canvas_fill (canvas, (HvRect){x + i, box.y + 2, 2, 2}, kinds[kind].color);
  if (entry->group == HV_NONE && !entry->is_burst && !entry->is_overlay)
    hv_sign_draw (canvas, &entry->example, entry->arrow_colors, (HvSegment){x + 3, y, right, y}, 4, 1);
}
