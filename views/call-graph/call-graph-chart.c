#include "views/call-graph/call-graph-chart.h"

#include "base/names.h"
#include "base/units.h"
#include "db/given.h"
#include "remote/queries.h"
#include "views/chart/palette.h"

#include <math.h>

#define HEADING_HEIGHT 32
#define CAPTION_HEIGHT 20
#define MAX_DISTANCE 3
#define MAX_ROWS 14
#define MIN_SHARE 0.01
#define MIN_PITCH 145 /* from one column to the next */
#define MAX_PITCH 330
#define NODE_SHARE 0.8 /* of the pitch */
#define MIN_NODE_HEIGHT 38
#define MAX_GROWTH 120 /* what the whole cost adds to a node's height */
#define NODE_GAP 8

typedef struct {
  HvChart chart;
  HvDb *db;
  HvButterfly *graph;
  const char *unit;
  int first_column, last_column;
  double whole; /* the magnitude that the sizes and colours are shares of */
} CallGraphChart;

static const HvCallNode *
get_node (const CallGraphChart *self, guint item)
{
  return &g_array_index (self->graph->nodes, HvCallNode, item);
}

static double
get_share (const CallGraphChart *self, double value)
{
  return self->whole > 0 ? fmin (fabs (value) / self->whole, 1) : 0;
}

/* --- Drawing --- */

static void
draw_band (HvCanvas *canvas, HvRect band, double rise, HvColor color)
{
  cairo_t *cr = canvas->cr;
  double middle = band.x + band.width / 2;
  double right = band.x + band.width;
  double bottom = band.y + band.height;

  cairo_move_to (cr, band.x, band.y);
  cairo_curve_to (cr, middle, band.y, middle, band.y + rise, right, band.y + rise);
  cairo_line_to (cr, right, bottom + rise);
  cairo_curve_to (cr, middle, bottom + rise, middle, bottom, band.x, bottom);
  cairo_close_path (cr);

  /* The stroke keeps a thin, steep band from vanishing. */
  hv_canvas_set_color (canvas, color, 0.35);
  cairo_fill_preserve (cr);
  hv_canvas_set_color (canvas, color, 0.55);
  cairo_set_line_width (cr, 0.8);
  cairo_stroke (cr);
}

static void
draw_edges (const CallGraphChart *self, HvCanvas *canvas)
{
  const GArray *edges = self->graph->edges;
  /* Bands lie side by side around a node's middle; these are where the next one starts. */
  g_autofree double *leaving = g_new0 (double, self->graph->nodes->len);
  g_autofree double *entering = g_new0 (double, self->graph->nodes->len);
  double scale = INFINITY;

  for (guint i = 0; i < self->graph->nodes->len; i++)
    scale = fmin (scale, (hv_chart_get_rect (&self->chart, i).height - 14) /
                             get_share (self, get_node (self, i)->value));
  for (guint i = 0; i < edges->len; i++) {
    HvCallEdge edge = g_array_index (edges, HvCallEdge, i);

    leaving[edge.caller] -= scale * get_share (self, edge.value) / 2;
    entering[edge.callee] -= scale * get_share (self, edge.value) / 2;
  }
  for (guint i = 0; i < edges->len; i++) {
    HvCallEdge edge = g_array_index (edges, HvCallEdge, i);
    HvRect from = hv_chart_get_rect (&self->chart, edge.caller);
    HvRect to = hv_chart_get_rect (&self->chart, edge.callee);
    double thickness = scale * get_share (self, edge.value);
    double y = from.y + from.height / 2 + leaving[edge.caller];

    draw_band (canvas, (HvRect){from.x + from.width, y, to.x - from.x - from.width, thickness},
               to.y + to.height / 2 + entering[edge.callee] - y, canvas->theme->line);
    leaving[edge.caller] += thickness;
    entering[edge.callee] += thickness;
  }
}

