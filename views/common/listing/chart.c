/* Lays out and draws the rows of a listing that are in sight. */
#include "views/common/listing/listing.h"

#include "base/names.h"

#include <math.h>

#define HEAD_HEIGHT 66
#define ROW_HEIGHT 22
#define TALL_ROW_HEIGHT 28 /* with the bar under the text */
#define MIN_NAME_WIDTH 120
#define MIN_BAR_WIDTH 90
#define GAP 8
#define INDENT 12
#define SWATCH 10

typedef struct {
  guint n_columns;
  double name_width;
  double bar_x, bar_width;
  double columns_x;
  double text_extra; /* for a last column of text, which takes what the names do not need */
  double row_height;
} Layout;

typedef struct {
  HvChart chart;
  HvListing *listing;
  HvListingMarks marks;
  Layout layout;
} ListingChart;

static Layout
lay_out (const HvListing *listing, double width)
{
  double room = width - 2 * HV_CHART_MARGIN;
  Layout layout = {.row_height = ROW_HEIGHT};

  while (layout.n_columns < listing->n_columns &&
         (layout.n_columns == 0 ||
          room - listing->columns[layout.n_columns].width >= fmin (listing->name_width, MIN_NAME_WIDTH)))
    room -= listing->columns[layout.n_columns++].width;
  if (layout.n_columns > 0 && listing->columns[layout.n_columns - 1].is_text && !listing->has_bars)
    room -= layout.text_extra = floor (fmax (room - listing->name_width, 0) / 2);
  layout.name_width = room;
  layout.columns_x = HV_CHART_MARGIN + room;
  if (listing->has_bars && room - listing->name_width >= MIN_BAR_WIDTH) {
    layout.name_width = listing->name_width;
    layout.bar_x = HV_CHART_MARGIN + layout.name_width;
    layout.bar_width = room - layout.name_width;
  } else if (listing->has_bars) {
    layout.row_height = TALL_ROW_HEIGHT;
    layout.bar_x = HV_CHART_MARGIN;
    layout.bar_width = width - 2 * HV_CHART_MARGIN;
  }
  return layout;
}

double
hv_listing_get_full_height (const HvListing *self, double width)
{
  return HEAD_HEIGHT + self->n_rows * lay_out (self, width).row_height + HV_CHART_MARGIN;
}

static void
draw_cells (const ListingChart *self, HvCanvas *canvas, HvRect line, const char *const *cells, guint style,
            HvColor color)
{
  double x = self->layout.columns_x;

  for (guint i = 0; i < self->layout.n_columns; i++) {
    const HvListingColumn *column = &self->listing->columns[i];
    double width = column->width + (i + 1 == self->layout.n_columns ? self->layout.text_extra : 0);

    if (cells[i] != NULL)
      hv_canvas_text (canvas, (HvRect){x + 4, line.y, width - 4, line.height}, cells[i],
                      style | (column->is_text ? HV_TEXT_LEFT : HV_TEXT_RIGHT), color);
    x += width;
  }
}

static void
draw_head (const ListingChart *self, HvCanvas *canvas)
{
  const HvListing *listing = self->listing;
  const HvTheme *theme = canvas->theme;
  HvRect line = {HV_CHART_MARGIN, 7, self->chart.viewport.width - 2 * HV_CHART_MARGIN, HV_LINE_HEIGHT};
  const char *titles[HV_LISTING_MAX_COLUMNS] = {NULL};

  hv_canvas_text (canvas, line, listing->heading->str, HV_TEXT_BOLD, theme->text);
  line.y += HV_LINE_HEIGHT + 1;
  hv_canvas_text (canvas, line, listing->subheading->str, HV_TEXT_SMALL, theme->dim_text);
  line.y = HEAD_HEIGHT - HV_LINE_HEIGHT - 4;
  line.width = self->layout.name_width;
  hv_canvas_text (canvas, line, listing->name_title, HV_TEXT_SMALL, theme->dim_text);
  for (guint i = 0; i < listing->n_columns; i++)
    titles[i] = listing->columns[i].title;
  draw_cells (self, canvas, line, titles, HV_TEXT_SMALL, theme->dim_text);
  hv_canvas_hline (canvas, 0, self->chart.viewport.width, HEAD_HEIGHT - 1, theme->grid);
}

static void
draw_part_name (HvCanvas *canvas, const HvListingPart *part, HvRect rect)
{
  if (part->name == NULL || rect.width < 48 || rect.height < 14)
    return;

  g_autofree char *shortened = hv_name_shorten (part->name);
  g_autofree char *name = hv_canvas_fit_name (canvas, shortened, rect.width - 8, HV_TEXT_SMALL);
  hv_canvas_text (canvas, hv_rect_inset (rect, 4, 0), name, HV_TEXT_SMALL, hv_color_text_on (part->color));
}

