#include "views/summary/summary-text.h"

#include <math.h>

static void
append_row (GString *text, const HvSummaryCard *card, const HvSummaryRow *row)
{
  g_autofree char *detail = hv_summary_row_describe (row);
  guint n_columns = hv_summary_card_count_columns (card);

  g_string_append_printf (text, "%*s- %s:", 2 * (int) row->depth, "", row->name);
  for (guint i = 0; i < n_columns; i++) {
    g_string_append (text, i > 0 ? ", " : " ");
    if (n_columns > 1)
      g_string_append_printf (text, "%s ", card->columns[i].title);
    g_string_append (text, hv_summary_format (card, row, i).text);
    if (i == 0 && isfinite (row->share) && g_strcmp0 (row->unit, HV_UNIT_SHARE) != 0)
      g_string_append_printf (text, " (%s)", hv_format_percent (row->share).text);
  }
  if (*detail != '\0')
    g_string_append_printf (text, "; %s", detail);
  g_string_append_c (text, '\n');
}

static void
append_findings (GString *text, const HvSummary *summary)
{
  guint number = 0;

  g_string_append (text, "\nFindings\n");
  if (summary->findings->len == 0)
    g_string_append_printf (text, "%s\n", hv_summary_explain_no_findings (summary));
  HV_SUMMARY_FOR_EACH (HvFinding, finding, summary->findings) {
    g_string_append_printf (text, "%u. %s\n   Could save up to %s, %s of the run.\n   %s\n", ++number,
                            finding->title, hv_format_value (finding->saving, summary->unit).text,
                            hv_format_percent (finding->share).text, finding->evidence);
    if (finding->place != NULL)
      g_string_append_printf (text, "   Where: %s\n", finding->place);
    g_string_append_printf (text, "   Try: %s\n", finding->advice);
  }
}

char *
hv_summary_dup_text (const HvSummary *summary)
{
  GString *text = g_string_new (NULL);

  HV_SUMMARY_FOR_EACH (HvSummaryCard, card, summary->cards) {
    if (!hv_summary_card_is_shown (card))
      continue;
    g_string_append_printf (text, "%s%s", text->len > 0 ? "\n" : "", card->title);
    if (card->subtitle != NULL)
      g_string_append_printf (text, " — %s", card->subtitle);
    g_string_append_c (text, '\n');
    HV_SUMMARY_FOR_EACH (HvSummaryRow, row, card->rows)
      if (!row->quiet)
        append_row (text, card, row);
    if (card->kind == HV_CARD_HEADLINE)
      append_findings (text, summary);
  }
  for (guint i = 0; i < summary->remarks->len; i++)
    g_string_append_printf (text, "%s- %s\n", i == 0 ? "\nRemarks\n" : "",
                            g_array_index (summary->remarks, const char *, i));
  return g_string_free (text, FALSE);
}
