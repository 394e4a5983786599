#include "importers/hpcrun/measurement.h"

#include "base/error.h"
#include "importers/common/file-notes.h"
#include "importers/folder.h"
#include "importers/hpcrun/layout.h"
#include "importers/hpcrun/sharing.h"

#include <math.h>

#define FIRST_GPU_THREAD 500
/* A trace whose times are before 2001 counts from something other than 1970. */
#define EARLIEST_DATE 1e9

static HvHpcrunMember *
get_member (const HvMeasurement *self, gsize index)
{
  return &g_array_index (self->members, HvHpcrunMember, index);
}

static void
clear_member (gpointer data)
{
  HvHpcrunMember *member = data;

  g_free (member->path);
  g_free (member->program);
  g_clear_error (&member->fault);
}

static HvWorkspace *
get_workspace (HvMeasurement *self, guint worker)
{
  HvWorkspace *space = &self->workspaces[worker];

  if (space->profile == NULL)
    *space = (HvWorkspace){hv_profile_file_new (), g_array_new (FALSE, FALSE, sizeof (guint32)),
                           hv_value_sink_new (self->writer)};
  return space;
}

static void
clear_measurement (HvMeasurement *self)
{
  for (guint i = 0; i < hv_job_get_n_threads (self->job); i++) {
    g_clear_pointer (&self->workspaces[i].profile, hv_profile_file_free);
    g_clear_pointer (&self->workspaces[i].steps, g_array_unref);
    g_clear_pointer (&self->workspaces[i].sink, hv_value_sink_close);
  }
  g_free (self->workspaces);
  hv_hpcrun_paths_clear (&self->paths);
  hv_metric_tables_free (self->metrics);
  g_ptr_array_unref (self->traces);
  g_array_unref (self->members);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvMeasurement, clear_measurement)

static gboolean
list_members (HvMeasurement *self, const char *const *folders, GError **error)
{
  g_array_set_clear_func (self->members, clear_member);
  for (guint f = 0; folders[f] != NULL; f++) {
    g_autoptr (GPtrArray) paths = g_ptr_array_new ();

    hv_measurement_list (folders[f], paths, self->traces);
    if (paths->len == 0)
      return hv_fail_corrupt (error, folders[f], "no .hpcrun file can be listed there");
    for (guint i = 0; i < paths->len; i++)
      g_array_append_vals (self->members, &(HvHpcrunMember){.path = paths->pdata[i], .folder = f}, 1);
  }
  return TRUE;
}

/* Copying a folder may give its files a later time, but a trace keeps the true one. */
static double
find_end_time (const char *path, const HvProfileFile *profile)
{
  double written = hv_path_get_time (path);
  double traced = (double) profile->end_time * 1e-9 *
                  (double) hv_measurement_get_ns_per_tick (profile->version, profile->end_time);

  return traced > EARLIEST_DATE ? MIN (written, traced + 1) : written;
}

static gboolean
survey_member (gsize index, guint worker, gpointer data, GError **error)
{
  HvMeasurement *self = data;
  HvHpcrunMember *member = get_member (self, index);
  HvWorkspace *space = get_workspace (self, worker);

  if (hv_profile_file_read (space->profile, member->path, &member->fault)) {
    hv_hpcrun_paths_merge (&self->paths, space->profile, space->steps);
    member->version = space->profile->version;
    member->program = g_strdup (space->profile->program);
    member->end_time = find_end_time (member->path, space->profile);
    member->thread = space->profile->thread;
    member->thread.run = member->folder;
    member->metrics = hv_metric_tables_add (self->metrics, space->profile);
  }
  hv_job_advance (self->job, 1);
  return hv_job_check (self->job, error);
}

