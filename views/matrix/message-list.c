/* Single messages: the slowest or the first of a range, or those that are open at the cursor. */
#include "views/matrix/messages.h"

#include "base/error.h"
#include "remote/queries.h"

#define MAX_MESSAGES 1000

typedef struct {
  HvListing listing;
  GArray *messages; /* HvMessageEntry */
  GPtrArray *communicators;
  gint64 longest; /* of their times */
} List;

static const HvMessageEntry *
get_message (const HvListing *listing, guint index)
{
  return &g_array_index (((const List *) listing)->messages, HvMessageEntry, index);
}

/* A rank, with the thread if that is not its first. */
static void
append_end (GString *text, HvDb *db, HvLocationId location, gint32 rank)
{
  gint32 thread = location != HV_NONE ? hv_db_get_locations (db, NULL)[location].thread : 0;

  g_string_append_printf (text, "%d", rank);
  if (thread > 0)
    g_string_append_printf (text, ".%d", thread);
}

static char *
dup_ends (HvDb *db, const HvMessageEntry *message)
{
  GString *text = g_string_new (NULL);

  append_end (text, db, message->sender, message->sender_rank);
  g_string_append (text, " → ");
  append_end (text, db, message->receiver, message->receiver_rank);
  return g_string_free (text, FALSE);
}

/* 0 unless it was delivered, and the clocks agree. */
static gint64
get_duration (const HvMessageEntry *message)
{
  return message->fate == HV_MESSAGE_DELIVERED ? MAX (message->received - message->sent, 0) : 0;
}

static HvNumberText
format_time (const HvMessageEntry *message)
{
  if (message->fate == HV_MESSAGE_DELIVERED)
    return hv_format_value ((double) (message->received - message->sent), "ns");
  return message->fate == HV_MESSAGE_NOT_SENT ? (HvNumberText){"no send"} : (HvNumberText){"no receive"};
}

/* To the microsecond, so that the digits of a column line up. */
static char *
dup_moment (gint64 ns)
{
  return g_strdup_printf ("%" G_GINT64_FORMAT ".%06d s", ns / 1000000000, (int) (ns % 1000000000 / 1000));
}

static HvNumberText
format_rate (const HvMessageEntry *message)
{
  HvFlow flow = {.count = 1,
                 .n_matched = message->fate == HV_MESSAGE_DELIVERED,
                 .matched_bytes = message->bytes,
                 .time = message->received - message->sent};

  return hv_flow_format (&flow, HV_FLOW_BANDWIDTH);
}

static gboolean
finish_reading (List *self, GError **error)
{
  HvListing *listing = &self->listing;

  listing->n_rows = self->messages->len;
  listing->name_title = "Ranks";
  hv_listing_add_column (listing, "Time", 72);
  hv_listing_add_column (listing, "Size", 62);
  hv_listing_add_column (listing, "Sent at", 92);
  hv_listing_add_column (listing, "Rate", 78);
  hv_listing_add_column (listing, "Tag", 48);
  for (guint i = 0; i < listing->n_rows; i++) {
    g_autofree char *ends = dup_ends (listing->db, get_message (listing, i));

    hv_listing_fit_name (listing, ends);
    self->longest = MAX (self->longest, get_duration (get_message (listing, i)));
  }
  listing->has_bars = self->longest > 0;
  self->communicators = hv_read_communicator_names (listing->db, error);
  return self->communicators != NULL;
}

static gboolean
read_range (HvListing *listing, GCancellable *cancellable, GError **error)
{
  List *self = (List *) listing;
  HvMessageFilter filter = hv_listing_get_message_filter (listing);
  gboolean slowest = listing->question.choices[0] == HV_SLOWEST_FIRST;

  if (!hv_require_messages (listing->db, error))
    return FALSE;
  self->messages = hv_fetch_messages (listing->db, &filter, slowest, MAX_MESSAGES, cancellable, error);
  if (self->messages == NULL)
    return FALSE;
  if (self->messages->len == 0)
    return hv_listing_fail_no_messages (listing, slowest ? "sent and received" : "sent", error);

  g_string_assign (listing->heading, slowest ? "Slowest transfers" : "Messages in order of time");
  if (self->messages->len == MAX_MESSAGES)
    g_string_assign (listing->subheading, slowest ? "The slowest " : "The first ");
  hv_append_count (listing->subheading, self->messages->len, "message");
  hv_listing_append_message_scope (listing, listing->subheading);
  return finish_reading (self, error);
}

