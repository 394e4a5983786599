/* The message summary: a bar for each size, tag or communicator. */
#include "views/matrix/messages.h"

#include "remote/queries.h"

#include <math.h>

#define N_COLUMNS 4
#define NAMES_TO_MEASURE 64

static const char *const key_nouns[] = {"size", "tag", "communicator"};
static const char *const key_titles[] = {"Size", "Tag", "Communicator"};

typedef struct {
  HvListing listing;
  GArray *classes; /* HvMessageClass */
  guint32 n_keys;  /* more than those when neighbours share a row */
  GPtrArray *communicators;
  HvFlowFigure figures[N_COLUMNS];
  double longest;
} Summary;

static const HvMessageClass *
get_class (const Summary *self, guint index)
{
  return &g_array_index (self->classes, HvMessageClass, index);
}

static char *
dup_name (const Summary *self, guint index)
{
  guint32 step = self->n_keys > self->classes->len ? hv_count_keys_per_row (self->n_keys) : 1;
  guint32 n_more = MIN (step, self->n_keys - index * step) - 1;
  g_autofree char *first = hv_message_key_describe (self->listing.question.choices[0],
                                                    get_class (self, index)->key, self->communicators);

  return n_more > 0 ? g_strdup_printf ("%s and %u more", first, n_more) : g_steal_pointer (&first);
}

/* The figure of the bars, and then the usual ones. */
static void
add_columns (Summary *self)
{
  static const HvFlowFigure usual[N_COLUMNS] = {HV_FLOW_COUNT, HV_FLOW_BYTES, HV_FLOW_BANDWIDTH,
                                                HV_FLOW_MEAN_TIME};
  guint n = 1;

  self->figures[0] = self->listing.question.figure;
  for (guint i = 0; n < N_COLUMNS; i++)
    if (usual[i] != self->figures[0])
      self->figures[n++] = usual[i];
  for (guint i = 0; i < N_COLUMNS; i++)
    hv_listing_add_column (&self->listing, hv_flow_figures[self->figures[i]].title,
                           self->figures[i] <= HV_FLOW_BYTES ? 62 : 72);
}

static gboolean
read_summary (HvListing *listing, GCancellable *cancellable, GError **error)
{
  Summary *self = (Summary *) listing;
  HvMessageFilter filter = hv_listing_get_message_filter (listing);
  HvMessageKey by = listing->question.choices[0];
  HvFlow total = {0};

  if (!hv_require_messages (listing->db, error))
    return FALSE;
  self->communicators = hv_read_communicator_names (listing->db, error);
  if (self->communicators != NULL)
    self->classes = hv_fetch_message_summary (listing->db, &filter, by, &self->n_keys, cancellable, error);
  if (self->classes == NULL)
    return FALSE;
  if (self->classes->len == 0)
    return hv_listing_fail_no_messages (listing, "sent", error);

  listing->n_rows = self->classes->len;
  listing->has_bars = TRUE;
  listing->name_title = key_titles[by];
  add_columns (self);
  for (guint i = 0; i < listing->n_rows; i++) {
    hv_flow_add (&total, &get_class (self, i)->flow);
    self->longest = fmax (self->longest, hv_flow_get (&get_class (self, i)->flow, self->figures[0]));
    if (i + NAMES_TO_MEASURE >= listing->n_rows) {
      g_autofree char *name = dup_name (self, i);

      hv_listing_fit_name (listing, name);
    }
  }
  g_string_printf (listing->heading, "%s by %s", hv_flow_figures[self->figures[0]].title, key_nouns[by]);
  hv_flow_append_totals (&total, listing->subheading);
  hv_listing_append_message_scope (listing, listing->subheading);
  return TRUE;
}

static void
fill_row (const HvListing *listing, guint index, const HvTheme *theme, HvListingMarks marks G_GNUC_UNUSED,
          HvListingRow *row)
{
  const Summary *self = (const Summary *) listing;
  const HvFlow *flow = &get_class (self, index)->flow;

  row->name = dup_name (self, index);
  for (guint i = 0; i < N_COLUMNS; i++)
    row->cells[i] = g_strdup (hv_flow_format (flow, self->figures[i]).text);
  hv_listing_row_add_part (row, hv_flow_get (flow, self->figures[0]) / self->longest, theme->accent, NULL);
}

static void
describe (const HvListing *listing, guint index, GString *text)
{
  const Summary *self = (const Summary *) listing;
  g_autofree char *name = dup_name (self, index);

  g_string_append_printf (text, "%s ", listing->name_title);
  hv_chart_append_name (text, name);
  hv_flow_describe (&get_class (self, index)->flow, text);
}

static void
clear (HvListing *listing)
{
  Summary *self = (Summary *) listing;

  g_clear_pointer (&self->classes, g_array_unref);
  g_clear_pointer (&self->communicators, g_ptr_array_unref);
}

const HvListingKind hv_message_summary_listing = {
    .name = "messages",
    .title = "Message summary",
    .options = {{"by", "Sum messages by",
                 (const char *const[]){"By size", "By tag", "By communicator", NULL}}},
    .size = sizeof (Summary),
    .read = read_summary,
    .fill_row = fill_row,
    .describe = describe,
    .clear = clear,
};
