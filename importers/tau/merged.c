/* Reads a tauprofile.xml or a file of snapshots. It is a row of XML documents with NUL bytes between them,
 * which GMarkup takes and an XML parser does not. */
#include "importers/tau/sheet.h"

#include "base/error.h"
#include "base/names.h"
#include "importers/common/scan.h"
#include "importers/common/text.h"

#include <string.h>

#define ALL_THREADS "*"

typedef enum {
  METRIC,
  TIMER,
  EVENT,
  N_KINDS,
} Kind;

static const char *const kind_tags[N_KINDS] = {"metric", "event", "userevent"};

typedef struct {
  HvTauThreadId id;
  gboolean is_declared;
  GHashTable *metadata;
  GHashTable *definitions[N_KINDS]; /* from the file's ids to the numbers of a catalogue */
} Thread;

typedef struct {
  const HvTauReceiver *receiver;
  HvTauCatalogue metrics;
  GHashTable *threads; /* by the file's name for them */
  Thread *shared;
  Thread *thread; /* that the open element is about */
  guint depth;

  GString *text; /* since the last tag */
  GString *name;
  GString *group;
  guint64 id; /* that is being defined */

  GArray *columns; /* guint32: the metrics of the open profile */
  GPtrArray *rows; /* an array for each of them */
  GArray *event_rows;
} Reader;

static void
free_thread (gpointer data)
{
  Thread *thread = data;

  g_hash_table_unref (thread->metadata);
  for (Kind kind = 0; kind < N_KINDS; kind++)
    g_hash_table_unref (thread->definitions[kind]);
  g_free (thread);
}

static void
reader_clear (Reader *self)
{
  hv_tau_catalogue_clear (&self->metrics);
  g_hash_table_unref (self->threads);
  g_string_free (self->text, TRUE);
  g_string_free (self->name, TRUE);
  g_string_free (self->group, TRUE);
  g_array_unref (self->columns);
  g_ptr_array_unref (self->rows);
  g_array_unref (self->event_rows);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reader, reader_clear)

static Thread *
find_thread (Reader *self, const char *name)
{
  Thread *thread = g_hash_table_lookup (self->threads, name);

  if (thread != NULL)
    return thread;
  thread = g_new0 (Thread, 1);
  thread->metadata = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  for (Kind kind = 0; kind < N_KINDS; kind++)
    thread->definitions[kind] = g_hash_table_new (NULL, NULL);
  g_hash_table_insert (self->threads, g_strdup (name), thread);
  return thread;
}

static gboolean
scan_id (Reader *self, const char **at, Kind kind, guint32 *number, GError **error)
{
  gpointer found;
  guint64 id;

  if (!hv_scan_uint (at, &id))
    return hv_fail (error, HV_ERROR_CORRUPT, "expected the id of a <%s>", kind_tags[kind]);
  if (!g_hash_table_lookup_extended (self->thread->definitions[kind], GSIZE_TO_POINTER (id), NULL, &found) &&
      !g_hash_table_lookup_extended (self->shared->definitions[kind], GSIZE_TO_POINTER (id), NULL, &found))
    return hv_fail (error, HV_ERROR_CORRUPT, "<%s> %" G_GUINT64_FORMAT " is not defined", kind_tags[kind],
                    id);
  *number = GPOINTER_TO_UINT (found);
  return TRUE;
}

static const char *
get_attribute (const char **names, const char **values, const char *name)
{
  for (guint i = 0; names[i] != NULL; i++)
    if (g_str_equal (names[i], name))
      return values[i];
  return "";
}

static void
start_thread (Reader *self, const char **names, const char **values)
{
  static const char *const keys[] = {"node", "context", "thread"};
  gint64 numbers[3] = {0};

  for (guint i = 0; i < 3; i++)
    g_ascii_string_to_signed (get_attribute (names, values, keys[i]), 10, -1, G_MAXINT32, &numbers[i], NULL);
  self->thread = find_thread (self, get_attribute (names, values, "id"));
  self->thread->id = (HvTauThreadId){(gint32) numbers[0], (gint32) numbers[1], (gint32) numbers[2]};
  self->thread->is_declared = TRUE;
}

static void
start_columns (Reader *self, const char *at, GError **error)
{
  guint32 metric;

  g_array_set_size (self->columns, 0);
  g_ptr_array_set_size (self->rows, 0);
  while (*hv_skip_blanks (at) != '\0' && scan_id (self, &at, METRIC, &metric, error)) {
    g_array_append_val (self->columns, metric);
    g_ptr_array_add (self->rows, g_array_new (FALSE, FALSE, sizeof (HvTauRow)));
  }
}

static Kind
find_kind (const char *tag)
{
  Kind kind = 0;

  while (kind < N_KINDS && !g_str_equal (tag, kind_tags[kind]))
    kind++;
  return kind;
}

static void
on_start (G_GNUC_UNUSED GMarkupParseContext *context, const char *tag, const char **names,
          const char **values, gpointer data, GError **error)
{
  Reader *self = data;

  self->depth++;
  g_string_truncate (self->text, 0);
  if (g_str_equal (tag, "thread")) {
    start_thread (self, names, values);
  } else if (g_str_equal (tag, "definitions") || g_str_equal (tag, "profile")) {
    self->thread = find_thread (self, get_attribute (names, values, "thread"));
  } else if (g_str_equal (tag, "interval_data")) {
    start_columns (self, get_attribute (names, values, "metrics"), error);
  } else if (find_kind (tag) != N_KINDS) {
    const char *id = get_attribute (names, values, "id");

    g_string_truncate (self->name, 0);
    g_string_truncate (self->group, 0);
    if (!hv_scan_uint (&id, &self->id))
      hv_fail (error, HV_ERROR_CORRUPT, "<%s> has no id", tag);
  }
}

