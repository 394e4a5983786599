/* Reads a run twice: first for its threads, metrics and timers, then for its values. So memory does not grow
 * with the number of threads. */
#pragma once

#include "db/writer.h"
#include "importers/tau/sheet.h"

typedef gboolean (*HvTauReadFunc) (const char *path, guint place, const HvTauReceiver *receiver,
                                   GError **error);

/* Of several sheets of one thread and metric, which are snapshots, the last counts. */
gboolean hv_tau_import (const GPtrArray *paths, HvTauReadFunc read, HvWriter *writer, GError **error);
