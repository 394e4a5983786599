/* From any path that a user gives to an open database: find the run, import it, analyse it, cache it. These
 * block; progress and cancellation go through the job. */
#pragma once

#include "base/job.h"
#include "db/db.h"

/* Where to look for source files; each list is NULL-ended or NULL. */
typedef struct {
  const char *const *include_dirs; /* -I DIR */
  const char *const *replacements; /* -R OLD=NEW */
} HvLoadOptions;

/* Opens a database as it is; anything else is imported into the cache, unless it is there already. When the
 * path holds several runs, `others` (which may be NULL) gets the main files of those not taken. */
HvDb *hv_load (const char *path, const HvLoadOptions *options, HvJob *job, GStrv *others, GError **error);

/* Imports into `output`, which must be a new name or an earlier database. */
gboolean hv_import (const char *path, const char *output, const HvLoadOptions *options, HvJob *job,
                    GStrv *others, GError **error);

/* Whether all of the NULL-ended `paths` lead to one run; the error says that runs cannot be merged. */
gboolean hv_check_one_run (const char *const *paths, GCancellable *cancellable, GError **error);
