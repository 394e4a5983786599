#include "views/common/chart-area-private.h"

#include "base/error.h"
#include "views/common/exportable.h"
#include "views/common/picture.h"
#include "views/common/widgets.h"

#include <math.h>

#define PATIENCE_MS 400
#define STALE_OPACITY 0.4

enum {
  PROP_HADJUSTMENT = 1,
  PROP_VADJUSTMENT,
  PROP_HSCROLL_POLICY,
  PROP_VSCROLL_POLICY,
};

static void exportable_init (HvExportableInterface *interface);

G_DEFINE_FINAL_TYPE_WITH_CODE (HvChartArea, hv_chart_area, GTK_TYPE_WIDGET,
                               G_IMPLEMENT_INTERFACE (GTK_TYPE_SCROLLABLE, NULL)
                                   G_IMPLEMENT_INTERFACE (HV_TYPE_EXPORTABLE, exportable_init))

/* --- On a worker thread --- */

typedef struct {
  const HvChartSource *source;
  gpointer question;
  HvViewport viewport;
  HvTheme theme;
  int scale;
} Request;

typedef struct {
  HvChart *chart;
  char *message;
  HvViewport viewport;
  cairo_surface_t *surface;
} Picture;

static void
request_free (gpointer data)
{
  Request *request = data;

  if (request->question != NULL)
    request->source->free_question (request->question);
  g_free (request);
}

static void
picture_free (gpointer data)
{
  Picture *picture = data;

  g_clear_pointer (&picture->chart, hv_chart_unref);
  g_free (picture->message);
  cairo_surface_destroy (picture->surface);
  g_free (picture);
}

static void
paint (cairo_t *cr, const HvTheme *theme, const Picture *picture)
{
  g_autoptr (HvCanvas) canvas = hv_canvas_new (cr, theme);
  HvRect all = {0, 0, picture->viewport.width, picture->viewport.height};

  hv_canvas_fill (canvas, all, theme->background);
  if (picture->chart != NULL)
    hv_chart_draw (canvas, picture->chart);
  else
    hv_canvas_text (canvas, hv_rect_inset (all, fmax (24, (all.width - 440) / 2), 0), picture->message,
                    HV_TEXT_CENTER | HV_TEXT_WRAP, theme->dim_text);
}

static char *
dup_sentence (const GError *error)
{
  char *text = g_strconcat (error->message, ".", NULL);

  /* The other errors start with a path. */
  if (g_error_matches (error, HV_ERROR, HV_ERROR_INVALID))
    text[0] = g_ascii_toupper (text[0]);
  return text;
}

static gpointer
make_picture (gpointer data, GCancellable *cancellable, GError **error)
{
  const Request *request = data;
  g_autoptr (GError) cause = NULL;
  g_autoptr (HvChart) chart = NULL;

  if (request->question != NULL)
    chart = request->source->answer (request->question, request->viewport, cancellable, &cause);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  Picture *picture = g_new0 (Picture, 1);
  if (chart == NULL)
    picture->message = cause != NULL ? dup_sentence (cause) : g_strdup ("This run has no metric.");
  picture->chart = g_steal_pointer (&chart);
  picture->viewport = request->viewport;
  picture->surface =
      hv_picture_surface_new ((int) request->viewport.width, (int) request->viewport.height, request->scale);

  cairo_t *cr = cairo_create (picture->surface);
  paint (cr, &request->theme, picture);
  cairo_destroy (cr);
  cairo_surface_flush (picture->surface);
  return picture;
}

static gboolean
draw_for_export (gpointer data, cairo_t *cr, int width, int height, GCancellable *cancellable, GError **error)
{
  const Request *request = data;
  HvViewport viewport = {width, height, request->viewport.top};
  g_autoptr (HvChart) chart = request->source->answer (request->question, viewport, cancellable, error);

  if (chart != NULL)
    paint (cr, &request->theme, &(Picture){.chart = chart, .viewport = viewport});
  return chart != NULL;
}

/* --- Asking --- */

static Request *
request_new (HvChartArea *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  Request *request = g_new (Request, 1);
  PangoContext *context = gtk_widget_get_pango_context (widget);
  const char *font = pango_font_description_get_family (pango_context_get_font_description (context));
  double top = self->adjustment != NULL ? round (gtk_adjustment_get_value (self->adjustment)) : 0;

  *request = (Request){self->source,
                       self->source->ask (self->view),
                       {gtk_widget_get_width (widget), gtk_widget_get_height (widget), top},
                       *hv_theme_get (hv_theme_is_dark ()),
                       gtk_widget_get_scale_factor (widget)};
  if (font != NULL)
    request->theme.font = g_intern_string (font);
  return request;
}

