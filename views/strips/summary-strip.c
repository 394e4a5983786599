#include "views/strips/strips.h"

#include "base/error.h"
#include "db/trace/activity.h"
#include "db/trace/parallel.h"
#include "views/chart/axis.h"
#include "views/chart/chart.h"
#include "views/timeline/pixels.h"
#include "views/timeline/strip-wire.h"

#include <math.h>

#define PADDING 8
#define MAX_DRAFT_LOCATIONS 32
/* How many chunks are read change by change, over all locations and at least for each. */
#define EXACT_CHUNKS 512
#define MIN_EXACT_CHUNKS 4
/* The same for stretches of chunks, and the most for one location. */
#define STRETCHES 8192
#define MIN_STRETCHES 8
#define MAX_STRETCHES 512

/* The kinds of work are the groups that occur, with the application last so that the others stand on the
 * axis, and then being idle. */
typedef struct {
  HvStrip strip;
  guint32 n_groups;
  guint32 *groups;
  double *shares; /* of all locations' time: `n_groups` + 1 for each bin */
  gboolean is_estimated;
} Summary;

/* Returns each context's kind. */
static guint32 *
choose_kinds (Summary *self)
{
  HvColoring *coloring = self->strip.question.coloring;
  const HvTree *tree = hv_db_get_tree (self->strip.question.db);
  const HvContextId *shown = hv_coloring_get_shown (coloring);
  const guint32 *groups = hv_grouping_get_groups (hv_coloring_get_grouping (coloring));
  guint32 n_all = hv_grouping_get_n_groups (hv_coloring_get_grouping (coloring));
  g_autofree guint32 *kind_of_group = g_new0 (guint32, n_all);
  guint32 *kinds = g_new (guint32, tree->n);

  for (HvContextId c = 1; c < tree->n; c++)
    kind_of_group[groups[tree->function[shown[c]]]] = TRUE;
  self->groups = g_new (guint32, n_all);
  for (guint32 i = 1; i <= n_all; i++) {
    guint32 group = (HV_GROUP_APPLICATION + i) % n_all;

    if (kind_of_group[group]) {
      kind_of_group[group] = self->n_groups;
      self->groups[self->n_groups++] = group;
    }
  }
  kinds[HV_ROOT] = self->n_groups;
  for (HvContextId c = 1; c < tree->n; c++)
    kinds[c] = kind_of_group[groups[tree->function[shown[c]]]];
  return kinds;
}

static GArray *
list_timelines (const HvStripQuestion *question)
{
  const HvLocation *locations = hv_db_get_locations (question->db, NULL);
  GArray *ids = g_array_new (FALSE, FALSE, sizeof (HvLocationId));

  for (guint32 i = 0; i < question->locations->n; i++)
    if (locations[question->locations->ids[i]].kind != HV_LOCATION_SENSOR)
      g_array_append_val (ids, question->locations->ids[i]);
  return ids;
}

static void
turn_into_shares (Summary *self, HvPixels bins, guint n_locations)
{
  gint64 step = (bins.to - bins.from) / bins.n, rest = (bins.to - bins.from) % bins.n;

  for (gint64 bin = 0; bin < bins.n; bin++) {
    gint64 width = step + rest * (bin + 1) / bins.n - rest * bin / bins.n;

    for (guint32 i = 0; i < self->n_groups; i++)
      self->shares[bin * (self->n_groups + 1) + i] /= (double) width * n_locations;
  }
}

/* From the top of the stack down, as they are drawn. */
static void
append_shares (const Summary *self, guint first, guint end, const char *separator, GString *text)
{
  double idle = 1;

  for (guint32 i = self->n_groups; i-- > 0;) {
    double share = 0;

    for (gsize bin = first; bin < end; bin++)
      share += self->shares[bin * (self->n_groups + 1) + i] / (end - first);
    idle -= share;
    if (share > 0) {
      g_string_append (text, separator);
      hv_chart_append_name (text,
                            hv_coloring_get_group_title (self->strip.question.coloring, self->groups[i]));
      g_string_append_printf (text, ": %s", hv_format_percent (share).text);
    }
  }
  if (idle >= 0.0005)
    g_string_append_printf (text, "%sIdle: %s", separator, hv_format_percent (idle).text);
}

/* The locations are dealt into a fixed number of parts, so that the sums do not depend on the threads. */
typedef struct {
  HvDb *db;
  const GArray *locations;
  guint n_read;
  GCancellable *cancellable;
  HvActivity parts[HV_TRACE_THREADS];
} Reading;

