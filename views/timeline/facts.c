#include "views/timeline/facts.h"

#include "base/names.h"
#include "base/path.h"
#include "db/statistics/messages.h"
#include "views/timeline/ruler.h"

#include <string.h>

#define MAX_ATTRIBUTES 40

static const struct {
  const char *one, *many;
} event_titles[HV_N_EVENT_KINDS] = {
    [HV_EVENT_MESSAGE] = {"Message", "Messages"}, [HV_EVENT_COLLECTIVE] = {"Collective", "Collectives"},
    [HV_EVENT_IO] = {"I/O", "I/O operations"},    [HV_EVENT_TRANSFER] = {"Transfer", "One-sided transfers"},
    [HV_EVENT_MARKER] = {"Marker", "Markers"},
};

const char *
hv_event_kind_title (HvEventKind kind)
{
  return event_titles[kind].many;
}

static void
fact_clear (gpointer data)
{
  g_free (((HvFact *) data)->name);
  g_free (((HvFact *) data)->value);
}

void
hv_facts_free (HvFacts *self)
{
  g_free (self->title);
  g_array_unref (self->facts);
  g_free (self);
}

/* Takes `value`, and leaves out an empty one. */
static void
take (HvFacts *self, const char *name, char *value)
{
  HvFact fact = {g_strdup (name), value};

  if (*value != '\0')
    g_array_append_val (self->facts, fact);
  else
    fact_clear (&fact);
}

static void
add (HvFacts *self, const char *name, const char *value)
{
  take (self, name, g_strdup (value));
}

static void
add_number (HvFacts *self, const char *name, gint64 value)
{
  take (self, name, g_strdup_printf ("%" G_GINT64_FORMAT, value));
}

static void
add_span (HvFacts *self, const char *begin_name, gint64 begin, const char *end_name, gint64 end)
{
  add (self, begin_name, hv_format_instant (begin).text);
  add (self, end_name, hv_format_instant (end).text);
  add (self, "Duration", hv_format_duration (end - begin).text);
  self->span = (HvTimeRange){MIN (begin, end), MAX (MAX (begin, end), MIN (begin, end) + 1)};
}

static void
add_size (HvFacts *self, gint64 bytes, gint64 duration)
{
  add (self, "Size", hv_format_value ((double) bytes, "B").text);
  if (duration > 0 && bytes > 0)
    take (self, "Rate",
          g_strconcat (hv_format_value ((double) bytes * 1e9 / (double) duration, "B").text, "/s", NULL));
}

static void
add_location (HvFacts *self, HvDb *db, const char *name, HvLocationId location)
{
  if (location != HV_NONE)
    take (self, name, hv_strip_dup_location_name (db, location));
}

static void
add_place (HvFacts *self, HvDb *db, const char *name, HvStringId file, guint32 line)
{
  const char *base = hv_path_skip_folders (hv_db_get_string (db, file));

  if (*base != '\0')
    take (self, name, line > 0 ? g_strdup_printf ("%s:%u", base, line) : g_strdup (base));
}

static void
describe_message (HvFacts *self, HvDb *db, const HvEvent *message)
{
  self->title = g_strdup (message->unmatched ? "Message, no receive recorded" : "Message");
  add_location (self, db, "From", message->location);
  add_location (self, db, "To", message->peer);
  if (message->unmatched)
    add (self, "Sent", hv_format_instant (message->begin).text);
  else
    add_span (self, "Sent", message->begin, "Received", message->end);
  add_size (self, message->bytes, message->end - message->begin);
  add_number (self, "Tag", message->number);
}

static void
describe_event (HvFacts *self, HvDb *db, const HvEvent *event)
{
  static const char *const subjects[HV_N_EVENT_KINDS] = {"", "", "File", "Window", "Text"};

  self->title = g_strdup_printf ("%s: %s", event_titles[event->kind].one, hv_db_get_string (db, event->name));
  add_location (self, db, "Location", event->location);
  add_location (self, db, "Target", event->peer);
  add (self, subjects[event->kind], hv_db_get_string (db, event->subject));
  if (event->kind == HV_EVENT_MARKER) {
    add (self, "Time", hv_format_instant (event->end).text);
    add_number (self, "Value", event->number);
    return;
  }
  add_span (self, "Begin", event->begin, "End", event->end);
  add_size (self, event->bytes, event->end - event->begin);
  if (event->kind == HV_EVENT_COLLECTIVE && event->number >= 0)
    take (self, "Root", g_strdup_printf ("Rank %" G_GINT64_FORMAT, event->number));
}

static void
describe_burst (HvFacts *self, const HvPick *pick)
{
  self->title =
      g_strdup_printf ("%s: %" G_GINT64_FORMAT, event_titles[pick->event.kind].many, pick->burst.count);
  add_span (self, "First", pick->burst.first, "Last", pick->burst.last);
  if (pick->event.kind != HV_EVENT_MARKER)
    add_size (self, pick->burst.bytes, 0);
}

static char *
dup_frame_name (HvDb *db, HvContextId frame)
{
  g_autofree char *name = hv_db_dup_context_name (db, hv_db_get_tree (db), frame);

  return hv_name_shorten (name);
}

static void
describe_frame (HvFacts *self, HvDb *db, HvColoring *coloring, const HvPick *pick)
{
  HvFunctionId function = hv_db_get_tree (db)->function[pick->context];
  guint32 group = hv_grouping_get_groups (hv_coloring_get_grouping (coloring))[function];

  self->title = dup_frame_name (db, pick->context);
  add (self, "Group", hv_coloring_get_group_title (coloring, group));
  add_location (self, db, "Location", pick->location);
}