static char *
dup_short_name (const CallGraphChart *self, const HvCallNode *node)
{
  return node->n_gathered > 0 ? g_strdup_printf ("%u others", node->n_gathered)
                              : hv_name_shorten (hv_db_get_function_name (self->db, node->function));
}

/* The function's own node also says what it keeps for itself. */
static char *
dup_facts (const CallGraphChart *self, guint item, int max_lines)
{
  GString *text = g_string_new (NULL);

  hv_chart_append_cost (text, get_node (self, item)->value, self->graph->total, self->unit);
  if (item == 0 && max_lines > 1)
    g_string_append_printf (text, "\nexclusive %s",
                            hv_format_value (self->graph->exclusive, self->unit).text);
  if (item == 0 && max_lines > 2 && self->graph->recursive != 0)
    g_string_append (text, "\nrecursive");
  return g_string_free (text, FALSE);
}

static void
draw_node_text (const CallGraphChart *self, HvCanvas *canvas, guint item, HvRect room, HvColor ink)
{
  const double fact_height = 15;
  g_autofree char *name = dup_short_name (self, get_node (self, item));
  g_autofree char *facts = dup_facts (self, item, (int) ((room.height - HV_LINE_HEIGHT) / fact_height));
  g_auto (GStrv) lines = g_strsplit (facts, "\n", -1);
  guint style = item == 0 ? HV_TEXT_BOLD : HV_TEXT_LEFT;
  double below = fact_height * g_strv_length (lines);
  double name_height = HV_LINE_HEIGHT + 2;

  gboolean has_two_lines = room.height - below >= 2 * name_height + 4;
  g_autofree char *fitted = hv_canvas_fit_name (canvas, name, room.width, style);

  if (has_two_lines && hv_canvas_measure (canvas, fitted, style) > room.width) {
    name_height = 2 * name_height + 4;
    style |= HV_TEXT_WRAP;
  }

  double y = room.y + (room.height - name_height - below) / 2;
  hv_canvas_text (canvas, (HvRect){room.x, y, room.width, name_height}, fitted, style, ink);
  for (guint i = 0; lines[i] != NULL; i++)
    hv_canvas_text (canvas, (HvRect){room.x, y + name_height + i * fact_height, room.width, fact_height},
                    lines[i], HV_TEXT_SMALL, ink);
}

static void
draw_node (const CallGraphChart *self, HvCanvas *canvas, guint item)
{
  const HvTheme *theme = canvas->theme;
  const HvCallNode *node = get_node (self, item);
  HvRect rect = hv_chart_get_rect (&self->chart, item);
  /* The hottest end of the scale is too heavy for areas this large. */
  HvColor fill =
      node->n_gathered > 0 ? theme->surface : hv_palette_heat (theme, 0.5 * get_share (self, node->value));

  hv_canvas_fill_rounded (canvas, rect, 5, fill);
  if (node->function != HV_NONE) {
    cairo_save (canvas->cr);
    cairo_rectangle (canvas->cr, rect.x, rect.y, 7, rect.height);
    cairo_clip (canvas->cr);
    hv_canvas_fill_rounded (canvas, rect, 5, hv_palette_db_function (self->db, node->function));
    cairo_restore (canvas->cr);
  }
  hv_canvas_outline (canvas, rect, 5, item == 0 ? 2 : 1,
                     item == 0 ? theme->text : hv_color_mix (fill, theme->text, 0.2));
  draw_node_text (self, canvas, item, (HvRect){rect.x + 12, rect.y + 2, rect.width - 16, rect.height - 4},
                  node->n_gathered > 0 ? theme->dim_text : hv_color_text_on (fill));
}

