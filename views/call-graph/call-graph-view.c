#include "views/call-graph/call-graph-view.h"

#include "views/call-graph/call-graph-chart.h"
#include "views/common/chart-area.h"
#include "views/common/widgets.h"

struct _HvCallGraphView {
  AdwBin parent;

  HvRun *run;
  HvChartArea *area;
  GtkWidget *back_button;
  GArray *trail; /* HvFunctionId: those that clicks have moved on from */
};

G_DEFINE_FINAL_TYPE (HvCallGraphView, hv_call_graph_view, ADW_TYPE_BIN)

typedef struct {
  HvProfile *profile;
  HvMeasure measure;
  HvFunctionId function;
} Question;

static void
question_free (gpointer data)
{
  hv_profile_unref (((Question *) data)->profile);
  g_free (data);
}

static gpointer
ask (gpointer view)
{
  HvCallGraphView *self = view;
  HvTarget *target = hv_run_get_target (self->run);

  if (hv_run_get_measure (self->run).metric == HV_NONE)
    return NULL;

  Question *question = g_new (Question, 1);
  *question = (Question){hv_profile_ref (hv_run_get_profile (self->run)), hv_run_get_measure (self->run),
                         target != NULL ? hv_target_get_row (target)->function : HV_NONE};
  return question;
}

static HvChart *
answer (gpointer data, HvViewport viewport, GCancellable *cancellable, GError **error)
{
  const Question *question = data;

  return hv_call_graph_chart_new (question->profile, question->measure, question->function, viewport,
                                  cancellable, error);
}

static void
select_function (HvCallGraphView *self, HvFunctionId function)
{
  g_autoptr (HvTarget) target = hv_target_new_function (hv_run_get_profile (self->run), function);

  gtk_widget_set_sensitive (self->back_button, self->trail->len > 0);
  hv_run_reveal_target (self->run, target, self);
}

static void
choose (gpointer view, HvChart *chart, HvChartChoice choice)
{
  HvCallGraphView *self = view;
  const HvCallNode *nodes = (const HvCallNode *) hv_call_graph_chart_get_graph (chart)->nodes->data;

  if (nodes[choice.to].function == HV_NONE)
    return;
  if (choice.to != 0)
    g_array_append_val (self->trail, nodes[0].function);
  select_function (self, nodes[choice.to].function);
}

static gboolean
go_back (gpointer view)
{
  HvCallGraphView *self = view;

  if (self->trail->len == 0)
    return FALSE;

  HvFunctionId function = g_array_index (self->trail, HvFunctionId, self->trail->len - 1);
  g_array_set_size (self->trail, self->trail->len - 1);
  select_function (self, function);
  return TRUE;
}

static void
finalize (GObject *object)
{
  HvCallGraphView *self = HV_CALL_GRAPH_VIEW (object);

  g_array_unref (self->trail);
  g_object_unref (self->run);
  G_OBJECT_CLASS (hv_call_graph_view_parent_class)->finalize (object);
}

static void
hv_call_graph_view_class_init (HvCallGraphViewClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
}

static void
hv_call_graph_view_init (HvCallGraphView *self)
{
  static const HvChartSource source = {ask, answer, question_free, .choose = choose, .go_back = go_back};

  self->trail = g_array_new (FALSE, FALSE, sizeof (HvFunctionId));
  self->area = hv_chart_area_new (&source, GTK_WIDGET (self));
  hv_chart_area_set_name (self->area, "call-graph", "Call graph");
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->area));

  self->back_button = hv_icon_button_new ("go-previous-symbolic", "Back to the previous function");
  gtk_widget_set_sensitive (self->back_button, FALSE);
  g_signal_connect_object (self->back_button, "clicked", G_CALLBACK (go_back), self, G_CONNECT_SWAPPED);
  hv_view_set_toolbar (GTK_WIDGET (self), self->back_button);
}

GtkWidget *
hv_call_graph_view_new (HvRun *run)
{
  static const char *const signals[] = {"profile-changed", "measure-changed", "target-changed"};
  HvCallGraphView *self = g_object_new (HV_TYPE_CALL_GRAPH_VIEW, NULL);

  self->run = g_object_ref (run);
  for (gsize i = 0; i < G_N_ELEMENTS (signals); i++)
    g_signal_connect_object (run, signals[i], G_CALLBACK (hv_chart_area_reload), self->area,
                             G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}
