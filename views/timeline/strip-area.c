#include "base/error.h"
#include "views/common/exportable.h"
#include "views/common/picture.h"
#include "views/common/widgets.h"
#include "views/timeline/ruler.h"
#include "views/timeline/sheet.h"
#include "views/timeline/strip-area-private.h"
#include "views/timeline/strip-wire.h"

#include <math.h>
#include <string.h>

#define REFINE_PAUSE_MS 200
#define MIN_WIDTH 320
#define MIN_HEIGHT 48

static void exportable_init (HvExportableInterface *interface);

G_DEFINE_FINAL_TYPE_WITH_CODE (HvStripArea, hv_strip_area, GTK_TYPE_WIDGET,
                               G_IMPLEMENT_INTERFACE (HV_TYPE_EXPORTABLE, exportable_init))

/* --- On a worker thread --- */

typedef struct {
  const HvStripKind *kind;
  HvStripQuestion question;
  int scale;
} Request;

typedef struct {
  HvStrip *strip;
  char *message;
  cairo_surface_t *surface;
  graphene_size_t size;
} Picture;

static void
request_free (gpointer data)
{
  hv_strip_question_clear (&((Request *) data)->question);
  g_free (data);
}

static void
picture_free (gpointer data)
{
  Picture *picture = data;

  g_clear_pointer (&picture->strip, hv_strip_unref);
  g_clear_pointer (&picture->surface, cairo_surface_destroy);
  g_free (picture->message);
  g_free (picture);
}

static void
paint (const Picture *picture, const HvTheme *theme)
{
  cairo_t *cr = cairo_create (picture->surface);
  HvCanvas *canvas = hv_canvas_new (cr, theme);
  HvRect all = {0, 0, picture->size.width, picture->size.height};

  hv_canvas_fill (canvas, all, theme->background);
  if (picture->strip != NULL)
    picture->strip->kind->draw (picture->strip, canvas);
  else
    hv_canvas_text (canvas, hv_rect_inset (all, 24, 0), picture->message, HV_TEXT_CENTER | HV_TEXT_WRAP,
                    theme->dim_text);
  hv_canvas_free (canvas);
  cairo_destroy (cr);
  cairo_surface_flush (picture->surface);
}

static gpointer
make_picture (gpointer data, GCancellable *cancellable, GError **error)
{
  const Request *request = data;
  const HvStripQuestion *question = &request->question;
  g_autoptr (GError) cause = NULL;
  g_autoptr (HvStrip) strip = hv_fetch_strip (request->kind, question, cancellable, &cause);

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  Picture *picture = g_new0 (Picture, 1);
  picture->strip = g_steal_pointer (&strip);
  if (cause != NULL) {
    g_autofree char *valid = g_utf8_make_valid (cause->message, -1);

    picture->message = g_strconcat (valid, ".", NULL);
    /* The other errors start with a path. */
    if (g_error_matches (cause, HV_ERROR, HV_ERROR_INVALID))
      picture->message[0] = g_ascii_toupper (picture->message[0]);
  }
  picture->size = GRAPHENE_SIZE_INIT (question->width, question->height);
  picture->surface = hv_picture_surface_new (question->width, question->height, request->scale);
  paint (picture, question->theme);
  return picture;
}

/* The size is the offer's own. */
static gboolean
draw_for_export (gpointer data, cairo_t *cr, int width, int height, GCancellable *cancellable, GError **error)
{
  const Request *request = data;
  g_autoptr (HvChart) sheet = hv_sheet_new (request->kind, &request->question, cancellable, error);
  g_autoptr (HvCanvas) canvas = hv_canvas_new (cr, request->question.theme);

  if (sheet == NULL)
    return FALSE;
  hv_canvas_fill (canvas, (HvRect){0, 0, width, height}, canvas->theme->background);
  hv_chart_draw (canvas, sheet);
  return TRUE;
}

/* --- Asking --- */

/* Strips keep a pointer to it, so there is one for ever for each font that the window has had. */
const HvTheme *
hv_strip_area_get_theme (HvStripArea *self)
{
  static GSList *themes;
  PangoContext *context = gtk_widget_get_pango_context (GTK_WIDGET (self));
  const char *font = pango_font_description_get_family (pango_context_get_font_description (context));
  HvTheme theme = *hv_theme_get (hv_theme_is_dark ());

  theme.font = g_intern_string (font != NULL ? font : theme.font);
  for (GSList *known = themes; known != NULL; known = known->next)
    if (((HvTheme *) known->data)->dark == theme.dark && ((HvTheme *) known->data)->font == theme.font)
      return known->data;
  themes = g_slist_prepend (themes, g_memdup2 (&theme, sizeof theme));
  return themes->data;
}