static gboolean
report_faults (HvMeasurement *self, GError **error)
{
  g_autoptr (GPtrArray) faults = g_ptr_array_new ();
  const GError *first = get_member (self, 0)->fault;

  for (guint i = 0; i < self->members->len; i++)
    if (get_member (self, i)->fault != NULL)
      g_ptr_array_add (faults, get_member (self, i)->fault->message);
  if (faults->len == self->members->len) {
    g_set_error (error, first->domain, first->code, "%s%s", first->message,
                 faults->len > 1 ? "; no other profile of the measurement is readable either" : "");
    return FALSE;
  }
  hv_note_files (self->writer, HV_SEVERITY_WARNING, "damaged_profile",
                 "profiles were skipped, and their threads are missing from all figures", faults);
  return TRUE;
}

/* The program is the one with the most threads: a job script's shell is often measured too. */
static const HvHpcrunMember *
find_typical_member (const HvMeasurement *self, guint first, guint end)
{
  g_autoptr (GHashTable) counts = g_hash_table_new (g_str_hash, g_str_equal);
  const HvHpcrunMember *best = NULL;
  guint most = 0;

  for (guint i = first; i < end; i++) {
    const HvHpcrunMember *member = get_member (self, i);

    if (member->fault != NULL)
      continue;

    guint count = GPOINTER_TO_UINT (g_hash_table_lookup (counts, member->program)) + 1;
    g_hash_table_insert (counts, member->program, GUINT_TO_POINTER (count));
    if (count > most) {
      most = count;
      best = member;
    }
  }
  return best;
}

/* Returns when the earliest of the runs ended: a binary that is newer is not the one that it measured. */
static double
describe_runs (HvMeasurement *self, const char *const *folders)
{
  const HvHpcrunMember *typical = find_typical_member (self, 0, self->members->len);
  g_autofree char *format = g_strdup_printf ("hpcrun 0%u.00", typical->version);
  g_autoptr (GPtrArray) strangers = g_ptr_array_new_with_free_func (g_free);
  double earliest = INFINITY;

  hv_writer_set_property (self->writer, "format", format);
  hv_writer_set_property (self->writer, "creator", "hpcrun");
  hv_writer_set_property (self->writer, "title", typical->program);
  for (guint f = 0, end = 0; folders[f] != NULL; f++) {
    guint first = end;
    double ended = 0;

    for (; end < self->members->len && get_member (self, end)->folder == f; end++)
      ended = MAX (ended, get_member (self, end)->end_time);

    const HvHpcrunMember *own = find_typical_member (self, first, end);
    if (own != NULL)
      earliest = MIN (earliest, ended);
    if (own != NULL && !g_str_equal (own->program, typical->program))
      g_ptr_array_add (strangers,
                       g_strdup_printf ("%s (%s, not %s)", folders[f], own->program, typical->program));
  }
  hv_note_files (self->writer, HV_SEVERITY_WARNING, "other_program",
                 "measurements of another program were merged in", strangers);
  return earliest;
}

static char *
dup_process_key (const HvThread *thread)
{
  return g_strdup_printf ("%u %" G_GINT64_FORMAT " %d", thread->run, thread->host, thread->process);
}

/* Before 04.00 only its number tells a GPU stream, unless the process had that many threads. */
static void
mark_old_streams (HvMeasurement *self)
{
  g_autoptr (GHashTable) crowded = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < self->members->len; i++)
    if (get_member (self, i)->thread.thread == FIRST_GPU_THREAD - 1)
      g_hash_table_add (crowded, dup_process_key (&get_member (self, i)->thread));
  for (guint i = 0; i < self->members->len; i++) {
    HvHpcrunMember *member = get_member (self, i);

    if (member->version < 4 && member->thread.thread >= FIRST_GPU_THREAD) {
      g_autofree char *key = dup_process_key (&member->thread);

      member->thread.gpu = !g_hash_table_contains (crowded, key);
    }
  }
}

