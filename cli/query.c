#include "base/units.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/text-table.h"

#include <math.h>

static void
add_cell (HvTextTable *table, const HvValue *value)
{
  HvNumberText number = {""};

  if (value->type == HV_VALUE_INTEGER)
    g_snprintf (number.text, sizeof number.text, "%" G_GINT64_FORMAT, value->integer);
  else if (value->type == HV_VALUE_REAL && value->real == floor (value->real) && isfinite (value->real))
    number = hv_format_exact (value->real);
  else if (value->type == HV_VALUE_REAL)
    g_ascii_formatd (number.text, sizeof number.text, "%.9g", value->real);
  hv_text_table_add_cell (table, value->type == HV_VALUE_TEXT ? value->text : number.text);
}

static gboolean
print_table (HvQuery *query, HvOutput *output, GError **error)
{
  g_autoptr (HvTextTable) table = hv_text_table_new (output);
  guint n_columns = hv_query_get_n_columns (query);
  const HvValue *row;

  for (guint i = 0; i < n_columns; i++)
    hv_text_table_add_column (table, hv_query_get_column_name (query, i), HV_CELL_NUMBER);
  while (hv_query_next (query, &row, error)) {
    if (row == NULL)
      return hv_text_table_end (table, error);
    for (guint i = 0; i < n_columns; i++) {
      if (row[i].type == HV_VALUE_TEXT)
        hv_text_table_set_kind (table, i, HV_CELL_TEXT);
      add_cell (table, &row[i]);
    }
    if (!hv_text_table_end_row (table, error))
      break;
  }
  return FALSE;
}

static gboolean
run (HvParser *parser, GCancellable *cancellable, GError **error)
{
  HvFormat format = HV_FORMAT_TABLE;
  const HvOption options[] = {HV_FORMAT_OPTION (&format), {NULL}};

  hv_parser_add (parser, options);
  g_autoptr (HvInput) input = hv_input_new (parser, HV_INPUT_DERIVE, cancellable);
  const char *const *operands = hv_parser_run (parser, error);
  g_autoptr (HvDb) db = operands != NULL ? hv_input_open (input, operands[0], error) : NULL;
  g_autoptr (HvQuery) query = db != NULL ? hv_query_new (db, operands[1], cancellable, error) : NULL;
  if (query == NULL)
    return FALSE;

  g_autoptr (HvOutput) output = hv_output_new_stdout (cancellable);
  gboolean printed = format == HV_FORMAT_TABLE
                         ? print_table (query, output, error)
                         : hv_export_query (query, hv_format_to_records (format), output, error);
  return printed && hv_output_finish (output, error);
}

const HvCommand hv_query_command = {"query", "PATH SQL", "Answer an SQL query about a run", run};
