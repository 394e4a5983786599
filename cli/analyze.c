#include "analysis/summary/summary.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/terminal.h"
#include "cli/text-table.h"

#include <math.h>
#include <unistd.h>

#define MAX_TEXT_WIDTH 100
#define INDENT "   "

static void
print_indented (GString *out, const char *label, const char *text)
{
  hv_append_item (out, label, *label != '\0' ? sizeof INDENT - 1 : 0,
                  MIN (hv_terminal_get_width (STDOUT_FILENO), MAX_TEXT_WIDTH), text);
}

static void
print_heading (GString *out, const char *title, const char *subtitle)
{
  g_string_append_printf (out, hv_terminal_wants_colour (STDOUT_FILENO) ? "\n\033[1m%s\033[0m" : "\n%s",
                          title);
  if (subtitle != NULL)
    hv_append_harmless (g_string_append (out, " — "), subtitle);
  g_string_append_c (out, '\n');
}

static void
print_findings (const HvSummary *summary, GString *out)
{
  guint number = 0;

  print_heading (out, "Findings", NULL);
  if (summary->findings->len == 0)
    print_indented (out, "", hv_summary_explain_no_findings (summary));
  HV_SUMMARY_FOR_EACH (HvFinding, finding, summary->findings) {
    g_autofree char *label = g_strdup_printf ("%u. ", ++number);
    g_autofree char *saving =
        g_strdup_printf ("%s, %s of the run.", hv_format_value (finding->saving, summary->unit).text,
                         hv_format_percent (finding->share).text);

    g_string_append (out, number > 1 ? "\n" : "");
    print_indented (out, label, finding->title);
    print_indented (out, INDENT "Could save up to ", saving);
    print_indented (out, INDENT, finding->evidence);
    if (finding->place != NULL)
      print_indented (out, INDENT "Where: ", finding->place);
    print_indented (out, INDENT "Try: ", finding->advice);
  }
}

static gboolean
print_card (const HvSummaryCard *card, HvOutput *output, GError **error)
{
  g_autoptr (HvTextTable) table = hv_text_table_new (output);
  guint n_columns = hv_summary_card_count_columns (card);
  gboolean has_shares = FALSE;

  HV_SUMMARY_FOR_EACH (HvSummaryRow, row, card->rows)
    has_shares |= isfinite (row->share);
  hv_text_table_add_column (table, "", HV_CELL_TEXT);
  for (guint column = 0; column < n_columns; column++) {
    hv_text_table_add_column (table, n_columns > 1 ? card->columns[column].key : "", HV_CELL_NUMBER);
    if (column == 0 && has_shares) {
      hv_text_table_add_column (table, NULL, HV_CELL_SHARE);
      hv_text_table_add_column (table, NULL, HV_CELL_BAR);
    }
  }
  hv_text_table_add_column (table, "", HV_CELL_REMARK);

  HV_SUMMARY_FOR_EACH (HvSummaryRow, row, card->rows) {
    g_autofree char *name = g_strdup_printf ("%*s%s", 2 * (int) row->depth, "", row->name);
    g_autofree char *remark = hv_summary_row_describe (row);

    if (row->quiet)
      continue;
    hv_text_table_add_cell (table, name);
    for (guint column = 0; column < n_columns; column++) {
      hv_text_table_add_cell (table, hv_summary_format (card, row, column).text);
      if (column == 0 && has_shares) {
        hv_text_table_add_cell (
            table, g_strcmp0 (row->unit, HV_UNIT_SHARE) != 0 ? hv_format_percent (row->share).text : "");
        hv_text_table_add_cell (table, isfinite (row->share) ? hv_format_bar (row->share).text : "");
      }
    }
    hv_text_table_add_cell (table, remark);
  }
  return hv_text_table_end (table, error);
}

