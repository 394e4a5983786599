#include "views/system/system-chart-private.h"

#include "base/error.h"
#include "base/names.h"
#include "remote/queries.h"

#include <math.h>

#define HEADING_HEIGHT 48
#define FIGURE_HEIGHT 35
#define N_FIGURES 6
#define MAX_LISTED 4

HvSpread *
hv_system_read_spread (HvProfile *profile, HvMeasure measure, const HvTarget *target, HvValueMode mode,
                       GCancellable *cancellable, GError **error)
{
  g_autoptr (HvTarget) root = hv_target_new_context (profile, HV_ROOT);

  if (target == NULL || hv_target_get_row (target)->kind == HV_ROW_ROOT)
    measure.flavour = HV_INCLUSIVE;
  return hv_fetch_spread (profile, measure, target != NULL ? target : root, mode, cancellable, error);
}

guint32
hv_system_get_default_topology (HvDb *db)
{
  guint32 n;

  hv_db_get_topologies (db, &n);
  return n > 0 ? 0 : HV_NONE;
}

HvChart *
hv_system_chart_new (HvSpread *spread, const HvSystemOptions *options, HvViewport viewport, GError **error)
{
  if (options->display == HV_SYSTEM_TREE)
    return hv_system_tree_new (spread, options, viewport);
  if (spread->by_value.n == 0) {
    hv_fail (error, HV_ERROR_INVALID, "\"%s\" has no value here on any rank or thread",
             hv_db_get_metrics (spread->db, NULL)[spread->measure.metric].title);
    return NULL;
  }
  switch (options->display) {
  case HV_SYSTEM_HISTOGRAM:
    return hv_system_histogram_new (spread, options, viewport);
  case HV_SYSTEM_BOX_PLOT:
    return hv_system_box_plot_new (spread, options, viewport);
  case HV_SYSTEM_TOPOLOGY:
    return hv_system_topology_new (spread, options, viewport, error);
  default:
    return hv_system_plot_new (spread, options, viewport);
  }
}

/* --- The heading and the statistics --- */

typedef struct {
  const char *name;
  HvNumberText value;
} Figure;

static void
list_figures (const HvSystemChart *self, Figure *figures)
{
  const HvSpreadSummary *summary = &self->summary;

  figures[0] = (Figure){"Min", hv_system_chart_format (self, summary->min)};
  figures[1] = (Figure){"Mean", hv_system_chart_format (self, summary->mean)};
  figures[2] = (Figure){"Max", hv_system_chart_format (self, summary->max)};
  figures[3] = (Figure){"Std. deviation", hv_system_chart_format (self, summary->stddev)};
  figures[4] = (Figure){"Imbalance", isnan (summary->imbalance) ? (HvNumberText){"–"}
                                                                : hv_format_percent (summary->imbalance)};
  figures[5] = (Figure){"Locations"};
  if (summary->n == self->spread->locations->n)
    g_snprintf (figures[5].value.text, sizeof figures[5].value.text, "%u", summary->n);
  else
    g_snprintf (figures[5].value.text, sizeof figures[5].value.text, "%u of %u", summary->n,
                self->spread->locations->n);
}

static int
count_figure_rows (HvViewport viewport)
{
  if (viewport.height < 220)
    return 0;
  return viewport.width >= 600 ? 1 : 2;
}

static double
get_footer_height (HvViewport viewport)
{
  int n_rows = count_figure_rows (viewport);

  return n_rows > 0 ? n_rows * FIGURE_HEIGHT + 12 : 0;
}

void
hv_system_chart_draw_frame (const HvSystemChart *self, HvCanvas *canvas)
{
  const HvTheme *theme = canvas->theme;
  HvViewport viewport = self->chart.viewport;
  double width = viewport.width - 2 * HV_CHART_MARGIN;
  double top = viewport.height - get_footer_height (viewport);
  int n_rows = count_figure_rows (viewport);
  g_autofree char *title = hv_canvas_fit_name (canvas, self->title, width, HV_TEXT_BOLD);
  Figure figures[N_FIGURES];

  hv_canvas_text (canvas, (HvRect){HV_CHART_MARGIN, 8, width, 18}, title, HV_TEXT_BOLD, theme->text);
  hv_canvas_text (canvas, (HvRect){HV_CHART_MARGIN, 26, width, 16}, self->subtitle, HV_TEXT_SMALL,
                  theme->dim_text);
  if (n_rows == 0)
    return;

  int n_columns = N_FIGURES / n_rows;
  double pitch = fmin (width / n_columns, 150);

  list_figures (self, figures);
  hv_canvas_hline (canvas, 0, viewport.width, top, theme->grid);
  for (int i = 0; i < N_FIGURES; i++) {
    int row = i / n_columns;
    HvRect box = {HV_CHART_MARGIN + i % n_columns * pitch, top + 7 + row * FIGURE_HEIGHT, pitch - 2,
                  HV_LINE_HEIGHT};

    hv_canvas_text (canvas, box, figures[i].name, HV_TEXT_SMALL, i == 1 ? theme->emphasis : theme->dim_text);
    box.y += HV_LINE_HEIGHT - 1;
    hv_canvas_text (canvas, box, figures[i].value.text, HV_TEXT_LEFT, theme->text);
  }
}