HvStripQuestion
hv_strip_area_get_axis (HvStripArea *self)
{
  HvBoard *board = self->board;

  return (HvStripQuestion){
      .range = hv_strip_area_is_overview (self) ? hv_run_get_whole_range (board->run) : board->range,
      .width = gtk_widget_get_width (GTK_WIDGET (self)),
      .height = gtk_widget_get_height (GTK_WIDGET (self)),
      .label_width = board->lanes->label_width,
      .top = round (gtk_adjustment_get_value (self->adjustment)),
      .master = {board->lanes, board->row_height},
  };
}

/* For how things stand now. Nothing in it is referenced. */
static HvStripQuestion
get_question (HvStripArea *self)
{
  HvStripQuestion question = hv_board_get_question (self->board);
  HvStripQuestion axis = hv_strip_area_get_axis (self);

  question.range = axis.range;
  question.width = axis.width;
  question.height = axis.height;
  question.top = axis.top;
  question.theme = hv_strip_area_get_theme (self);
  memcpy (question.choices, self->choices, sizeof question.choices);
  return question;
}

static Request *
request_new (HvStripArea *self, gboolean in_haste)
{
  HvStripQuestion question = get_question (self);
  Request *request = g_new (Request, 1);

  question.in_haste = in_haste;
  *request = (Request){self->kind, hv_strip_question_copy (&question),
                       gtk_widget_get_scale_factor (GTK_WIDGET (self))};
  return request;
}

void
hv_strip_area_scroll_to (HvStripArea *self, double top, double extent)
{
  double page = gtk_widget_get_height (GTK_WIDGET (self));

  gtk_adjustment_configure (self->adjustment, top, 0, fmax (extent, page), page / 10, page * 0.9, page);
  gtk_widget_set_visible (self->scrollbar, extent > page);
}

static void show_picture (gpointer owner, gpointer answer, const GError *error);

static void
ask (HvStripArea *self, gboolean in_haste)
{
  static const HvQuestionKind kind = {make_picture, show_picture, request_free, picture_free};

  self->stale = FALSE;
  self->is_refining = !in_haste;
  hv_asker_ask (self->asker, &kind, request_new (self, in_haste));
}

static void
ask_if_stale (HvStripArea *self)
{
  GtkWidget *widget = GTK_WIDGET (self);

  if (self->stale && self->kind != NULL && gtk_widget_get_mapped (widget) &&
      !hv_asker_is_busy (self->asker) && gtk_widget_get_width (widget) > 0 &&
      gtk_widget_get_height (widget) > 0)
    ask (self, TRUE);
}

static gboolean
refine (gpointer data)
{
  HvStripArea *self = data;

  self->pause = 0;
  ask (self, FALSE);
  return G_SOURCE_REMOVE;
}

static void
show_picture (gpointer owner, gpointer answer, const GError *error G_GNUC_UNUSED)
{
  HvStripArea *self = owner;
  Picture *picture = answer;

  if (picture == NULL)
    return;
  g_clear_pointer (&self->strip, hv_strip_unref);
  g_clear_pointer (&self->image, gsk_render_node_unref);
  g_clear_pointer (&self->surface, cairo_surface_destroy);
  self->strip = g_steal_pointer (&picture->strip);
  self->surface = g_steal_pointer (&picture->surface);
  self->image = hv_picture_node_new_for_surface (self->surface);

  g_autofree char *words =
      g_utf8_make_valid (self->strip != NULL ? self->strip->summary->str : picture->message, -1);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, words, -1);
  picture_free (picture);
  gtk_widget_queue_draw (GTK_WIDGET (self));

  if (!self->stale)
    hv_strip_area_scroll_to (self, gtk_adjustment_get_value (self->adjustment),
                             self->strip != NULL ? self->strip->extent : 0);
  if (!self->stale && !hv_asker_is_busy (self->asker) && self->strip != NULL && self->strip->is_draft &&
      self->strip->question.in_haste)
    self->pause = g_timeout_add (REFINE_PAUSE_MS, refine, self);
  ask_if_stale (self);
}

