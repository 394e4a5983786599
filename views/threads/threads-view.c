#include "views/threads/threads-view.h"

#include "views/common/access.h"
#include "views/common/chart-area.h"
#include "views/common/widgets.h"
#include "views/threads/thread-chart.h"

#define STATE_GROUP "threads"
#define MAX_TITLE_LENGTH 24

struct _HvThreadsView {
  GtkBox parent;

  HvRun *run;
  HvChartArea *area;
  HvChart *shown; /* scrolling and selecting use its figures again */
  GtkDropDown *display;
  GtkDropDown *second;
  GtkDropDown *role; /* of the second metric */
  GtkCheckButton *normalised;
  GArray *metrics; /* HvMetricId: the choices of `second` */
  gboolean is_listing;
};

G_DEFINE_FINAL_TYPE (HvThreadsView, hv_threads_view, GTK_TYPE_BOX)

typedef struct {
  HvProfile *profile;
  HvThreadOptions options;
  HvChart *earlier;
} Question;

static void
question_free (gpointer data)
{
  Question *question = data;

  hv_profile_unref (question->profile);
  g_clear_pointer (&question->earlier, hv_chart_unref);
  g_free (question);
}

static HvMetricId
get_second (HvThreadsView *self)
{
  guint index = gtk_drop_down_get_selected (self->second);

  return index < self->metrics->len ? g_array_index (self->metrics, HvMetricId, index) : HV_NONE;
}

static gpointer
ask (gpointer view)
{
  HvThreadsView *self = view;
  HvTarget *target = hv_run_get_target (self->run);

  if (hv_run_get_measure (self->run).metric == HV_NONE)
    return NULL;

  HvThreadOptions options = {gtk_drop_down_get_selected (self->display),
                             hv_run_get_measure (self->run),
                             get_second (self),
                             gtk_drop_down_get_selected (self->role) == 1,
                             gtk_check_button_get_active (self->normalised),
                             target != NULL ? hv_target_get_row (target)->function : HV_NONE};
  Question question = {hv_profile_ref (hv_run_get_profile (self->run)), options,
                       self->shown != NULL ? hv_chart_ref (self->shown) : NULL};
  return g_memdup2 (&question, sizeof question);
}

static HvChart *
answer (gpointer data, HvViewport viewport, GCancellable *cancellable, GError **error)
{
  const Question *question = data;

  return hv_thread_chart_new (question->profile, &question->options, question->earlier, viewport, cancellable,
                              error);
}

static void
shown (gpointer view, HvChart *chart)
{
  HvThreadsView *self = view;

  g_clear_pointer (&self->shown, hv_chart_unref);
  self->shown = hv_chart_ref (chart);
}

static void
choose (gpointer view, HvChart *chart, HvChartChoice choice)
{
  HvThreadsView *self = view;
  HvFunctionId function = hv_thread_chart_get_function (chart, choice.to);
  g_autoptr (HvLocationSet) locations = hv_thread_chart_dup_locations (chart, choice.to);

  if (locations != NULL) {
    hv_run_set_locations (self->run, locations);
  } else if (function != HV_NONE) {
    g_autoptr (HvTarget) target = hv_target_new_function (hv_run_get_profile (self->run), function);

    hv_run_reveal_target (self->run, target, self);
  }
}

static gboolean
go_back (gpointer view)
{
  HvRun *run = HV_THREADS_VIEW (view)->run;
  gboolean was_narrowed = hv_run_get_scope (run).locations != NULL;

  if (was_narrowed)
    hv_run_set_locations (run, NULL);
  return was_narrowed;
}

static void
on_control_changed (HvThreadsView *self)
{
  HvState *state = hv_run_get_state (self->run);
  gboolean is_map = gtk_drop_down_get_selected (self->display) == HV_THREAD_MAP;
  HvMetricId second = get_second (self);

  if (self->is_listing)
    return;
  hv_state_set_int (state, STATE_GROUP, "display", is_map);
  hv_state_set_int (state, STATE_GROUP, "role", (int) gtk_drop_down_get_selected (self->role));
  hv_state_set_int (state, STATE_GROUP, "normalised", gtk_check_button_get_active (self->normalised));
  gtk_widget_set_visible (GTK_WIDGET (self->second), is_map);
  gtk_widget_set_visible (GTK_WIDGET (self->role), is_map && second != HV_NONE);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->normalised), is_map ? "Give each function its own scale"
                                                                     : "Stretch each bar to the full width");
  hv_chart_area_set_name (self->area, is_map ? "thread-map" : "threads",
                          is_map ? "Thread heat map" : "Thread bars");
  hv_chart_area_reload (self->area);
}

/* By name, since the ids of derived metrics change. A metric that awaits the analysis of the trace is not
 * listed yet, and must stay chosen. */
static void
save_second (HvThreadsView *self)
{
  HvMetricId second = get_second (self);

  if (!self->is_listing)
    hv_state_set_string (hv_run_get_state (self->run), STATE_GROUP, "second",
                         second != HV_NONE ? hv_db_get_metrics (hv_run_get_db (self->run), NULL)[second].name
                                           : "");
}

