#include "analysis/passes.h"

gboolean
hv_analysis_run_passes (HvWriter *writer, GError **error)
{
  g_autoptr (HvDb) db = hv_writer_finish (writer, error);

  return db != NULL;
}
