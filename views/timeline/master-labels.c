#include "base/names.h"
#include "views/timeline/master-private.h"

#include <math.h>

#define MIN_NAMED_HEIGHT 11
#define MIN_NAMED_WIDTH 28
/* A name is cut only when this much of it shows, and only to widths that grow by CUT_STEP. */
#define MIN_CUT_WIDTH 64
#define CUT_STEP 1.25
#define NAME_PADDING 4
#define LABEL_HEIGHT 13
/* A lower group gets no line above it, and nothing to click. */
#define MIN_GROUP_HEIGHT 6

/* Laying out a name takes far longer than drawing it, and a few names fill most of a picture. */
typedef struct {
  char *text;
  double width;
  PangoLayout *layout;
} Name;

typedef struct {
  const HvStripQuestion *question;
  HvCanvas *canvas;
  guint style;
  GHashTable *names; /* by function << 8 | cut, where cut 0 is the whole name */
} Namer;

static void
name_free (gpointer data)
{
  Name *name = data;

  g_free (name->text);
  g_object_unref (name->layout);
  g_free (name);
}

/* Takes `text`. */
static const Name *
add_name (Namer *self, gint64 key, char *text, double room)
{
  Name *name = g_new (Name, 1);

  name->text = text;
  name->width = hv_canvas_measure (self->canvas, text, self->style);
  name->layout = pango_layout_copy (self->canvas->layout);
  pango_layout_set_alignment (name->layout, PANGO_ALIGN_LEFT);
  pango_layout_set_height (name->layout, -1);
  if (name->width > room)
    pango_layout_set_width (name->layout, pango_units_from_double (room));
  g_hash_table_insert (self->names, g_memdup2 (&key, sizeof key), name);
  return name;
}

/* NULL when too little of it would show. */
static const Name *
get_name (Namer *self, HvFunctionId function, double room)
{
  HvDb *db = self->question->db;
  gint64 key = (gint64) function << 8;
  const Name *whole = g_hash_table_lookup (self->names, &key);

  if (whole == NULL)
    whole = add_name (self, key, hv_name_shorten (hv_db_get_function_name (db, function)), G_MAXDOUBLE);
  if (whole->width <= room || room < MIN_CUT_WIDTH)
    return whole->width <= room ? whole : NULL;

  int cut = (int) (log (room / MIN_CUT_WIDTH) / log (CUT_STEP));
  key |= cut + 1;
  room = MIN_CUT_WIDTH * pow (CUT_STEP, cut);

  const Name *part = g_hash_table_lookup (self->names, &key);
  return part != NULL
             ? part
             : add_name (self, key, hv_canvas_fit_name (self->canvas, whole->text, room, self->style), room);
}

static void
draw_name (Namer *self, HvContextId frame, HvRect slice)
{
  HvFunctionId function = hv_db_get_tree (self->question->db)->function[frame];
  const Name *name = get_name (self, function, slice.width - 2 * NAME_PADDING);
  const guint8 *matches = hv_coloring_get_matches (self->question->coloring);
  HvCanvas *canvas = self->canvas;

  if (name == NULL)
    return;
  if (matches != NULL && !matches[function])
    hv_canvas_set_color (canvas, canvas->theme->dim_text, 1);
  else
    hv_canvas_set_color (
        canvas, hv_color_text_on (hv_coloring_get_function_color (self->question->coloring, function)), 0.9);
  cairo_move_to (canvas->cr, slice.x + NAME_PADDING,
                 round (slice.y + slice.height / 2 + (self->style & HV_TEXT_SMALL ? 3.6 : 4.4)));
  pango_cairo_show_layout_line (canvas->cr, pango_layout_get_line_readonly (name->layout, 0));
}

void
hv_master_draw_names (const HvMaster *self, HvCanvas *canvas)
{
  g_autoptr (GHashTable) names = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, name_free);
  Namer namer = {&self->strip.question, canvas, self->layout.row_height < 30 ? HV_TEXT_SMALL : 0, names};

  for (guint i = 0; i < self->bands->len; i++) {
    const HvBand *band = hv_master_get_band (self, i);
    HvRect rect = hv_master_get_band_rect (self, band);
    gboolean is_pinned = band->first_lane < self->layout.lanes->n_pinned;

    if (floor (is_pinned ? self->layout.pinned_height : self->layout.row_height) < MIN_NAMED_HEIGHT ||
        (!is_pinned && self->layout.body_top > 0 && rect.y + rect.height / 2 - 6 < self->layout.body_top))
      continue;
    for (guint x = 0, end; x < self->pixels.n; x = end) {
      for (end = x + 1; end < self->pixels.n && band->frames[end] == band->frames[x];)
        end++;
      if (end - x >= MIN_NAMED_WIDTH && band->frames[x] != HV_ROOT)
        draw_name (&namer, band->frames[x], (HvRect){rect.x + x, rect.y, end - x, rect.height});
    }
  }
  cairo_new_path (canvas->cr);
}

static void
draw_expander (HvCanvas *canvas, double x, double y, gboolean folded)
{
  cairo_t *cr = canvas->cr;

  cairo_move_to (cr, x + (folded ? -1.5 : -3), y + (folded ? -3 : -1.5));
  cairo_line_to (cr, x + (folded ? 1.5 : 0), y + (folded ? 0 : 1.5));
  cairo_line_to (cr, x + (folded ? -1.5 : 3), y + (folded ? 3 : -1.5));
  hv_canvas_set_color (canvas, canvas->theme->dim_text, 1);
  cairo_set_line_width (cr, 1.3);
  cairo_stroke (cr);
}

