/* The process summary: a stacked bar for each process, or for each cluster of similar ones. */
#include "views/statistics/listings.h"

#include "base/error.h"
#include "base/names.h"
#include "db/statistics/processes.h"
#include "remote/queries.h"

#include <math.h>

#define MAX_PARTS 40
#define MAX_DESCRIBED_PARTS 8
#define MAX_NAME_LENGTH 14
#define MAX_DESCRIBED_NAME_LENGTH 200
#define NAMES_TO_MEASURE 64
#define REST "Others"

typedef struct {
  HvListing listing;
  HvProcessSummary *summary;
  gboolean by_group;
  gboolean is_clustered;
  const char *unit;
  double longest;
} Processes;

static void
add_head (Processes *self, HvMetricId metric)
{
  static const char *const titles[] = {"Rank", "Thread", "Node"};
  HvListing *listing = &self->listing;
  const char *noun = hv_party_choice_get_noun (listing->question.choices[0]);
  g_autofree char *title = hv_listing_dup_metric_title (listing, metric);

  g_string_printf (listing->heading, "%s by %s", title, noun);
  hv_append_count (listing->subheading, hv_parties_get_n (self->summary->parties), noun);
  if (self->is_clustered) {
    g_string_append (listing->subheading, " as the means of ");
    hv_append_count (listing->subheading, listing->n_rows, "cluster");
    hv_listing_add_column (listing, "Count", 42);
  }
  hv_append_scope (listing->subheading, listing->question.profile);
  hv_listing_add_column (listing, "Total", 56);
  listing->name_title = titles[listing->question.choices[0]];
  /* The last have the longest numbers. */
  for (guint i = listing->n_rows - MIN (listing->n_rows, NAMES_TO_MEASURE); i < listing->n_rows; i++) {
    g_autofree char *name = hv_process_summary_dup_name (self->summary, i, MAX_NAME_LENGTH);

    hv_listing_fit_name (listing, name);
  }
  listing->name_width = fmin (listing->name_width, 110);
}

static gboolean
read_processes (HvListing *listing, GCancellable *cancellable, GError **error)
{
  static const guint32 max_rows[] = {32, 8, 0};
  Processes *self = (Processes *) listing;
  const HvListingQuestion *asked = &listing->question;
  HvProcessQuestion question = {.level = hv_party_choice_get_level (asked->choices[0]),
                                .max_columns = MAX_PARTS,
                                .max_rows = max_rows[asked->choices[1]]};

  if (!hv_listing_choose_metric (listing, &question.metric, error))
    return FALSE;
  self->by_group = hv_coloring_get_by (asked->coloring) == HV_COLOR_BY_GROUP;
  self->unit = hv_db_get_metrics (listing->db, NULL)[question.metric].unit;
  question.grouping = self->by_group ? hv_coloring_get_grouping (asked->coloring) : NULL;
  self->summary = hv_fetch_process_summary (asked->profile, &question, cancellable, error);
  if (self->summary == NULL)
    return FALSE;
  if (self->summary->n_rows == 0 || self->summary->n_columns == 0)
    return hv_fail (error, HV_ERROR_INVALID, "no function ran in this range on these locations");

  listing->n_rows = self->summary->n_rows;
  listing->has_bars = TRUE;
  self->is_clustered = listing->n_rows < hv_parties_get_n (self->summary->parties);
  for (guint i = 0; i < listing->n_rows; i++)
    self->longest = fmax (self->longest, self->summary->rows[i].total);
  add_head (self, question.metric);
  return TRUE;
}

static const char *
get_part_name (const Processes *self, guint column)
{
  guint32 id = self->summary->columns[column];

  return id != HV_NONE ? hv_listing_get_name (&self->listing, self->by_group, id) : REST;
}

static gboolean
has_party (const HvProcessRow *row, guint32 party)
{
  for (guint32 i = 0; i < row->n_members; i++)
    if (row->members[i] == party)
      return TRUE;
  return FALSE;
}

static void
fill_row (const HvListing *listing, guint index, const HvTheme *theme, HvListingMarks marks,
          HvListingRow *row)
{
  const Processes *self = (const Processes *) listing;
  const HvProcessSummary *summary = self->summary;
  const HvProcessRow *process = &summary->rows[index];

  row->name = hv_process_summary_dup_name (summary, index, MAX_NAME_LENGTH);
  row->is_selected = has_party (process, hv_parties_find (summary->parties, marks.location));
  if (self->is_clustered)
    row->cells[0] = g_strdup_printf ("%u", process->n_members);
  row->cells[listing->n_columns - 1] = g_strdup (hv_format_value (process->total, self->unit).text);
  for (guint32 i = 0; i < summary->n_columns; i++)
    hv_listing_row_add_part (row, process->costs[i] / self->longest,
                             summary->columns[i] != HV_NONE
                                 ? hv_listing_get_color (listing, theme, self->by_group, summary->columns[i])
                                 : theme->grid,
                             get_part_name (self, i));
}

static int
compare_parts (gconstpointer a, gconstpointer b, gpointer data)
{
  const double *costs = data;
  double left = costs[*(const guint *) a], right = costs[*(const guint *) b];

  return (left < right) - (left > right);
}

static void
describe (const HvListing *listing, guint index, GString *text)
{
  const Processes *self = (const Processes *) listing;
  const HvProcessRow *process = &self->summary->rows[index];
  g_autofree char *name = hv_process_summary_dup_name (self->summary, index, MAX_DESCRIBED_NAME_LENGTH);
  g_autoptr (GArray) order = g_array_new (FALSE, FALSE, sizeof (guint));

  g_string_append_printf (text, "%s%s ", listing->name_title, process->n_members > 1 ? "s" : "");
  hv_chart_append_name (text, name);
  if (process->n_members > 1)
    g_string_append_printf (text, "\nThe mean of %u", process->n_members);
  for (guint i = 0; i < self->summary->n_columns; i++)
    if (process->costs[i] != 0)
      g_array_append_val (order, i);
  g_array_sort_with_data (order, compare_parts, (gpointer) process->costs);
  for (guint i = 0; i < MIN (order->len, MAX_DESCRIBED_PARTS); i++) {
    guint column = g_array_index (order, guint, i);
    g_autofree char *part = hv_name_shorten (get_part_name (self, column));

    g_string_append_c (text, '\n');
    hv_chart_append_name (text, part);
    g_string_append (text, ": ");
    hv_chart_append_cost (text, process->costs[column], process->total, self->unit);
  }
}

static void
get_subject (const HvListing *listing, guint index, HvListingSubject *subject)
{
  subject->locations = hv_process_summary_dup_locations (((const Processes *) listing)->summary, index);
}

static void
clear (HvListing *listing)
{
  g_clear_pointer (&((Processes *) listing)->summary, hv_process_summary_free);
}

const HvListingKind hv_process_listing = {
    .name = "processes",
    .title = "Process summary",
    .colored = TRUE,
    .options = {{"level", "Ranks, threads or nodes", hv_party_choice_titles},
                {"bars", "How many bars; similar processes share one",
                 (const char *const[]){"32 bars", "8 bars", "All bars", NULL}}},
    .size = sizeof (Processes),
    .read = read_processes,
    .fill_row = fill_row,
    .describe = describe,
    .get_subject = get_subject,
    .clear = clear,
};