HvFacts *
hv_facts_new_empty (HvLocationId location)
{
  HvFacts *self = g_new0 (HvFacts, 1);

  self->facts = g_array_new (FALSE, FALSE, sizeof (HvFact));
  g_array_set_clear_func (self->facts, fact_clear);
  self->call = (HvCall){location, HV_NONE};
  return self;
}

HvFacts *
hv_facts_new (HvDb *db, HvColoring *coloring, const HvPick *pick)
{
  HvFacts *self = hv_facts_new_empty (pick->location);

  if (pick->kind == HV_PICK_CALL) {
    describe_frame (self, db, coloring, pick);
  } else if (pick->kind == HV_PICK_EVENT) {
    (pick->event.kind == HV_EVENT_MESSAGE ? describe_message : describe_event) (self, db, &pick->event);
  } else if (pick->kind == HV_PICK_BURST) {
    describe_burst (self, pick);
  } else {
    self->title = g_strdup (pick->location != HV_NONE ? "Idle" : "Cursor");
    add_location (self, db, "Location", pick->location);
    add (self, "Time", hv_format_instant (pick->time).text);
  }
  return self;
}

static char *
dup_attribute_value (HvDb *db, const HvAttribute *attribute)
{
  double real;

  switch (attribute->type) {
  case HV_ATTRIBUTE_SIGNED:
    return g_strdup_printf ("%" G_GINT64_FORMAT, (gint64) attribute->value);
  case HV_ATTRIBUTE_UNSIGNED:
    return g_strdup_printf ("%" G_GUINT64_FORMAT, attribute->value);
  case HV_ATTRIBUTE_REAL:
    memcpy (&real, &attribute->value, sizeof real);
    return g_strdup (hv_format_exact (real).text);
  default:
    return g_strdup (hv_db_get_string (db, (HvStringId) attribute->value));
  }
}

static gboolean
read_call (HvFacts *self, HvDb *db, const HvPick *pick, GError **error)
{
  const HvTree *tree = hv_db_get_tree (db);
  const HvFunction *function = &hv_db_get_functions (db, NULL)[tree->function[pick->context]];

  if (!hv_trace_find_call (db, pick->location, pick->context, pick->time, pick->slack, &self->call, error))
    return FALSE;
  if (self->call.frame == HV_NONE)
    return TRUE;
  add_span (self, "Begin", self->call.begin, "End", self->call.end);
  add_place (self, db, "Source", function->file, function->line);
  add_place (self, db, "Called at", tree->file[pick->context], tree->line[pick->context]);
  add (self, "Parameters", hv_db_get_string (db, tree->label[pick->context]));

  g_autoptr (GArray) attributes = hv_trace_list_attributes (db, &self->call, MAX_ATTRIBUTES, error);
  for (guint i = 0; attributes != NULL && i < attributes->len; i++) {
    const HvAttribute *attribute = &g_array_index (attributes, HvAttribute, i);

    take (self, hv_db_get_string (db, attribute->name), dup_attribute_value (db, attribute));
  }
  return attributes != NULL;
}

static gboolean
read_communicator (HvFacts *self, HvDb *db, const HvEvent *event, GError **error)
{
  g_autoptr (GPtrArray) names = hv_read_communicator_names (db, error);

  if (names != NULL)
    take (self, "Communicator", hv_message_key_describe (HV_BY_COMMUNICATOR, event->communicator, names));
  return names != NULL;
}

static gboolean
read_message (HvFacts *self, HvDb *db, const HvEvent *message, GError **error)
{
  HvContextId sending, receiving = HV_ROOT;

  if (!hv_trace_find_context (db, message->location, message->begin, message->begin_tie, &sending, error) ||
      (!message->unmatched && message->peer != HV_NONE &&
       !hv_trace_find_context (db, message->peer, message->end, message->end_tie, &receiving, error)))
    return FALSE;
  if (sending != HV_ROOT) {
    take (self, "Sent in", dup_frame_name (db, sending));
    self->call = (HvCall){message->location, sending, message->begin, message->begin};
  }
  if (receiving != HV_ROOT)
    take (self, "Received in", dup_frame_name (db, receiving));
  return TRUE;
}

HvFacts *
hv_facts_read (HvDb *db, HvColoring *coloring, const HvPick *pick, GError **error)
{
  g_autoptr (HvFacts) self = hv_facts_new (db, coloring, pick);
  gboolean is_message = pick->kind == HV_PICK_EVENT && pick->event.kind == HV_EVENT_MESSAGE;
  gboolean is_collective = pick->kind == HV_PICK_EVENT && pick->event.kind == HV_EVENT_COLLECTIVE;

  if ((pick->kind == HV_PICK_CALL && !read_call (self, db, pick, error)) ||
      ((is_message || is_collective) && !read_communicator (self, db, &pick->event, error)) ||
      (is_message && !read_message (self, db, &pick->event, error)))
    return NULL;
  return g_steal_pointer (&self);
}

void
hv_facts_append_text (const HvFacts *self, GString *text)
{
  hv_chart_append_name (text, self->title);
  for (guint i = 0; i < self->facts->len; i++) {
    g_string_append_c (text, '\n');
    hv_chart_append_name (text, g_array_index (self->facts, HvFact, i).name);
    g_string_append (text, ": ");
    hv_chart_append_name (text, g_array_index (self->facts, HvFact, i).value);
  }
}
