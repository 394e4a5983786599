#include "views/compare/scaling-view.h"

#include "views/common/chart-area.h"
#include "views/common/widgets.h"
#include "views/compare/scaling-chart.h"

#define STATE_GROUP "scaling"

struct _HvScalingView {
  AdwBin parent;
  HvRun *run;
  HvChartArea *area;
};

G_DEFINE_FINAL_TYPE (HvScalingView, hv_scaling_view, ADW_TYPE_BIN)

typedef struct {
  HvProfile *profile;
  HvScalingQuestion scaling;
  HvFunctionId selected;
} Question;

static void
question_free (gpointer question)
{
  hv_profile_unref (((Question *) question)->profile);
  g_free (question);
}

static gboolean
is_on (HvScalingView *self, const char *key)
{
  return hv_state_get_boolean (hv_run_get_state (self->run), STATE_GROUP, key, FALSE);
}

static gpointer
ask (gpointer view)
{
  HvScalingView *self = view;
  HvTarget *target = hv_run_get_target (self->run);
  Question question = {
      hv_run_get_profile (self->run),
      {hv_run_get_measure (self->run), is_on (self, "weak") ? HV_SCALING_WEAK : HV_SCALING_STRONG},
      target != NULL ? hv_target_get_row (target)->function : HV_NONE,
  };

  if (question.scaling.measure.metric == HV_NONE)
    return NULL;
  question.scaling.measure.flavour = is_on (self, "inclusive") ? HV_INCLUSIVE : HV_EXCLUSIVE;
  hv_profile_ref (question.profile);
  return g_memdup2 (&question, sizeof question);
}

static HvChart *
answer (gpointer data, HvViewport viewport, GCancellable *cancellable, GError **error)
{
  const Question *question = data;

  return hv_scaling_chart_new (question->profile, question->scaling, question->selected, viewport,
                               cancellable, error);
}

static void
choose (gpointer view, HvChart *chart, HvChartChoice choice)
{
  HvScalingView *self = view;
  g_autoptr (HvTarget) target = hv_target_new_function (hv_run_get_profile (self->run),
                                                        hv_scaling_chart_get_function (chart, choice.to));

  hv_run_reveal_target (self->run, target, self);
}

static gboolean
go_back (gpointer view)
{
  HvScalingView *self = view;
  gboolean had_target = hv_run_get_target (self->run) != NULL;

  hv_run_select_target (self->run, NULL, self);
  return had_target;
}

static void
start_over (HvScalingView *self)
{
  hv_chart_area_scroll_to_top (self->area);
  hv_chart_area_reload (self->area);
}

/* A button's name is its key in the state. */
static void
on_toggled (HvScalingView *self, GtkToggleButton *button)
{
  hv_state_set_boolean (hv_run_get_state (self->run), STATE_GROUP, gtk_widget_get_name (GTK_WIDGET (button)),
                        gtk_toggle_button_get_active (button));
  start_over (self);
}

static GtkWidget *
add_toggle (HvScalingView *self, const char *key, const char *label, const char *tooltip, GtkWidget *group)
{
  GtkWidget *button = g_object_new (GTK_TYPE_TOGGLE_BUTTON, "name", key, "label", label, "tooltip-text",
                                    tooltip, "has-frame", FALSE, "group", group, NULL);

  gtk_toggle_button_set_active (GTK_TOGGLE_BUTTON (button), key == NULL || is_on (self, key));
  if (key != NULL)
    g_signal_connect_object (button, "toggled", G_CALLBACK (on_toggled), self, G_CONNECT_SWAPPED);
  gtk_box_append (GTK_BOX (hv_view_get_toolbar (GTK_WIDGET (self))), button);
  return button;
}

static void
add_toolbar (HvScalingView *self)
{
  GtkWidget *toolbar = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 2);

  hv_view_set_toolbar (GTK_WIDGET (self), toolbar);

  GtkWidget *strong = add_toggle (self, NULL, "Strong", "All runs solve one problem", NULL);
  add_toggle (self, "weak", "Weak", "The problem grows with the threads", strong);
  gtk_box_append (GTK_BOX (toolbar), gtk_separator_new (GTK_ORIENTATION_VERTICAL));
  add_toggle (self, "inclusive", "Inclusive", "Count what a function calls too", NULL);
}

static void
hv_scaling_view_finalize (GObject *object)
{
  g_object_unref (HV_SCALING_VIEW (object)->run);
  G_OBJECT_CLASS (hv_scaling_view_parent_class)->finalize (object);
}

static void
hv_scaling_view_class_init (HvScalingViewClass *class)
{
  G_OBJECT_CLASS (class)->finalize = hv_scaling_view_finalize;
}

static void
hv_scaling_view_init (HvScalingView *self)
{
  static const HvChartSource source = {ask, answer, question_free, .choose = choose, .go_back = go_back};

  self->area = hv_chart_area_new (&source, GTK_WIDGET (self));
  hv_chart_area_set_name (self->area, "scaling", "Scaling");
  adw_bin_set_child (ADW_BIN (self), hv_chart_area_wrap (self->area));
}

GtkWidget *
hv_scaling_view_new (HvRun *run)
{
  HvScalingView *self = g_object_new (HV_TYPE_SCALING_VIEW, NULL);

  self->run = g_object_ref (run);
  add_toolbar (self);
  g_signal_connect_object (run, "profile-changed", G_CALLBACK (start_over), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (run, "measure-changed", G_CALLBACK (start_over), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (run, "target-changed", G_CALLBACK (hv_chart_area_reload), self->area,
                           G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}
