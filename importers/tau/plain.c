/* Reads the text file of one thread and metric. */
#include "importers/tau/sheet.h"

#include "base/error.h"
#include "importers/common/scan.h"
#include "importers/common/text.h"

#include <string.h>

#define GROUP_MARK " GROUP=\""

typedef struct {
  const HvTauReceiver *receiver;
  HvText *text;
  char *metric;
  GHashTable *metadata;
  GArray *rows;
  GArray *event_rows;
} Reader;

static void
reader_clear (Reader *self)
{
  g_clear_pointer (&self->text, hv_text_close);
  g_free (self->metric);
  g_hash_table_unref (self->metadata);
  g_array_unref (self->rows);
  g_array_unref (self->event_rows);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reader, reader_clear)

gboolean
hv_tau_parse_file_name (const char *path, HvTauThreadId *thread)
{
  g_autofree char *name = g_path_get_basename (path);
  g_auto (GStrv) parts = g_strsplit (name, ".", -1);
  guint n = g_strv_length (parts) - g_str_has_suffix (name, ".gz");
  gint64 numbers[3];

  for (guint i = 0; i < 3; i++)
    if (n < 4 || !g_ascii_string_to_signed (parts[n - 3 + i], 10, -1, G_MAXINT32, &numbers[i], NULL))
      return FALSE;
  *thread = (HvTauThreadId){(gint32) numbers[0], (gint32) numbers[1], (gint32) numbers[2]};
  return TRUE;
}

/* The next line that is not blank. */
static char *
next_line (Reader *self)
{
  char *line;

  while ((line = hv_text_next (self->text)) != NULL && *line == '\0')
    ;
  return line != NULL ? (char *) hv_skip_blanks (line) : NULL;
}

static char *
require_line (Reader *self, const char *what, GError **error)
{
  char *line = next_line (self);

  if (line == NULL && hv_text_finish (self->text, error))
    hv_fail_corrupt (error, hv_text_get_path (self->text), "truncated: it ends before %s", what);
  return line;
}

static char *
dup_unescaped (const char *start, const char *end)
{
  static const char *const entities[][2] = {{"&lt;", "<"},   {"&gt;", ">"},  {"&quot;", "\""},
                                            {"&apos;", "'"}, {"&#xa;", " "}, {"&amp;", "&"}};
  GString *text = g_string_new_len (start, end - start);

  for (gsize i = 0; i < G_N_ELEMENTS (entities) && strchr (text->str, '&') != NULL; i++)
    g_string_replace (text, entities[i][0], entities[i][1], 0);
  return g_string_free (text, FALSE);
}

/* It only describes the run, so what is not well-formed is passed over. */
static void
read_metadata (Reader *self, const char *at)
{
  while ((at = strstr (at, "<name>")) != NULL) {
    const char *name = at + strlen ("<name>");
    const char *middle = strstr (name, "</name><value>");

    if (middle == NULL || (at = strstr (middle, "</value>")) == NULL)
      return;
    g_hash_table_insert (self->metadata, dup_unescaped (name, middle),
                         dup_unescaped (middle + strlen ("</name><value>"), at));
  }
}

static gboolean
read_header (Reader *self, guint64 *n_rows, GError **error)
{
  const char *at = require_line (self, "its first line", error);

  if (at == NULL)
    return FALSE;
  if (!hv_scan_uint (&at, n_rows) || !hv_scan_word (&at, "templated_functions"))
    return hv_text_fail (self->text, error, "expected \"N templated_functions\"");
  self->metric = g_strdup (hv_scan_word (&at, "_MULTI_") || hv_scan_word (&at, "_") ? at : "TIME");
  if ((at = require_line (self, "its second line", error)) == NULL)
    return FALSE;
  if (*at != '#')
    return hv_text_fail (self->text, error, "expected \"# Name Calls Subrs Excl Incl\"");
  if (self->receiver->wants_metadata)
    read_metadata (self, at);
  return TRUE;
}