static void
draw_captions (const CallGraphChart *self, HvCanvas *canvas)
{
  const HvRect *body = &self->chart.body;
  HvRect middle = hv_chart_get_rect (&self->chart, 0);
  double right = middle.x + middle.width;
  double y = middle.y - CAPTION_HEIGHT;

  for (guint i = 0; i < self->chart.items->len; i++)
    y = fmin (y, hv_chart_get_rect (&self->chart, i).y - CAPTION_HEIGHT);

  hv_canvas_text (canvas, (HvRect){body->x, y, middle.x - body->x - 8, HV_LINE_HEIGHT},
                  self->first_column < 0 ? "Callers →" : "No callers", HV_TEXT_SMALL | HV_TEXT_RIGHT,
                  canvas->theme->dim_text);
  hv_canvas_text (canvas, (HvRect){right + 8, y, body->x + body->width - right - 8, HV_LINE_HEIGHT},
                  self->last_column > 0 ? "→ Callees" : "No callees", HV_TEXT_SMALL, canvas->theme->dim_text);
}

static void
draw (const HvChart *chart, HvCanvas *canvas)
{
  const CallGraphChart *self = (const CallGraphChart *) chart;

  hv_canvas_text (canvas, (HvRect){chart->body.x, 0, chart->body.width, HEADING_HEIGHT}, chart->summary->str,
                  HV_TEXT_LEFT, canvas->theme->text);
  draw_captions (self, canvas);
  draw_edges (self, canvas);
  for (guint i = 0; i < chart->items->len; i++)
    draw_node (self, canvas, i);
}

static void
describe (const HvChart *chart, guint item, GString *text)
{
  const CallGraphChart *self = (const CallGraphChart *) chart;
  const HvButterfly *graph = self->graph;
  const HvCallNode *node = get_node (self, item);

  if (node->n_gathered > 0)
    g_string_append_printf (text, "%u other functions", node->n_gathered);
  else
    hv_chart_append_name (text, hv_db_get_function_name (self->db, node->function));
  g_string_append (text, item == 0 ? "\nInclusive: " : "\nThrough here: ");
  hv_chart_append_cost (text, node->value, graph->total, self->unit);

  if (item == 0) {
    hv_chart_append_cost (g_string_append (text, "\nExclusive: "), graph->exclusive, graph->total,
                          self->unit);
    if (graph->recursive != 0)
      hv_chart_append_cost (g_string_append (text, "\nIn recursive calls: "), graph->recursive, graph->total,
                            self->unit);
  } else if (get_node (self, 0)->value != 0) {
    g_autofree char *name = dup_short_name (self, get_node (self, 0));

    g_string_append_printf (text, "\n%s of ",
                            hv_format_percent (node->value / get_node (self, 0)->value).text);
    hv_chart_append_name (text, name);
  }
}

static void
clear (HvChart *chart)
{
  CallGraphChart *self = (CallGraphChart *) chart;

  g_clear_pointer (&self->graph, hv_butterfly_free);
  hv_db_unref (self->db);
}

/* --- Layout --- */

typedef struct {
  guint n;
  double magnitude;
  double y; /* of the next node */
} Column;

/* What the whole cost may add to a node's height, so that every column fits. */
static double
measure_columns (CallGraphChart *self, Column *columns)
{
  const HvRect *body = &self->chart.body;
  double growth = MAX_GROWTH;

  for (guint i = 0; i < self->graph->nodes->len; i++) {
    const HvCallNode *node = get_node (self, i);

    columns[node->column].n++;
    columns[node->column].magnitude += fabs (node->value);
    self->whole = fmax (self->whole, columns[node->column].magnitude);
    self->first_column = MIN (self->first_column, node->column);
    self->last_column = MAX (self->last_column, node->column);
  }
  for (int c = self->first_column; c <= self->last_column; c++) {
    double spare = body->height + NODE_GAP - columns[c].n * (MIN_NODE_HEIGHT + NODE_GAP);

    growth = fmin (growth, fmax (spare, 0) / get_share (self, columns[c].magnitude));
  }
  for (int c = self->first_column; c <= self->last_column; c++) {
    double height = columns[c].n * (MIN_NODE_HEIGHT + NODE_GAP) - NODE_GAP +
                    growth * get_share (self, columns[c].magnitude);

    columns[c].y = body->y + (body->height - height) / 2;
  }
  return growth;
}