static gboolean
read_part (gsize part, guint worker G_GNUC_UNUSED, gpointer data, GError **error)
{
  Reading *self = data;
  const GArray *locations = self->locations;

  for (guint64 i = part; i < self->n_read; i += HV_TRACE_THREADS) {
    /* One from each share, but not at a fixed stride, which could meet the same thread of every rank. */
    guint64 first = i * locations->len / self->n_read, end = (i + 1) * locations->len / self->n_read;

    if (g_cancellable_set_error_if_cancelled (self->cancellable, error) ||
        !hv_activity_add_location (&self->parts[part], self->db,
                                   g_array_index (locations, HvLocationId, first + i % (end - first)), error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
read_shares (Summary *self, Reading *reading, HvPixels bins, GError **error)
{
  g_autofree guint32 *kinds = choose_kinds (self);
  gsize size = (gsize) bins.n * (self->n_groups + 1);
  guint n = reading->locations->len, n_parts = MIN (reading->n_read, HV_TRACE_THREADS);

  self->shares = g_new0 (double, size *n_parts);
  for (guint part = 0; part < n_parts; part++)
    reading->parts[part] = (HvActivity){bins,
                                        kinds,
                                        self->n_groups + 1,
                                        MAX (EXACT_CHUNKS / n, MIN_EXACT_CHUNKS),
                                        self->shares + part * size,
                                        CLAMP (STRETCHES / n, MIN_STRETCHES, MAX_STRETCHES)};
  if (!hv_trace_parallel (n_parts, read_part, reading, reading->cancellable, error))
    return FALSE;
  for (guint part = 0; part < n_parts; part++) {
    self->is_estimated |= reading->parts[part].is_estimated;
    for (gsize i = 0; part > 0 && i < size; i++)
      self->shares[i] += reading->parts[part].time[i];
  }
  return TRUE;
}

static gboolean
answer (HvStrip *strip, GCancellable *cancellable, GError **error)
{
  Summary *self = (Summary *) strip;
  g_autoptr (GArray) locations = list_timelines (&strip->question);
  guint n = strip->question.in_haste ? MIN (locations->len, MAX_DRAFT_LOCATIONS) : locations->len;
  HvPixels bins = hv_strip_get_bins (strip);

  if (n == 0)
    return hv_fail (error, HV_ERROR_INVALID, "no location has a timeline");
  if (!read_shares (self, &(Reading){strip->question.db, locations, n, cancellable}, bins, error))
    return FALSE;
  turn_into_shares (self, bins, n);
  strip->is_draft = n < locations->len;
  g_string_append (strip->summary, "The share of each group over time");
  append_shares (self, 0, bins.n, "; ", strip->summary);
  return TRUE;
}

static void
wire_answer (HvStrip *strip, HvWire *wire)
{
  Summary *self = (Summary *) strip;
  guint thinning = hv_wire_thinning (wire, HV_CURVES_BUDGET), n_bins = hv_strip_get_bins (strip).n;

  if (hv_wire_is_reading (wire))
    g_free (choose_kinds (self));

  gsize width = self->n_groups + 1;
  hv_wire_boolean (wire, &self->is_estimated);
  hv_wire_struct (wire, &self->shares, n_bins * width * sizeof *self->shares);
  for (guint32 i = 0; i < self->n_groups; i++)
    hv_wire_curve (wire, self->shares + i, n_bins, width, thinning);
  for (gsize i = 0; i < n_bins * width; i++)
    hv_wire_require (wire, fabs (self->shares[i]) <= G_MAXINT);
}

/* A pixel mixes the groups that share it, so a thin band fades and does not flicker. `plain` has the colours
 * as pixels. */
static void
fill_column (const Summary *self, const HvColor *colors, const guint32 *plain, HvPixelBuffer *buffer,
             guint column)
{
  const double *shares =
      self->shares + (gsize) hv_strip_get_bin (&self->strip, column) * (self->n_groups + 1);
  int height = (int) buffer->rect.height;
  double left = self->n_groups > 0 ? shares[0] * height : INFINITY;
  guint32 kind = 0;

  for (int y = height; y-- > 0;) {
    HvColor color = colors[kind];
    double filled = 0;
    guint32 first_kind = kind;

    while (filled + left < 1) {
      filled += left;
      left = ++kind < self->n_groups ? shares[kind] * height : INFINITY;
      if (left > 0)
        color = hv_color_mix (color, colors[kind], fmin (left, 1 - filled) / fmin (filled + left, 1));
    }
    left -= 1 - filled;
    buffer->pixels[(gsize) y * (gsize) buffer->rect.width + column] =
        kind == first_kind ? plain[kind] : hv_color_to_pixel (color);
  }
}

static void
draw (const HvStrip *strip, HvCanvas *canvas)
{
  const Summary *self = (const Summary *) strip;
  HvRect plot = hv_strip_question_get_plot (&strip->question);
  g_autofree HvColor *colors = g_new (HvColor, self->n_groups + 1);
  g_autofree guint32 *plain = g_new (guint32, self->n_groups + 1);

  if (plot.height > 4 * PADDING)
    plot = hv_rect_inset (plot, 0, PADDING);
  for (guint32 i = 0; i < self->n_groups; i++)
    colors[i] = hv_coloring_get_group_color (strip->question.coloring, self->groups[i]);
  colors[self->n_groups] = canvas->theme->surface;
  for (guint32 i = 0; i <= self->n_groups; i++)
    plain[i] = hv_color_to_pixel (colors[i]);

  HvAxis axis = hv_axis_make (0, 100, "%", plot.height < 160 ? 2 : 5, HV_AXIS_EXACT);
  hv_axis_draw_left (&axis, canvas, plot, (HvRect){0, 0, strip->question.width, strip->question.height});

  HvPixelBuffer buffer = hv_pixel_buffer_begin (plot);
  for (guint column = 0; column < (guint) plot.width; column++)
    fill_column (self, colors, plain, &buffer, column);
  hv_pixel_buffer_finish (&buffer, canvas);
}

static void
describe (const HvStrip *strip, double x, double y G_GNUC_UNUSED, GString *text)
{
  const Summary *self = (const Summary *) strip;
  guint column = hv_strip_get_column (strip, x);

  if (column == HV_NONE)
    return;
  g_string_append (text, self->is_estimated || strip->is_draft ? "Share of all locations, estimated"
                                                               : "Share of all locations");
  append_shares (self, hv_strip_get_bin (strip, column), hv_strip_get_bin (strip, column) + 1, "\n", text);
  hv_strip_append_time (strip, x, text);
}

static void
clear (HvStrip *strip)
{
  g_free (((Summary *) strip)->groups);
  g_free (((Summary *) strip)->shares);
}

const HvStripKind hv_summary_strip = {
    .name = "summary",
    .title = "Summary timeline",
    .height = 100,
    .has_legend = TRUE,
    .size = sizeof (Summary),
    .answer = answer,
    .wire = wire_answer,
    .draw = draw,
    .describe = describe,
    .clear = clear,
};