/* ID CALLS CHILD_CALLS, then EXCLUSIVE INCLUSIVE for each metric. */
static gboolean
read_timer (Reader *self, const char *at, GError **error)
{
  HvTauRow row;
  double unused;

  if (!scan_id (self, &at, TIMER, &row.timer, error))
    return FALSE;

  gboolean sound = hv_scan_double (&at, &row.calls) && hv_scan_double (&at, &unused);
  for (guint i = 0; sound && i < self->rows->len; i++) {
    sound = hv_scan_double (&at, &row.exclusive) && hv_scan_double (&at, &row.inclusive);
    g_array_append_val (self->rows->pdata[i], row);
  }
  return sound || hv_fail (error, HV_ERROR_CORRUPT, "a row of <interval_data> lacks numbers");
}

static gboolean
read_event (Reader *self, const char *at, GError **error)
{
  HvTauEventRow row;

  if (!scan_id (self, &at, EVENT, &row.event, error))
    return FALSE;
  if (!hv_tau_scan_event_row (at, &row))
    return hv_fail (error, HV_ERROR_CORRUPT, "a row of <atomic_data> lacks numbers");
  g_array_append_val (self->event_rows, row);
  return TRUE;
}

static void
read_rows (Reader *self, gboolean (*read_row) (Reader *, const char *, GError **), GError **error)
{
  char *rest = self->text->str;

  for (const char *line; (line = strsep (&rest, "\n")) != NULL;)
    if (*hv_skip_blanks (line) != '\0' && !read_row (self, line, error))
      return;
}

static void
end_profile (Reader *self, GError **error)
{
  if (!self->thread->is_declared) {
    hv_fail (error, HV_ERROR_CORRUPT, "a <profile> is of a <thread> that is not defined");
    return;
  }
  for (guint i = 0; i < self->columns->len; i++)
    self->receiver->take (&(HvTauSheet){self->thread->id,
                                        self->metrics.names->pdata[g_array_index (self->columns, guint32, i)],
                                        self->thread->metadata, self->rows->pdata[i], self->event_rows},
                          self->receiver->data);
  g_array_set_size (self->columns, 0);
  g_array_set_size (self->event_rows, 0);
}

static void
end_definition (Reader *self, Kind kind)
{
  HvTauCatalogue *catalogues[N_KINDS] = {&self->metrics, self->receiver->timers, self->receiver->events};
  guint32 number = hv_tau_catalogue_add (catalogues[kind], self->name->str, self->group->str);

  g_hash_table_insert (self->thread->definitions[kind], GSIZE_TO_POINTER (self->id),
                       GUINT_TO_POINTER (number));
}

static void
on_end (G_GNUC_UNUSED GMarkupParseContext *context, const char *tag, gpointer data, GError **error)
{
  Reader *self = data;

  self->depth--;
  if (g_str_equal (tag, "name"))
    g_string_assign (self->name, self->text->str);
  else if (g_str_equal (tag, "group"))
    g_string_assign (self->group, self->text->str);
  else if (g_str_equal (tag, "value") && self->receiver->wants_metadata)
    g_hash_table_insert (self->thread->metadata, g_strdup (self->name->str), g_strdup (self->text->str));
  else if (g_str_equal (tag, "interval_data"))
    read_rows (self, read_timer, error);
  else if (g_str_equal (tag, "atomic_data"))
    read_rows (self, read_event, error);
  else if (g_str_equal (tag, "profile"))
    end_profile (self, error);
  else if (g_str_equal (tag, "profile_xml"))
    self->thread = self->shared;
  else if (find_kind (tag) != N_KINDS)
    end_definition (self, find_kind (tag));
}

static void
on_text (G_GNUC_UNUSED GMarkupParseContext *context, const char *text, gsize length, gpointer data,
         G_GNUC_UNUSED GError **error)
{
  g_string_append_len (((Reader *) data)->text, text, (gssize) length);
}

static gboolean
parse (Reader *self, HvText *text, GError **error)
{
  static const GMarkupParser parser = {on_start, on_end, on_text};
  g_autoptr (GMarkupParseContext) context =
      g_markup_parse_context_new (&parser, G_MARKUP_TREAT_CDATA_AS_TEXT, self, NULL);
  g_autoptr (GError) fault = NULL;
  const char *line;

  hv_text_allow_nul (text);
  while ((line = hv_text_next (text)) != NULL) {
    g_autofree char *valid = hv_name_mend (line);

    if (!g_markup_parse_context_parse (context, valid, -1, &fault) ||
        !g_markup_parse_context_parse (context, "\n", 1, &fault))
      return hv_text_fail (text, error, "%s%s", hv_text_is_cut (text) ? "truncated: " : "", fault->message);
  }
  if (!hv_text_finish (text, error))
    return FALSE;
  return self->depth == 0 ||
         hv_text_fail (text, error, "truncated: the XML ends before its last closing tag");
}

gboolean
hv_tau_read_merged (const char *path, G_GNUC_UNUSED guint place, const HvTauReceiver *receiver,
                    GError **error)
{
  g_autoptr (HvText) text = hv_text_open (path, receiver->job, error);
  g_auto (Reader) self = {
      .receiver = receiver,
      .threads = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_thread),
      .text = g_string_new (NULL),
      .name = g_string_new (NULL),
      .group = g_string_new (NULL),
      .columns = g_array_new (FALSE, FALSE, sizeof (guint32)),
      .rows = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref),
      .event_rows = g_array_new (FALSE, FALSE, sizeof (HvTauEventRow)),
  };

  hv_tau_catalogue_init (&self.metrics);
  self.thread = self.shared = find_thread (&self, ALL_THREADS);
  return text != NULL && parse (&self, text, error);
}
