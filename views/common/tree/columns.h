/* The columns that a run's three trees share: which, in what order and how wide. They are saved by metric
 * name. The selected metric always has columns: when the user chose none for it, they last only as long as it
 * stays selected.
 *
 * Signals: "changed" for the list, "resized" for a width. */
#pragma once

#include "views/common/run.h"
#include "views/common/tree/column.h"

/* Whether a metric is worth a column. */
gboolean hv_metric_is_listed (const HvMetric *metric);

#define HV_TYPE_COLUMNS (hv_columns_get_type ())
G_DECLARE_FINAL_TYPE (HvColumns, hv_columns, HV, COLUMNS, GObject)

/* It lives as long as the run. */
HvColumns *hv_columns_get_for_run (HvRun *run);

guint hv_columns_get_n (HvColumns *self);
const HvColumn *hv_columns_get (HvColumns *self, guint index);
/* An array of HvColumn: those from `first` to before `end`. */
GArray *hv_columns_dup_range (HvColumns *self, guint first, guint end);
/* These two give HV_NONE when there is none. */
guint hv_columns_find (HvColumns *self, const HvColumn *column);
/* The one that fits a measure best. */
guint hv_columns_find_measure (HvColumns *self, HvMeasure measure);

/* A new one goes after the others of its metric. */
void hv_columns_set_shown (HvColumns *self, const HvColumn *column, gboolean shown);
void hv_columns_move (HvColumns *self, guint from, guint to);
void hv_columns_keep_only_selected (HvColumns *self);
void hv_columns_reset (HvColumns *self);

/* In pixels; 0 leaves it to the table. The index HV_NONE is the column of names. */
int hv_columns_get_width (HvColumns *self, guint index);
void hv_columns_set_width (HvColumns *self, guint index, int width);