static void
define_locations_and_metrics (HvMeasurement *self)
{
  g_autoptr (GArray) threads = g_array_new (FALSE, FALSE, sizeof (HvThread));

  mark_old_streams (self);
  for (guint i = 0; i < self->members->len; i++)
    if (get_member (self, i)->fault == NULL) {
      g_array_append_val (threads, get_member (self, i)->thread);
      hv_metric_tables_define (self->metrics, get_member (self, i)->metrics);
    }
  hv_hpctoolkit_add_threads (self->writer, threads);
  for (guint i = 0, next = 0; i < self->members->len; i++)
    if (get_member (self, i)->fault == NULL)
      get_member (self, i)->thread = g_array_index (threads, HvThread, next++);
}

HvWorkspace *
hv_measurement_read_again (HvMeasurement *self, const HvHpcrunMember *member, guint worker, GError **error)
{
  HvWorkspace *space = get_workspace (self, worker);

  if (!hv_profile_file_read (space->profile, member->path, error))
    return NULL;
  if (space->profile->metrics->len == member->metrics->n &&
      hv_hpcrun_paths_find (&self->paths, space->profile, space->steps))
    return space;
  hv_fail_corrupt (error, member->path, "changed while it was read");
  return NULL;
}

static gboolean
add_member_values (gsize index, guint worker, gpointer data, GError **error)
{
  HvMeasurement *self = data;
  const HvHpcrunMember *member = get_member (self, index);

  hv_job_advance (self->job, 1);
  if (member->fault != NULL)
    return TRUE;

  const HvWorkspace *space = hv_measurement_read_again (self, member, worker, error);
  if (space == NULL)
    return FALSE;
  for (gsize i = 0; i < space->profile->n_values; i++) {
    HvProfileValue value = space->profile->values[i];
    HvMetricId metric = member->metrics->ids[value.metric];
    guint32 step = g_array_index (space->steps, guint32, value.step);

    if (metric != HV_NONE && value.value != 0)
      hv_value_sink_add (space->sink, metric,
                         member->metrics->metrics[value.metric].of_frame
                             ? hv_contexts_get_function (&self->contexts, step)
                             : hv_contexts_get_cost (&self->contexts, step),
                         member->thread.location, value.value);
  }
  return hv_writer_check (self->writer, error);
}

static gboolean
add_values_and_traces (HvMeasurement *self, const HvPoints *points, GError **error)
{
  hv_contexts_init (&self->contexts, &self->paths, points, self->writer);
  hv_writer_begin_share (self->writer);
  hv_job_begin (self->job, "Reading values", self->share.end - self->share.first);

  gboolean ok = hv_team_share_run (self->share, self->job, G_MAXUINT, add_member_values, self, error) &&
                hv_measurement_add_traces (self, error);
  hv_contexts_clear (&self->contexts);
  return ok;
}

gboolean
hv_measurement_import (const HvImportRequest *request, HvWriter *writer, GError **error)
{
  HvJob *job = hv_writer_get_job (writer);
  g_auto (HvMeasurement) self = {
      .writer = writer,
      .job = job,
      .members = g_array_new (FALSE, FALSE, sizeof (HvHpcrunMember)),
      .traces = g_ptr_array_new_with_free_func (g_free),
      .workspaces = g_new0 (HvWorkspace, hv_job_get_n_threads (job)),
      .metrics = hv_metric_tables_new (writer),
  };
  HvPoints points = {0};

  hv_hpcrun_paths_init (&self.paths);
  if (!list_members (&self, request->paths, error) || !hv_measurement_check_same (&self, error))
    return FALSE;
  self.share = hv_team_divide (hv_writer_get_team (writer), self.members->len, NULL);
  hv_job_begin (job, "Reading call paths", self.share.end - self.share.first);
  if (!hv_team_share_run (self.share, job, G_MAXUINT, survey_member, &self, error) ||
      !hv_measurement_swap_surveys (&self, error) || !report_faults (&self, error))
    return FALSE;
  define_locations_and_metrics (&self);

  gboolean ok =
      hv_points_init (&points, &self.paths, request, describe_runs (&self, request->paths), writer, error) &&
      add_values_and_traces (&self, &points, error);
  hv_points_clear (&points);
  return ok;
}