static gboolean
can_fold (const HvLanes *lanes, HvLaneLevel level)
{
  return level == HV_LEVEL_HOST || (level == HV_LEVEL_PROCESS && lanes->widths[HV_LEVEL_LOCATION] > 0);
}

/* The label of the lanes `first` to `end` - 1, in a box that starts where its column does. */
static void
draw_label (const HvMaster *self, HvCanvas *canvas, HvLaneLevel level, guint32 first, guint32 end, HvRect box)
{
  const HvLanes *lanes = self->layout.lanes;
  const HvLane *lane = &lanes->lanes[first];
  g_autofree char *text = hv_lane_dup_label (lane, self->strip.question.db, level);
  gboolean has_expanders = can_fold (lanes, level);
  guint32 n_locations = lanes->lanes[end - 1].end - lane->first;
  double indent = has_expanders ? 18 : 8;

  if (has_expanders && (n_locations > 1 || lane->level == level) &&
      (end - first) * self->layout.row_height >= MIN_GROUP_HEIGHT)
    draw_expander (canvas, box.x + 10, box.y + box.height / 2, lane->level == level);
  hv_canvas_text (canvas, (HvRect){box.x + indent, box.y, box.width - indent - 2, box.height}, text,
                  HV_TEXT_SMALL, level == HV_LEVEL_PROCESS ? canvas->theme->text : canvas->theme->dim_text);
  if (lane->level == level && level != HV_LEVEL_LOCATION) {
    g_autofree char *count = g_strdup_printf ("%u location%s", n_locations, n_locations == 1 ? "" : "s");
    double x = box.x + box.width + 8;

    hv_canvas_text (canvas, (HvRect){x, box.y, self->strip.question.label_width - x - 2, box.height}, count,
                    HV_TEXT_SMALL, canvas->theme->dim_text);
  }
}

/* The least power of two of rows that has room for a label; ranks tend to come in such numbers. */
static double
get_label_distance (double row_height)
{
  return row_height >= LABEL_HEIGHT - 2
             ? 0
             : row_height * (exp2 (ceil (log2 ((LABEL_HEIGHT + 3) / row_height))) - 0.5);
}

/* Where labels would touch, only some are drawn. */
static void
draw_column (const HvMaster *self, HvCanvas *canvas, HvLaneLevel level, double x)
{
  const HvMasterLayout *layout = &self->layout;
  const HvLanes *lanes = layout->lanes;
  double height = self->strip.question.height, free_from = -G_MAXDOUBLE;
  double box_height = fmax (layout->row_height * 0.95, LABEL_HEIGHT - 2);
  double distance = get_label_distance (layout->row_height);

  if (level == HV_LEVEL_LOCATION && distance > 0)
    return;
  for (guint32 lane = hv_master_layout_find_lane (layout, layout->body_top), first, end;
       lane < lanes->n && hv_master_layout_get_y (layout, lane) < height; lane = end) {
    hv_lanes_find_group (lanes, lane, level, &first, &end);

    double top = hv_master_layout_get_y (layout, first), bottom = hv_master_layout_get_y (layout, end);
    /* A group's label stays in sight while any of the group is. */
    double y = fmax (top, fmin (layout->body_top, bottom - layout->row_height));

    if (can_fold (lanes, level) && first > lanes->n_pinned && bottom - top >= MIN_GROUP_HEIGHT)
      hv_canvas_hline (canvas, x + 4, self->strip.question.label_width - 4, top - 1, canvas->theme->grid);
    if (lanes->lanes[lane].level < level || y < free_from || (distance > 0 && y + box_height > height))
      continue;
    draw_label (self, canvas, level, first, end, (HvRect){x, y, lanes->widths[level], box_height});
    free_from = y + distance;
  }
}

static void
draw_pinned (const HvMaster *self, HvCanvas *canvas)
{
  const HvMasterLayout *layout = &self->layout;

  for (guint32 i = 0; i < layout->lanes->n_pinned && layout->pinned_height >= LABEL_HEIGHT - 2; i++) {
    g_autofree char *name = hv_strip_dup_location_name (self->strip.question.db, layout->lanes->locations[i]);
    HvRect box = {8, hv_master_layout_get_y (layout, i), self->strip.question.label_width - 10,
                  layout->pinned_height * 0.95};

    hv_canvas_text (canvas, box, name, HV_TEXT_SMALL | HV_TEXT_BOLD, canvas->theme->text);
  }
}

void
hv_master_draw_labels (const HvMaster *self, HvCanvas *canvas)
{
  double x = 0;

  draw_pinned (self, canvas);
  cairo_save (canvas->cr);
  cairo_rectangle (canvas->cr, 0, self->layout.body_top, self->strip.question.label_width,
                   self->strip.question.height);
  cairo_clip (canvas->cr);
  for (HvLaneLevel level = 0; level < HV_N_LEVELS; x += self->layout.lanes->widths[level++])
    if (self->layout.lanes->widths[level] > 0)
      draw_column (self, canvas, level, x);
  cairo_restore (canvas->cr);
}