/* A draft under way is left to finish: cancelling it would show none until the user stops. */
static void
make_stale (HvStripArea *self)
{
  g_clear_handle_id (&self->pause, g_source_remove);
  if (self->is_refining)
    hv_asker_cancel (self->asker);
  self->stale = TRUE;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
refresh (HvStripArea *self)
{
  make_stale (self);
  ask_if_stale (self);
}

static void
on_changed (HvStripArea *self)
{
  const HvStripQuestion *shown = self->strip != NULL ? &self->strip->question : NULL;

  /* The overview does not follow the range. */
  if (hv_strip_area_is_overview (self) && shown != NULL && !hv_asker_is_busy (self->asker) &&
      gtk_widget_get_mapped (GTK_WIDGET (self)) && shown->locations == self->board->chosen &&
      shown->coloring == hv_timeline_get_coloring (self->board->timeline))
    gtk_widget_queue_draw (GTK_WIDGET (self));
  else if (shown != NULL && !hv_time_range_equal (shown->range, self->board->range))
    make_stale (self);
  else
    refresh (self);
}

/* After a pan or zoom, the frame with the last picture comes first: the workers would take its cores. */
static void
ask_after_frame (gpointer data)
{
  HvStripArea *self = data;

  self->after_frame = 0;
  ask_if_stale (self);
}

void
hv_strip_area_set_choice (HvStripArea *self, guint option, guint choice)
{
  self->choices[option] = choice;
  refresh (self);
}

static HvExportOffer *
make_offer (HvExportable *exportable)
{
  HvStripArea *self = HV_STRIP_AREA (exportable);

  if (self->strip == NULL || hv_strip_area_is_overview (self))
    return NULL;

  Request *request = request_new (self, FALSE);
  HvExportOffer *offer = hv_export_offer_new (self->kind->name, self->kind->title);
  offer->draw = draw_for_export;
  offer->width = request->question.width;
  offer->height = request->question.height + hv_sheet_get_frame_height (self->kind, &request->question);
  offer->data = request;
  offer->free_data = request_free;
  return offer;
}

static void
exportable_init (HvExportableInterface *interface)
{
  interface->make_offer = make_offer;
}

/* --- The widget --- */

/* The background is no style, which GTK would paint under the picture in every frame. */
static void
snapshot_background (HvStripArea *self, const HvStripQuestion *axis, GtkSnapshot *snapshot)
{
  HvColor color = hv_strip_area_get_theme (self)->background;

  gtk_snapshot_append_color (snapshot,
                             &(GdkRGBA){(float) color.red, (float) color.green, (float) color.blue, 1},
                             &GRAPHENE_RECT_INIT (0, 0, axis->width, axis->height));
}

static void
snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  HvStripArea *self = HV_STRIP_AREA (widget);
  HvStripQuestion axis = hv_strip_area_get_axis (self);
  const HvStripQuestion *shown = self->strip != NULL ? &self->strip->question : NULL;

  if (self->image == NULL || shown == NULL || shown->height < axis.height)
    snapshot_background (self, &axis, snapshot);
  if (self->kind == NULL)
    hv_strip_area_snapshot_ruler (self, snapshot);
  if (self->image != NULL && shown != NULL &&
      (!hv_time_range_equal (shown->range, axis.range) || shown->width != axis.width))
    hv_strip_area_snapshot_stretched (self, snapshot);
  else if (self->image != NULL)
    gtk_snapshot_append_node (snapshot, self->image);
  if (self->strip != NULL)
    hv_strip_area_snapshot_marks (self, snapshot);
  gtk_widget_snapshot_child (widget, self->scrollbar, snapshot);
  if (self->stale && self->kind != NULL && self->after_frame == 0)
    self->after_frame = g_idle_add_once (ask_after_frame, self);
}

static void
measure (GtkWidget *widget, GtkOrientation orientation, int for_size G_GNUC_UNUSED, int *minimum,
         int *natural, int *minimum_baseline G_GNUC_UNUSED, int *natural_baseline G_GNUC_UNUSED)
{
  HvStripArea *self = HV_STRIP_AREA (widget);

  *natural = orientation == GTK_ORIENTATION_HORIZONTAL ? MIN_WIDTH : self->wanted_height;
  *minimum = orientation == GTK_ORIENTATION_HORIZONTAL ? MIN_WIDTH : MIN (self->wanted_height, MIN_HEIGHT);
}

void
hv_strip_area_set_wanted_height (HvStripArea *self, int height)
{
  self->wanted_height = height;
  gtk_widget_queue_resize (GTK_WIDGET (self));
}

