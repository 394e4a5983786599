#include "views/common/run-private.h"

HvTarget *
hv_run_get_target (HvRun *self)
{
  return self->target;
}

gconstpointer
hv_run_get_selector (HvRun *self)
{
  return self->selector;
}

static void
set_target (HvRun *self, HvTarget *target, gconstpointer selector, guint reveal_request)
{
  g_autoptr (HvTarget) old = self->target;

  self->target = target != NULL ? hv_target_ref (target) : NULL;
  self->selector = selector;
  self->reveal_request = reveal_request;
  if (old != target || reveal_request != 0)
    g_signal_emit_by_name (self, "target-changed");
}

void
hv_run_select_target (HvRun *self, HvTarget *target, gconstpointer selector)
{
  set_target (self, target, selector, 0);
}

void
hv_run_reveal_target (HvRun *self, HvTarget *target, gconstpointer selector)
{
  set_target (self, target, selector, target != NULL ? ++self->n_reveal_requests : 0);
}

guint
hv_run_get_reveal_request (HvRun *self)
{
  return self->reveal_request;
}

void
hv_run_show_view (HvRun *self, const char *name)
{
  g_signal_emit_by_name (self, "show-view", name);
}

const char *
hv_run_get_search_text (HvRun *self)
{
  return self->search_text;
}

void
hv_run_set_search_text (HvRun *self, const char *text)
{
  if (g_str_equal (text, self->search_text))
    return;
  g_free (self->search_text);
  self->search_text = g_strdup (text);
  if (*text == '\0')
    hv_run_set_search_result (self, HV_NONE, HV_NONE);
  g_signal_emit_by_name (self, "search-changed");
}

void
hv_run_step_search (HvRun *self, gboolean backwards)
{
  if (*self->search_text != '\0')
    g_signal_emit_by_name (self, "search-step", backwards);
}

void
hv_run_set_search_result (HvRun *self, guint32 index, guint32 n_matches)
{
  self->match_index = index;
  self->n_matches = n_matches;
  g_signal_emit_by_name (self, "search-result-changed");
}

void
hv_run_get_search_result (HvRun *self, guint32 *index, guint32 *n_matches)
{
  *index = self->match_index;
  *n_matches = self->n_matches;
}

void
hv_run_toast (HvRun *self, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_signal_emit_by_name (self, "message", text, FALSE);
}

void
hv_run_report_error (HvRun *self, const GError *error)
{
  if (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    g_signal_emit_by_name (self, "message", error->message, TRUE);
}
