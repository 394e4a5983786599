#include "views/flame/flame-view.h"

#include "views/common/chart-area.h"
#include "views/common/widgets.h"
#include "views/flame/flame-chart.h"

#define STATE_GROUP "flame"

/* An HvFlamePlace that outlives a change of filters. */
typedef struct {
  HvTarget *context; /* NULL for the whole run */
  guint32 level;
} Zoom;

struct _HvFlameView {
  AdwBin parent;

  HvRun *run;
  HvChartArea *area;
  GtkWidget *back_button;
  gboolean inverted;
  GArray *zooms; /* Zoom; the last is the present one */
};

G_DEFINE_FINAL_TYPE (HvFlameView, hv_flame_view, ADW_TYPE_BIN)

typedef struct {
  HvProfile *profile;
  HvMeasure measure;
  gboolean inverted;
  Zoom zoom;
  char *search;
  HvTarget *selected;
} Question;

static void
zoom_clear (gpointer data)
{
  g_clear_pointer (&((Zoom *) data)->context, hv_target_unref);
}

static void
question_free (gpointer data)
{
  Question *question = data;

  hv_profile_unref (question->profile);
  zoom_clear (&question->zoom);
  g_free (question->search);
  g_clear_pointer (&question->selected, hv_target_unref);
  g_free (question);
}

static gpointer
ask (gpointer view)
{
  HvFlameView *self = view;
  HvTarget *selected = hv_run_get_target (self->run);

  if (hv_run_get_measure (self->run).metric == HV_NONE)
    return NULL;

  Question *question = g_new0 (Question, 1);
  question->profile = hv_profile_ref (hv_run_get_profile (self->run));
  question->measure = hv_run_get_measure (self->run);
  question->inverted = self->inverted;
  question->search = g_strdup (hv_run_get_search_text (self->run));
  question->selected = selected != NULL ? hv_target_ref (selected) : NULL;
  if (self->zooms->len > 0) {
    question->zoom = g_array_index (self->zooms, Zoom, self->zooms->len - 1);
    hv_target_ref (question->zoom.context);
  }
  return question;
}

static HvChart *
answer (gpointer data, HvViewport viewport, GCancellable *cancellable, GError **error)
{
  const Question *question = data;
  HvFlameOptions options = {
      question->measure, question->inverted, {HV_ROOT}, question->search, question->selected};

  if (question->zoom.context != NULL) {
    g_autofree HvInstances *instances = hv_target_dup_instances (question->zoom.context, question->profile);

    if (instances->n_all > 0)
      options.zoom = (HvFlamePlace){instances->all[0], question->zoom.level};
  }
  return hv_flame_chart_new (question->profile, &options, viewport, cancellable, error);
}

static void
shown (gpointer view, HvChart *chart)
{
  HvFlameView *self = view;

  if (*hv_run_get_search_text (self->run) != '\0' && gtk_widget_get_mapped (view))
    hv_run_set_search_result (self->run, HV_NONE, hv_flame_chart_get_flame (chart)->n_matches);
}

static void
keep_zooms (HvFlameView *self, guint n)
{
  g_array_set_size (self->zooms, n);
  gtk_widget_set_sensitive (self->back_button, n > 0);
  hv_chart_area_reload (self->area);
}

static void
choose (gpointer view, HvChart *chart, HvChartChoice choice)
{
  HvFlameView *self = view;
  const HvFlame *flame = hv_flame_chart_get_flame (chart);
  HvFlamePlace place = g_array_index (flame->boxes, HvFlameBox, choice.to).place;
  g_autoptr (HvTarget) target = hv_flame_chart_dup_target (chart, choice.to);

  if (target == NULL)
    return;
  if (place.level > 0 && place.level != flame->zoom.level && !choice.adds) {
    Zoom zoom = {hv_target_new_context (hv_flame_chart_get_profile (chart), place.context), place.level};

    g_array_append_val (self->zooms, zoom);
  }
  hv_run_reveal_target (self->run, target, self);
  keep_zooms (self, place.level > 0 || choice.adds ? self->zooms->len : 0);
}

static gboolean
go_back (gpointer view)
{
  HvFlameView *self = view;

  if (self->zooms->len == 0)
    return FALSE;
  keep_zooms (self, self->zooms->len - 1);
  return TRUE;
}

static void
on_inverted (HvFlameView *self, GtkToggleButton *button)
{
  self->inverted = gtk_toggle_button_get_active (button);
  hv_state_set_boolean (hv_run_get_state (self->run), STATE_GROUP, "inverted", self->inverted);
  hv_chart_area_scroll_to_top (self->area);
  keep_zooms (self, 0);
}

static GtkWidget *
make_toolbar (HvFlameView *self)
{
  GtkWidget *toolbar = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);
  GtkWidget *inverted =
      g_object_new (GTK_TYPE_TOGGLE_BUTTON, "label", "Inverted", "active", self->inverted, "has-frame", FALSE,
                    "tooltip-text", "Start from the functions that spend the cost", NULL);

  self->back_button = hv_icon_button_new ("go-previous-symbolic", "Back to the previous zoom");
  gtk_widget_set_sensitive (self->back_button, FALSE);
  g_signal_connect_object (self->back_button, "clicked", G_CALLBACK (go_back), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (inverted, "toggled", G_CALLBACK (on_inverted), self, G_CONNECT_SWAPPED);
  gtk_box_append (GTK_BOX (toolbar), self->back_button);
  gtk_box_append (GTK_BOX (toolbar), inverted);
  return toolbar;
}

static void
finalize (GObject *object)
{
  HvFlameView *self = HV_FLAME_VIEW (object);

  g_array_unref (self->zooms);
  g_object_unref (self->run);
  G_OBJECT_CLASS (hv_flame_view_parent_class)->finalize (object);
}

static void
hv_flame_view_class_init (HvFlameViewClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
}

static void
hv_flame_view_init (HvFlameView *self)
{
  static const HvChartSource source = {ask, answer, question_free, shown, choose, .go_back = go_back};

  self->zooms = g_array_new (FALSE, FALSE, sizeof (Zoom));
  g_array_set_clear_func (self->zooms, zoom_clear);
  self->area = hv_chart_area_new (&source, GTK_WIDGET (self));
  hv_chart_area_set_name (self->area, "flame", "Flame graph");
  adw_bin_set_child (ADW_BIN (self), hv_chart_area_wrap (self->area));
}

GtkWidget *
hv_flame_view_new (HvRun *run)
{
  static const char *const signals[] = {"profile-changed", "measure-changed", "target-changed",
                                        "search-changed"};
  HvFlameView *self = g_object_new (HV_TYPE_FLAME_VIEW, NULL);

  self->run = g_object_ref (run);
  self->inverted = hv_state_get_boolean (hv_run_get_state (run), STATE_GROUP, "inverted", FALSE);
  hv_view_set_toolbar (GTK_WIDGET (self), make_toolbar (self));
  for (gsize i = 0; i < G_N_ELEMENTS (signals); i++)
    g_signal_connect_object (run, signals[i], G_CALLBACK (hv_chart_area_reload), self->area,
                             G_CONNECT_SWAPPED);
  /* Another view has reported its own matches meanwhile. */
  g_signal_connect (self->area, "map", G_CALLBACK (hv_chart_area_reload), NULL);
  return GTK_WIDGET (self);
}
