#include "views/timeline/overlay.h"

#include "analysis/trace/plan.h"
#include "db/trace/parallel.h"
#include "db/waits/spans.h"

#include <math.h>

/* A column of a band is a byte: how much of it is waiting, from 0 to N_SHADES; whether the path runs through
 * it; and above those, the pattern. */
#define N_SHADES 7
#define ON_PATH 8
#define PATTERN_SHIFT 4
/* Less than this share of a column is not shown. */
#define FAINTEST 0.01
/* With more jumps in sight, lines for them would hide the rows. */
#define MAX_JUMPS 200
/* A lower band is covered whole. */
#define MIN_SHARED_HEIGHT 9
/* Translucent white, which makes the calls pale so that the marks stand out. */
#define VEIL 0xa0a0a0a0

G_STATIC_ASSERT (HV_N_WAITS <= 1 << (8 - PATTERN_SHIFT));

static const HvColor path_color = HV_RGB (0x1464f0);

/* Patterns share a colour up to the next entry. */
static const struct {
  HvWait first;
  const char *title;
  HvColor color;
} families[] = {
    {HV_WAIT_LATE_SENDER, "Late sender", HV_RGB (0xe01b24)},
    {HV_WAIT_WRONG_ORDER, "Wrong order", HV_RGB (0xd6249f)},
    {HV_WAIT_LATE_RECEIVER, "Late receiver", HV_RGB (0xf57900)},
    {HV_WAIT_BARRIER, "Barrier, N x N", HV_RGB (0x8b3fc4)},
    {HV_WAIT_LATE_BROADCAST, "Other collective", HV_RGB (0x9c6230)},
    {HV_WAIT_OMP_BARRIER, "OpenMP barrier", HV_RGB (0x0a9a7e)},
};

static gboolean
is_on (const HvMaster *self)
{
  return self->strip.question.master.waits != 0 || self->strip.question.master.critical_path;
}

static guint
find_family (HvWait pattern)
{
  guint family = G_N_ELEMENTS (families) - 1;

  while (families[family].first > pattern)
    family--;
  return family;
}

guint32
hv_overlay_find_waits (const char *metric)
{
  guint32 mask = hv_wait_find (metric) < HV_N_WAITS ? hv_wait_get_mask (hv_wait_find (metric)) : 0;

  for (HvWait wait = 0; g_str_equal (metric, HV_METRIC_WAITING) && wait < HV_N_WAITS; wait++)
    mask |= (guint32) !hv_wait_get_pattern (wait)->is_completion << wait;
  return mask;
}

void
hv_overlay_add_key (GArray *entries, HvDb *db, const HvMasterOptions *options)
{
  const HvMetric *metrics = hv_db_get_metrics (db, NULL);
  guint listed = 0;

  for (HvWait wait = 0; wait < HV_N_WAITS; wait++) {
    HvMetricId id = hv_plan_find_metric (db, wait);
    guint family = find_family (wait);

    if (!(options->waits >> wait & 1) || id == HV_NONE || metrics[id].empty || (listed >> family & 1))
      continue;
    listed |= 1U << family;
    g_array_append_vals (
        entries, &(HvKeyEntry){families[family].title, HV_NONE, families[family].color, .is_overlay = TRUE},
        1);
  }
  if (options->critical_path)
    g_array_append_vals (entries, &(HvKeyEntry){"Critical path", HV_NONE, path_color, .is_overlay = TRUE}, 1);
}

typedef struct {
  float sum, most;
  guint8 pattern;
} Column;

static gboolean
add_location (const HvMaster *self, HvBand *band, HvLocationId location, Column *columns, GError **error)
{
  const HvStripQuestion *question = &self->strip.question;
  g_autofree HvSpanPixel *pixels = g_new0 (HvSpanPixel, self->pixels.n);

  if (question->master.waits != 0 && !hv_spans_sample (question->db, HV_SPANS_WAITS, location,
                                                       question->master.waits, &self->pixels, pixels, error))
    return FALSE;
  for (guint x = 0; x < self->pixels.n; x++) {
    columns[x].sum += pixels[x].share;
    if (pixels[x].share > columns[x].most)
      columns[x] = (Column){columns[x].sum, pixels[x].share, pixels[x].pattern};
  }
  if (!question->master.critical_path)
    return TRUE;
  if (!hv_spans_sample (question->db, HV_SPANS_PATH, location, 1, &self->pixels, pixels, error))
    return FALSE;
  for (guint x = 0; x < self->pixels.n; x++)
    band->overlay[x] |= pixels[x].share > FAINTEST ? ON_PATH : 0;
  return TRUE;
}

static gboolean
read_band (gsize index, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
  const HvMaster *self = data;
  HvBand *band = &g_array_index (self->bands, HvBand, index);
  g_autofree Column *columns = g_new0 (Column, self->pixels.n);
  guint n = 0;

  band->overlay = g_new0 (guint8, self->pixels.n);
  for (guint32 i = band->first; i < band->end; i += hv_master_get_stride (self, band), n++)
    if (!add_location (self, band, self->layout.lanes->locations[i], columns, error))
      return FALSE;
  for (guint x = 0; x < self->pixels.n; x++) {
    double share = (double) columns[x].sum / n;

    if (share > FAINTEST)
      band->overlay[x] |= (guint8) (columns[x].pattern << PATTERN_SHIFT |
                                    CLAMP ((int) lround (share * N_SHADES), 1, N_SHADES));
  }
  return TRUE;
}

gboolean
hv_overlay_read (HvMaster *self, GCancellable *cancellable, GError **error)
{
  return !is_on (self) || hv_trace_parallel (self->bands->len, read_band, self, cancellable, error);
}

