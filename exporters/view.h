/* One of the three trees as records: id, parent_id, depth, path, kind, name, file, line, module, and then the
 * columns, with names like "time (inclusive)" and "time (exclusive max)". */
#pragma once

#include "db/outline/outline.h"
#include "exporters/records.h"

typedef enum {
  HV_ORDER_OF_RUN,
  HV_ORDER_BY_NAME,
  HV_ORDER_BY_COLUMN, /* the largest first */
} HvViewOrder;

typedef struct {
  HvTreeView view;
  guint flattening; /* see hv_outline_set_flattening() */
  guint n_levels;   /* with that of the top row; 0 is all */
  HvViewOrder order;
  gboolean reversed; /* by name from Z, or by column from the smallest */
  HvColumn sort_column;
  const HvColumn *columns;
  guint n_columns;
} HvViewSpec;

HvOutline *hv_view_spec_make_outline (const HvViewSpec *self, HvProfile *profile, GCancellable *cancellable,
                                      GError **error);

/* An array of HvColumn: each metric inclusive and exclusive, with or without each statistic of those. */
GArray *hv_columns_new (const HvMetricId *metrics, guint n_metrics, gboolean with_statistics);
/* "min", "mean"...; "" for the total. */
const char *hv_statistic_name (HvStatistic statistic);

/* Every row. */
gboolean hv_export_view (HvProfile *profile, const HvViewSpec *spec, HvRecordFormat format, HvOutput *output,
                         GCancellable *cancellable, GError **error);

/* For a caller that picks rows itself: each must come after its parent, in the order of display. */
typedef struct _HvViewWriter HvViewWriter;

HvViewWriter *hv_view_writer_new (HvDb *db, const HvViewSpec *spec, HvRecordFormat format, HvOutput *output);
void hv_view_writer_free (HvViewWriter *self);
/* An HvPageFunc. */
gboolean hv_view_writer_add_page (const HvPage *page, gpointer writer, GError **error);
void hv_view_writer_end (HvViewWriter *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvViewWriter, hv_view_writer_free)
