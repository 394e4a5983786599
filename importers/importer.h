/* What a format gives to be read: one folder with one of these, and one line in importers/registry.c. */
#pragma once

#include "db/writer.h"

/* When a folder holds several runs, the richest is taken. */
typedef enum {
  HV_RICHNESS_PROFILE = 10,
  HV_RICHNESS_PROCESSED_PROFILE = 20, /* the same run with more metrics; a format may add up to 9 */
  HV_RICHNESS_TRACE = 30,
} HvRichness;

/* All that a user asked for. Each list is NULL-ended or NULL. */
typedef struct {
  const char *const *paths;           /* the main files of the runs to merge: at least one */
  const char *const *structure_files; /* -S FILE */
  const char *const *replacements;    /* -R OLD=NEW */
  /* Gets the paths of other files that the result depends on, such as binaries; also of those that were
   * looked for in vain. The cache holds the result for as long as they stay as they are. */
  GPtrArray *consulted;
} HvImportRequest;

typedef struct {
  const char *name; /* for people: "Cube" */
  guint version;    /* part of the cache's key: raise it when the importer's result changes */

  /* How rich the run is whose main file is `path`, or 0 when that is not a main file of this format. `head`
   * is the file's first bytes, up to 4096. A damaged file of the format should be claimed, so that the user
   * learns what is wrong with it. */
  guint (*recognise) (const char *path, const guint8 *head, gsize size);
  /* May be NULL. For a file that belongs to a run but is not its main file: the main file's path, else NULL.
   */
  char *(*find_main_file) (const char *path, const guint8 *head, gsize size);
  /* May be NULL when the main file is all. Adds the paths of the run's other files and folders, whose sizes
   * and times are part of the cache's key; folders are searched. Paths that do not exist are passed over. */
  void (*list_files) (const char *path, GPtrArray *paths);

  /* Feeds the writer; threads and progress come from its job. */
  gboolean (*import) (const char *path, HvWriter *writer, GError **error);
  /* In its place, for raw measurements: several runs merge, binaries give their addresses a meaning, and the
   * source files that those name are stored from where they are. */
  gboolean (*import_request) (const HvImportRequest *request, HvWriter *writer, GError **error);

  /* No file stands out, so the folder of any that is recognised counts as the main file. */
  gboolean run_is_folder;
  /* All ranks of a team can run it together; see db/sharing.h. Only the lead's request has more than paths.
   */
  gboolean shares_work;
} HvImporter;

static inline gboolean
hv_importer_run (const HvImporter *self, const HvImportRequest *request, HvWriter *writer, GError **error)
{
  return self->import_request != NULL ? self->import_request (request, writer, error)
                                      : self->import (request->paths[0], writer, error);
}
