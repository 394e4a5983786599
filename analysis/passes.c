#include "analysis/passes.h"

#include "analysis/ready-made.h"
#include "analysis/remap/remap.h"

gboolean
hv_analysis_run_passes (HvWriter *writer, GError **error)
{
  g_autoptr (HvDb) db = hv_writer_finish (writer, error);

  if (db == NULL || !hv_remap (writer, db, error))
    return FALSE;
  hv_add_ready_made_metrics (writer, db);
  return hv_writer_check (writer, error);
}
