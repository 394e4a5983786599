/* A counter on all locations, as a heat map. Where several share a row of pixels, the highest shows. */
#include "views/strips/counters.h"

#include "views/chart/chart.h"
#include "views/chart/heat-scale.h"
#include "views/timeline/pixels.h"
#include "views/timeline/strip-wire.h"

#include <math.h>

#define HEAD_HEIGHT 34
#define PADDING 4
#define MAX_ROW_HEIGHT 48
#define MIN_SPACED_HEIGHT 6
#define LABEL_HEIGHT 13
#define LEGEND_WIDTH 260
#define N_SHADES 256

typedef struct {
  HvStrip strip;
  HvCounterChoice choice;
  GArray *locations; /* by rank, with the sensors last */
  HvRect plot;
  guint n_rows, n_bins;
  double *values;       /* row after row */
  HvLocationId *owners; /* of each value */
  HvHeatScale scale;
} Map;

static int
compare_locations (gconstpointer a, gconstpointer b, gpointer data)
{
  const HvLocation *left = (const HvLocation *) data + *(const HvLocationId *) a;
  const HvLocation *right = (const HvLocation *) data + *(const HvLocationId *) b;
  int by_kind = (left->kind == HV_LOCATION_SENSOR) - (right->kind == HV_LOCATION_SENSOR);

  return by_kind != 0 ? by_kind : (left->rank > right->rank) - (left->rank < right->rank);
}

/* An index of `locations`. */
static guint
get_first_of_row (const Map *self, guint row)
{
  return (guint) ((guint64) row * self->locations->len / self->n_rows);
}

static gboolean
read_row (Map *self, guint row, HvCurvePoint *points, GCancellable *cancellable, GError **error)
{
  double *values = self->values + (gsize) row * self->n_bins;
  HvLocationId *owners = self->owners + (gsize) row * self->n_bins;
  guint first = get_first_of_row (self, row);
  guint end = self->strip.is_draft ? first + 1 : get_first_of_row (self, row + 1);

  for (guint i = first; i < end; i++) {
    HvLocationId location = g_array_index (self->locations, HvLocationId, i);

    if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
        !hv_counter_choice_sample (&self->choice, &self->strip, location, points, error))
      return FALSE;
    for (guint bin = 0; bin < self->n_bins; bin++)
      if (i == first || isnan (values[bin]) || points[bin].mean > values[bin]) {
        values[bin] = points[bin].mean;
        owners[bin] = location;
      }
  }
  for (guint bin = 0; bin < self->n_bins; bin++)
    hv_heat_scale_add (&self->scale, values[bin]);
  return TRUE;
}

/* For the choice. */
static void
lay_out (Map *self)
{
  const HvStrip *strip = &self->strip;
  HvRect all = hv_strip_question_get_plot (&strip->question);
  guint n = self->choice.locations->n;
  self->locations =
      g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (HvLocationId)), self->choice.locations->ids, n);
  g_array_sort_with_data (self->locations, compare_locations,
                          (gpointer) hv_db_get_locations (strip->question.db, NULL));
  self->plot = (HvRect){all.x, HEAD_HEIGHT, all.width,
                        CLAMP (all.height - HEAD_HEIGHT - PADDING, 1, (double) n * MAX_ROW_HEIGHT)};
  self->n_rows = MIN (n, (guint) self->plot.height);
  self->n_bins = hv_strip_get_bins (strip).n;
  self->values = g_new0 (double, (gsize) self->n_rows * self->n_bins);
  self->owners = g_new0 (HvLocationId, (gsize) self->n_rows * self->n_bins);
  self->scale = hv_heat_scale (FALSE);
}

