/* Keeps what `perf record` writes to a pipe, compressed, until the program has ended and perf can unwind it
 * without disturbing the measurement. Private to record/. */
#pragma once

#include "importers/perf/tool.h"

typedef struct _HvSpool HvSpool;

/* A file without a name, in the folder for temporary files. */
HvSpool *hv_spool_new (GError **error);
/* Waits for the end of the pipe. */
void hv_spool_free (HvSpool *self);

/* Takes in all that comes from `fd`, which is copied, on a thread of its own. */
void hv_spool_start (HvSpool *self, int fd);
/* Waits for the end of the pipe. It may then be started anew. */
gboolean hv_spool_finish (HvSpool *self, GError **error);

/* Calls `func` with the `perf script` text of it. */
gboolean hv_spool_read (HvSpool *self, const char *subject, HvPerfTextFunc func, gpointer data, HvJob *job,
                        GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvSpool, hv_spool_free)