static gboolean
print_text (const HvSummary *summary, HvOutput *output, GError **error)
{
  GString *out = hv_output_get_buffer (output);

  HV_SUMMARY_FOR_EACH (HvSummaryCard, card, summary->cards) {
    if (!hv_summary_card_is_shown (card))
      continue;
    if (card->kind != HV_CARD_HEADLINE)
      print_heading (out, card->title, card->subtitle);
    if (!print_card (card, output, error))
      return FALSE;
    if (card->kind == HV_CARD_HEADLINE)
      print_findings (summary, out);
  }
  if (summary->remarks->len > 0)
    print_heading (out, "Remarks", NULL);
  for (guint i = 0; i < summary->remarks->len; i++)
    print_indented (out, " - ", g_array_index (summary->remarks, const char *, i));
  return TRUE;
}

/* Appends `"key": `, after a comma unless it is the first of its object. */
static GString *
begin_member (GString *out, const char *indent, const char *key)
{
  g_string_append_printf (out, "%s%s", out->str[out->len - 1] == '{' ? "" : ",", indent);
  hv_append_json_string (out, key);
  return g_string_append (out, ": ");
}

static void
begin_object (GString *out)
{
  g_string_append (out, out->str[out->len - 1] == '[' ? "\n  {" : ",\n  {");
}

static void
add_member (GString *out, const char *key, HvValue value)
{
  hv_append_json_value (begin_member (out, out->str[out->len - 1] == '{' ? "" : " ", key), value);
}

static void
write_json_card (const HvSummaryCard *card, GString *out)
{
  if (card->kind != HV_CARD_HEADLINE)
    g_string_append_c (begin_member (out, "\n", card->key), card->kind == HV_CARD_LIST ? '[' : '{');
  HV_SUMMARY_FOR_EACH (HvSummaryRow, row, card->rows) {
    if (card->kind != HV_CARD_LIST) {
      hv_append_json_value (begin_member (out, card->kind == HV_CARD_HEADLINE ? "\n" : "\n  ", row->key),
                            hv_value_real (row->values[0]));
      continue;
    }
    begin_object (out);
    add_member (out, "name", hv_value_text (row->name));
    for (guint column = 0; column < hv_summary_card_count_columns (card); column++)
      add_member (out, card->columns[column].key, hv_value_real (row->values[column]));
    add_member (out, "share", hv_value_real (row->share));
    add_member (out, "detail", hv_value_text (row->detail));
    add_member (out, "place", hv_value_text (row->place));
    g_string_append_c (out, '}');
  }
  if (card->kind != HV_CARD_HEADLINE)
    g_string_append (out, card->kind == HV_CARD_LIST ? "\n]" : "\n}");
}

static void
write_json (const HvSummary *summary, GString *out)
{
  gint64 number = 0;

  hv_append_json_string (begin_member (g_string_append_c (out, '{'), "\n", "unit"), summary->unit);
  HV_SUMMARY_FOR_EACH (HvSummaryCard, card, summary->cards)
    write_json_card (card, out);
  g_string_append_c (begin_member (out, "\n", "findings"), '[');
  HV_SUMMARY_FOR_EACH (HvFinding, finding, summary->findings) {
    begin_object (out);
    add_member (out, "number", hv_value_integer (++number));
    add_member (out, "kind", hv_value_text (finding->kind));
    add_member (out, "title", hv_value_text (finding->title));
    add_member (out, "saving", hv_value_real (finding->saving));
    add_member (out, "share", hv_value_real (finding->share));
    add_member (out, "function", hv_value_text (finding->function));
    add_member (out, "ranks", hv_value_text (finding->ranks));
    add_member (out, "place", hv_value_text (finding->place));
    add_member (out, "evidence", hv_value_text (finding->evidence));
    add_member (out, "advice", hv_value_text (finding->advice));
    add_member (out, "view", hv_value_text (finding->link.view));
    add_member (out, "metric", hv_value_text (finding->link.metric));
    add_member (out, "context_id",
                hv_value_id (finding->link.context != HV_ROOT ? finding->link.context : HV_NONE));
    g_string_append_c (out, '}');
  }
  g_string_append_c (begin_member (g_string_append (out, "\n]"), "\n", "remarks"), '[');
  for (guint i = 0; i < summary->remarks->len; i++)
    hv_append_json_string (g_string_append (out, i > 0 ? ",\n  " : "\n  "),
                           g_array_index (summary->remarks, const char *, i));
  g_string_append (out, "\n]\n}\n");
}

