/* Prints one of the three trees, for `report` and `diff`: all of it, or the rows that matter. */
#pragma once

#include "cli/text-table.h"
#include "cli/view-options.h"

#define HV_DEFAULT_MIN_PERCENT 0.5

typedef struct {
  HvViewOptions *view; /* resolved */
  HvFormat format;
  gboolean hot_path;
  double min_percent; /* negative: the format's default */
  HvProfile *profile;
  HvOutput *output;
  GCancellable *cancellable;
} HvTreeReport;

/* The caller prints a table's heading, and finishes the output. */
gboolean hv_print_tree_report (HvTreeReport *self, GError **error);
