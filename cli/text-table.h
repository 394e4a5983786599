/* A table for people: aligned by display width, fitted to the terminal, and coloured there. Rows are
 * streamed: the first two thousand decide the widths. */
#pragma once

#include "exporters/records.h"

/* The values of --format. */
typedef enum {
  HV_FORMAT_TABLE,
  HV_FORMAT_CSV,
  HV_FORMAT_JSON,
} HvFormat;

#define HV_FORMAT_OPTION(target)                                                                             \
  {                                                                                                          \
    "format", 0, "table|csv|json", hv_option_choice, (target), "how to print it (default: table)"            \
  }

static inline HvRecordFormat
hv_format_to_records (HvFormat format)
{
  return format == HV_FORMAT_CSV ? HV_RECORDS_CSV : HV_RECORDS_JSON;
}

typedef enum {
  HV_CELL_TEXT,   /* cut short where the terminal is too narrow */
  HV_CELL_REMARK, /* the same, dim, and cut first */
  HV_CELL_NUMBER, /* aligned to the right, and never cut */
  HV_CELL_SHARE,  /* the same, dim */
  HV_CELL_BAR,    /* left out where the terminal is too narrow */
} HvCellKind;

typedef struct _HvTextTable HvTextTable;

HvTextTable *hv_text_table_new (HvOutput *output);
void hv_text_table_free (HvTextTable *self);

/* With `title` NULL, the column joins the one before it, under the same title. A table with only empty titles
 * has no head. */
void hv_text_table_add_column (HvTextTable *self, const char *title, HvCellKind kind);
/* For a column whose kind shows only in its cells. It counts until the first rows are printed. */
void hv_text_table_set_kind (HvTextTable *self, guint column, HvCellKind kind);
/* Cells come in the order of reading. */
void hv_text_table_add_cell (HvTextTable *self, const char *text);
gboolean hv_text_table_end_row (HvTextTable *self, GError **error);
gboolean hv_text_table_end (HvTextTable *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvTextTable, hv_text_table_free)
