#include "views/common/tree/look-ahead.h"

#include "remote/queries.h"
#include "views/common/asker.h"
#include "views/common/tree/columns.h"

/* The rows in sight come first. */
#define DELAY_MS 150

typedef struct {
  HvRun *run; /* which owns this */
  HvAsker *asker;
  guint timeout;
} LookAhead;

typedef struct {
  HvProfile *profile;
  GArray *columns;
} Question;

static void
question_free (gpointer data)
{
  Question *question = data;

  hv_profile_unref (question->profile);
  g_array_unref (question->columns);
  g_free (question);
}

static gpointer
answer (gpointer data, GCancellable *cancellable, GError **error)
{
  const Question *question = data;

  hv_fetch_ahead (question->profile, question->columns, cancellable, error);
  return NULL;
}

/* A failure comes again, and is reported, when a tree needs these figures. */
static void
deliver (G_GNUC_UNUSED gpointer owner, G_GNUC_UNUSED gpointer nothing, G_GNUC_UNUSED const GError *error)
{
}

static void
ask (gpointer data)
{
  static const HvQuestionKind kind = {answer, deliver, question_free};
  LookAhead *self = data;
  Question *question = g_new (Question, 1);

  self->timeout = 0;
  question->profile = hv_profile_ref (hv_run_get_profile (self->run));
  question->columns = hv_columns_dup_range (hv_columns_get_for_run (self->run), 0, G_MAXUINT);
  hv_asker_ask (self->asker, &kind, question);
}

static void
restart (LookAhead *self)
{
  HvColumns *columns = hv_columns_get_for_run (self->run);

  hv_asker_cancel (self->asker);
  g_clear_handle_id (&self->timeout, g_source_remove);
  for (guint i = 0; i < hv_columns_get_n (columns) && self->timeout == 0; i++)
    if (hv_columns_get (columns, i)->statistic != HV_STATISTIC_TOTAL)
      self->timeout = g_timeout_add_once (DELAY_MS, ask, self);
}

static void
look_ahead_free (gpointer data)
{
  LookAhead *self = data;

  g_clear_handle_id (&self->timeout, g_source_remove);
  hv_asker_free (self->asker);
  g_free (self);
}

void
hv_look_ahead_start (HvRun *run)
{
  if (g_object_get_data (G_OBJECT (run), "hv-look-ahead") != NULL)
    return;

  LookAhead *self = g_new0 (LookAhead, 1);
  self->run = run;
  self->asker = hv_asker_new (self);
  g_object_set_data_full (G_OBJECT (run), "hv-look-ahead", self, look_ahead_free);
  g_signal_connect_swapped (hv_columns_get_for_run (run), "changed", G_CALLBACK (restart), self);
  g_signal_connect_swapped (run, "profile-changed", G_CALLBACK (restart), self);
  restart (self);
}
