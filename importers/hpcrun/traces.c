/* The .hpctrace files: times with node ids of the profile that has the same name. */
#include "base/error.h"
#include "base/file.h"
#include "importers/common/file-notes.h"
#include "importers/hpcrun/layout.h"
#include "importers/hpcrun/measurement-private.h"
#include "importers/hpctoolkit/samples.h"

#define NANOSECONDS 1000000000

typedef struct {
  const HvHpcrunMember *member;
  HvSampleLine line;
  gboolean names_functions;
  GError *fault;
} Trace;

typedef struct {
  HvMeasurement *measurement;
  Trace *traces;         /* for each of the measurement's */
  HvTeamShare share;     /* those whose headers this process reads */
  GPtrArray *sound;      /* Trace, for each line */
  const Trace **current; /* for each worker */
} Reading;

static gboolean
read_header (Trace *trace, GError **error)
{
  g_autoptr (HvFile) file = hv_file_open (trace->line.path, error);
  HvSampleLine *line = &trace->line;
  guint64 first_time = 0;

  if (file == NULL)
    return FALSE;

  guint64 size = hv_file_get_size (file);
  if (!hv_sample_line_read_header (line, file, size, &trace->names_functions, error))
    return FALSE;
  if (line->n_samples > 0 && !hv_file_read (file, line->offset, &first_time, sizeof first_time, error))
    return FALSE;
  line->location = trace->member->thread.location;
  line->tick = hv_measurement_get_ns_per_tick (trace->member->version, GUINT64_FROM_BE (first_time));
  return line->offset + line->n_samples * line->record_size == size ||
         hv_fail_corrupt (error, line->path, "truncated inside a record");
}

static gboolean
look_at_trace (gsize index, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
  const Reading *self = data;
  Trace *trace = &self->traces[index];

  if (trace->member == NULL)
    hv_fail_corrupt (&trace->fault, trace->line.path, "its .hpcrun file is missing");
  else if (trace->member->fault == NULL)
    read_header (trace, &trace->fault);
  hv_job_advance (self->measurement->job, 1);
  return hv_job_check (self->measurement->job, error);
}

static void
pack_headers (GByteArray *parcel, gpointer data)
{
  const Reading *self = data;

  HV_PUT (parcel, self->share);
  for (gsize i = self->share.first; i < self->share.end; i++) {
    const Trace *trace = &self->traces[i];

    HV_PUT (parcel, trace->line);
    HV_PUT (parcel, trace->names_functions);
    hv_parcel_put_error (parcel, trace->fault);
  }
}

static void
unpack_headers (HvCursor *parcel, G_GNUC_UNUSED guint from, gpointer data)
{
  const Reading *self = data;
  HvTeamShare share;

  HV_TAKE (parcel, share);
  for (gsize i = share.first; i < share.end; i++) {
    Trace *trace = &self->traces[i];
    const char *own_path = trace->line.path;

    HV_TAKE (parcel, trace->line);
    trace->line.path = own_path;
    HV_TAKE (parcel, trace->names_functions);
    trace->fault = hv_parcel_take_error (parcel);
  }
}

static gboolean
begin_line (gsize line, guint worker, gpointer data, GError **error)
{
  const Reading *self = data;

  self->current[worker] = self->sound->pdata[line];
  return hv_measurement_read_again (self->measurement, self->current[worker]->member, worker, error) != NULL;
}

static HvContextId
find_frame (guint32 id, guint worker, gpointer data)
{
  const Reading *self = data;
  const HvWorkspace *space = &self->measurement->workspaces[worker];
  guint32 step = hv_profile_file_find_step (space->profile, id);

  if (step == HV_NONE)
    return HV_NONE;
  return hv_contexts_get_sampled (&self->measurement->contexts, g_array_index (space->steps, guint32, step),
                                  self->current[worker]->names_functions);
}

static void
skip_line (gsize line, gpointer data)
{
  Trace *trace = ((const Reading *) data)->sound->pdata[line];

  hv_fail_corrupt (&trace->fault, trace->line.path, "damaged: it has times that lie years from the others");
}

static void
pair_with_profiles (Reading *self)
{
  const HvMeasurement *measurement = self->measurement;
  g_autoptr (GHashTable) members = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < measurement->members->len; i++) {
    HvHpcrunMember *member = &g_array_index (measurement->members, HvHpcrunMember, i);

    g_hash_table_insert (members, member->path, member);
  }
  for (guint i = 0; i < measurement->traces->len; i++) {
    const char *path = measurement->traces->pdata[i];
    g_autofree char *profile =
        g_strdup_printf ("%.*s" HV_PROFILE_SUFFIX, (int) (strlen (path) - strlen (HV_TRACE_SUFFIX)), path);

    self->traces[i] = (Trace){.member = g_hash_table_lookup (members, profile), .line.path = path};
  }
}

static gboolean
add_sound_traces (Reading *self, GError **error)
{
  g_autoptr (GArray) lines = g_array_new (FALSE, FALSE, sizeof (HvSampleLine));
  HvSamples samples = {lines, TRUE, NANOSECONDS, find_frame, self, begin_line, skip_line};

  for (guint i = 0; i < self->measurement->traces->len; i++)
    if (self->traces[i].fault == NULL && self->traces[i].line.n_samples > 0) {
      g_ptr_array_add (self->sound, &self->traces[i]);
      g_array_append_val (lines, self->traces[i].line);
    }
  return hv_hpctoolkit_add_samples (self->measurement->writer, &samples, error);
}

gboolean
hv_measurement_add_traces (HvMeasurement *measurement, GError **error)
{
  guint n = measurement->traces->len;
  g_autofree Trace *traces = g_new0 (Trace, n);
  g_autofree const Trace **current = g_new0 (const Trace *, hv_job_get_n_threads (measurement->job));
  g_autoptr (GPtrArray) sound = g_ptr_array_new ();
  g_autoptr (GPtrArray) faults = g_ptr_array_new_with_free_func (g_free);
  HvTeam *team = hv_writer_get_team (measurement->writer);
  Reading self = {measurement, traces, hv_team_divide (team, n, NULL), sound, current};

  pair_with_profiles (&self);
  hv_job_begin (measurement->job, "Finding traces", self.share.end - self.share.first);

  gboolean ok = hv_team_share_run (self.share, measurement->job, G_MAXUINT, look_at_trace, &self, error) &&
                hv_team_swap (team, pack_headers, unpack_headers, &self, error) &&
                add_sound_traces (&self, error);
  for (guint i = 0; i < n; i++)
    if (traces[i].fault != NULL) {
      g_ptr_array_add (faults, g_strdup (traces[i].fault->message));
      g_error_free (traces[i].fault);
    }
  if (hv_team_leads (team))
    hv_note_files (measurement->writer, HV_SEVERITY_WARNING, "damaged_trace", "traces were skipped", faults);
  return ok;
}