static void
size_allocate (GtkWidget *widget, int width, int height, int baseline G_GNUC_UNUSED)
{
  HvStripArea *self = HV_STRIP_AREA (widget);
  int thickness, length;

  if (gtk_widget_get_visible (self->scrollbar)) {
    gtk_widget_measure (self->scrollbar, GTK_ORIENTATION_HORIZONTAL, -1, &thickness, NULL, NULL, NULL);
    gtk_widget_measure (self->scrollbar, GTK_ORIENTATION_VERTICAL, -1, &length, NULL, NULL, NULL);
    gtk_widget_size_allocate (self->scrollbar,
                              &(GtkAllocation){width - thickness, 0, thickness, MAX (height, length)}, -1);
  }
  if (width != self->asked_width || height != self->asked_height) {
    self->asked_width = width;
    self->asked_height = height;
    refresh (self);
  }
}

static void
map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (hv_strip_area_parent_class)->map (widget);
  ask_if_stale (HV_STRIP_AREA (widget));
}

static void
dispose (GObject *object)
{
  HvStripArea *self = HV_STRIP_AREA (object);

  g_clear_handle_id (&self->pause, g_source_remove);
  g_clear_handle_id (&self->after_frame, g_source_remove);
  hv_asker_cancel (self->asker);
  hv_asker_cancel (self->hover_asker);
  hv_widget_unparent_children (GTK_WIDGET (self));
  G_OBJECT_CLASS (hv_strip_area_parent_class)->dispose (object);
}

static void
finalize (GObject *object)
{
  HvStripArea *self = HV_STRIP_AREA (object);

  hv_asker_free (self->asker);
  hv_asker_free (self->hover_asker);
  g_clear_pointer (&self->hovered_facts, hv_facts_free);
  g_clear_pointer (&self->strip, hv_strip_unref);
  g_clear_pointer (&self->surface, cairo_surface_destroy);
  g_clear_pointer (&self->image, gsk_render_node_unref);
  g_object_unref (self->adjustment);
  g_object_unref (self->board);
  G_OBJECT_CLASS (hv_strip_area_parent_class)->finalize (object);
}

static void
hv_strip_area_class_init (HvStripAreaClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = dispose;
  G_OBJECT_CLASS (klass)->finalize = finalize;
  widget_class->snapshot = snapshot;
  widget_class->measure = measure;
  widget_class->size_allocate = size_allocate;
  widget_class->map = map;
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
  g_signal_new ("menu", HV_TYPE_STRIP_AREA, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
                G_TYPE_DOUBLE, G_TYPE_DOUBLE);
}

static void
hv_strip_area_init (HvStripArea *self)
{
  GtkWidget *widget = GTK_WIDGET (self);

  self->asker = hv_asker_new (self);
  self->hover_asker = hv_asker_new (self);
  self->stale = TRUE;
  self->adjustment = g_object_ref_sink (gtk_adjustment_new (0, 0, 0, 0, 0, 0));
  self->scrollbar = gtk_scrollbar_new (GTK_ORIENTATION_VERTICAL, self->adjustment);
  gtk_widget_add_css_class (self->scrollbar, "strip-scrollbar");
  gtk_widget_set_visible (self->scrollbar, FALSE);
  gtk_widget_set_parent (self->scrollbar, widget);
  gtk_widget_set_overflow (widget, GTK_OVERFLOW_HIDDEN);
}

HvStripArea *
hv_strip_area_new (HvBoard *board, const HvStripKind *kind)
{
  HvStripArea *self = g_object_new (HV_TYPE_STRIP_AREA, NULL);

  self->board = g_object_ref (board);
  self->kind = kind;
  self->wanted_height = kind != NULL ? kind->height : HV_RULER_HEIGHT;
  hv_widget_set_label (self, kind != NULL ? kind->title : "Time ruler");
  hv_strip_area_add_input (self);

  hv_watch (self, board, "changed", G_CALLBACK (on_changed));
  hv_watch (self, board, "marks-changed", G_CALLBACK (gtk_widget_queue_draw));
  hv_watch (self, self->adjustment, "value-changed", G_CALLBACK (refresh));
  hv_watch (self, adw_style_manager_get_default (), "notify::dark", G_CALLBACK (refresh));
  hv_watch (self, self, "notify::scale-factor", G_CALLBACK (refresh));
  if (hv_strip_area_is_master (self))
    hv_watch (self, board, "rows-changed", G_CALLBACK (refresh));
  else if (!hv_strip_area_is_overview (self))
    hv_watch (self, board->timeline, "location-changed", G_CALLBACK (refresh));
  return self;
}
