#include "views/flame/flame-chart.h"

#include "base/names.h"
#include "base/units.h"
#include "db/given.h"
#include "remote/queries.h"
#include "views/chart/palette.h"
#include "views/flame/flame-change.h"

#include <math.h>

#define HEADING_HEIGHT 32
#define ROW_HEIGHT 20
#define MIN_BOX_WIDTH 2
#define MIN_LABEL_WIDTH 34
#define MIN_MARKED_WIDTH 100
#define SPARE_ROWS 2

typedef struct {
  HvChart chart;
  HvProfile *profile;
  HvDb *db;
  HvFlame *flame;
  const char *unit;
  HvChange change;
  gboolean is_differential;
  gboolean inverted;
  gboolean searching;
  guint8 *selected; /* for each box */
} FlameChart;

static const HvFlameBox *
get_box (const FlameChart *self, guint item)
{
  return &g_array_index (self->flame->boxes, HvFlameBox, item);
}

static const char *
get_label (const FlameChart *self, const HvFlameBox *box)
{
  return self->inverted
             ? ""
             : hv_db_get_string (self->db, hv_profile_get_tree (self->profile)->label[box->place.context]);
}

static gboolean
is_inlined (const FlameChart *self, const HvFlameBox *box)
{
  return !self->inverted &&
         hv_profile_get_tree (self->profile)->kind[box->place.context] == HV_CONTEXT_INLINED;
}

static char *
dup_short_name (const FlameChart *self, const HvFlameBox *box, double width)
{
  if (box->n_gathered > 0)
    return g_strdup_printf ("%u small", box->n_gathered);
  if (box->function == HV_NONE)
    return g_strdup (hv_profile_get_root_name (self->profile));

  g_autofree char *name = hv_name_shorten (hv_db_get_function_name (self->db, box->function));
  const char *label = get_label (self, box);
  return g_strconcat (is_inlined (self, box) && width >= MIN_MARKED_WIDTH ? "[I] " : "", name,
                      *label != '\0' ? " " : "", label, NULL);
}

static HvColor
get_fill (const FlameChart *self, const HvFlameBox *box, const HvTheme *theme)
{
  HvColor color = self->is_differential      ? hv_flame_change_get_fill (theme, box->baseline, box->value)
                  : box->function != HV_NONE ? hv_palette_db_function (self->db, box->function)
                                             : hv_color_mix (theme->grid, theme->line, 0.2);

  if (box->matched)
    return box->n_gathered > 0 ? hv_color_mix (theme->match, color, 0.5) : theme->match;
  if (self->searching || box->place.level < self->flame->zoom.level)
    return hv_color_mix (color, theme->background, 0.65);
  return color;
}

/* Stripes, since the width of a negative cost says the opposite of what it seems to. */
static void
hatch (HvCanvas *canvas, HvRect rect)
{
  cairo_save (canvas->cr);
  cairo_rectangle (canvas->cr, rect.x, rect.y, rect.width, rect.height);
  cairo_clip (canvas->cr);
  for (int x = -(int) rect.height; x < rect.width; x += 8) {
    cairo_move_to (canvas->cr, rect.x + x, rect.y + rect.height);
    cairo_rel_line_to (canvas->cr, rect.height, -rect.height);
  }
  hv_canvas_set_color (canvas, (HvColor){1, 1, 1}, 0.4);
  cairo_set_line_width (canvas->cr, 2);
  cairo_stroke (canvas->cr);
  cairo_restore (canvas->cr);
}

static void
draw_box (const FlameChart *self, HvCanvas *canvas, guint item)
{
  const HvFlameBox *box = get_box (self, item);
  HvRect rect = hv_chart_get_rect (&self->chart, item);
  HvColor fill = get_fill (self, box, canvas->theme);

  rect = (HvRect){rect.x, rect.y, fmax (rect.width - 1, 1), rect.height - 1};
  hv_canvas_fill_rounded (canvas, rect, rect.width > 8 ? 2 : 0, fill);
  if (box->value < 0 && !self->is_differential)
    hatch (canvas, rect);
  if (self->selected[item] && rect.width > 8)
    hv_canvas_outline (canvas, rect, 2, 3, canvas->theme->background);
  if (self->selected[item])
    hv_canvas_outline (canvas, rect, 2, rect.width > 8 ? 2 : 1, canvas->theme->text);
  if (rect.width < MIN_LABEL_WIDTH)
    return;

  g_autofree char *name = dup_short_name (self, box, rect.width);
  HvColor ink = hv_color_text_on (fill);
  HvRect room = hv_rect_inset (rect, 5, 0);
  g_autofree char *fitted = hv_canvas_fit_name (canvas, name, room.width, HV_TEXT_LEFT);
  double used = hv_canvas_text (canvas, room, fitted, HV_TEXT_LEFT, ink);

  if (room.width - used > 72)
    hv_canvas_text (
        canvas, room,
        (self->is_differential ? hv_format_difference : hv_format_value) (box->value, self->unit).text,
        HV_TEXT_RIGHT | HV_TEXT_SMALL, hv_color_mix (ink, fill, 0.2));
}