/* Quotes inside a name are not escaped, so the last one ends it. Returns what follows, or NULL. */
static const char *
cut_name (char *line)
{
  char *quote = *line == '"' ? strrchr (line + 1, '"') : NULL;

  if (quote == NULL)
    return NULL;
  *quote = '\0';
  return quote + 1;
}

static const char *
cut_group (char *line)
{
  char *mark = g_str_has_suffix (line, "\"") ? g_strrstr (line, GROUP_MARK) : NULL;

  if (mark == NULL)
    return "";
  line[strlen (line) - 1] = '\0';
  *mark = '\0';
  return mark + strlen (GROUP_MARK);
}

static gboolean
read_timer (Reader *self, GError **error)
{
  char *line = require_line (self, "its last timer", error);
  if (line == NULL)
    return FALSE;

  const char *group = cut_group (line);
  const char *at = cut_name (line);
  HvTauRow row;
  double unused;

  if (at == NULL || !hv_scan_double (&at, &row.calls) || !hv_scan_double (&at, &unused) ||
      !hv_scan_double (&at, &row.exclusive) || !hv_scan_double (&at, &row.inclusive) ||
      !hv_scan_double (&at, &unused))
    return hv_text_fail (self->text, error, "%s: expected a timer's name in quotes and five numbers",
                         hv_text_is_cut (self->text) ? "truncated" : "damaged");
  row.timer = hv_tau_catalogue_add (self->receiver->timers, line + 1, group);
  g_array_append_val (self->rows, row);
  return TRUE;
}

static gboolean
read_event (Reader *self, GError **error)
{
  char *line;

  while ((line = require_line (self, "its last user event", error)) != NULL && *line == '#')
    ;
  if (line == NULL)
    return FALSE;

  const char *at = cut_name (line);
  HvTauEventRow row;

  if (at == NULL || !hv_tau_scan_event_row (at, &row))
    return hv_text_fail (self->text, error, "expected a user event's name in quotes and five numbers");
  row.event = hv_tau_catalogue_add (self->receiver->events, line + 1, "");
  g_array_append_val (self->event_rows, row);
  return TRUE;
}

static gboolean
read_events (Reader *self, GError **error)
{
  const char *at = require_line (self, "its line \"0 aggregates\"", error);
  guint64 n;

  if (at == NULL)
    return FALSE;
  if (!hv_scan_uint (&at, &n) || !hv_scan_word (&at, "aggregates"))
    return hv_text_fail (self->text, error, "expected \"0 aggregates\" after the %u timers", self->rows->len);
  if ((at = next_line (self)) == NULL)
    return hv_text_finish (self->text, error);
  if (!hv_scan_uint (&at, &n) || !hv_scan_word (&at, "userevents"))
    return hv_text_fail (self->text, error, "expected \"N userevents\"");
  while (n-- > 0)
    if (!read_event (self, error))
      return FALSE;
  return TRUE;
}

gboolean
hv_tau_read_plain (const char *path, guint place, const HvTauReceiver *receiver, GError **error)
{
  g_auto (Reader) self = {receiver, hv_text_open (path, receiver->job, error),
                          .metadata = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
                          .rows = g_array_new (FALSE, FALSE, sizeof (HvTauRow)),
                          .event_rows = g_array_new (FALSE, FALSE, sizeof (HvTauEventRow))};
  HvTauThreadId thread = {(gint32) place};
  guint64 n_rows = 0;

  if (self.text == NULL || !read_header (&self, &n_rows, error))
    return FALSE;
  while (n_rows-- > 0)
    if (!read_timer (&self, error))
      return FALSE;
  if (!read_events (&self, error))
    return FALSE;
  hv_tau_parse_file_name (path, &thread);
  receiver->take (&(HvTauSheet){thread, self.metric, self.metadata, self.rows, self.event_rows},
                  receiver->data);
  return TRUE;
}
