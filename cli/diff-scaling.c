#include "cli/diff-scaling.h"

#include "base/names.h"
#include "cli/report-rows.h"
#include "cli/terminal.h"

#include <math.h>

/* A mean and a loss for each run, a bar, the name, the file and the module. */
#define MAX_COLUMNS (2 * HV_MAX_COMPARED_RUNS + 4)

typedef struct {
  HvDb *db;
  const HvScaling *scaling;
  GPtrArray *texts;
  guint n_columns;
  HvReportColumn columns[MAX_COLUMNS];
} Printer;

static const char *
keep (Printer *self, char *text)
{
  g_ptr_array_add (self->texts, text);
  return text;
}

static void
add_columns (Printer *self, const char *unit)
{
  const HvScaling *scaling = self->scaling;
  HvReportColumn *next = self->columns;

  *next++ = (HvReportColumn){"name"};
  *next++ = (HvReportColumn){"file"};
  *next++ = (HvReportColumn){"module"};
  for (guint i = 0; i < scaling->n_runs; i++) {
    char letter = hv_run_letter (scaling->runs[i]);

    *next++ = (HvReportColumn){keep (self, g_strdup_printf ("mean %c", letter)),
                               keep (self, g_strdup_printf ("%c on %u", letter, scaling->sizes[i])),
                               HV_CELL_NUMBER, unit};
    if (i > 0)
      *next++ = (HvReportColumn){keep (self, g_strdup_printf ("loss %c", letter)), "loss", HV_CELL_SHARE};
  }
  *next++ = (HvReportColumn){NULL, "", HV_CELL_BAR};
  *next++ = (HvReportColumn){NULL, "function", HV_CELL_TEXT};
  self->n_columns = (guint) (next - self->columns);
}

static gboolean
add_row (const Printer *self, HvReportRows *rows, gsize row, GError **error)
{
  const HvScaling *scaling = self->scaling;
  const HvFunction *function = &hv_db_get_functions (self->db, NULL)[scaling->functions[row]];
  const char *name = hv_db_get_string (self->db, function->name);
  g_autofree char *shown = row == 0 ? g_strdup ("Whole run") : hv_name_shorten (name);
  const double *losses = scaling->losses + row * scaling->n_runs;
  HvValue values[MAX_COLUMNS];
  HvValue *next = values;

  *next++ = hv_value_text (name);
  *next++ = hv_value_text (hv_db_get_string (self->db, function->file));
  *next++ = hv_value_text (hv_db_get_string (self->db, function->module));
  for (guint i = 0; i < scaling->n_runs; i++) {
    *next++ = hv_value_real (scaling->means[row * scaling->n_runs + i]);
    if (i > 0)
      *next++ = hv_value_real (losses[i]);
  }
  *next++ = hv_value_real (fmax (losses[scaling->n_runs - 1], 0));
  *next = hv_value_text (shown);
  return hv_report_rows_add (rows, values, error);
}

static gboolean
matters (const HvScaling *scaling, gsize row, double min_percent)
{
  for (guint i = 0; i < scaling->n_runs; i++)
    if (fabs (scaling->means[row * scaling->n_runs + i]) >= min_percent / 100 * fabs (scaling->means[i]))
      return TRUE;
  return FALSE;
}

static void
print_heading (HvDb *db, const HvScalingQuestion *question, const HvScaling *scaling, HvOutput *output)
{
  g_autofree char *text = hv_scaling_dup_title (scaling, question, db);
  GString *out = hv_output_get_buffer (output);

  hv_append_paragraph (out, text);
  hv_append_paragraph (out, HV_SCALING_LEGEND ".");
  g_string_append_c (out, '\n');
}

gboolean
hv_print_scaling (HvDb *db, const HvScalingQuestion *question, const HvScaling *scaling, double min_percent,
                  HvFormat format, HvOutput *output, GError **error)
{
  g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);
  Printer self = {db, scaling, texts};
  guint32 n_left_out = 0;

  if (format == HV_FORMAT_TABLE)
    print_heading (db, question, scaling, output);
  add_columns (&self, hv_db_get_metrics (db, NULL)[question->measure.metric].unit);

  g_autoptr (HvReportRows) rows = hv_report_rows_new (output, format, self.columns, self.n_columns);
  for (guint32 row = 0; row < scaling->n_rows; row++)
    if (!matters (scaling, row, min_percent))
      n_left_out++;
    else if (!add_row (&self, rows, row, error))
      return FALSE;
  if (!hv_report_rows_end (rows, error))
    return FALSE;
  if (n_left_out > 0 && format == HV_FORMAT_TABLE)
    g_string_append_printf (hv_output_get_buffer (output),
                            "\nFunctions below %s%% of every run are left out; --min-percent 0 shows all.\n",
                            hv_format_exact (min_percent).text);
  return TRUE;
}
