#include "views/matrix/matrix-chart.h"

#include "base/error.h"
#include "remote/queries.h"
#include "views/chart/heat-scale.h"

#include <math.h>

#define HEAD_HEIGHT 84
#define MIN_CELL 4
#define MAX_CELL 120
#define MAX_CELLS 256
#define MIN_SPACED_CELL 8
#define MAX_LEGEND_WIDTH 420
#define MAX_LABEL_LENGTH 16
#define CHARACTER_WIDTH 7

/* What was read, which charts of other colours and sizes share. */
typedef struct {
  HvProfile *profile;
  HvPartyChoice level;
  HvMatrix *matrix;
} Figures;

typedef struct {
  HvChart chart;
  Figures *figures;
  const HvMatrix *matrix;
  HvMatrixOptions options;
  HvHeatScale scale;
  double label_width;
  GString *heading, *subheading;
} MatrixChart;

static void
figures_clear (gpointer data)
{
  Figures *self = data;

  hv_profile_unref (self->profile);
  hv_matrix_free (self->matrix);
}

/* --- Geometry --- */

static double
get_edge (double start, double length, guint32 n, guint32 index)
{
  return start + round (length * index / n);
}

static HvRect
get_cells_rect (const MatrixChart *self, guint32 row, guint32 end_row, guint32 column, guint32 end_column)
{
  HvRect body = self->chart.body;
  guint32 n_rows = self->matrix->senders.n_cells, n_columns = self->matrix->receivers.n_cells;
  double x = get_edge (body.x, body.width, n_columns, column),
         y = get_edge (body.y, body.height, n_rows, row);

  return (HvRect){x, y, get_edge (body.x, body.width, n_columns, end_column) - x,
                  get_edge (body.y, body.height, n_rows, end_row) - y};
}

static HvPartySpan
get_span (const HvMatrixSide *side, guint32 a, guint32 b)
{
  HvPartySpan low, high;

  hv_matrix_side_get_span (side, MIN (a, b), &low.first, &low.end);
  hv_matrix_side_get_span (side, MAX (a, b), &high.first, &high.end);
  return (HvPartySpan){low.first, high.end};
}

/* The cells that have some of the parties; FALSE when there are none. */
static gboolean
find_cells (const HvMatrixSide *side, HvPartySpan span, guint32 *first, guint32 *end)
{
  if (span.end <= side->first || span.first >= side->end)
    return FALSE;
  *first = (MAX (span.first, side->first) - side->first) / side->step;
  *end = (MIN (span.end, side->end) - 1 - side->first) / side->step + 1;
  return TRUE;
}

HvMatrixBlock
hv_matrix_chart_get_block (const HvChart *chart, guint from, guint to)
{
  const HvMatrix *matrix = hv_matrix_chart_get_matrix (chart);
  guint32 n = matrix->receivers.n_cells;

  return (HvMatrixBlock){get_span (&matrix->senders, from / n, to / n),
                         get_span (&matrix->receivers, from % n, to % n)};
}

/* --- Words --- */

static void
append_span (const MatrixChart *self, HvParties *parties, HvPartySpan span, GString *text)
{
  g_autofree char *first = hv_parties_dup_name (parties, span.first);
  g_autofree char *last = hv_parties_dup_name (parties, span.end - 1);
  gboolean several = span.end - span.first > 1;

  g_string_append_printf (text, "%s%s ", hv_party_choice_get_noun (self->options.level), several ? "s" : "");
  hv_chart_append_name (text, first);
  if (several) {
    g_string_append (text, "–");
    hv_chart_append_name (text, last);
  }
}

char *
hv_matrix_chart_describe_block (const HvChart *chart, HvMatrixBlock block)
{
  const MatrixChart *self = (const MatrixChart *) chart;
  GString *text = g_string_new ("from ");

  append_span (self, self->matrix->senders.parties, block.senders, text);
  g_string_append (text, " to ");
  append_span (self, self->matrix->receivers.parties, block.receivers, text);
  return g_string_free (text, FALSE);
}

static void
describe (const HvChart *chart, guint item, GString *text)
{
  const HvMatrix *matrix = hv_matrix_chart_get_matrix (chart);
  const HvFlow *flow =
      hv_matrix_find (matrix, item / matrix->receivers.n_cells, item % matrix->receivers.n_cells);
  g_autofree char *pair =
      hv_matrix_chart_describe_block (chart, hv_matrix_chart_get_block (chart, item, item));

  pair[0] = g_ascii_toupper (pair[0]);
  g_string_append (text, pair);
  if (flow != NULL)
    hv_flow_describe (flow, text);
  else
    g_string_append (text, "\nNo messages");
}