static void
lay_out (CallGraphChart *self)
{
  const HvRect *body = &self->chart.body;
  Column all_columns[2 * MAX_DISTANCE + 1] = {{0}};
  Column *columns = all_columns + MAX_DISTANCE;
  double growth = measure_columns (self, columns);
  /* An empty side keeps a column's room, for the caption that says so. */
  int first = MIN (self->first_column, -1);
  int n = MAX (self->last_column, 1) - first + 1;
  double pitch = fmin (MAX_PITCH, body->width / (n - 1 + NODE_SHARE));
  double left = body->x + (body->width - pitch * (n - 1 + NODE_SHARE)) / 2;

  for (guint i = 0; i < self->graph->nodes->len; i++) {
    const HvCallNode *node = get_node (self, i);
    Column *column = &columns[node->column];
    double height = MIN_NODE_HEIGHT + growth * get_share (self, node->value);

    hv_chart_add_item (&self->chart,
                       (HvRect){round (left + (node->column - first) * pitch), round (column->y),
                                round (pitch * NODE_SHARE), round (height)},
                       (guint64) (node->column + MAX_DISTANCE) << 32 | node->function);
    column->y += height + NODE_GAP;
  }
}

static void
summarise (CallGraphChart *self, HvMeasure measure)
{
  g_autofree char *title = hv_chart_dup_measure_title (self->db, measure);
  g_autofree char *name = dup_short_name (self, get_node (self, 0));
  GString *text = self->chart.summary;

  g_string_append_printf (text, "%s: ", title);
  hv_chart_append_cost (text, get_node (self, 0)->value, self->graph->total, self->unit);
  hv_chart_append_name (g_string_append (text, " in "), name);
  if (hv_db_get_path_caveat (self->db) != NULL)
    g_string_append_printf (text, " · %s", hv_db_get_path_caveat (self->db)->call_graph);
}

HvChart *
hv_call_graph_chart_new (HvProfile *profile, HvMeasure measure, HvFunctionId function, HvViewport viewport,
                         GCancellable *cancellable, GError **error)
{
  static const HvChartKind kind = {sizeof (CallGraphChart), draw, describe, clear};
  g_autoptr (HvChart) chart = hv_chart_new (&kind, viewport);
  CallGraphChart *self = (CallGraphChart *) chart;
  double top = HEADING_HEIGHT + CAPTION_HEIGHT;

  self->db = hv_db_ref (hv_profile_get_db (profile));
  self->unit = hv_db_get_metrics (self->db, NULL)[measure.metric].unit;
  chart->body = (HvRect){HV_CHART_MARGIN, top, fmax (viewport.width - 2 * HV_CHART_MARGIN, 1),
                         fmax (viewport.height - top - HV_CHART_MARGIN, 1)};

  /* A fifth of the height is kept for showing costs by size. */
  HvButterflyQuestion question = {
      .measure = measure,
      .function = function,
      .max_distance = (guint) CLAMP ((chart->body.width / MIN_PITCH - NODE_SHARE) / 2, 1, MAX_DISTANCE),
      .max_rows = (guint) CLAMP (chart->body.height * 0.8 / (MIN_NODE_HEIGHT + NODE_GAP), 2, MAX_ROWS),
      .min_share = MIN_SHARE,
  };
  self->graph = hv_fetch_butterfly (profile, &question, cancellable, error);
  if (self->graph == NULL)
    return NULL;
  lay_out (self);
  summarise (self, measure);
  return g_steal_pointer (&chart);
}

const HvButterfly *
hv_call_graph_chart_get_graph (const HvChart *chart)
{
  return ((const CallGraphChart *) chart)->graph;
}
