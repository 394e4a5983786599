#include "analysis/passes.h"

#include "analysis/ready-made.h"
#include "analysis/remap/remap.h"
#include "analysis/trace/clocks.h"
#include "analysis/trace/plan.h"

gboolean
hv_analysis_run_passes (HvWriter *writer, GError **error)
{
  g_autoptr (HvDb) db = hv_writer_finish (writer, error);

  if (db == NULL || !hv_remap (writer, db, error))
    return FALSE;
  hv_add_ready_made_metrics (writer, db);
  return hv_align_clocks (writer, db, error) && hv_plan_add_metrics (writer, db, error) &&
         hv_writer_check (writer, error);
}