/* As runs of equal columns, of which only every `step`-th is looked at. */
static void
wire_columns (HvWire *wire, guint8 *columns, guint n, guint step)
{
  gboolean reads = hv_wire_is_reading (wire);

  for (guint x = 0; x < n && hv_wire_require (wire, TRUE);) {
    guint32 value = columns[x], more = 0;

    while (!reads && x + (more + 1) * step < n && columns[x + (more + 1) * step] == value)
      more++;
    hv_wire_below (wire, &value, HV_N_WAITS << PATTERN_SHIFT);
    hv_wire_below (wire, &more, n);

    guint length = (guint) MIN (((guint64) more + 1) * step, n - x);
    if (reads)
      memset (columns + x, (int) value, length);
    x += length;
  }
}

void
hv_overlay_wire (HvMaster *self, HvWire *wire, guint thinning)
{
  for (guint i = 0; is_on (self) && i < self->bands->len; i++) {
    HvBand *band = &g_array_index (self->bands, HvBand, i);

    if (hv_wire_is_reading (wire))
      band->overlay = g_new0 (guint8, self->pixels.n);
    wire_columns (wire, band->overlay, self->pixels.n, MAX (thinning, 1));
  }
}

/* Waits take the foot of a band and the path its head, which leaves the names of calls clear. */
static HvRect
get_stripe (const HvMaster *self, const HvBand *band, gboolean is_path)
{
  HvRect rect = hv_master_get_band_rect (self, band);
  double height = rect.height < MIN_SHARED_HEIGHT ? rect.height : round (rect.height * (is_path ? 0.2 : 0.3));

  return (HvRect){rect.x, is_path ? rect.y : rect.y + rect.height - height, rect.width, height};
}

static guint32
get_pixel (guint8 column, gboolean is_path)
{
  if (is_path)
    return column & ON_PATH ? hv_color_to_pixel (path_color) : 0;
  if ((column & N_SHADES) == 0)
    return 0;

  guint32 color = hv_color_to_pixel (families[find_family (column >> PATTERN_SHIFT)].color);
  return hv_pixel_blend (color, 0xffffffff, 200 * (guint32) (N_SHADES - (column & N_SHADES)) / N_SHADES);
}

typedef enum {
  LAYER_VEIL,
  LAYER_WAITS,
  LAYER_PATH,
} Layer;

static void
paint_stripe (const HvMaster *self, const HvBand *band, Layer layer, const HvPixelBuffer *buffer)
{
  HvRect stripe = layer == LAYER_VEIL ? hv_master_get_band_rect (self, band)
                                      : get_stripe (self, band, layer == LAYER_PATH);
  int first = (int) fmax (stripe.y, hv_master_get_ceiling (self, band));
  int end = (int) fmin (stripe.y + stripe.height, buffer->rect.height);

  for (guint x = 0; x < self->pixels.n; x++) {
    guint32 pixel = layer != LAYER_VEIL          ? get_pixel (band->overlay[x], layer == LAYER_PATH)
                    : band->frames[x] != HV_ROOT ? VEIL
                                                 : 0;

    for (int y = first; pixel != 0 && y < end; y++)
      buffer->pixels[(gsize) y * self->pixels.n + x] = pixel;
  }
}

/* A line from the band that the path leaves to the one that it enters, in each column where both happen. */
static void
draw_jumps (const HvMaster *self, HvCanvas *canvas)
{
  g_autoptr (GArray) jumps = g_array_new (FALSE, FALSE, sizeof (HvRect));

  for (guint x = 1; x < self->pixels.n && jumps->len <= MAX_JUMPS; x++) {
    double top = G_MAXINT, bottom = -G_MAXINT;
    gboolean enters = FALSE;

    for (guint i = 0; i < self->bands->len; i++) {
      const HvBand *band = hv_master_get_band (self, i);

      if (!((band->overlay[x] | band->overlay[x - 1]) & ON_PATH))
        continue;

      HvRect stripe = get_stripe (self, band, TRUE);
      enters |= !(band->overlay[x - 1] & ON_PATH);
      top = fmin (top, stripe.y);
      bottom = fmax (bottom, stripe.y + stripe.height);
    }
    if (enters)
      g_array_append_vals (jumps, &(HvRect){self->strip.question.label_width + x, top, 1, bottom - top}, 1);
  }
  for (guint i = 0; jumps->len <= MAX_JUMPS && i < jumps->len; i++)
    hv_canvas_fill (canvas, g_array_index (jumps, HvRect, i), path_color);
}

void
hv_overlay_draw (const HvMaster *self, HvCanvas *canvas)
{
  if (!is_on (self))
    return;

  HvPixelBuffer buffer = hv_pixel_buffer_begin (hv_strip_question_get_plot (&self->strip.question));
  /* A search has made the calls grey already, and a veil would hide what it found. */
  Layer first = hv_coloring_get_found (self->strip.question.coloring) != NULL ? LAYER_WAITS : LAYER_VEIL;
  for (guint i = 0; i < self->bands->len; i++)
    for (Layer layer = first; layer <= LAYER_PATH; layer++)
      paint_stripe (self, hv_master_get_band (self, i), layer, &buffer);
  hv_pixel_buffer_finish (&buffer, canvas);
  draw_jumps (self, canvas);
}

void
hv_overlay_describe (const HvBand *band, guint column, GString *text)
{
  guint8 value = band->overlay != NULL ? band->overlay[column] : 0;

  if (value & N_SHADES)
    g_string_append_printf (text, "\n%s", hv_wait_get_pattern (value >> PATTERN_SHIFT)->title);
  if (value & ON_PATH)
    g_string_append (text, "\nOn the critical path");
}
