#include "app/opening.h"

#include "app/options.h"
#include "app/recent.h"
#include "app/remote-settings.h"
#include "app/state-file.h"
#include "db/trace/sampler.h"
#include "loader/loader.h"
#include "remote/link.h"
#include "remote/procedure.h"
#include "views/common/asker.h"

struct _HvOpening {
  char *path;
  HvAsker *asker;
  HvJob *job;
  HvOpenedFunc func;
  gpointer data;
};

typedef struct {
  char *path;
  HvJob *job;
} Question;

static void
question_free (gpointer data)
{
  Question *question = data;

  g_free (question->path);
  hv_job_unref (question->job);
  g_free (question);
}

static void
opened_free (HvOpened *opened)
{
  g_clear_object (&opened->run);
  g_strfreev (opened->others);
  g_free (opened->state_name);
  g_free (opened);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvOpened, opened_free)

/* The profile keeps them for the first views, which also report it if they cannot be read. */
static void
read_first_costs (HvRun *run, GCancellable *cancellable)
{
  HvMeasure measure = hv_run_get_measure (run);
  double total;

  if (measure.metric != HV_NONE && !hv_db_is_remote (hv_run_get_db (run)))
    (void) hv_profile_read_contexts (hv_run_get_profile (run), measure, NULL, 1, &total, cancellable, NULL);
}

static void
prepare_in_thread (GTask *task, G_GNUC_UNUSED gpointer source, gpointer db, GCancellable *cancellable)
{
  hv_sampler_prepare (db, cancellable);
  g_task_return_boolean (task, TRUE);
}

/* A core is free while the main thread builds the pages. */
static void
prepare_timeline (HvDb *db, GCancellable *cancellable)
{
  HvTraceInfo trace;

  if (hv_db_is_remote (db) || !hv_trace_get_info (db, &trace, NULL) || !trace.present)
    return;

  g_autoptr (GTask) task = g_task_new (NULL, cancellable, NULL, NULL);
  g_task_set_task_data (task, hv_db_ref (db), (GDestroyNotify) hv_db_unref);
  g_task_run_in_thread (task, prepare_in_thread);
}

static HvDb *
load (const char *path, HvJob *job, GStrv *others, GError **error)
{
  const HvWindowOptions *options = hv_window_options_get ();

  if (!hv_path_is_remote (path))
    return hv_load (path, &options->load, job, others, error);

  g_autoptr (HvAddress) address = hv_address_parse (path, error);
  if (address == NULL)
    return NULL;

  g_auto (HvHostSettings) settings = hv_host_settings_read (address->host);
  return hv_load_remote (
      path, &(HvRemoteOptions){settings.ssh, settings.program, options->load, options->n_threads}, job,
      others, error);
}

/* By its main file, a run finds its state whether it was opened by that, by its folder or as a database. */
static char *
dup_state_name (HvDb *db, const char *path)
{
  const char *input = hv_db_get_property (db, "input");
  HvLink *link = hv_link_get_for_db (db);
  g_autofree char *place =
      g_strconcat (link != NULL ? hv_link_get_host (link) : "", input != NULL ? input : path, NULL);

  return hv_state_file_name_for_run (place);
}

static gpointer
open_run (gpointer data, GCancellable *cancellable, GError **error)
{
  Question *question = data;
  g_autoptr (HvOpened) opened = g_new0 (HvOpened, 1);
  const HvLoadOptions *options = &hv_window_options_get ()->load;
  g_autoptr (HvDb) db = load (question->path, question->job, &opened->others, error);

  if (db == NULL)
    return NULL;

  opened->state_name = dup_state_name (db, question->path);

  g_autoptr (HvState) state = hv_state_file_read (opened->state_name);
  hv_job_begin (question->job, "Opening", 0);
  opened->run = hv_run_new (db, question->path, options, state, error);
  if (opened->run == NULL)
    return NULL;
  read_first_costs (opened->run, cancellable);
  prepare_timeline (hv_run_get_db (opened->run), hv_job_get_cancellable (question->job));
  hv_recent_add (question->path);
  return g_steal_pointer (&opened);
}

static void
deliver_run (gpointer owner, gpointer answer, const GError *error)
{
  HvOpening *self = owner;
  g_autoptr (HvOpened) opened = answer;

  self->func (self->data, opened, error);
}

HvOpening *
hv_opening_new (const char *path)
{
  static const HvQuestionKind kind = {open_run, deliver_run, question_free, (GDestroyNotify) opened_free};
  HvOpening *self = g_new0 (HvOpening, 1);
  Question *question = g_new (Question, 1);

  self->path = hv_path_dup_canonical (path);
  self->asker = hv_asker_new (self);
  self->job = hv_job_new (hv_window_options_get ()->n_threads, NULL);
  *question = (Question){g_strdup (self->path), hv_job_ref (self->job)};
  hv_asker_ask (self->asker, &kind, question);
  return self;
}

void
hv_opening_free (HvOpening *self)
{
  g_cancellable_cancel (hv_job_get_cancellable (self->job));
  hv_job_unref (self->job);
  hv_asker_free (self->asker);
  g_free (self->path);
  g_free (self);
}

void
hv_opening_listen (HvOpening *self, HvOpenedFunc func, gpointer data)
{
  self->func = func;
  self->data = data;
}

const char *
hv_opening_get_path (HvOpening *self)
{
  return self->path;
}

HvJob *
hv_opening_get_job (HvOpening *self)
{
  return self->job;
}
