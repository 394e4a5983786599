#include "views/summary/progress.h"

#include "views/common/widgets.h"

#define INTERVAL_MS 250

/* GtkProgressBar is final, so this rides on one as its data. */
typedef struct {
  GtkProgressBar *bar;
  HvRun *run;
  guint timeout; /* while the bar is mapped */
} Follower;

static void
follower_free (gpointer data)
{
  g_object_unref (((Follower *) data)->run);
  g_free (data);
}

static gboolean
update (gpointer data)
{
  const Follower *self = data;
  const char *phase;
  double fraction = hv_run_get_analysis_progress (self->run, &phase);

  gtk_progress_bar_set_text (self->bar, phase);
  gtk_progress_bar_set_fraction (self->bar, MAX (fraction, 0));
  return G_SOURCE_CONTINUE;
}

static void
start (Follower *self)
{
  update (self);
  self->timeout = g_timeout_add (INTERVAL_MS, update, self);
}

static void
stop (Follower *self)
{
  g_clear_handle_id (&self->timeout, g_source_remove);
}

GtkWidget *
hv_analysis_progress_new (HvRun *run)
{
  GtkWidget *bar = g_object_new (GTK_TYPE_PROGRESS_BAR, "show-text", TRUE, NULL);
  Follower *self = g_new (Follower, 1);

  *self = (Follower){GTK_PROGRESS_BAR (bar), g_object_ref (run)};
  g_object_set_data_full (G_OBJECT (bar), "follower", self, follower_free);
  gtk_widget_add_css_class (bar, "summary-notice");
  hv_widget_set_label (bar, "Analysis");
  g_signal_connect_swapped (bar, "map", G_CALLBACK (start), self);
  g_signal_connect_swapped (bar, "unmap", G_CALLBACK (stop), self);
  return bar;
}