static void
list_metrics (HvThreadsView *self)
{
  g_autofree char *saved = hv_state_dup_string (hv_run_get_state (self->run), STATE_GROUP, "second");
  g_autoptr (GtkStringList) titles = gtk_string_list_new ((const char *[]){"No second metric", NULL});
  guint32 n;
  const HvMetric *metrics = hv_db_get_metrics (hv_run_get_db (self->run), &n);
  guint selected = 0;

  g_array_append_vals (g_array_set_size (self->metrics, 0), &(HvMetricId){HV_NONE}, 1);
  for (HvMetricId m = 0; m < n; m++) {
    if (metrics[m].hidden || metrics[m].empty || !metrics[m].by_location)
      continue;

    g_autofree char *start =
        g_utf8_substring (metrics[m].title, 0, MIN (g_utf8_strlen (metrics[m].title, -1), MAX_TITLE_LENGTH));
    selected = g_strcmp0 (metrics[m].name, saved) == 0 ? self->metrics->len : selected;
    gtk_string_list_take (titles,
                          g_strconcat (start, g_str_equal (start, metrics[m].title) ? "" : "…", NULL));
    g_array_append_val (self->metrics, m);
  }
  self->is_listing = TRUE;
  gtk_drop_down_set_model (self->second, G_LIST_MODEL (titles));
  gtk_drop_down_set_selected (self->second, selected);
  self->is_listing = FALSE;
  on_control_changed (self);
}

static GtkDropDown *
add_drop_down (HvThreadsView *self, GtkBox *bar, const char *const *titles, const char *label,
               const char *key)
{
  int saved = key != NULL ? hv_state_get_int (hv_run_get_state (self->run), STATE_GROUP, key, 0, 0, 1) : 0;
  GtkDropDown *list = hv_drop_down_new (titles, label, saved);

  gtk_box_append (bar, GTK_WIDGET (list));
  g_signal_connect_object (list, "notify::selected", G_CALLBACK (on_control_changed), self,
                           G_CONNECT_SWAPPED);
  return list;
}

static GtkWidget *
make_controls (HvThreadsView *self)
{
  GtkBox *bar = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6));

  gtk_widget_add_css_class (GTK_WIDGET (bar), "bar");
  self->display = add_drop_down (self, bar, (const char *[]){"Stacked bars", "Heat map", NULL},
                                 "Thread display", "display");
  self->second = add_drop_down (self, bar, (const char *[]){NULL}, "Second metric", NULL);
  g_signal_connect_object (self->second, "notify::selected", G_CALLBACK (save_second), self,
                           G_CONNECT_SWAPPED);
  self->role = add_drop_down (self, bar, (const char *[]){"as size", "as colour", NULL},
                              "What the second metric sets", "role");
  self->normalised = g_object_new (
      GTK_TYPE_CHECK_BUTTON, "label", "Normalise", "active",
      hv_state_get_int (hv_run_get_state (self->run), STATE_GROUP, "normalised", 0, 0, 1), NULL);
  gtk_box_append (bar, GTK_WIDGET (self->normalised));
  g_signal_connect_object (self->normalised, "toggled", G_CALLBACK (on_control_changed), self,
                           G_CONNECT_SWAPPED);
  return GTK_WIDGET (bar);
}

static gboolean
grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (HV_THREADS_VIEW (widget)->area));
}

static void
finalize (GObject *object)
{
  HvThreadsView *self = HV_THREADS_VIEW (object);

  g_clear_pointer (&self->shown, hv_chart_unref);
  g_array_unref (self->metrics);
  g_object_unref (self->run);
  G_OBJECT_CLASS (hv_threads_view_parent_class)->finalize (object);
}

static void
hv_threads_view_class_init (HvThreadsViewClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
  GTK_WIDGET_CLASS (klass)->grab_focus = grab_focus;
}

static void
hv_threads_view_init (HvThreadsView *self)
{
  static const HvChartSource source = {ask, answer, question_free, shown, choose, .go_back = go_back};

  self->metrics = g_array_new (FALSE, FALSE, sizeof (HvMetricId));
  self->area = hv_chart_area_new (&source, GTK_WIDGET (self));
}

GtkWidget *
hv_threads_view_new (HvRun *run)
{
  static const char *const signals[] = {"profile-changed", "measure-changed", "target-changed"};
  HvThreadsView *self = g_object_new (HV_TYPE_THREADS_VIEW, "orientation", GTK_ORIENTATION_VERTICAL, NULL);

  self->run = g_object_ref (run);
  gtk_box_append (GTK_BOX (self), make_controls (self));
  gtk_box_append (GTK_BOX (self), hv_chart_area_wrap (self->area));
  list_metrics (self);
  for (gsize i = 0; i < G_N_ELEMENTS (signals); i++)
    g_signal_connect_object (run, signals[i], G_CALLBACK (hv_chart_area_reload), self->area,
                             G_CONNECT_SWAPPED);
  g_signal_connect_object (run, "metrics-changed", G_CALLBACK (list_metrics), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->display, "notify::selected", G_CALLBACK (hv_chart_area_scroll_to_top),
                           self->area, G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}