static char *
dup_title (const HvTarget *target)
{
  const HvRow *row = target != NULL ? hv_target_get_row (target) : NULL;

  if (row == NULL || row->kind == HV_ROW_ROOT)
    return g_strdup (row != NULL ? row->name : "Whole run");
  if (row->kind == HV_ROW_FUNCTION || row->kind == HV_ROW_INLINED)
    return hv_name_shorten (row->name);
  return g_strdup (row->name);
}

static char *
dup_subtitle (const HvSpread *spread)
{
  static const char *const modes[HV_N_MODES] = {
      [HV_MODE_ABSOLUTE] = "",
      [HV_MODE_ROOT_PERCENT] = ", % of the whole run",
      [HV_MODE_SELECTION_PERCENT] = ", % of this row",
      [HV_MODE_PEER_PERCENT] = ", % of the largest peer",
      [HV_MODE_PEER_DISTRIBUTION] = ", from least to largest peer",
  };
  g_autofree char *metric = hv_chart_dup_measure_title (spread->db, spread->measure);

  return g_strconcat (metric, spread->measure.flavour == HV_INCLUSIVE ? ", inclusive" : ", exclusive",
                      modes[spread->mode], NULL);
}

HvSystemChart *
hv_system_chart_begin (const HvChartKind *kind, HvSpread *spread, const HvSystemOptions *options,
                       HvViewport viewport)
{
  HvSystemChart *self = (HvSystemChart *) hv_chart_new (kind, viewport);
  GString *summary = self->chart.summary;
  Figure figures[N_FIGURES];

  self->spread = hv_spread_ref (spread);
  self->chosen = hv_spread_dup_chosen (spread, options->chosen);
  self->summary = hv_spread_summarise (spread, self->chosen);
  self->title = dup_title (options->target);
  self->subtitle = dup_subtitle (spread);
  self->chart.body = (HvRect){0, HEADING_HEIGHT, viewport.width,
                              fmax (viewport.height - HEADING_HEIGHT - get_footer_height (viewport), 1)};

  hv_chart_append_name (summary, self->title);
  g_string_append_printf (summary, "; %s", self->subtitle);
  list_figures (self, figures);
  for (int i = 0; i < N_FIGURES; i++)
    g_string_append_printf (summary, "; %s %s", figures[i].name, figures[i].value.text);
  return self;
}

void
hv_system_chart_clear (HvChart *chart)
{
  HvSystemChart *self = (HvSystemChart *) chart;

  hv_spread_unref (self->spread);
  g_free (self->chosen);
  g_free (self->title);
  g_free (self->subtitle);
  g_clear_pointer (&self->bins, g_array_unref);
  g_clear_pointer (&self->rows, g_array_unref);
}

/* --- For the displays --- */

const HvBin *
hv_system_chart_get_bin (const HvSystemChart *self, guint item)
{
  return &g_array_index (self->bins, HvBin, item);
}

const HvLocation *
hv_system_chart_get_location (const HvSystemChart *self, guint32 position)
{
  return &hv_db_get_locations (self->spread->db,
                               NULL)[self->spread->locations->ids[self->order.indices[position]]];
}

double
hv_system_chart_get_min (const HvSystemChart *self)
{
  return self->spread->values[self->spread->by_value.indices[self->spread->by_value.n - 1]];
}

double
hv_system_chart_get_max (const HvSystemChart *self)
{
  return self->spread->values[self->spread->by_value.indices[0]];
}

HvNumberText
hv_system_chart_format (const HvSystemChart *self, double value)
{
  if (!isfinite (value))
    return (HvNumberText){"–"};
  if (self->spread->mode == HV_MODE_ABSOLUTE)
    return hv_format_value (value, self->spread->unit);
  if (value == 0 || fabs (value) >= 1)
    return hv_format_percent (value / 100);

  /* One of many thousand locations has a share that would round to nothing. */
  HvNumberText out = hv_format_value (value, NULL);
  g_strlcat (out.text, "%", sizeof out.text);
  return out;
}

double
hv_system_chart_get_y (HvRect plot, const HvAxis *axis, double value)
{
  return round (plot.y + plot.height * (1 - CLAMP (hv_axis_fraction (axis, value), 0, 1)));
}

void
hv_system_chart_add_columns (HvSystemChart *self, HvRect plot)
{
  for (guint i = 0; i < self->bins->len; i++) {
    double x = round (plot.x + plot.width * i / self->bins->len);
    double next = round (plot.x + plot.width * (i + 1) / self->bins->len);

    hv_chart_add_item (&self->chart, (HvRect){x, plot.y, next - x, plot.height}, i);
  }
}

HvColor
hv_system_chart_get_color (const HvBin *bin, const HvTheme *theme)
{
  return bin->n_chosen > 0 ? theme->accent : hv_color_mix (theme->line, theme->background, 0.4);
}

