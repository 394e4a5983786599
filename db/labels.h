/* Whether a run's processes and threads are known by their numbers, as in an MPI job, or by their names. */
#pragma once

#include "db/writer.h"

static inline void
hv_writer_label_by_name (HvWriter *writer)
{
  hv_writer_set_property (writer, "labels", "names");
}

static inline gboolean
hv_db_labels_by_name (HvDb *db)
{
  return g_strcmp0 (hv_db_get_property (db, "labels"), "names") == 0;
}