static gboolean
answer (HvStrip *strip, GCancellable *cancellable, GError **error)
{
  Map *self = (Map *) strip;

  if (!hv_counter_choice_init (&self->choice, &strip->question, error))
    return FALSE;
  lay_out (self);

  guint n = self->locations->len;
  strip->is_draft = strip->question.in_haste && self->n_rows < n;

  g_autofree HvCurvePoint *points = g_new (HvCurvePoint, self->n_bins);
  for (guint row = 0; row < self->n_rows; row++)
    if (!read_row (self, row, points, cancellable, error))
      return FALSE;
  hv_chart_append_name (strip->summary, self->choice.title);
  g_string_append_printf (strip->summary, " on %u location%s", n, n == 1 ? "" : "s");
  if (!hv_heat_scale_is_empty (&self->scale))
    g_string_append_printf (strip->summary, ", from %s to %s",
                            hv_format_value (self->scale.min, self->choice.unit).text,
                            hv_format_value (self->scale.max, self->choice.unit).text);
  return TRUE;
}

/* Each step's bins get their highest value, as the locations of a row do. */
static void
wire_row (HvWire *wire, Map *self, guint row, guint thinning)
{
  guint step = hv_thinning_get_step (thinning), n = (self->n_bins + step - 1) / step;
  double *values = self->values + (gsize) row * self->n_bins;
  HvLocationId *owners = self->owners + (gsize) row * self->n_bins;
  g_autofree double *highest = g_new0 (double, n);
  g_autofree HvLocationId *whose = g_new0 (HvLocationId, n);

  for (guint bin = 0; bin < self->n_bins; bin++)
    if (bin % step == 0 || isnan (highest[bin / step]) || values[bin] > highest[bin / step]) {
      highest[bin / step] = values[bin];
      whose[bin / step] = owners[bin];
    }
  hv_wire_curve (wire, highest, n, 1, MIN (thinning, 2));
  hv_wire_steps (wire, whose, n, hv_wire_count_ids (wire, HV_ID_LOCATION));
  for (guint bin = 0; bin < self->n_bins && hv_wire_has_read (wire); bin++) {
    values[bin] = highest[bin / step];
    owners[bin] = whose[bin / step];
    hv_heat_scale_add (&self->scale, values[bin]);
  }
}

static void
wire_answer (HvStrip *strip, HvWire *wire)
{
  Map *self = (Map *) strip;
  guint thinning = hv_wire_thinning (wire, HV_MAP_BUDGET);

  hv_wire_counter_choice (wire, &self->choice);
  if (hv_wire_has_read (wire))
    lay_out (self);
  for (guint row = 0; row < self->n_rows; row++)
    wire_row (wire, self, row, thinning);
}

/* From the top of the plot. */
static guint
get_row_top (const Map *self, guint row)
{
  return (row * (guint) self->plot.height + self->n_rows - 1) / self->n_rows;
}

static void
draw_cells (const Map *self, HvCanvas *canvas)
{
  HvPixelBuffer buffer = hv_pixel_buffer_begin (self->plot);
  gsize width = (gsize) self->plot.width;
  guint gap = self->plot.height / self->n_rows >= MIN_SPACED_HEIGHT;
  guint32 shades[N_SHADES], nothing = hv_color_to_pixel (canvas->theme->surface);

  for (guint i = 0; i < N_SHADES; i++)
    shades[i] = hv_color_to_pixel (hv_heat_scale_color (canvas->theme, i / (N_SHADES - 1.0)));
  for (guint row = 0; row < self->n_rows; row++) {
    guint32 *line = buffer.pixels + get_row_top (self, row) * width;

    for (gsize column = 0; column < width; column++) {
      double value = self->values[(gsize) row * self->n_bins + column * self->n_bins / width];
      double fraction = hv_heat_scale_fraction (&self->scale, value);

      line[column] =
          isfinite (value) && isfinite (fraction) ? shades[(guint) (fraction * (N_SHADES - 1))] : nothing;
    }
    for (guint y = get_row_top (self, row) + 1; y < get_row_top (self, row + 1) - gap; y++)
      memcpy (buffer.pixels + y * width, line, width * sizeof *line);
  }
  hv_pixel_buffer_finish (&buffer, canvas);
}