static void
update_adjustment (HvChartArea *self)
{
  double page = self->chart != NULL ? self->chart->body.height : self->shown.height;
  double extent = self->chart != NULL ? self->chart->extent : 0;

  if (self->adjustment != NULL)
    gtk_adjustment_configure (self->adjustment, gtk_adjustment_get_value (self->adjustment), 0,
                              fmax (extent, page), page / 10, page * 0.9, page);
}

static void ask_if_stale (HvChartArea *self);

static void
fade (gpointer data)
{
  HV_CHART_AREA (data)->fading = 0;
  gtk_widget_set_opacity (data, STALE_OPACITY);
  gtk_widget_queue_draw (data);
}

static void
show_picture (gpointer owner, gpointer answer, const GError *error G_GNUC_UNUSED)
{
  HvChartArea *self = owner;
  Picture *picture = answer;

  g_clear_handle_id (&self->fading, g_source_remove);
  gtk_widget_set_opacity (GTK_WIDGET (self), 1);
  if (picture == NULL)
    return;
  g_clear_pointer (&self->chart, hv_chart_unref);
  g_clear_pointer (&self->image, gsk_render_node_unref);
  self->chart = g_steal_pointer (&picture->chart);
  self->image = hv_picture_node_new_for_surface (picture->surface);
  self->shown = picture->viewport;
  if (picture->message != NULL) {
    g_autofree char *message = g_utf8_make_valid (picture->message, -1);

    gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, message, -1);
  }
  picture_free (picture);

  if (self->chart != NULL && self->view != NULL && self->source->shown != NULL)
    self->source->shown (self->view, self->chart);
  hv_chart_area_update_marks (self);
  update_adjustment (self);
  gtk_widget_queue_draw (GTK_WIDGET (self));
  ask_if_stale (self);
}

static void
ask_if_stale (HvChartArea *self)
{
  static const HvQuestionKind kind = {make_picture, show_picture, request_free, picture_free};
  GtkWidget *widget = GTK_WIDGET (self);

  if (!self->stale || self->view == NULL || !gtk_widget_get_mapped (widget) ||
      hv_asker_is_busy (self->asker) || gtk_widget_get_width (widget) <= 0 ||
      gtk_widget_get_height (widget) <= 0)
    return;
  self->stale = FALSE;
  hv_asker_ask (self->asker, &kind, request_new (self));
  if (self->fading == 0)
    self->fading = g_timeout_add_once (PATIENCE_MS, fade, self);
}

/* Scrolling and resizing let the picture under way finish: cancelling it would show none until they stop. */
static void
refresh (HvChartArea *self)
{
  self->stale = TRUE;
  ask_if_stale (self);
}

void
hv_chart_area_reload (HvChartArea *self)
{
  hv_asker_cancel (self->asker);
  refresh (self);
}

void
hv_chart_area_scroll_to_top (HvChartArea *self)
{
  if (self->adjustment != NULL)
    gtk_adjustment_set_value (self->adjustment, 0);
}

static HvExportOffer *
make_offer (HvExportable *exportable)
{
  HvChartArea *self = HV_CHART_AREA (exportable);

  if (self->chart == NULL || self->view == NULL)
    return NULL;

  Request *request = request_new (self);
  if (request->question == NULL) {
    request_free (request);
    return NULL;
  }

  HvExportOffer *offer = hv_export_offer_new (self->name, self->title);
  offer->draw = draw_for_export;
  offer->width = (int) request->viewport.width;
  offer->height = (int) request->viewport.height;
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

/* In place of a first picture that takes long. */
static void
snapshot_notice (GtkWidget *widget, GtkSnapshot *snapshot)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, "Reading…");
  int width, height;

  pango_layout_get_pixel_size (layout, &width, &height);
  hv_snapshot_append_text (snapshot, layout, (gtk_widget_get_width (widget) - width) / 2,
                           (gtk_widget_get_height (widget) - height) / 2, hv_widget_get_foreground (widget));
}

static void
snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  HvChartArea *self = HV_CHART_AREA (widget);

  if (self->image != NULL)
    gtk_snapshot_append_node (snapshot, self->image);
  if (self->chart != NULL)
    hv_chart_area_snapshot_marks (self, snapshot);
  else if (self->image == NULL && self->fading == 0 && hv_asker_is_busy (self->asker))
    snapshot_notice (widget, snapshot);
}

