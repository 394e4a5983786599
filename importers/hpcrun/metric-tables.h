/* The distinct metric tables of a measurement's profiles, and the one list of metrics that they make. */
#pragma once

#include "importers/hpcrun/profile.h"

typedef struct _HvMetricTables HvMetricTables;

typedef struct {
  guint32 n;
  HvProfileMetric *metrics;
  HvMetricId *ids; /* once defined; HV_NONE for a formula, whose stored values mean nothing */
} HvMetricTable;

HvMetricTables *hv_metric_tables_new (HvWriter *writer);
void hv_metric_tables_free (HvMetricTables *self);

/* Any thread. Profiles with equal tables get the same one. */
HvMetricTable *hv_metric_tables_add (HvMetricTables *self, const HvProfileFile *profile);
/* Gives the writer those of the table's metrics that it lacks. */
void hv_metric_tables_define (HvMetricTables *self, HvMetricTable *table);
