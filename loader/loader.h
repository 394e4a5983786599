/* From any path that a user gives to an open database: find the run, import it, analyse it, cache it. These
 * block; progress and cancellation go through the job. */
#pragma once

#include "base/team.h"
#include "db/db.h"

/* Where to look for source code and its structure; each list is NULL-ended or NULL. */
typedef struct {
  const char *const *include_dirs;    /* -I DIR, or DIR/+ for all that is below it */
  const char *const *replacements;    /* -R OLD=NEW */
  const char *const *structure_files; /* -S FILE */

  HvTeam *team;        /* NULL, or those who help hv_import(); see helpers.h */
  const char *scratch; /* NULL, or the folder for their scratch files */
  gboolean analyse;    /* hv_import() stores the analysis of a trace */

  const char *child_program; /* NULL, or the `hpcview` that imports into the cache for us; see child.h */
} HvLoadOptions;

/* Opens a database as it is; anything else is imported into the cache, unless it is there already. When the
 * path holds several runs, `others` (which may be NULL) gets the main files of those not taken. */
HvDb *hv_load_run (const char *path, const HvLoadOptions *options, HvJob *job, GStrv *others, GError **error);
/* The same, but the path may also be that of a comparison (loader/comparison.h). */
HvDb *hv_load (const char *path, const HvLoadOptions *options, HvJob *job, GStrv *others, GError **error);

/* Whether a database may be written there: under a new name, or over an earlier one that is not the input. */
gboolean hv_check_database_output (const char *input_path, const char *output, GError **error);

/* Imports into `output`, which must be a new name or an earlier database. The NULL-ended `paths` must lead to
 * one run, or to several of a format that merges; `others` is about the first. */
gboolean hv_import (const char *const *paths, const char *output, const HvLoadOptions *options, HvJob *job,
                    GStrv *others, GError **error);
/* Imports one run over whatever `output` is. `consulted` gets the other files that the result depends on. */
gboolean hv_import_unchecked (const char *path, const char *output, const HvLoadOptions *options, HvJob *job,
                              GPtrArray *consulted, GError **error);
