#include "views/chart/chart.h"

#include "base/units.h"

#include <math.h>

#define MAX_NAME_LENGTH 800

HvChart *
hv_chart_new (const HvChartKind *kind, HvViewport viewport)
{
  HvChart *self = g_atomic_rc_box_alloc0 (kind->size);

  self->kind = kind;
  self->viewport = viewport;
  self->body = (HvRect){0, 0, viewport.width, viewport.height};
  self->items = g_array_new (FALSE, FALSE, sizeof (HvChartItem));
  self->summary = g_string_new (NULL);
  return self;
}

HvChart *
hv_chart_ref (HvChart *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_chart (gpointer data)
{
  HvChart *self = data;

  self->kind->clear (self);
  g_array_unref (self->items);
  g_string_free (self->summary, TRUE);
}

void
hv_chart_unref (HvChart *self)
{
  g_atomic_rc_box_release_full (self, clear_chart);
}

void
hv_chart_add_item (HvChart *self, HvRect rect, guint64 key)
{
  HvChartItem item = {rect, key};

  g_array_append_val (self->items, item);
}

void
hv_chart_draw (HvCanvas *canvas, gconstpointer chart)
{
  const HvChart *self = chart;

  cairo_save (canvas->cr);
  self->kind->draw (self, canvas);
  cairo_restore (canvas->cr);
}

char *
hv_chart_describe (const HvChart *self, guint item)
{
  GString *text = g_string_new (NULL);

  self->kind->describe (self, item, text);
  return g_string_free (text, FALSE);
}

HvRect
hv_chart_get_rect (const HvChart *self, guint item)
{
  return g_array_index (self->items, HvChartItem, item).rect;
}

guint
hv_chart_pick (const HvChart *self, double x, double y)
{
  for (guint i = 0; i < self->items->len && hv_rect_contains (self->body, x, y); i++)
    if (hv_rect_contains (hv_chart_get_rect (self, i), x, y))
      return i;
  return HV_NONE;
}

/* How far a point lies outside a range. */
static double
get_gap (double point, double start, double length)
{
  return fmax (0, fmax (start - point, point - (start + length)));
}

guint
hv_chart_pick_nearest (const HvChart *self, double x, double y)
{
  guint best = HV_NONE;
  double least = INFINITY;

  for (guint i = 0; i < self->items->len; i++) {
    HvRect rect = hv_chart_get_rect (self, i);
    double distance = get_gap (x, rect.x, rect.width) + get_gap (y, rect.y, rect.height);

    if (hv_rect_contains (rect, x, y))
      return i;
    if (distance < least) {
      least = distance;
      best = i;
    }
  }
  return best;
}

guint
hv_chart_find (const HvChart *self, guint64 key)
{
  for (guint i = 0; i < self->items->len; i++)
    if (g_array_index (self->items, HvChartItem, i).key == key)
      return i;
  return HV_NONE;
}

/* Turns the plane so that the direction points to the right. */
static HvRect
turn (HvRect rect, int dx, int dy)
{
  HvRect turned = dy != 0 ? (HvRect){rect.y, rect.x, rect.height, rect.width} : rect;

  if (dx + dy < 0)
    turned.x = -(turned.x + turned.width);
  return turned;
}

guint
hv_chart_step (const HvChart *self, guint item, int dx, int dy)
{
  const double aside = 1e6; /* anything straight ahead is nearer than anything off to a side */
  HvRect from = turn (hv_chart_get_rect (self, item), dx, dy);
  guint best = HV_NONE;
  double least = INFINITY;

  for (guint i = 0; i < self->items->len; i++) {
    HvRect to = turn (hv_chart_get_rect (self, i), dx, dy);
    double ahead = to.x - (from.x + from.width);
    double across = fmax (to.y - (from.y + from.height), from.y - (to.y + to.height));
    double distance = across < -0.01 ? ahead : aside + 100 * ahead + across;

    if (i != item && ahead > -0.01 && distance < least - 0.01) {
      least = distance;
      best = i;
    }
  }
  return best;
}

HvRect
hv_chart_get_span (const HvChart *self, guint from, guint to)
{
  HvRect a = hv_chart_get_rect (self, from);
  HvRect b = hv_chart_get_rect (self, to);
  double x = fmin (a.x, b.x);
  double y = fmin (a.y, b.y);

  return (HvRect){x, y, fmax (a.x + a.width, b.x + b.width) - x, fmax (a.y + a.height, b.y + b.height) - y};
}

void
hv_chart_clip_body (const HvChart *self, HvCanvas *canvas)
{
  cairo_save (canvas->cr);
  cairo_rectangle (canvas->cr, self->body.x, self->body.y, self->body.width, self->body.height);
  cairo_clip (canvas->cr);
}

void
hv_chart_append_name (GString *text, const char *name)
{
  for (int n = 0; *name != '\0' && n < MAX_NAME_LENGTH; n++, name = g_utf8_next_char (name))
    g_string_append_unichar (text, g_unichar_iscntrl (g_utf8_get_char (name)) ? ' ' : g_utf8_get_char (name));
  if (*name != '\0')
    g_string_append (text, "…");
}

void
hv_chart_append_cost (GString *text, double value, double total, const char *unit)
{
  g_string_append (text, hv_format_value (value, unit).text);
  if (total != 0)
    g_string_append_printf (text, " (%s)", hv_format_percent (value / total).text);
}

char *
hv_chart_dup_measure_title (HvDb *db, HvMeasure measure)
{
  GString *text = g_string_new (NULL);

  hv_chart_append_name (text, hv_db_get_metrics (db, NULL)[measure.metric].title);
  if (measure.own)
    g_string_append (text, " (own part)");
  return g_string_free (text, FALSE);
}
