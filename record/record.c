#include "record/record.h"

#include "base/error.h"
#include "record/eztrace.h"
#include "record/program.h"
#include "record/rank-file.h"
#include "record/sampler.h"

static gboolean
release (const HvRecording *recording, HvProgram *program, GError **error)
{
  recording->watch (hv_program_get_pid (program));
  if (hv_program_release (program, error))
    return TRUE;
  recording->watch (0);
  return FALSE;
}

/* Takes `command`, which is NULL after a failure. */
static gboolean
run_plainly (const HvRecording *recording, GStrv command, int *status, GError **error)
{
  g_auto (GStrv) words = command;
  g_autoptr (HvProgram) program = words != NULL ? hv_program_new ((const char *const *) words, error) : NULL;

  if (program == NULL || !release (recording, program, error))
    return FALSE;
  *status = hv_program_wait (program);
  recording->watch (0);
  return TRUE;
}

/* The program runs to its end, whatever becomes of perf. */
static gboolean
run_sampled (const HvRecording *recording, HvSpool *spool, HvJob *job, int *status, GError **error)
{
  g_autoptr (HvProgram) program = hv_program_new (recording->command, error);
  g_autoptr (HvPerfCall) perf =
      program != NULL ? hv_sampler_attach (recording, hv_program_get_pid (program), spool, job, error) : NULL;

  if (perf == NULL || !release (recording, program, error))
    return FALSE;
  if (recording->duration > 0)
    hv_program_wait_for (program,
                         MIN (recording->delay, G_MAXINT64 - recording->duration) + recording->duration);
  else
    hv_program_wait (program);

  gboolean ok = hv_perf_call_finish (perf, error) && hv_spool_finish (spool, error);
  *status = hv_program_wait (program);
  recording->watch (0);
  return ok;
}

static gboolean
sample (const HvRecording *recording, HvJob *job, int *status, GError **error)
{
  g_autoptr (HvSpool) spool = hv_spool_new (error);
  g_autoptr (HvRankFile) file = spool != NULL ? hv_rank_file_new (recording, error) : NULL;

  return file != NULL && run_sampled (recording, spool, job, status, error) &&
         hv_spool_read (spool, recording->command[0], hv_rank_file_write, file, job, error) &&
         hv_rank_file_commit (file, error);
}

gboolean
hv_record (const HvRecording *recording, const char *const *recorder, HvJob *job, int *status, GError **error)
{
  if (recording->traces_mpi ? !hv_eztrace_check_installed (error) : !hv_perf_check_installed (error))
    return FALSE;
  if (g_mkdir_with_parents (recording->folder, 0777) != 0)
    return hv_fail_errno (error, recording->folder, "make the folder");
  if (hv_launch_recognise (recording->command))
    return run_plainly (recording, hv_launch_insert (recording->command, recorder, error), status, error);
  if (recording->traces_mpi)
    return run_plainly (recording, hv_eztrace_wrap (recording->command, recording->folder, error), status,
                        error);
  return sample (recording, job, status, error);
}
