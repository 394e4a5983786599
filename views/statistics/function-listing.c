/* The function summary: a bar for each function or group. */
#include "views/statistics/listings.h"

#include "base/error.h"
#include "base/names.h"

#include <math.h>

#define NAMES_TO_MEASURE 60

typedef struct {
  HvListing listing;
  GArray *costs; /* HvFunctionCost */
  HvFunctionOrder order;
  gboolean by_group;
  const char *unit;
  guint32 n_all;
  double total;
  double longest;
} Functions;

static const HvFunctionCost *
get_cost (const HvListing *listing, guint index)
{
  return &g_array_index (((const Functions *) listing)->costs, HvFunctionCost, index);
}

/* The figure that orders the rows comes first, so that a narrow panel keeps it. */
static HvFunctionOrder
get_column_figure (const Functions *self, guint column)
{
  return column == 0 ? self->order : column <= self->order ? column - 1 : column;
}

static void
add_head (Functions *self, HvMetricId metric, gboolean has_calls)
{
  static const char *const titles[] = {"Exclusive", "Inclusive", "Calls"};
  HvListing *listing = &self->listing;
  const char *noun = self->by_group ? "group" : "function";
  g_autofree char *title = hv_listing_dup_metric_title (listing, metric);

  g_string_printf (listing->heading, "%s by %s", self->order == HV_ORDER_CALLS ? "Calls" : title, noun);
  g_string_printf (listing->subheading, "%s in ", hv_format_value (self->total, self->unit).text);
  hv_append_count (listing->subheading, self->n_all, noun);
  if (listing->n_rows < self->n_all)
    g_string_append_printf (listing->subheading, " (the first %u are listed)", listing->n_rows);
  hv_append_scope (listing->subheading, listing->question.profile);
  listing->name_title = self->by_group ? "Group" : "Function";
  for (guint i = 0; i < (has_calls ? 3 : 2); i++)
    hv_listing_add_column (listing, titles[get_column_figure (self, i)],
                           get_column_figure (self, i) == HV_ORDER_CALLS ? 50 : 62);
  for (guint i = 0; i < MIN (listing->n_rows, NAMES_TO_MEASURE); i++) {
    g_autofree char *name =
        hv_name_shorten (hv_listing_get_name (listing, self->by_group, get_cost (listing, i)->id));

    hv_listing_fit_name (listing, name);
  }
}

static gboolean
read_functions (HvListing *listing, GCancellable *cancellable, GError **error)
{
  Functions *self = (Functions *) listing;
  const HvListingQuestion *question = &listing->question;
  HvMetricId metric;

  if (!hv_listing_choose_metric (listing, &metric, error))
    return FALSE;
  self->order = question->choices[0];
  self->by_group = question->choices[1] == HV_ROWS_GROUPS;
  self->unit = hv_db_get_metrics (listing->db, NULL)[metric].unit;

  HvRanking ranking = hv_fetch_ranking (question->profile, metric,
                                        self->by_group ? hv_coloring_get_grouping (question->coloring) : NULL,
                                        self->order, cancellable, error);
  self->costs = ranking.costs;
  self->n_all = ranking.n_all;
  self->total = ranking.total;
  if (self->costs == NULL)
    return FALSE;
  if (self->costs->len == 0)
    return hv_fail (error, HV_ERROR_INVALID, "no function ran in this range on these locations");

  gboolean has_calls = !isnan (get_cost (listing, 0)->calls);
  if (self->order == HV_ORDER_CALLS && !has_calls)
    return hv_fail (error, HV_ERROR_INVALID,
                    "this run does not count calls, as sampling cannot; measure with Score-P to have them");
  listing->n_rows = self->costs->len;
  listing->has_bars = TRUE;
  self->longest = hv_function_cost_get (get_cost (listing, 0), self->order);
  add_head (self, metric, has_calls);
  return TRUE;
}

static void
fill_row (const HvListing *listing, guint index, const HvTheme *theme, HvListingMarks marks,
          HvListingRow *row)
{
  const Functions *self = (const Functions *) listing;
  const HvFunctionCost *cost = get_cost (listing, index);

  row->name = hv_name_shorten (hv_listing_get_name (listing, self->by_group, cost->id));
  row->is_selected = !self->by_group && cost->id == marks.function;
  for (guint i = 0; i < listing->n_columns; i++) {
    HvFunctionOrder figure = get_column_figure (self, i);

    row->cells[i] = g_strdup (
        hv_format_value (hv_function_cost_get (cost, figure), figure == HV_ORDER_CALLS ? NULL : self->unit)
            .text);
  }
  hv_listing_row_add_part (row, hv_function_cost_get (cost, self->order) / self->longest,
                           hv_listing_get_color (listing, theme, self->by_group, cost->id), NULL);
}

static void
describe (const HvListing *listing, guint index, GString *text)
{
  const Functions *self = (const Functions *) listing;
  const HvFunctionCost *cost = get_cost (listing, index);

  hv_chart_append_name (text, hv_listing_get_name (listing, self->by_group, cost->id));
  g_string_append (text, "\nExclusive: ");
  hv_chart_append_cost (text, cost->exclusive, self->total, self->unit);
  g_string_append (text, "\nInclusive: ");
  hv_chart_append_cost (text, cost->inclusive, self->total, self->unit);
  if (!isnan (cost->calls))
    g_string_append_printf (text, "\nCalls: %s", hv_format_exact (cost->calls).text);
}

static void
get_subject (const HvListing *listing, guint index, HvListingSubject *subject)
{
  if (!((const Functions *) listing)->by_group)
    subject->function = get_cost (listing, index)->id;
}

static void
clear (HvListing *listing)
{
  g_clear_pointer (&((Functions *) listing)->costs, g_array_unref);
}

const HvListingKind hv_function_listing = {
    .name = "functions",
    .title = "Function summary",
    .colored = TRUE,
    .options = {{"order", "Order by", (const char *const[]){"Exclusive", "Inclusive", "Calls", NULL}},
                {"rows", "Functions or groups", (const char *const[]){"By function", "By group", NULL}}},
    .size = sizeof (Functions),
    .read = read_functions,
    .fill_row = fill_row,
    .describe = describe,
    .get_subject = get_subject,
    .clear = clear,
};
