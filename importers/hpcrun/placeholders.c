#include "importers/hpcrun/placeholders.h"

#include "importers/hpctoolkit/procedures.h"

#include <string.h>

typedef struct {
  const char *text;
  const char *function;
  const char *name;
} Placeholder;

static const Placeholder placeholders[] = {
    {"^Partial", NULL, "unknown entry"},
    {"| Main  ", NULL, "main thread"},
    {"| Thread", NULL, "application thread"},
    {"*Unnorm ", NULL, HV_UNKNOWN_PROCEDURE},
    {NULL, "monitor_main", "<program root>"},
    {NULL, "monitor_begin_thread", "<thread root>"},
    {"NoActvty", "hpcrun_no_activity", "<no activity>"},
    {"OMP Idle", "ompt_idle_state", "<omp idle>"},
    {"OMPOvrHd", "ompt_overhead_state", "<omp overhead>"},
    {"OMPBarrW", "ompt_barrier_wait_state", "<omp barrier wait>"},
    {"OMPTaskW", "ompt_task_wait_state", "<omp task wait>"},
    {"OMPMtexW", "ompt_mutex_wait_state", "<omp mutex wait>"},
    {"OMP Work", NULL, "<omp work>"},
    {"OMPETask", NULL, "<omp expl task>"},
    {"OMPITask", NULL, "<omp impl task>"},
    {"OMPUresv", "ompt_region_unresolved", "<omp region unresolved>"},
    {"OMTAlloc", "ompt_tgt_alloc", "<omp tgt alloc>"},
    {"OMTDelte", "ompt_tgt_delete", "<omp tgt delete>"},
    {"OMTCpIn ", "ompt_tgt_copyin", "<omp tgt copyin>"},
    {"OMTCpOut", "ompt_tgt_copyout", "<omp tgt copyout>"},
    {"OMTKernl", "ompt_tgt_kernel", "<omp tgt kernel>"},
    {"GPUCp?2?", "gpu_op_copy", "<gpu copy>"},
    {"GPUCpH2D", "gpu_op_copyin", "<gpu copyin>"},
    {"GPUCpD2H", "gpu_op_copyout", "<gpu copyout>"},
    {"GPUAlloc", "gpu_op_alloc", "<gpu alloc>"},
    {"GPUDelte", "gpu_op_delete", "<gpu delete>"},
    {"GPUMemst", "gpu_op_memset", "<gpu memset>"},
    {"GPU Sync", "gpu_op_sync", "<gpu sync>"},
    {"GPUKernl", "gpu_op_kernel", "<gpu kernel>"},
    {"GPUTrace", "gpu_op_trace", "<gpu kernel>"},
};

gboolean
hv_placeholder_is_text (guint64 address)
{
  for (guint shift = 0; shift < 64; shift += 8)
    if (!g_ascii_isprint ((char) (address >> shift)))
      return FALSE;
  return TRUE;
}

gboolean
hv_placeholder_is_entry (guint64 address)
{
  return address == HV_PLACEHOLDER_MAIN || address == HV_PLACEHOLDER_THREAD ||
         address == HV_PLACEHOLDER_PARTIAL || address == HV_PLACEHOLDER_OLD_PARTIAL ||
         address == HV_PLACEHOLDER_NO_ACTIVITY;
}

char *
hv_placeholder_dup_name (guint64 address)
{
  guint64 text = GUINT64_TO_BE (address);

  if (address == HV_PLACEHOLDER_OLD_PARTIAL)
    return g_strdup ("<partial call paths>");
  for (gsize i = 0; i < G_N_ELEMENTS (placeholders); i++)
    if (placeholders[i].text != NULL && memcmp (placeholders[i].text, &text, sizeof text) == 0)
      return g_strdup (placeholders[i].name);
  return g_strndup ((const char *) &text, sizeof text);
}

const char *
hv_placeholder_name_function (const char *function)
{
  /* "monitor_main [libmonitor.so.0.0.0]" */
  gsize length = strcspn (function, " ");

  if (g_str_has_prefix (function, "monitor_main_fence"))
    return "<program root>";
  if (g_str_has_prefix (function, "monitor_thread_fence"))
    return "<thread root>";
  for (gsize i = 0; i < G_N_ELEMENTS (placeholders); i++) {
    const char *known = placeholders[i].function;

    if (known != NULL && strncmp (known, function, length) == 0 && known[length] == '\0')
      return placeholders[i].name;
  }
  return NULL;
}
