#include "views/common/tree/column.h"

const char *const hv_statistic_titles[HV_STATISTIC_IMBALANCE + 1] = {
    [HV_STATISTIC_TOTAL] = "",  [HV_STATISTIC_MIN] = "min",        [HV_STATISTIC_MEAN] = "mean",
    [HV_STATISTIC_MAX] = "max", [HV_STATISTIC_STDDEV] = "std dev", [HV_STATISTIC_IMBALANCE] = "imbalance",
};

gboolean
hv_column_equal (const HvColumn *a, const HvColumn *b)
{
  return a->measure.metric == b->measure.metric && a->measure.flavour == b->measure.flavour &&
         a->measure.own == b->measure.own && a->statistic == b->statistic;
}

char *
hv_column_dup_qualifier (const HvColumn *column)
{
  const char *own = column->measure.own ? "own " : "";
  gboolean inclusive = column->measure.flavour == HV_INCLUSIVE;

  if (column->statistic == HV_STATISTIC_TOTAL)
    return g_strconcat (own, inclusive ? "inclusive" : "exclusive", NULL);
  return g_strconcat (own, inclusive ? "incl. " : "excl. ", hv_statistic_titles[column->statistic], NULL);
}

char *
hv_column_dup_title (const HvColumn *column, HvDb *db)
{
  g_autofree char *qualifier = hv_column_dup_qualifier (column);

  return g_strconcat (hv_db_get_metrics (db, NULL)[column->measure.metric].title, " ", qualifier, NULL);
}
