/* One run on disk: its format and its files. */
#pragma once

#include "importers/importer.h"

#include <sys/stat.h>

typedef struct {
  const HvImporter *importer; /* NULL for a database of ours */
  char *main_file;
  guint richness;
} HvFoundRun;

/* The run whose main file is `path`, judged by its content; otherwise NULL. */
HvFoundRun *hv_found_run_new_for_main_file (const char *path);
/* The run that `path` is any file of; otherwise NULL. */
HvFoundRun *hv_found_run_new_for_member (const char *path);
void hv_found_run_free (HvFoundRun *self);

/* Whether its main file is a folder. */
gboolean hv_found_run_is_folder (const HvFoundRun *self);

/* The files and folders that the importer names, beside the main file. */
GPtrArray *hv_found_run_dup_parts (const HvFoundRun *self);

typedef void (*HvFileFunc) (const char *path, const struct stat *status, gpointer data);

/* Calls `func` for each file of the run, those in its folders too, in an order that does not vary. */
gboolean hv_found_run_for_each_file (const HvFoundRun *self, HvFileFunc func, gpointer data,
                                     GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvFoundRun, hv_found_run_free)
