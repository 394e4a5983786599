/* The files beside experiment.xml: for each thread a .metric-db and a .hpctrace, or those merged by hpcviewer
 * into experiment-1.mdb and experiment.mt. */
#pragma once

#include "base/file.h"

#define HV_METRIC_DB_MAGIC "HPCPROF-metricdb__"
#define HV_MERGED_TRACE "experiment.mt"

/* One thread's file, which may be a range of a merged one. */
typedef struct {
  char *path;
  guint64 offset;
  guint64 size; /* G_MAXUINT64 for the whole file */
  gint32 rank, thread;
  gint64 host; /* -1 when unknown */
} HvSideFile;

/* Adds the paths of those in `folder`, sorted. */
void hv_side_files_list (const char *folder, GPtrArray *paths);
gboolean hv_side_files_is_name (const char *name);

/* The HvSideFile of the merged file called `merged_name`, or else of those `paths` whose names match `glob`.
 */
GArray *hv_side_files_find (const char *folder, const GPtrArray *paths, const char *glob,
                            const char *merged_name, GError **error);

/* Opens it and checks its first bytes. `size` is that of the thread's part. */
HvFile *hv_side_file_open (const HvSideFile *self, const char *magic, guint64 *size, GError **error);
