/* One export from the window, as plain values that a worker thread writes. */
#pragma once

#include "views/common/exportable.h"

typedef enum {
  HV_TASK_TREE_CSV,
  HV_TASK_QUERY_CSV,
  HV_TASK_PICTURE,
  HV_TASK_SUMMARY,
  HV_TASK_CALLGRIND,
  HV_TASK_FOLDED,
  HV_TASK_CHROME,
} HvTaskKind;

typedef struct {
  HvTaskKind kind;
  HvProfile *profile;
  HvMetricId metric;
  gboolean dark;
  GPtrArray *offers;          /* keeps `offer` alive */
  const HvExportOffer *offer; /* NULL for the whole run's formats */
  char *path;
} HvExportTask;

/* `data` is an HvExportTask. */
void hv_export_task_free (gpointer data);
/* Returns what to tell the user. */
gpointer hv_export_task_run (gpointer data, GCancellable *cancellable, GError **error);
