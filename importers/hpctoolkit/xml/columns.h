/* The metric tables of experiment.xml. One metric is spread over many columns: inclusive and exclusive, sums,
 * statistics and their accumulators, or one for each thread. */
#pragma once

#include "importers/common/xml.h"
#include "importers/hpctoolkit/id-map.h"
#include "importers/hpctoolkit/threads.h"

typedef enum {
  HV_COLUMN_UNUSED,
  HV_COLUMN_OWN,       /* an element's own cost */
  HV_COLUMN_INCLUSIVE, /* on a statement, both of these are its own cost */
  HV_COLUMN_EXCLUSIVE,
} HvColumnUse;

typedef struct {
  HvColumnUse use;
  guint32 series;
} HvXmlColumn;

/* The values of one metric on one thread, or summed over all. */
typedef struct {
  HvMetricId metric;
  gint32 rank, thread; /* -1 for the sum */
  HvLocationId location;
  gboolean has_inclusive;
} HvSeries;

/* The columns of the metric-db files whose names match `glob`. */
typedef struct {
  char *glob;
  guint32 n_columns;
  GArray *metrics; /* HvIdPair: a column and its HvMetricId */
} HvMetricDb;

typedef struct _HvXmlColumns HvXmlColumns;

HvXmlColumns *hv_xml_columns_new (void);
void hv_xml_columns_free (HvXmlColumns *self);

/* <Metric>, <MetricFormula> or <MetricDB>; any other element is passed over. */
gboolean hv_xml_columns_read (HvXmlColumns *self, const HvXmlElement *element, GError **error);
/* Adds the metrics, after which the functions below answer. */
gboolean hv_xml_columns_define (HvXmlColumns *self, HvWriter *writer, GError **error);

/* NULL for an id that was not declared. */
const HvXmlColumn *hv_xml_columns_find (const HvXmlColumns *self, guint32 id);
/* HvSeries, whose locations are the caller's to set. */
GArray *hv_xml_columns_get_series (HvXmlColumns *self);
/* HvMetricDb */
const GArray *hv_xml_columns_get_metric_dbs (const HvXmlColumns *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvXmlColumns, hv_xml_columns_free)