static void
draw_bar (const Layout *layout, HvCanvas *canvas, const GArray *parts, double y)
{
  gboolean is_under = layout->row_height == TALL_ROW_HEIGHT;
  HvRect rect = {layout->bar_x, y + (is_under ? 20 : 3), 0, is_under ? 5 : ROW_HEIGHT - 6};
  double reached = 0;

  for (guint i = 0; i < parts->len; i++) {
    const HvListingPart *part = &g_array_index (parts, HvListingPart, i);

    reached = fmin (reached + part->share, 1);
    rect.x += rect.width;
    rect.width = fmax (layout->bar_x + round (reached * layout->bar_width) - rect.x, i == 0 && reached > 0);
    hv_canvas_fill (canvas, rect, part->color);
    /* Neighbours may have much the same colour. */
    if (i > 0 && rect.width > 3)
      hv_canvas_vline (canvas, rect.x, rect.y, rect.y + rect.height, canvas->theme->background);
    draw_part_name (canvas, part, rect);
  }
}

/* Returns the width that it took. */
static double
draw_guides (HvCanvas *canvas, const HvListingRow *row, HvRect line)
{
  guint indent = MIN (row->indent, (guint) fmax (line.width / 2 / INDENT, 0));

  for (guint i = 0; i < indent; i++)
    hv_canvas_vline (canvas, line.x + i * INDENT + 4, line.y, line.y + line.height, canvas->theme->line);
  if (row->starts_branch && indent > 0)
    hv_canvas_hline (canvas, line.x + indent * INDENT - 8, line.x + indent * INDENT, line.y + line.height / 2,
                     canvas->theme->line);
  return indent * INDENT;
}

static void
draw_row (const ListingChart *self, HvCanvas *canvas, const HvListingRow *row, HvRect rect)
{
  const HvTheme *theme = canvas->theme;
  HvRect line = {HV_CHART_MARGIN, rect.y, self->layout.name_width - GAP, ROW_HEIGHT};
  HvColor cell_color = row->is_notable ? theme->emphasis : row->is_minor ? theme->dim_text : theme->text;

  if (row->is_selected)
    hv_canvas_fill (canvas, rect, hv_color_mix (theme->background, theme->accent, 0.2));

  double taken = draw_guides (canvas, row, line);
  if (row->has_swatch) {
    hv_canvas_fill_rounded (canvas, (HvRect){line.x + taken, line.y + 6, SWATCH, SWATCH}, 2, row->swatch);
    taken += SWATCH + 6;
  }
  line.x += taken;
  line.width -= taken;

  g_autofree char *name = hv_canvas_fit_name (canvas, row->name, line.width, HV_TEXT_LEFT);
  hv_canvas_text (canvas, line, name, HV_TEXT_LEFT, theme->text);
  draw_cells (self, canvas, line, (const char *const *) row->cells,
              HV_TEXT_SMALL | (row->is_notable ? HV_TEXT_BOLD : 0), cell_color);
  draw_bar (&self->layout, canvas, row->bar, rect.y);
}

static guint
get_row (const HvChart *chart, guint item)
{
  return (guint) g_array_index (chart->items, HvChartItem, item).key;
}

static void
draw (const HvChart *chart, HvCanvas *canvas)
{
  const ListingChart *self = (const ListingChart *) chart;

  draw_head (self, canvas);
  hv_chart_clip_body (chart, canvas);
  for (guint i = 0; i < chart->items->len; i++) {
    g_autoptr (GArray) bar = g_array_new (FALSE, FALSE, sizeof (HvListingPart));
    HvListingRow row = {.bar = bar};

    self->listing->kind->fill_row (self->listing, get_row (chart, i), canvas->theme, self->marks, &row);
    draw_row (self, canvas, &row, hv_chart_get_rect (chart, i));
    g_free (row.name);
    for (guint k = 0; k < HV_LISTING_MAX_COLUMNS; k++)
      g_free (row.cells[k]);
  }
  cairo_restore (canvas->cr);
}

static void
describe (const HvChart *chart, guint item, GString *text)
{
  const HvListing *listing = hv_listing_chart_get_listing (chart);

  listing->kind->describe (listing, get_row (chart, item), text);
}

static void
clear (HvChart *chart)
{
  hv_listing_unref (((ListingChart *) chart)->listing);
}

HvChart *
hv_listing_chart_new (HvListing *listing, HvListingMarks marks, HvViewport viewport)
{
  static const HvChartKind kind = {sizeof (ListingChart), draw, describe, clear};
  HvChart *chart = hv_chart_new (&kind, viewport);
  ListingChart *self = (ListingChart *) chart;

  self->listing = hv_listing_ref (listing);
  self->marks = marks;
  self->layout = lay_out (listing, viewport.width);

  double height = self->layout.row_height;
  chart->body = (HvRect){0, HEAD_HEIGHT, viewport.width, fmax (viewport.height - HEAD_HEIGHT, 1)};
  chart->extent = listing->n_rows * height;
  chart->viewport.top = CLAMP (viewport.top, 0, fmax (chart->extent - chart->body.height, 0));

  /* With one more on either side, for the keyboard to move to. */
  double top = chart->viewport.top;
  guint end = (guint) fmin (ceil ((top + chart->body.height) / height) + 1, listing->n_rows);
  for (guint row = (guint) fmax (floor (top / height) - 1, 0); row < end; row++)
    hv_chart_add_item (chart, (HvRect){0, HEAD_HEIGHT + row * height - top, viewport.width, height}, row);
  g_string_printf (chart->summary, "%s; %s", listing->heading->str, listing->subheading->str);
  return chart;
}

HvListing *
hv_listing_chart_get_listing (const HvChart *chart)
{
  return ((const ListingChart *) chart)->listing;
}