/* One line for each value. */
static gboolean
write_csv (const HvSummary *summary, HvOutput *output, GError **error)
{
  static const char *const names[] = {"section", "key", "name", "value", "unit", "share", "place", "detail"};
  g_autoptr (HvRecords) records = hv_records_new (output, HV_RECORDS_CSV, names, G_N_ELEMENTS (names));
  gboolean ok = TRUE;

  HV_SUMMARY_FOR_EACH (HvSummaryCard, card, summary->cards)
    HV_SUMMARY_FOR_EACH (HvSummaryRow, row, card->rows)
      for (guint column = 0; ok && column < hv_summary_card_count_columns (card); column++) {
        gboolean is_list = card->kind == HV_CARD_LIST;
        const char *unit = is_list ? card->columns[column].unit : row->unit;
        const HvValue values[] = {hv_value_text (card->key),
                                  hv_value_text (is_list ? card->columns[column].key : row->key),
                                  hv_value_text (row->name),
                                  hv_value_real (row->values[column]),
                                  hv_value_text (g_str_equal (unit, HV_UNIT_SHARE) ? "fraction" : unit),
                                  hv_value_real (column == 0 ? row->share : NAN),
                                  hv_value_text (row->place),
                                  hv_value_text (row->detail)};

        ok = hv_records_add (records, values, error);
      }
  HV_SUMMARY_FOR_EACH (HvFinding, finding, summary->findings) {
    g_autofree char *detail = g_strconcat (finding->evidence, " ", finding->advice, NULL);
    const HvValue values[] = {hv_value_text ("findings"),     hv_value_text (finding->kind),
                              hv_value_text (finding->title), hv_value_real (finding->saving),
                              hv_value_text (summary->unit),  hv_value_real (finding->share),
                              hv_value_text (finding->place), hv_value_text (detail)};

    ok = ok && hv_records_add (records, values, error);
  }
  for (guint i = 0; ok && i < summary->remarks->len; i++)
    ok = hv_records_add (
        records,
        (HvValue[G_N_ELEMENTS (names)]){hv_value_text ("remarks"), [7] = hv_value_text (g_array_index (
                                                                       summary->remarks, const char *, i))},
        error);
  if (ok)
    hv_records_end (records);
  return ok;
}

static gboolean
run (HvParser *parser, GCancellable *cancellable, GError **error)
{
  HvFormat format = HV_FORMAT_TABLE;
  const HvOption options[] = {HV_FORMAT_OPTION (&format), {NULL}};

  hv_parser_add (parser, options);
  g_autoptr (HvInput) input = hv_input_new (parser, HV_INPUT_PLAIN, cancellable);
  const char *const *operands = hv_parser_run (parser, error);
  g_autoptr (HvDb) db = operands != NULL ? hv_input_open_analysed (input, operands[0], error) : NULL;
  g_autoptr (HvSummary) summary = db != NULL ? hv_summary_make (db, cancellable, error) : NULL;
  g_autoptr (HvOutput) output = hv_output_new_stdout (cancellable);

  if (summary == NULL)
    return FALSE;
  if (format == HV_FORMAT_JSON)
    write_json (summary, hv_output_get_buffer (output));
  else if (!(format == HV_FORMAT_CSV ? write_csv (summary, output, error)
                                     : print_text (summary, output, error)))
    return FALSE;
  return hv_output_finish (output, error);
}

const HvCommand hv_analyze_command = {"analyze", "PATH", "Summarise a run, and say why it is slow", run};
