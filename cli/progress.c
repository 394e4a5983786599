#include "cli/progress.h"

#include "cli/terminal.h"

#include <stdio.h>
#include <unistd.h>

#define INTERVAL (200 * G_TIME_SPAN_MILLISECOND)
#define ERASE_LINE "\r\033[K"

struct _HvProgress {
  HvJob *job;
  GThread *thread;
  GAsyncQueue *stop;
};

static void
draw (HvJob *job)
{
  const char *phase = NULL;
  double fraction = hv_job_get_progress (job, &phase);
  g_autoptr (GString) text = g_string_new (phase != NULL && *phase != '\0' ? phase : "Reading");
  g_autoptr (GString) line = g_string_new (ERASE_LINE);

  if (fraction >= 0)
    g_string_append_printf (text, " ▕%s▏ %d%%", hv_format_bar (fraction).text, (int) (fraction * 100));
  else
    g_string_append (text, "…");
  hv_append_fitted (line, text->str, hv_terminal_get_width (STDERR_FILENO) - 1);
  fputs (line->str, stderr);
}

static gpointer
draw_until_stopped (gpointer data)
{
  HvProgress *self = data;
  gboolean drawn = FALSE;

  for (; g_async_queue_timeout_pop (self->stop, INTERVAL) == NULL; drawn = TRUE)
    draw (self->job);
  if (drawn)
    fputs (ERASE_LINE, stderr);
  return NULL;
}

HvProgress *
hv_progress_start (HvJob *job)
{
  HvProgress *self = g_new0 (HvProgress, 1);

  self->job = hv_job_ref (job);
  self->stop = g_async_queue_new ();
  if (hv_terminal_is_capable (STDERR_FILENO))
    self->thread = g_thread_try_new ("progress", draw_until_stopped, self, NULL);
  return self;
}

void
hv_progress_stop (HvProgress *self)
{
  g_async_queue_push (self->stop, self);
  if (self->thread != NULL)
    g_thread_join (self->thread);
  g_async_queue_unref (self->stop);
  hv_job_unref (self->job);
  g_free (self);
}