static void
write_head (MatrixChart *self)
{
  const HvMatrix *matrix = self->matrix;
  const char *noun = hv_party_choice_get_noun (self->options.level);

  g_string_printf (self->heading, "%s by pair of %ss", hv_flow_figures[self->options.figure].title, noun);
  hv_flow_append_totals (&matrix->total, self->subheading);
  if (hv_matrix_block_is_set (self->options.zoom)) {
    HvMatrixBlock shown = hv_matrix_chart_get_block (&self->chart, 0, self->chart.items->len - 1);
    g_autofree char *pair = hv_matrix_chart_describe_block (&self->chart, shown);

    g_string_append_printf (self->subheading, ", %s", pair);
  }
  hv_append_scope (self->subheading, self->figures->profile);
  if (matrix->elsewhere.count > 0)
    g_string_append_printf (self->subheading, "; %" G_GINT64_FORMAT " more to others",
                            matrix->elsewhere.count);
  if (matrix->senders.step > 1 || matrix->receivers.step > 1)
    g_string_append_printf (self->subheading, "; a cell has %u × %u %ss", matrix->senders.step,
                            matrix->receivers.step, noun);
  g_string_printf (self->chart.summary, "%s; %s", self->heading->str, self->subheading->str);
}

/* --- Drawing --- */

/* How many cells apart labels are: the least power of two that leaves each its room. */
static guint32
choose_stride (double cell, double room)
{
  guint32 stride = 1;

  while (stride < MAX_CELLS && stride * cell < room)
    stride *= 2;
  return stride;
}

static char *
dup_label (const HvMatrixSide *side, guint32 cell)
{
  return hv_parties_dup_name (side->parties, get_span (side, cell, cell).first);
}

static void
draw_labels (const MatrixChart *self, HvCanvas *canvas)
{
  const HvMatrixSide *senders = &self->matrix->senders, *receivers = &self->matrix->receivers;
  HvRect body = self->chart.body;
  HvColor color = canvas->theme->dim_text;
  guint32 stride = choose_stride (body.height / senders->n_cells, HV_LINE_HEIGHT);

  for (guint32 i = 0; i < senders->n_cells; i += stride) {
    g_autofree char *label = dup_label (senders, i);
    HvRect cell = get_cells_rect (self, i, i + 1, 0, 1);

    hv_canvas_text (canvas, (HvRect){body.x - self->label_width - 5, cell.y, self->label_width, cell.height},
                    label, HV_TEXT_SMALL | HV_TEXT_RIGHT, color);
  }
  stride = choose_stride (body.width / receivers->n_cells, self->label_width + 3);
  for (guint32 i = 0; i < receivers->n_cells; i += stride) {
    g_autofree char *label = dup_label (receivers, i);
    HvRect cell = get_cells_rect (self, 0, 1, i, i + 1);
    double middle = cell.x + cell.width / 2;

    if (middle + self->label_width / 2 <= self->chart.viewport.width)
      hv_canvas_text (
          canvas, (HvRect){middle - self->label_width / 2, body.y - 19, self->label_width, HV_LINE_HEIGHT},
          label, HV_TEXT_SMALL | HV_TEXT_CENTER, color);
    if (stride > 1)
      hv_canvas_vline (canvas, middle, body.y - 4, body.y - 1, canvas->theme->line);
  }
}

static void
draw_titles (const MatrixChart *self, HvCanvas *canvas)
{
  const HvTheme *theme = canvas->theme;
  HvRect body = self->chart.body;
  HvRect line = {HV_CHART_MARGIN, 7, self->chart.viewport.width - 2 * HV_CHART_MARGIN, HV_LINE_HEIGHT};

  hv_canvas_text (canvas, line, self->heading->str, HV_TEXT_BOLD, theme->text);
  line.y += HV_LINE_HEIGHT + 1;
  hv_canvas_text (canvas, line, self->subheading->str, HV_TEXT_SMALL, theme->dim_text);
  hv_canvas_text (canvas, (HvRect){body.x, body.y - 37, body.width, HV_LINE_HEIGHT}, "Receiver",
                  HV_TEXT_SMALL | HV_TEXT_CENTER, theme->dim_text);
  cairo_save (canvas->cr);
  cairo_translate (canvas->cr, body.x - self->label_width - 8 - HV_LINE_HEIGHT, body.y + body.height);
  cairo_rotate (canvas->cr, -G_PI / 2);
  hv_canvas_text (canvas, (HvRect){0, 0, body.height, HV_LINE_HEIGHT}, "Sender",
                  HV_TEXT_SMALL | HV_TEXT_CENTER, theme->dim_text);
  cairo_restore (canvas->cr);
}

