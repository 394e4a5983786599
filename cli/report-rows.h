/* Rows of plain values, printed for people or as CSV or JSON. */
#pragma once

#include "cli/text-table.h"

/* A unit for times in nanoseconds, which a table shows with all their digits. */
#define HV_UNIT_INSTANT "instant"

typedef struct {
  const char *name;  /* in CSV and JSON; NULL leaves it out there */
  const char *title; /* in a table; NULL leaves it out there, and "" joins the column before */
  HvCellKind kind;   /* shares and bars take fractions */
  const char *unit;  /* by which a table scales a number; NULL leaves whole numbers as they are */
} HvReportColumn;

typedef struct _HvReportRows HvReportRows;

/* `columns` must outlive it. */
HvReportRows *hv_report_rows_new (HvOutput *output, HvFormat format, const HvReportColumn *columns,
                                  guint n_columns);
void hv_report_rows_free (HvReportRows *self);
gboolean hv_report_rows_add (HvReportRows *self, const HvValue *row, GError **error);
gboolean hv_report_rows_end (HvReportRows *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvReportRows, hv_report_rows_free)
