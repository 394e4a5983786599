/* The real window, timed from inside. After it starts, and after each key, click or turn of the wheel, it
 * waits until all is quiet and prints one line of JSON: what the view in the middle shows, the seconds until
 * the frame that first showed that and until the frame with the last answer of any pane, and the longest
 * stretch for which the main thread did not listen, with the drawing of frames and without, and the most
 * processor time that it took for one. */
#include "app/application.h"
#include "app/environment.h"
#include "app/options.h"
#include "bench/window-scene.h"
#include "views/common/chart-area-private.h"
#include "views/matrix/matrix-chart.h"
#include "views/timeline/strip-area-private.h"

#include <stdio.h>
#include <time.h>

/* Shorter than the pause before the state is saved, which belongs to no step. */
#define QUIET_US 250000
/* With no frame asked for in this long, the last answer changed nothing on the screen. */
#define FRAME_WAIT_US 20000

static struct {
  gint64 start;    /* 0 between steps */
  gint64 viewed;   /* the end of the frame that last changed the scene */
  gint64 shown;    /* the end of the frame with the latest answers */
  gint64 busy;     /* when a worker was last seen */
  gboolean unseen; /* something has happened that no frame shows yet */
  gint64 woke, cpu_at_waking;
  gint64 frame_start;
  gint64 drawing; /* since it woke */
  gint64 longest_stall;
  gint64 longest_work;
  gint64 longest_cpu;
  char *scene;
} step;

static void
begin_step (gint64 now)
{
  if (step.start == 0) {
    step.start = step.viewed = step.shown = now;
    step.longest_stall = step.longest_work = step.longest_cpu = 0;
  }
  step.busy = now;
  step.unseen = TRUE;
}

static gint64
get_cpu_time (void)
{
  struct timespec now;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * G_USEC_PER_SEC + now.tv_nsec / 1000;
}

static gint
poll_and_watch (GPollFD *fds, guint n, gint timeout)
{
  gint64 now = g_get_monotonic_time ();

  if (step.woke != 0) {
    step.longest_stall = MAX (step.longest_stall, now - step.woke);
    step.longest_work = MAX (step.longest_work, now - step.woke - step.drawing);
    step.longest_cpu = MAX (step.longest_cpu, get_cpu_time () - step.cpu_at_waking);
  }
  if (step.woke != 0 && now - step.woke > FRAME_WAIT_US)
    step.busy = now;
  if (step.start != 0 && hv_asker_count_running () > 0)
    begin_step (now);

  gint result = g_poll (fds, n, timeout);
  step.woke = g_get_monotonic_time ();
  step.cpu_at_waking = get_cpu_time ();
  step.drawing = 0;
  if (hv_asker_count_running () == 0 && step.woke - now > FRAME_WAIT_US)
    step.unseen = FALSE;
  return result;
}

static void
before_frame (void)
{
  step.frame_start = g_get_monotonic_time ();
}

static void
describe_picture (GtkWidget *widget, GString *text)
{
  const HvStripArea *area = HV_IS_STRIP_AREA (widget) ? HV_STRIP_AREA (widget) : NULL;
  const HvChart *chart = HV_IS_CHART_AREA (widget) ? HV_CHART_AREA (widget)->chart : NULL;

  if (area != NULL && area->strip != NULL && hv_strip_area_is_master (area))
    g_string_append_printf (text, "timeline from %" G_GINT64_FORMAT " at %.0f;",
                            area->strip->question.range.from, area->strip->question.top);
  else if (chart != NULL && g_strcmp0 (HV_CHART_AREA (widget)->name, "matrix") == 0)
    g_string_append_printf (text, "matrix of %u;",
                            hv_matrix_chart_get_matrix (chart)->senders.end -
                                hv_matrix_chart_get_matrix (chart)->senders.first);
  else if (chart != NULL && chart->viewport.top > 0)
    g_string_append_printf (text, "chart at %.0f;", chart->viewport.top);
}

