#include "views/timeline/master.h"

#include "views/timeline/pixels.h"
#include "views/timeline/strip-wire.h"

#include <math.h>

#define MAX_LOCATIONS 32

typedef struct {
  HvStrip strip;
  guint32 n_groups;
  guint32 n_read;
  guint8 *counts; /* for each column and group, the locations in it */
} Overview;

/* A sample by the golden ratio, since an even stride could keep hitting the same thread of each rank. */
static HvLocationId
choose_location (const HvLocationSet *locations, guint32 index)
{
  double share = fmod (index * 0.6180339887, 1);

  return locations->ids[locations->n <= MAX_LOCATIONS ? index : (guint32) (share * locations->n)];
}

static void
prepare (Overview *self)
{
  const HvStripQuestion *question = &self->strip.question;

  self->n_groups = hv_grouping_get_n_groups (hv_coloring_get_grouping (question->coloring));
  self->n_read = MIN (question->locations->n, MAX_LOCATIONS);
  self->counts = g_new0 (guint8, (gsize) hv_strip_question_get_pixels (question).n * self->n_groups);
}

static gboolean
answer (HvStrip *strip, GCancellable *cancellable, GError **error)
{
  Overview *self = (Overview *) strip;
  const HvStripQuestion *question = &strip->question;
  HvPixels pixels = hv_strip_question_get_pixels (question);
  HvGrouping *grouping = hv_coloring_get_grouping (question->coloring);
  const guint32 *groups = hv_grouping_get_groups (grouping);
  const HvFunctionId *functions = hv_db_get_tree (question->db)->function;
  g_autofree HvContextId *contexts = g_new (HvContextId, pixels.n);

  prepare (self);
  for (guint32 i = 0; i < self->n_read; i++) {
    if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
        !hv_trace_sample_contexts (question->db, choose_location (question->locations, i), &pixels, contexts,
                                   error))
      return FALSE;
    for (gsize x = 0; x < pixels.n; x++)
      self->counts[x * self->n_groups + groups[functions[contexts[x]]]] += contexts[x] != HV_ROOT;
  }

  g_autofree char *range = hv_time_range_describe (question->range);
  g_string_printf (strip->summary, "The whole run: %s", range);
  return TRUE;
}

static void
wire_answer (HvStrip *strip, HvWire *wire)
{
  Overview *self = (Overview *) strip;

  if (hv_wire_is_reading (wire))
    prepare (self);
  for (gsize x = 0, n = hv_strip_question_get_pixels (&strip->question).n; x < n; x++)
    for (guint32 group = 0, left = self->n_read; group < self->n_groups; group++) {
      guint32 count = self->counts[x * self->n_groups + group];

      hv_wire_below (wire, &count, left + 1);
      self->counts[x * self->n_groups + group] = (guint8) count;
      left -= count;
    }
}

static void
draw (const HvStrip *strip, HvCanvas *canvas)
{
  const Overview *self = (const Overview *) strip;
  HvRect plot = hv_strip_question_get_plot (&strip->question);

  if (plot.height <= 8)
    return;

  HvPixelBuffer buffer = hv_pixel_buffer_begin (hv_rect_inset (plot, 0, 4));
  gsize width = (gsize) plot.width, height = (gsize) buffer.rect.height;
  guint32 idle = hv_color_to_pixel (canvas->theme->surface);
  for (gsize x = 0; x < width; x++) {
    gsize filled = 0, sum = 0;

    for (guint32 group = 0; group < self->n_groups; group++) {
      if (self->counts[x * self->n_groups + group] == 0)
        continue;

      guint32 color = hv_color_to_pixel (hv_coloring_get_group_color (strip->question.coloring, group));
      for (sum += self->counts[x * self->n_groups + group]; filled * self->n_read < sum * height; filled++)
        buffer.pixels[(height - 1 - filled) * width + x] = color;
    }
    for (; filled < height; filled++)
      buffer.pixels[(height - 1 - filled) * width + x] = idle;
  }
  hv_pixel_buffer_finish (&buffer, canvas);
  hv_canvas_text (canvas, (HvRect){8, 0, plot.x - 10, plot.height}, "Whole run", HV_TEXT_SMALL,
                  canvas->theme->dim_text);
}

static void
clear (HvStrip *strip)
{
  g_free (((Overview *) strip)->counts);
}

const HvStripKind hv_overview_strip = {
    .name = "overview",
    .title = "Overview of the run",
    .height = 34,
    .size = sizeof (Overview),
    .answer = answer,
    .wire = wire_answer,
    .draw = draw,
    .clear = clear,
};
