/* The system tree: machines, nodes, ranks and threads, each with its value and a bar that compares it with
 * its peers. */
#include "views/system/system-chart-private.h"

#include <math.h>

#define ROW_HEIGHT 24
#define SPARE_ROWS 2
#define EXPANDER_WIDTH 18
#define VALUE_WIDTH 70

static const HvSpreadEntry *
get_entry (const HvSystemChart *self, guint item)
{
  return &self->spread->entries[hv_system_chart_get_row (&self->chart, item)->entry];
}

static double
get_indent (const HvSystemChart *self, guint item)
{
  return 4 + fmin (get_entry (self, item)->depth * 12.0, self->chart.body.width * 0.3);
}

static char *
dup_name (const HvSystemChart *self, const HvSpreadEntry *entry)
{
  const HvLocation *first = hv_system_chart_get_location (self, entry->first);

  if (entry->location != HV_NONE)
    return *first->name != '\0' ? g_strdup (first->name) : g_strdup_printf ("thread %d", first->thread);
  if (entry->node == HV_NONE)
    return g_strdup ("All");

  const HvNode *node = &hv_db_get_nodes (self->spread->db, NULL)[entry->node];
  if (*node->name != '\0')
    return g_strdup (node->name);
  return node->kind == HV_NODE_PROCESS ? g_strdup_printf ("rank %d", first->rank)
                                       : g_strdup (hv_node_kind_name (node->kind));
}

static void
draw_expander (HvCanvas *canvas, double x, double y, gboolean expanded)
{
  cairo_t *cr = canvas->cr;

  cairo_save (cr);
  cairo_translate (cr, x, y);
  cairo_rotate (cr, expanded ? G_PI / 2 : 0);
  cairo_move_to (cr, -2, -4);
  cairo_line_to (cr, 2, 0);
  cairo_line_to (cr, -2, 4);
  hv_canvas_set_color (canvas, canvas->theme->dim_text, 1);
  cairo_set_line_width (cr, 1.6);
  cairo_set_line_cap (cr, CAIRO_LINE_CAP_ROUND);
  cairo_set_line_join (cr, CAIRO_LINE_JOIN_ROUND);
  cairo_stroke (cr);
  cairo_restore (cr);
}

static void
draw_bar (const HvSystemChart *self, HvCanvas *canvas, guint item, HvRect track)
{
  const HvSpreadEntry *entry = get_entry (self, item);
  const HvBin *bin = hv_system_chart_get_bin (self, item);
  double share = fabs (entry->peer_share);

  if (self->spread->mode == HV_MODE_PEER_DISTRIBUTION)
    share = isnan (entry->value) ? 0 : entry->value / 100;
  hv_canvas_fill_rounded (canvas, track, 2, canvas->theme->surface);
  track.width = share > 0 ? fmax (track.width * share, 1) : 0;
  hv_canvas_fill_rounded (canvas, track, 2,
                          entry->value < 0 && bin->n_chosen > 0
                              ? canvas->theme->emphasis
                              : hv_system_chart_get_color (bin, canvas->theme));
}

static void
draw_row (const HvSystemChart *self, HvCanvas *canvas, guint item)
{
  const HvTheme *theme = canvas->theme;
  const HvSystemRow *row = hv_system_chart_get_row (&self->chart, item);
  const HvBin *bin = hv_system_chart_get_bin (self, item);
  HvRect rect = hv_chart_get_rect (&self->chart, item);
  double bar_width = round (fmax (24, (rect.width - 200) * 0.45));
  double bar_x = rect.width - HV_CHART_MARGIN - bar_width;
  double value_x = bar_x - 8 - VALUE_WIDTH;
  double name_x = get_indent (self, item) + EXPANDER_WIDTH;
  HvColor ink = bin->n_chosen > 0 ? theme->text : theme->dim_text;
  HvNumberText value = hv_system_chart_format (self, get_entry (self, item)->value);
  g_autofree char *name = dup_name (self, get_entry (self, item));

  if (self->chosen != NULL && bin->n_chosen == bin->count)
    hv_canvas_fill (canvas, rect, hv_color_mix (theme->background, theme->accent, 0.2));
  if (row->expandable)
    draw_expander (canvas, name_x - EXPANDER_WIDTH / 2.0, rect.y + rect.height / 2, row->expanded);

  /* A long unit may take from the name's room, and a long name from the value's. */
  double used = hv_canvas_text (canvas, (HvRect){value_x - 20, rect.y, VALUE_WIDTH + 20, rect.height},
                                value.text, HV_TEXT_RIGHT, ink);
  hv_canvas_text (canvas, (HvRect){name_x, rect.y, bar_x - 14 - used - name_x, rect.height}, name,
                  HV_TEXT_LEFT, ink);
  draw_bar (self, canvas, item, (HvRect){bar_x, rect.y + 7, bar_width, rect.height - 14});
}

