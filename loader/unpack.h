/* Writes an archive's files into a folder. Only folders and regular files are ever made, so no later name can
 * lead out of it. Private to loader/. */
#pragma once

#include "base/job.h"

/* Over an archive and those within it. */
typedef struct {
  guint64 size;
  guint64 n_skipped; /* members with a name or link that leads outside, devices, pipes */
  char *first_skipped;
  double limit; /* on `size`; the first archive sets it, for those within it too */
} HvUnpackTally;

/* `folder` exists, and holds no link. */
gboolean hv_unpack (const char *path, const char *folder, HvUnpackTally *tally, HvJob *job, GError **error);