static gboolean
read_open (HvListing *listing, GCancellable *cancellable, GError **error)
{
  List *self = (List *) listing;
  HvNumberText moment = hv_format_instant (listing->question.cursor);
  gint64 n_open;

  if (!hv_require_messages (listing->db, error) || !hv_listing_require_cursor (listing, error))
    return FALSE;
  self->messages =
      hv_fetch_open_messages (listing->db, hv_get_message_locations (listing->question.profile),
                              listing->question.cursor, MAX_MESSAGES, &n_open, cancellable, error);
  if (self->messages == NULL)
    return FALSE;
  if (n_open == 0)
    return hv_fail (error, HV_ERROR_INVALID, "no message is in flight or unmatched at %s", moment.text);

  g_string_printf (listing->heading, "Messages at %s", moment.text);
  g_string_printf (listing->subheading, "%" G_GINT64_FORMAT " in flight or unmatched, the oldest first",
                   n_open);
  if (n_open > self->messages->len)
    g_string_append_printf (listing->subheading, "; %u are listed", self->messages->len);
  return finish_reading (self, error);
}

static void
fill_row (const HvListing *listing, guint index, const HvTheme *theme, HvListingMarks marks G_GNUC_UNUSED,
          HvListingRow *row)
{
  const HvMessageEntry *message = get_message (listing, index);

  row->name = dup_ends (listing->db, message);
  row->is_notable = message->fate != HV_MESSAGE_DELIVERED;
  if (listing->has_bars)
    hv_listing_row_add_part (row,
                             (double) get_duration (message) / (double) ((const List *) listing)->longest,
                             theme->accent, NULL);
  row->cells[0] = g_strdup (format_time (message).text);
  row->cells[1] = g_strdup (hv_format_value ((double) message->bytes, "B").text);
  if (message->fate != HV_MESSAGE_NOT_SENT)
    row->cells[2] = dup_moment (message->sent);
  row->cells[3] = g_strdup (format_rate (message).text);
  row->cells[4] = g_strdup_printf ("%u", message->tag);
}

static void
describe (const HvListing *listing, guint index, GString *text)
{
  const HvMessageEntry *message = get_message (listing, index);
  g_autofree char *ends = dup_ends (listing->db, message);
  g_autofree char *communicator = hv_message_key_describe (HV_BY_COMMUNICATOR, message->communicator,
                                                           ((const List *) listing)->communicators);

  g_string_append_printf (
      text, "Message %s\nSize: %s\nSent: %s\nReceived: %s", ends,
      hv_format_value ((double) message->bytes, "B").text,
      message->fate != HV_MESSAGE_NOT_SENT ? hv_format_instant (message->sent).text : "not in the trace",
      message->fate != HV_MESSAGE_NOT_RECEIVED ? hv_format_instant (message->received).text
                                               : "not in the trace");
  if (message->fate == HV_MESSAGE_DELIVERED)
    g_string_append_printf (text, "\nTime: %s", format_time (message).text);
  if (format_rate (message).text[0] != '\0')
    g_string_append_printf (text, "\nRate: %s", format_rate (message).text);
  g_string_append_printf (text, "\nTag: %u\nCommunicator: ", message->tag);
  hv_chart_append_name (text, communicator);
}

static void
get_subject (const HvListing *listing, guint index, HvListingSubject *subject)
{
  subject->message = get_message (listing, index);
}

static void
clear (HvListing *listing)
{
  List *self = (List *) listing;

  g_clear_pointer (&self->messages, g_array_unref);
  g_clear_pointer (&self->communicators, g_ptr_array_unref);
}

const HvListingKind hv_message_listing = {
    .name = "message-list",
    .title = "Message list",
    .options = {{"order", "Order of messages",
                 (const char *const[]){"Slowest first", "Earliest first", NULL}}},
    .size = sizeof (List),
    .read = read_range,
    .fill_row = fill_row,
    .describe = describe,
    .get_subject = get_subject,
    .clear = clear,
};

const HvListingKind hv_open_message_listing = {
    .name = "in-flight",
    .title = "Messages in flight",
    .at_cursor = TRUE,
    .size = sizeof (List),
    .read = read_open,
    .fill_row = fill_row,
    .describe = describe,
    .get_subject = get_subject,
    .clear = clear,
};
