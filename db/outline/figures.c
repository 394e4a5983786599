#include "db/outline/figures.h"

#include <math.h>

/* Whether the later run has a cost in a row where A has none; FALSE when no column shows it. */
static gboolean
is_new (const HvChange *change, const double *values, const HvColumn *columns, guint n, HvMeasure ratio)
{
  for (guint i = 0; i < n; i++) {
    HvMeasure measure = columns[i].measure;

    if ((measure.metric == change->difference || measure.metric == change->after) &&
        measure.flavour == ratio.flavour && !measure.own && columns[i].statistic == HV_STATISTIC_TOTAL)
      return fabs (values[i]) > 0;
  }
  return FALSE;
}

HvFigure
hv_page_get_figure (const HvPage *page, guint32 row, guint index, const HvColumn *columns, HvDb *db)
{
  const HvColumn *column = &columns[index];
  const double *values = page->values + (gsize) row * page->n_columns;
  const HvMetric *metrics = hv_db_get_metrics (db, NULL);
  const char *unit = metrics[column->measure.metric].unit;
  HvChange change = hv_db_get_change (db, column->measure.metric);
  double number = values[index];
  double share = number / page->totals[index];
  HvFigure figure = {number, .share = isfinite (share) ? share : 0, .role = change.role};

  if (column->statistic == HV_STATISTIC_IMBALANCE) {
    figure.value = hv_format_percent (number);
    figure.share = isfinite (number) ? number : 0;
  } else if (change.role == HV_ROLE_DIFFERENCE) {
    figure.value = hv_format_difference (number, unit);
    figure.percent = hv_format_signed_percent (share);
  } else if (change.role == HV_ROLE_RATIO) {
    figure.is_remark = metrics[change.before].aggregation == HV_AGGREGATE_SUM &&
                       (number == 0 || (isnan (number) &&
                                        is_new (&change, values, columns, page->n_columns, column->measure)));
    figure.value =
        figure.is_remark ? hv_format_only_in (number == 0 ? 0 : change.run) : hv_format_ratio (number);
  } else {
    figure.value = hv_format_value (number, unit);
    figure.percent = hv_format_percent (share);
  }
  return figure;
}