static void
size_allocate (GtkWidget *widget, int width, int height, int baseline G_GNUC_UNUSED)
{
  HvChartArea *self = HV_CHART_AREA (widget);

  if (width != self->shown.width || height != self->shown.height || hv_asker_is_busy (self->asker))
    self->stale = TRUE;
  ask_if_stale (self);
}

static void
map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (hv_chart_area_parent_class)->map (widget);
  ask_if_stale (HV_CHART_AREA (widget));
}

static void
set_adjustment (HvChartArea *self, GtkAdjustment *adjustment)
{
  if (self->adjustment != NULL)
    g_signal_handlers_disconnect_by_data (self->adjustment, self);
  g_set_object (&self->adjustment, adjustment);
  if (adjustment != NULL)
    g_signal_connect_swapped (adjustment, "value-changed", G_CALLBACK (refresh), self);
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec G_GNUC_UNUSED)
{
  HvChartArea *self = HV_CHART_AREA (object);

  if (id == PROP_VADJUSTMENT)
    set_adjustment (self, g_value_get_object (value));
  else if (id == PROP_HADJUSTMENT)
    g_set_object (&self->unused_adjustment, g_value_get_object (value));
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *spec G_GNUC_UNUSED)
{
  HvChartArea *self = HV_CHART_AREA (object);

  if (id == PROP_VADJUSTMENT || id == PROP_HADJUSTMENT)
    g_value_set_object (value, id == PROP_VADJUSTMENT ? self->adjustment : self->unused_adjustment);
  else
    g_value_set_enum (value, GTK_SCROLL_MINIMUM);
}

static void
dispose (GObject *object)
{
  HvChartArea *self = HV_CHART_AREA (object);

  g_clear_weak_pointer (&self->view);
  g_clear_handle_id (&self->fading, g_source_remove);
  set_adjustment (self, NULL);
  g_clear_object (&self->unused_adjustment);
  G_OBJECT_CLASS (hv_chart_area_parent_class)->dispose (object);
}

static void
finalize (GObject *object)
{
  HvChartArea *self = HV_CHART_AREA (object);

  hv_asker_free (self->asker);
  g_clear_pointer (&self->chart, hv_chart_unref);
  g_clear_pointer (&self->image, gsk_render_node_unref);
  G_OBJECT_CLASS (hv_chart_area_parent_class)->finalize (object);
}

static void
hv_chart_area_class_init (HvChartAreaClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->dispose = dispose;
  object_class->finalize = finalize;
  widget_class->snapshot = snapshot;
  widget_class->size_allocate = size_allocate;
  widget_class->map = map;
  g_object_class_override_property (object_class, PROP_HADJUSTMENT, "hadjustment");
  g_object_class_override_property (object_class, PROP_VADJUSTMENT, "vadjustment");
  g_object_class_override_property (object_class, PROP_HSCROLL_POLICY, "hscroll-policy");
  g_object_class_override_property (object_class, PROP_VSCROLL_POLICY, "vscroll-policy");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static void
hv_chart_area_init (HvChartArea *self)
{
  GtkWidget *widget = GTK_WIDGET (self);

  self->asker = hv_asker_new (self);
  self->stale = TRUE;
  gtk_widget_add_css_class (widget, "view");
  gtk_widget_set_overflow (widget, GTK_OVERFLOW_HIDDEN);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark", G_CALLBACK (refresh), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect (self, "notify::scale-factor", G_CALLBACK (refresh), NULL);
  hv_chart_area_add_input (self);
}

HvChartArea *
hv_chart_area_new (const HvChartSource *source, GtkWidget *view)
{
  HvChartArea *self = g_object_new (HV_TYPE_CHART_AREA, NULL);

  self->source = source;
  g_set_weak_pointer (&self->view, view);
  return self;
}

void
hv_chart_area_set_name (HvChartArea *self, const char *name, const char *title)
{
  self->name = name;
  self->title = title;
  hv_widget_set_label (self, title);
}

GtkWidget *
hv_chart_area_wrap (HvChartArea *self)
{
  return g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self, "hscrollbar-policy", GTK_POLICY_NEVER,
                       "hexpand", TRUE, "vexpand", TRUE, "focusable", FALSE, NULL);
}