/* The groups that are in sight, from the right, as far as there is room. */
static void
draw_legend (const FlameChart *self, HvCanvas *canvas, HvRect room)
{
  const HvFunction *functions = hv_db_get_functions (self->db, NULL);
  gboolean present[HV_N_GROUPS] = {FALSE};
  double widths[HV_N_GROUPS];
  double x = room.x + room.width;

  for (guint i = 0; i < self->flame->boxes->len; i++)
    if (get_box (self, i)->function != HV_NONE)
      present[functions[get_box (self, i)->function].group] = TRUE;
  for (HvGroup group = 0; group < HV_N_GROUPS; group++) {
    widths[group] = hv_canvas_measure (canvas, hv_palette_group_title (group), HV_TEXT_SMALL) + 26;
    present[group] = present[group] && x - widths[group] >= room.x;
    x -= present[group] ? widths[group] : 0;
  }
  for (HvGroup group = 0; group < HV_N_GROUPS; group++) {
    if (!present[group])
      continue;
    hv_canvas_fill_rounded (canvas, (HvRect){round (x) + 11, room.y + room.height / 2 - 5, 10, 10}, 2,
                            hv_palette_group (group));
    hv_canvas_text (canvas, (HvRect){x + 25, room.y, widths[group] - 25, room.height},
                    hv_palette_group_title (group), HV_TEXT_SMALL, canvas->theme->dim_text);
    x += widths[group];
  }
}

static void
draw (const HvChart *chart, HvCanvas *canvas)
{
  const FlameChart *self = (const FlameChart *) chart;
  HvRect heading = {chart->body.x, 0, chart->body.width, HEADING_HEIGHT};
  double used = hv_canvas_text (canvas, heading, chart->summary->str, HV_TEXT_LEFT, canvas->theme->text);
  HvRect room = {heading.x + used, 0, heading.width - used, heading.height};

  if (self->is_differential)
    hv_flame_change_draw_legend (canvas, &self->change, room);
  else
    draw_legend (self, canvas, room);
  hv_chart_clip_body (chart, canvas);
  for (guint i = 0; i < chart->items->len; i++)
    draw_box (self, canvas, i);
  cairo_restore (canvas->cr);
}

static void
append_value (const FlameChart *self, const HvFlameBox *box, GString *text)
{
  if (self->is_differential)
    hv_flame_change_describe (text, &self->change, box->baseline, box->value, self->unit);
  else
    hv_chart_append_cost (text, box->value, self->flame->total, self->unit);
}

/* A difference is a share of the first run. */
static void
append_part (const FlameChart *self, double value, GString *text)
{
  if (self->is_differential)
    g_string_append_printf (text, "%s (%s)", hv_format_difference (value, self->unit).text,
                            hv_format_signed_percent (value / self->flame->baseline).text);
  else
    hv_chart_append_cost (text, value, self->flame->total, self->unit);
}

static void
describe_function (const FlameChart *self, const HvFlameBox *box, GString *text)
{
  const HvTree *tree = hv_profile_get_tree (self->profile);
  HvContextId context = box->place.context;

  hv_chart_append_name (text, hv_db_get_function_name (self->db, box->function));
  if (*get_label (self, box) != '\0')
    hv_chart_append_name (g_string_append_c (text, ' '), get_label (self, box));
  if (is_inlined (self, box))
    g_string_append (text, " (inlined)");

  if (self->inverted)
    g_string_append (text, box->place.level == 1 ? "\nExclusive: " : "\nThrough this caller: ");
  else
    g_string_append (text, "\nInclusive: ");
  append_value (self, box, text);
  if (self->inverted)
    return;

  append_part (self, box->own, g_string_append (text, "\nExclusive: "));
  if (tree->file[context] != 0 && tree->line[context] != 0) {
    g_autofree char *file = g_path_get_basename (hv_db_get_string (self->db, tree->file[context]));

    hv_chart_append_name (g_string_append (text, "\nCalled at "), file);
    g_string_append_printf (text, ":%u", tree->line[context]);
  }
}

static void
describe (const HvChart *chart, guint item, GString *text)
{
  const FlameChart *self = (const FlameChart *) chart;
  const HvFlameBox *box = get_box (self, item);

  if (box->function != HV_NONE) {
    describe_function (self, box, text);
    return;
  }
  if (box->n_gathered > 0)
    g_string_append_printf (text, "%u too narrow to show\n", box->n_gathered);
  else
    g_string_append_printf (text, "%s\n", hv_profile_get_root_name (self->profile));
  append_value (self, box, text);
}

static void
clear (HvChart *chart)
{
  FlameChart *self = (FlameChart *) chart;

  g_clear_pointer (&self->flame, hv_flame_free);
  hv_profile_unref (self->profile);
  g_free (self->selected);
}