static void
draw_cell (const MatrixChart *self, HvCanvas *canvas, const HvMatrixCell *cell)
{
  HvRect rect = get_cells_rect (self, cell->row, cell->row + 1, cell->column, cell->column + 1);
  double value = hv_flow_get (&cell->flow, self->options.figure);
  /* Messages that were never received have no time. */
  HvColor color = isfinite (value)
                      ? hv_heat_scale_color (canvas->theme, hv_heat_scale_fraction (&self->scale, value))
                      : canvas->theme->line;

  hv_canvas_fill (canvas, rect, color);
  if (rect.height < HV_LINE_HEIGHT || rect.width < 30)
    return;

  HvNumberText text = hv_flow_format (&cell->flow, self->options.figure);
  if (hv_canvas_measure (canvas, text.text, HV_TEXT_SMALL) + 4 <= rect.width)
    hv_canvas_text (canvas, rect, text.text, HV_TEXT_SMALL | HV_TEXT_CENTER, hv_color_text_on (color));
}

static void
draw_gaps (const MatrixChart *self, HvCanvas *canvas)
{
  HvRect body = self->chart.body;
  guint32 n_rows = self->matrix->senders.n_cells, n_columns = self->matrix->receivers.n_cells;

  for (guint32 i = 1; i < n_rows && body.height / n_rows >= MIN_SPACED_CELL; i++)
    hv_canvas_hline (canvas, body.x, body.x + body.width, get_edge (body.y, body.height, n_rows, i),
                     canvas->theme->background);
  for (guint32 i = 1; i < n_columns && body.width / n_columns >= MIN_SPACED_CELL; i++)
    hv_canvas_vline (canvas, get_edge (body.x, body.width, n_columns, i), body.y, body.y + body.height,
                     canvas->theme->background);
}

static void
draw_selection (const MatrixChart *self, HvCanvas *canvas)
{
  guint32 row, end_row, column, end_column;

  if (find_cells (&self->matrix->senders, self->options.selected.senders, &row, &end_row) &&
      find_cells (&self->matrix->receivers, self->options.selected.receivers, &column, &end_column))
    hv_canvas_outline (canvas,
                       hv_rect_inset (get_cells_rect (self, row, end_row, column, end_column), -2, -2), 2, 3,
                       canvas->theme->accent);
}

static void
draw (const HvChart *chart, HvCanvas *canvas)
{
  const MatrixChart *self = (const MatrixChart *) chart;
  HvRect body = chart->body;
  double legend_width = CLAMP (body.width, 160, MAX_LEGEND_WIDTH);

  draw_titles (self, canvas);
  draw_labels (self, canvas);
  hv_canvas_fill (canvas, body, canvas->theme->surface);
  for (gsize i = 0; i < self->matrix->n_cells; i++)
    draw_cell (self, canvas, &self->matrix->cells[i]);
  draw_gaps (self, canvas);
  draw_selection (self, canvas);
  hv_heat_scale_draw (&self->scale, canvas,
                      (HvRect){round (body.x + (body.width - legend_width) / 2), body.y + body.height + 12,
                               legend_width, HV_HEAT_LEGEND_HEIGHT},
                      hv_flow_figures[self->options.figure].unit);
}

/* --- Reading --- */

static void
clear (HvChart *chart)
{
  MatrixChart *self = (MatrixChart *) chart;

  if (self->figures != NULL)
    g_atomic_rc_box_release_full (self->figures, figures_clear);
  g_string_free (self->heading, TRUE);
  g_string_free (self->subheading, TRUE);
}

static double
measure_labels (HvParties *parties)
{
  guint32 n = hv_parties_get_n (parties);
  glong longest = 1;

  /* From the last, which has the longest number. */
  for (guint32 i = 0; i < n; i += n / MAX_CELLS + 1) {
    g_autofree char *name = hv_parties_dup_name (parties, n - 1 - i);

    longest = MAX (longest, g_utf8_strlen (name, -1));
  }
  return CHARACTER_WIDTH * (double) MIN (longest, MAX_LABEL_LENGTH) + 2;
}

static HvMatrixSide
make_side (HvParties *parties, HvPartySpan zoom, double length)
{
  gboolean zooms = zoom.first < MIN (zoom.end, hv_parties_get_n (parties));
  HvMatrixSide side = hv_matrix_side (parties, zooms ? zoom.first : 0, zooms ? zoom.end : HV_NONE,
                                      (guint32) CLAMP (length / MIN_CELL, 1, MAX_CELLS));

  /* Ranks tend to talk in powers of two, and any other step would lay a false pattern over theirs. */
  if (side.step > 2 && side.step <= G_MAXINT32) {
    side.step = 1U << g_bit_storage (side.step - 1);
    side.n_cells = (side.end - side.first - 1) / side.step + 1;
  }
  return side;
}

static gboolean
is_same_side (const HvMatrixSide *a, const HvMatrixSide *b)
{
  return a->parties == b->parties && a->first == b->first && a->end == b->end && a->step == b->step;
}