void
hv_system_chart_draw_mean (HvCanvas *canvas, double x0, double y0, double x1, double y1)
{
  static const double dashes[] = {5, 3};

  if (!isfinite (x0 + y0 + x1 + y1))
    return;
  cairo_move_to (canvas->cr, round (x0), round (y0));
  cairo_line_to (canvas->cr, round (x1), round (y1));
  hv_canvas_set_color (canvas, canvas->theme->emphasis, 1);
  cairo_set_line_width (canvas->cr, 2);
  cairo_set_dash (canvas->cr, dashes, G_N_ELEMENTS (dashes), 0);
  cairo_stroke (canvas->cr);
  cairo_set_dash (canvas->cr, NULL, 0, 0);
}

static void
append_location (GString *text, const HvLocation *location)
{
  if (location->rank >= 0)
    g_string_append_printf (text, "Rank %d, ", location->rank);
  if (location->kind == HV_LOCATION_THREAD && location->thread >= 0)
    g_string_append_printf (text, "thread %d", location->thread);
  else
    hv_chart_append_name (text, location->name);
}

static void
append_host (GString *text, HvDb *db, const HvLocation *location)
{
  const HvNode *nodes = hv_db_get_nodes (db, NULL);
  HvNodeId node = location->parent;

  while (node != HV_NONE && nodes[node].kind != HV_NODE_HOST)
    node = nodes[node].parent;
  if (node != HV_NONE && *nodes[node].name != '\0')
    hv_chart_append_name (g_string_append (text, "\nOn "), nodes[node].name);
}

void
hv_system_chart_append_value (const HvSystemChart *self, GString *text, double value, double absolute)
{
  const HvSpread *spread = self->spread;

  g_string_append_printf (text, "\n%s",
                          isnan (value) ? "No value" : hv_system_chart_format (self, value).text);
  if (spread->mode != HV_MODE_ABSOLUTE && !isnan (absolute))
    g_string_append_printf (
        text, " (%s)",
        hv_format_value (absolute, hv_db_get_metrics (spread->db, NULL)[spread->measure.metric].unit).text);
}

void
hv_system_chart_describe_bin (const HvChart *chart, guint item, GString *text)
{
  const HvSystemChart *self = (const HvSystemChart *) chart;
  const HvBin *bin = hv_system_chart_get_bin (self, item);

  if (bin->count == 1) {
    append_location (text, hv_system_chart_get_location (self, bin->first));
    hv_system_chart_append_value (self, text, bin->mean,
                                  self->spread->absolute[self->order.indices[bin->first]]);
    append_host (text, self->spread->db, hv_system_chart_get_location (self, bin->first));
    return;
  }
  g_string_append_printf (text, "%u locations", bin->count);
  if (!isnan (bin->mean))
    g_string_append_printf (text, "\nMin %s, mean %s, max %s", hv_system_chart_format (self, bin->min).text,
                            hv_system_chart_format (self, bin->mean).text,
                            hv_system_chart_format (self, bin->max).text);
  for (guint32 i = 0; i < MIN (bin->count, MAX_LISTED); i++) {
    gboolean is_last = i + 1 == MIN (bin->count, MAX_LISTED);

    g_string_append (text, is_last && bin->count > MAX_LISTED ? "\n…\n" : "\n");
    append_location (text, hv_system_chart_get_location (self, bin->first + (is_last ? bin->count - 1 : i)));
  }
}

/* --- For the window --- */

HvSpread *
hv_system_chart_get_spread (const HvChart *chart)
{
  return ((const HvSystemChart *) chart)->spread;
}

HvLocationSet *
hv_system_chart_dup_locations (const HvChart *chart, guint from, guint to)
{
  const HvSystemChart *self = (const HvSystemChart *) chart;
  const HvLocationSet *all = self->spread->locations;
  HvRect span = hv_chart_get_span (chart, from, to);
  g_autofree guint8 *taken = g_new0 (guint8, all->n);
  g_autofree HvLocationId *ids = g_new (HvLocationId, all->n);
  guint32 n = 0;

  for (guint item = 0; item < chart->items->len; item++) {
    HvRect rect = hv_chart_get_rect (chart, item);
    const HvBin *bin = hv_system_chart_get_bin (self, item);

    if (item == from || hv_rect_contains (span, rect.x + rect.width / 2, rect.y + rect.height / 2))
      for (guint32 i = 0; i < bin->count; i++)
        taken[self->order.indices[bin->first + i]] = TRUE;
  }
  for (guint32 i = 0; i < all->n; i++)
    if (taken[i])
      ids[n++] = all->ids[i];
  return hv_location_set_new (ids, n);
}

const HvSystemRow *
hv_system_chart_get_row (const HvChart *chart, guint item)
{
  const HvSystemChart *self = (const HvSystemChart *) chart;

  return self->rows != NULL ? &g_array_index (self->rows, HvSystemRow, item) : NULL;
}