static void
lay_out (FlameChart *self)
{
  HvChart *chart = &self->chart;

  chart->extent = (double) self->flame->n_levels * ROW_HEIGHT;
  for (guint i = 0; i < self->flame->boxes->len; i++) {
    const HvFlameBox *box = get_box (self, i);
    double left = round (chart->body.x + box->start * chart->body.width);
    double right = round (chart->body.x + (box->start + box->width) * chart->body.width);
    double y = chart->body.y + (double) box->place.level * ROW_HEIGHT - chart->viewport.top;
    guint64 level = box->place.level | (box->n_gathered > 0 ? 1U << 31 : 0);

    hv_chart_add_item (chart, (HvRect){left, y, fmax (right - left, 1), ROW_HEIGHT},
                       level << 32 | box->place.context);
  }
}

static void
mark_selected (FlameChart *self, const HvTarget *target)
{
  const HvTree *tree = hv_profile_get_tree (self->profile);
  HvFunctionId function = target != NULL ? hv_target_get_row (target)->function : HV_NONE;

  self->selected = g_new0 (guint8, self->flame->boxes->len + 1);
  if (function == HV_NONE)
    return;

  /* A loop or line is shown by the frame around it. */
  g_autofree HvInstances *instances = hv_target_dup_instances (target, self->profile);
  g_autofree guint8 *marked = g_new0 (guint8, tree->n);
  for (gsize i = 0; i < instances->n_all; i++)
    for (HvContextId c = instances->all[i]; !marked[c]; c = tree->parent[c]) {
      marked[c] = TRUE;
      if (hv_context_kind_is_frame (tree->kind[c]))
        break;
    }
  for (guint i = 0; i < self->flame->boxes->len; i++)
    self->selected[i] = get_box (self, i)->function == function &&
                        (self->inverted || marked[get_box (self, i)->place.context]);
}

static void
summarise (FlameChart *self, const HvFlameOptions *options)
{
  g_autofree char *title = self->is_differential ? hv_change_dup_subject (&self->change, self->db)
                                                 : hv_chart_dup_measure_title (self->db, options->measure);
  GString *text = self->chart.summary;

  g_string_append_printf (text, "%s%s: ", self->is_differential && options->measure.own ? "own " : "", title);
  if (self->is_differential)
    hv_flame_change_describe (text, &self->change, self->flame->baseline, self->flame->total, self->unit);
  else
    g_string_append (text, hv_format_value (self->flame->total, self->unit).text);
  if (self->searching) {
    hv_chart_append_name (g_string_append (text, " · “"), options->search);
    append_part (self, self->flame->matched, g_string_append (text, "” matches "));
  }
  if (hv_db_get_path_caveat (self->db) != NULL)
    g_string_append_printf (text, " · %s", hv_db_get_path_caveat (self->db)->flame);
  if (self->inverted)
    g_string_append (text, " · inverted");
  if (self->flame->has_negative)
    g_string_append (text, " · some costs are negative: widths show magnitudes");
}

HvChart *
hv_flame_chart_new (HvProfile *profile, const HvFlameOptions *options, HvViewport viewport,
                    GCancellable *cancellable, GError **error)
{
  static const HvChartKind kind = {sizeof (FlameChart), draw, describe, clear};
  g_autoptr (HvChart) chart = hv_chart_new (&kind, viewport);
  FlameChart *self = (FlameChart *) chart;

  self->profile = hv_profile_ref (profile);
  self->db = hv_profile_get_db (profile);
  self->change = hv_db_get_change (self->db, options->measure.metric);
  self->is_differential = hv_role_is_change (self->change.role);
  self->unit = hv_db_get_metrics (self->db,
                                  NULL)[self->is_differential ? self->change.before : options->measure.metric]
                   .unit;
  self->inverted = options->inverted;
  self->searching = options->search != NULL && *options->search != '\0';
  chart->body = (HvRect){HV_CHART_MARGIN, HEADING_HEIGHT, fmax (viewport.width - 2 * HV_CHART_MARGIN, 1),
                         fmax (viewport.height - HEADING_HEIGHT, 1)};

  HvFlameQuestion question = {
      .measure = options->measure,
      .inverted = options->inverted,
      .zoom = options->zoom,
      .min_width = MIN_BOX_WIDTH / chart->body.width,
      .first_level = (guint32) fmax (viewport.top / ROW_HEIGHT - SPARE_ROWS, 0),
      .n_levels = (guint32) (chart->body.height / ROW_HEIGHT) + 2 + 2 * SPARE_ROWS,
      .search = options->search,
  };
  self->flame = hv_fetch_flame (profile, &question, cancellable, error);
  if (self->flame == NULL)
    return NULL;
  lay_out (self);
  mark_selected (self, options->selected);
  summarise (self, options);
  return g_steal_pointer (&chart);
}

const HvFlame *
hv_flame_chart_get_flame (const HvChart *chart)
{
  return ((const FlameChart *) chart)->flame;
}

HvProfile *
hv_flame_chart_get_profile (const HvChart *chart)
{
  return ((const FlameChart *) chart)->profile;
}

HvTarget *
hv_flame_chart_dup_target (const HvChart *chart, guint item)
{
  const FlameChart *self = (const FlameChart *) chart;
  const HvFlameBox *box = get_box (self, item);

  if (box->n_gathered > 0)
    return NULL;
  return self->inverted && box->function != HV_NONE
             ? hv_target_new_function (self->profile, box->function)
             : hv_target_new_context (self->profile, box->place.context);
}
