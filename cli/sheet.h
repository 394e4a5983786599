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
} HvSheetColumn;

typedef struct _HvSheet HvSheet;

/* `columns` must outlive it. */
HvSheet *hv_sheet_new (HvOutput *output, HvFormat format, const HvSheetColumn *columns, guint n_columns);
void hv_sheet_free (HvSheet *self);
gboolean hv_sheet_add (HvSheet *self, const HvValue *row, GError **error);
gboolean hv_sheet_end (HvSheet *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvSheet, hv_sheet_free)
