#include "cli/report-rows.h"

#include "cli/terminal.h"
#include "db/time-range.h"

struct _HvReportRows {
  const HvReportColumn *columns;
  guint n_columns;
  HvTextTable *table; /* one of these two */
  HvRecords *records;
  HvValue *values;
};

HvReportRows *
hv_report_rows_new (HvOutput *output, HvFormat format, const HvReportColumn *columns, guint n_columns)
{
  HvReportRows *self = g_new0 (HvReportRows, 1);
  g_autofree const char **names = g_new (const char *, n_columns);
  guint n_names = 0;

  *self = (HvReportRows){columns, n_columns, .values = g_new (HvValue, n_columns)};
  if (format == HV_FORMAT_TABLE)
    self->table = hv_text_table_new (output);
  for (const HvReportColumn *column = columns; column < columns + n_columns; column++) {
    if (self->table != NULL && column->title != NULL)
      hv_text_table_add_column (self->table, *column->title != '\0' ? column->title : NULL, column->kind);
    if (column->name != NULL)
      names[n_names++] = column->name;
  }
  if (self->table == NULL)
    self->records = hv_records_new (output, hv_format_to_records (format), names, n_names);
  return self;
}

void
hv_report_rows_free (HvReportRows *self)
{
  g_clear_pointer (&self->table, hv_text_table_free);
  g_clear_pointer (&self->records, hv_records_free);
  g_free (self->values);
  g_free (self);
}

static char *
format_cell (const HvReportColumn *column, HvValue value)
{
  if (value.type == HV_VALUE_NULL)
    return g_strdup ("");
  if (value.type == HV_VALUE_TEXT)
    return g_strdup (value.text);
  if (column->kind == HV_CELL_SHARE)
    return g_strdup (hv_format_percent (value.real).text);
  if (column->kind == HV_CELL_BAR)
    return g_strdup (hv_format_bar (value.real).text);
  if (value.type == HV_VALUE_REAL)
    return g_strdup (hv_format_value (value.real, column->unit).text);
  if (column->unit == NULL)
    return g_strdup_printf ("%" G_GINT64_FORMAT, value.integer);
  if (g_str_equal (column->unit, HV_UNIT_INSTANT))
    return g_strdup (hv_format_instant (value.integer).text);
  return g_strdup (hv_format_value ((double) value.integer, column->unit).text);
}

gboolean
hv_report_rows_add (HvReportRows *self, const HvValue *row, GError **error)
{
  guint n_values = 0;

  for (guint i = 0; i < self->n_columns; i++) {
    if (self->table != NULL && self->columns[i].title != NULL) {
      g_autofree char *text = format_cell (&self->columns[i], row[i]);

      hv_text_table_add_cell (self->table, text);
    }
    if (self->columns[i].name != NULL)
      self->values[n_values++] = row[i];
  }
  return self->table != NULL ? hv_text_table_end_row (self->table, error)
                             : hv_records_add (self->records, self->values, error);
}

gboolean
hv_report_rows_end (HvReportRows *self, GError **error)
{
  if (self->table != NULL)
    return hv_text_table_end (self->table, error);
  hv_records_end (self->records);
  return TRUE;
}