/* Adds to the scene how the pictures that have arrived are zoomed and scrolled. */
static char *
describe_scene (GtkWidget *window)
{
  g_autofree char *scene = hv_window_describe_scene (window);
  g_autoptr (GString) shown = g_string_new (NULL);
  g_autoptr (GPtrArray) queue = g_ptr_array_new ();

  g_ptr_array_add (queue, window);
  for (guint i = 0; i < queue->len; i++) {
    describe_picture (queue->pdata[i], shown);
    for (GtkWidget *child = gtk_widget_get_first_child (queue->pdata[i]); child != NULL;
         child = gtk_widget_get_next_sibling (child))
      if (gtk_widget_get_mapped (child))
        g_ptr_array_add (queue, child);
  }
  if (shown->len == 0)
    return g_steal_pointer (&scene);
  return g_strdup_printf ("{\"shown\": \"%s\"%s%s", shown->str, scene[1] == '}' ? "" : ", ", scene + 1);
}

static void
after_frame (GtkWidget *window)
{
  gint64 now = g_get_monotonic_time (), cpu = get_cpu_time ();
  g_autofree char *before = step.scene;

  step.scene = describe_scene (window);
  if (g_strcmp0 (before, step.scene) != 0)
    step.viewed = step.shown = step.busy = now;
  step.drawing += now - step.frame_start;
  /* Describing the scene is not the window's work. */
  step.woke += g_get_monotonic_time () - now;
  step.cpu_at_waking += get_cpu_time () - cpu;
  if (step.unseen)
    step.shown = now;
  step.unseen = hv_asker_count_running () > 0;
}

static gboolean
on_input (G_GNUC_UNUSED GtkEventController *controller, GdkEvent *event)
{
  GdkEventType type = gdk_event_get_event_type (event);

  if (type == GDK_SCROLL || type == GDK_BUTTON_RELEASE ||
      (type == GDK_KEY_PRESS && !gdk_key_event_is_modifier (event)))
    begin_step (g_get_monotonic_time ());
  return FALSE;
}

static void
watch_window (GtkWidget *window)
{
  GtkEventController *keys = gtk_event_controller_legacy_new ();

  gtk_event_controller_set_propagation_phase (keys, GTK_PHASE_CAPTURE);
  g_signal_connect (keys, "event", G_CALLBACK (on_input), NULL);
  gtk_widget_add_controller (window, keys);
  g_signal_connect (gtk_widget_get_frame_clock (window), "before-paint", before_frame, NULL);
  g_signal_connect_swapped (gtk_widget_get_frame_clock (window), "after-paint", G_CALLBACK (after_frame),
                            window);
}

static gboolean
on_map (G_GNUC_UNUSED GSignalInvocationHint *hint, G_GNUC_UNUSED guint n, const GValue *values,
        G_GNUC_UNUSED gpointer data)
{
  GtkWidget *widget = g_value_get_object (values);

  if (GTK_IS_APPLICATION_WINDOW (widget))
    watch_window (widget);
  return !GTK_IS_APPLICATION_WINDOW (widget);
}

static double
to_seconds (gint64 microseconds)
{
  return (double) microseconds / G_USEC_PER_SEC;
}

static gboolean
report_when_quiet (G_GNUC_UNUSED gpointer data)
{
  if (step.start != 0 && step.scene != NULL && hv_asker_count_running () == 0 &&
      g_get_monotonic_time () - step.busy > QUIET_US) {
    printf ("{\"view\": %g, \"all\": %g, \"stall\": %g, \"work\": %g, \"cpu\": %g, \"scene\": %s}\n",
            to_seconds (step.viewed - step.start), to_seconds (step.shown - step.start),
            to_seconds (step.longest_stall), to_seconds (step.longest_work), to_seconds (step.longest_cpu),
            step.scene);
    if (fflush (stdout) != 0)
      exit (1);
    step.start = 0;
  }
  return G_SOURCE_CONTINUE;
}

int
main (G_GNUC_UNUSED int argc, char **argv)
{
  begin_step (g_get_monotonic_time ());
  g_set_prgname ("hpcview");
  hv_environment_prepare ();
  if (!hv_window_options_parse (argv, NULL) || !gtk_init_check ())
    return 1;

  g_type_class_ref (GTK_TYPE_WIDGET);
  g_signal_add_emission_hook (g_signal_lookup ("map", GTK_TYPE_WIDGET), 0, on_map, NULL, NULL);
  g_main_context_set_poll_func (NULL, poll_and_watch);
  g_timeout_add_full (G_PRIORITY_LOW, 100, report_when_quiet, NULL, NULL);
  return hv_application_run (hv_window_options_get ()->paths);
}