static Figures *
get_earlier_figures (HvProfile *profile, const HvMatrixOptions *options)
{
  Figures *figures = options->earlier != NULL ? ((MatrixChart *) options->earlier)->figures : NULL;

  return figures != NULL && figures->profile == profile && figures->level == options->level ? figures : NULL;
}

static Figures *
read_figures (HvProfile *profile, const HvMatrixOptions *options, HvParties *from, HvParties *to, HvRect room,
              GCancellable *cancellable, GError **error)
{
  Figures *earlier = get_earlier_figures (profile, options);
  double side = fmin (room.width, room.height);
  HvMatrixSide senders = make_side (from, options->zoom.senders, side);
  HvMatrixSide receivers = make_side (to, options->zoom.receivers, side);

  if (earlier != NULL && is_same_side (&earlier->matrix->senders, &senders) &&
      is_same_side (&earlier->matrix->receivers, &receivers))
    return g_atomic_rc_box_acquire (earlier);

  HvMatrix *matrix = hv_fetch_matrix (hv_profile_get_db (profile), hv_profile_get_range (profile), &senders,
                                      &receivers, cancellable, error);
  if (matrix == NULL)
    return NULL;

  Figures *figures = g_atomic_rc_box_new (Figures);
  *figures = (Figures){hv_profile_ref (profile), options->level, matrix};
  return figures;
}

/* Cells are square when both sides have as many. */
static void
place_cells (MatrixChart *self, HvRect room)
{
  guint32 n_rows = self->matrix->senders.n_cells, n_columns = self->matrix->receivers.n_cells;
  double side = floor (fmin (room.width, room.height));
  double width = fmin (side, (double) n_columns * MAX_CELL), height = fmin (side, (double) n_rows * MAX_CELL);

  self->chart.body = (HvRect){room.x + floor ((room.width - width) / 2), room.y, width, height};
  for (guint32 row = 0; row < n_rows; row++)
    for (guint32 column = 0; column < n_columns; column++)
      hv_chart_add_item (&self->chart, get_cells_rect (self, row, row + 1, column, column + 1),
                         (guint64) get_span (&self->matrix->senders, row, row).first << 32 |
                             get_span (&self->matrix->receivers, column, column).first);
}

HvChart *
hv_matrix_chart_new (HvProfile *profile, const HvMatrixOptions *options, HvViewport viewport,
                     GCancellable *cancellable, GError **error)
{
  static const HvChartKind kind = {sizeof (MatrixChart), draw, describe, clear};
  HvDb *db = hv_profile_get_db (profile);
  Figures *earlier = get_earlier_figures (profile, options);

  if (!hv_require_messages (db, error))
    return NULL;

  HvPartyLevel level = hv_party_choice_get_level (options->level);
  g_autoptr (HvParties) from = earlier != NULL
                                   ? hv_parties_ref (earlier->matrix->senders.parties)
                                   : hv_parties_new (db, hv_get_message_locations (profile), level);
  g_autoptr (HvParties) to = earlier != NULL ? hv_parties_ref (earlier->matrix->receivers.parties)
                                             : hv_parties_new (db, NULL, level);
  if (hv_parties_get_n (from) == 0) {
    hv_fail (error, HV_ERROR_INVALID, "none of the chosen locations can send messages");
    return NULL;
  }

  g_autoptr (HvChart) chart = hv_chart_new (&kind, viewport);
  MatrixChart *self = (MatrixChart *) chart;
  self->heading = g_string_new (NULL);
  self->subheading = g_string_new (NULL);
  self->options = *options;
  self->options.earlier = NULL;
  self->label_width = measure_labels (to);

  double left = HV_CHART_MARGIN + HV_LINE_HEIGHT + 8 + self->label_width;
  HvRect room = {left, HEAD_HEIGHT, fmax (viewport.width - left - 2 * HV_CHART_MARGIN, MIN_CELL),
                 fmax (viewport.height - HEAD_HEIGHT - HV_HEAT_LEGEND_HEIGHT - 20, MIN_CELL)};
  self->figures = read_figures (profile, options, from, to, room, cancellable, error);
  if (self->figures == NULL)
    return NULL;
  self->matrix = self->figures->matrix;
  self->scale = hv_heat_scale (options->logarithmic);
  for (gsize i = 0; i < self->matrix->n_cells; i++)
    hv_heat_scale_add (&self->scale, hv_flow_get (&self->matrix->cells[i].flow, options->figure));
  place_cells (self, room);
  write_head (self);
  return g_steal_pointer (&chart);
}

const HvMatrix *
hv_matrix_chart_get_matrix (const HvChart *chart)
{
  return ((const MatrixChart *) chart)->matrix;
}
