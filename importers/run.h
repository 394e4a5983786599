/* One run on disk: its format and its files. */
#pragma once

#include "importers/importer.h"

#include <sys/stat.h>

typedef struct {
  const HvImporter *importer; /* NULL for a database of ours */
  char *main_file;
  guint richness;
} HvRun;

/* The run whose main file is `path`, judged by its content; otherwise NULL. */
HvRun *hv_run_new_for_main_file (const char *path);
/* The run that `path` is any file of; otherwise NULL. */
HvRun *hv_run_new_for_member (const char *path);
void hv_run_free (HvRun *self);

/* The files and folders that the importer names, beside the main file. */
GPtrArray *hv_run_dup_parts (const HvRun *self);

typedef void (*HvRunFileFunc) (const char *path, const struct stat *status, gpointer data);

/* Calls `func` for each file of the run, those in its folders too, in an order that does not vary. */
gboolean hv_run_for_each_file (const HvRun *self, HvRunFileFunc func, gpointer data,
                               GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvRun, hv_run_free)
