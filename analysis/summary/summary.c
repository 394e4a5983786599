#include "analysis/summary/summary.h"

#include "analysis/summary/parts.h"
#include "base/error.h"
#include "base/path.h"
#include "db/comparison/comparison.h"

#include <string.h>

#define MAX_FINDINGS 8

static void
clear_card (gpointer data)
{
  g_array_unref (((HvSummaryCard *) data)->rows);
}

HvSummary *
hv_summary_new_empty (void)
{
  HvSummary *self = g_new (HvSummary, 1);

  *self = (HvSummary){"s",
                      FALSE,
                      g_array_new (FALSE, FALSE, sizeof (HvSummaryCard)),
                      g_array_new (FALSE, FALSE, sizeof (HvFinding)),
                      g_array_new (FALSE, FALSE, sizeof (const char *)),
                      g_string_chunk_new (4096)};
  g_array_set_clear_func (self->cards, clear_card);
  return self;
}

void
hv_summary_free (HvSummary *self)
{
  g_array_unref (self->cards);
  g_array_unref (self->findings);
  g_array_unref (self->remarks);
  g_string_chunk_free (self->texts);
  g_free (self);
}

static gint
compare_savings (gconstpointer first, gconstpointer second)
{
  const HvFinding *a = first, *b = second;

  /* Two ways of summing one loss differ by rounding; the one that was found first is the more telling. */
  if (fabs (a->saving - b->saving) <= 1e-6 * a->saving)
    return 0;
  return a->saving < b->saving ? 1 : -1;
}

static void
add_findings (HvSurvey *survey)
{
  GArray *findings = survey->summary->findings;

  hv_find_waiting (survey);
  hv_find_thread_faults (survey);
  hv_find_gpu_faults (survey);
  hv_find_overheads (survey);
  if (findings->len == 0)
    hv_find_inefficiency (survey);
  hv_find_stalls (survey);
  g_array_sort (findings, compare_savings);
  g_array_set_size (findings, MIN (findings->len, MAX_FINDINGS));
}

static HvSummary *
summarise (HvDb *db, gboolean in_full, GCancellable *cancellable, GError **error)
{
  if (hv_db_count_compared_runs (db) > 0) {
    hv_fail (error, HV_ERROR_INVALID, "%s: this is a comparison; summarise one of its runs",
             hv_db_get_path (db));
    return NULL;
  }

  g_autoptr (HvSummary) self = hv_summary_new_empty ();
  g_autoptr (HvSurvey) survey = hv_survey_new (db, in_full, self, cancellable, error);

  if (survey == NULL)
    return NULL;
  self->judged = in_full && survey->measures_time && survey->window > 0;
  hv_add_headline (survey);
  hv_add_utilisation (survey);
  hv_add_efficiencies (survey);
  hv_add_hotspots (survey);
  hv_add_mpi_cards (survey);
  hv_add_path_cards (survey);
  hv_add_thread_cards (survey);
  hv_add_gpu_cards (survey);
  hv_add_counter_cards (survey);
  if (self->judged)
    add_findings (survey);
  if (survey->error != NULL) {
    g_propagate_error (error, g_steal_pointer (&survey->error));
    return NULL;
  }
  return g_steal_pointer (&self);
}

HvSummary *
hv_summary_glance (HvDb *db, GCancellable *cancellable, GError **error)
{
  return summarise (db, FALSE, cancellable, error);
}

HvSummary *
hv_summary_make (HvDb *db, GCancellable *cancellable, GError **error)
{
  return summarise (db, TRUE, cancellable, error);
}

gboolean
hv_summary_card_is_shown (const HvSummaryCard *card)
{
  for (guint i = 0; i < card->rows->len; i++)
    if (!g_array_index (card->rows, HvSummaryRow, i).quiet)
      return TRUE;
  return FALSE;
}

guint
hv_summary_card_count_columns (const HvSummaryCard *card)
{
  guint n = 1;

  while (n < HV_SUMMARY_MAX_COLUMNS && card->columns[n].key != NULL)
    n++;
  return n;
}

HvNumberText
hv_summary_format (const HvSummaryCard *card, const HvSummaryRow *row, guint column)
{
  const char *unit = card->kind == HV_CARD_LIST ? card->columns[column].unit : row->unit;
  double value = row->values[column];

  return g_strcmp0 (unit, HV_UNIT_SHARE) == 0 ? hv_format_percent (value) : hv_format_value (value, unit);
}

char *
hv_summary_row_describe (const HvSummaryRow *row)
{
  const char *place = row->place != NULL ? hv_path_skip_folders (row->place) : NULL;

  /* The names of OpenMP's constructs hold their places. */
  if (place != NULL && row->name != NULL && g_str_has_suffix (row->name, place))
    place = NULL;
  if (row->detail != NULL && place != NULL)
    return g_strconcat (row->detail, ", ", place, NULL);
  return g_strdup (place != NULL ? place : row->detail != NULL ? row->detail : "");
}

const char *
hv_summary_explain_no_findings (const HvSummary *self)
{
  return self->judged ? "Nothing was found that could save a notable part of this run's time."
                      : "Findings need the time or the cycles of each thread, which this run does not have.";
}
