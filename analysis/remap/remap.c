#include "analysis/remap/remap.h"

#include "analysis/metric-names.h"
#include "analysis/remap/balance.h"
#include "analysis/remap/partition.h"

typedef struct {
  HvPartition *partition;
  HvBalance *balance;
} Work;

static gboolean
applies (HvDb *db)
{
  static const char *const results[] = {"execution", "comp", "mpi", "omp_time", "overhead"};
  guint32 n;
  const HvFunction *functions = hv_db_get_functions (db, &n);
  gboolean has_paradigms = FALSE;

  for (guint i = 0; i < G_N_ELEMENTS (results); i++)
    if (hv_find_metric_exactly (db, results[i]) != HV_NONE)
      return FALSE;
  for (guint32 i = 0; i < n && !has_paradigms; i++)
    has_paradigms = functions[i].paradigm != 0;
  return has_paradigms && hv_find_measured_metric (db, "time") != HV_NONE;
}

static gboolean
write_part (gsize item, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
  const Work *work = data;

  if (item == 0)
    return hv_balance_write (work->balance, error);
  return hv_partition_write (work->partition, (guint) item - 1, error);
}

gboolean
hv_remap (HvWriter *writer, HvDb *db, GError **error)
{
  HvJob *job = hv_writer_get_job (writer);

  if (!applies (db))
    return TRUE;
  hv_job_begin (job, "Classifying time", 0);

  g_autoptr (HvPartition) partition = hv_partition_new (writer, db, error);
  if (partition == NULL)
    return FALSE;

  g_autoptr (HvBalance) balance =
      hv_balance_new (writer, db, hv_partition_get_time_categories (partition), error);
  return balance != NULL &&
         hv_job_parallel (job, 1 + HV_PARTITION_N_SOURCES, write_part, &(Work){partition, balance}, error);
}