static void
draw_labels (const Map *self, HvCanvas *canvas)
{
  guint stride = 1;

  while (stride * self->plot.height / self->n_rows < LABEL_HEIGHT)
    stride *= 2;
  for (guint row = 0; row < self->n_rows; row += stride) {
    g_autofree char *name = hv_counter_dup_location_name (
        &self->choice, self->strip.question.db,
        g_array_index (self->locations, HvLocationId, get_first_of_row (self, row)));
    HvRect box = {8, self->plot.y + get_row_top (self, row), self->plot.x - 12,
                  self->plot.height / self->n_rows};

    hv_canvas_text (canvas, box, name, HV_TEXT_SMALL, canvas->theme->dim_text);
  }
}

static void
draw (const HvStrip *strip, HvCanvas *canvas)
{
  const Map *self = (const Map *) strip;
  double legend_width = fmin (LEGEND_WIDTH, floor (self->plot.width / 2));
  double legend_x = self->plot.x + self->plot.width - legend_width;
  g_autofree char *caption = g_strconcat (
      self->choice.title, self->n_rows < self->locations->len ? ", the highest in each row" : "", NULL);

  hv_canvas_text (canvas, (HvRect){self->plot.x, 0, legend_x - self->plot.x - 8, HEAD_HEIGHT}, caption,
                  HV_TEXT_SMALL, canvas->theme->text);
  hv_heat_scale_draw (&self->scale, canvas, (HvRect){legend_x, 4, legend_width, HV_HEAT_LEGEND_HEIGHT},
                      self->choice.unit);
  draw_labels (self, canvas);
  draw_cells (self, canvas);
  if (hv_heat_scale_is_empty (&self->scale))
    hv_canvas_text (canvas, self->plot, "No readings in this range", HV_TEXT_CENTER, canvas->theme->dim_text);
}

/* An index of `values`, or -1. */
static gssize
find_cell (const Map *self, double x, double y)
{
  if (!hv_rect_contains (self->plot, x, y))
    return -1;

  gssize row = (guint) (y - self->plot.y) * self->n_rows / (guint) self->plot.height;
  return row * self->n_bins + hv_strip_get_bin (&self->strip, hv_strip_get_column (&self->strip, x));
}

static void
describe (const HvStrip *strip, double x, double y, GString *text)
{
  const Map *self = (const Map *) strip;
  gssize cell = find_cell (self, x, y);

  if (cell < 0)
    return;

  g_autofree char *name =
      hv_counter_dup_location_name (&self->choice, strip->question.db, self->owners[cell]);
  hv_chart_append_name (text, self->choice.title);
  g_string_append (text, " on ");
  hv_chart_append_name (text, name);
  g_string_append_printf (text, "\n%s",
                          isnan (self->values[cell])
                              ? "No reading"
                              : hv_format_value (self->values[cell], self->choice.unit).text);
  hv_strip_append_time (strip, x, text);
}

static void
pick (const HvStrip *strip, double x, double y, HvPick *pick)
{
  const Map *self = (const Map *) strip;
  gssize cell = find_cell (self, x, y);

  if (cell >= 0)
    pick->location = self->owners[cell];
}

static void
clear (HvStrip *strip)
{
  Map *self = (Map *) strip;

  hv_counter_choice_clear (&self->choice);
  g_clear_pointer (&self->locations, g_array_unref);
  g_free (self->values);
  g_free (self->owners);
}

const HvStripKind hv_counter_map_strip = {
    .name = "counter-map",
    .title = "Counter heat map",
    .height = 170,
    .has_data = hv_counter_has_data,
    .options = HV_COUNTER_OPTIONS,
    .size = sizeof (Map),
    .answer = answer,
    .wire = wire_answer,
    .draw = draw,
    .describe = describe,
    .pick = pick,
    .clear = clear,
};