static void
draw (const HvChart *chart, HvCanvas *canvas)
{
  const HvSystemChart *self = (const HvSystemChart *) chart;

  hv_system_chart_draw_frame (self, canvas);
  hv_chart_clip_body (chart, canvas);
  for (guint i = 0; i < chart->items->len; i++)
    draw_row (self, canvas, i);
  cairo_restore (canvas->cr);
}

static void
describe (const HvChart *chart, guint item, GString *text)
{
  const HvSystemChart *self = (const HvSystemChart *) chart;
  const HvSpreadEntry *entry = get_entry (self, item);
  const HvBin *bin = hv_system_chart_get_bin (self, item);
  g_autofree char *name = dup_name (self, entry);

  if (entry->location != HV_NONE) {
    hv_system_chart_describe_bin (chart, item, text);
    return;
  }
  hv_chart_append_name (text, name);
  hv_system_chart_append_value (self, text, entry->value, entry->absolute);
  if (bin->count > 1 && !isnan (bin->mean))
    g_string_append_printf (text, "\n%u locations: min %s, mean %s, max %s", bin->count,
                            hv_system_chart_format (self, bin->min).text,
                            hv_system_chart_format (self, bin->mean).text,
                            hv_system_chart_format (self, bin->max).text);
}

HvChart *
hv_system_tree_new (HvSpread *spread, const HvSystemOptions *options, HvViewport viewport)
{
  static const HvChartKind kind = {sizeof (HvSystemChart), draw, describe, hv_system_chart_clear};
  HvSystemChart *self = hv_system_chart_begin (&kind, spread, options, viewport);
  HvRect body = self->chart.body;
  guint32 n_whole = (guint32) (body.height / ROW_HEIGHT);
  guint32 first = (guint32) fmax (viewport.top / ROW_HEIGHT - SPARE_ROWS, 0);
  HvFolding folding = options->folding;
  guint32 n_rows;

  folding.max_rows = folding.max_rows > 0 ? folding.max_rows : n_whole;
  self->order = spread->by_system;
  self->rows = hv_spread_read_rows (spread, folding, first, n_whole + 2 + 2 * SPARE_ROWS, &n_rows);
  self->bins = g_array_new (FALSE, FALSE, sizeof (HvBin));
  self->chart.extent = (double) n_rows * ROW_HEIGHT;
  for (guint i = 0; i < self->rows->len; i++) {
    const HvSpreadEntry *entry = get_entry (self, i);
    HvBin bin = hv_spread_read_bin (spread, self->order, entry->first, entry->count, self->chosen);
    double y = body.y + (double) (first + i) * ROW_HEIGHT - viewport.top;

    g_array_append_val (self->bins, bin);
    hv_chart_add_item (&self->chart, (HvRect){0, y, body.width, ROW_HEIGHT},
                       (guint64) entry->node << 32 | entry->location);
  }
  return &self->chart;
}

gboolean
hv_system_chart_is_on_expander (const HvChart *chart, guint item, double x)
{
  const HvSystemRow *row = hv_system_chart_get_row (chart, item);

  return row != NULL && row->expandable &&
         x < get_indent ((const HvSystemChart *) chart, item) + EXPANDER_WIDTH;
}
