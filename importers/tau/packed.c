/* Reads a .ppk file, which ParaProf packs a run into: big-endian numbers and counted strings, in gzip.
 *
 *     "PPK" in UTF-16, version, oldest version that reads it
 *     the size of a header, which from version 2 has the metadata of the run and of each thread
 *     the names of metrics, of groups, of timers with their groups, and of user events
 *     for each thread its id, its timers' rows and its events' rows
 *
 * Each list starts with its length. */
#include "importers/tau/sheet.h"

#include "base/cursor.h"
#include "base/error.h"
#include "base/numbering.h"
#include "importers/common/text.h"

#include <string.h>

#define MAGIC "\0P\0P\0K"
#define MAGIC_SIZE (sizeof MAGIC - 1)
#define VERSION 2
#define MAX_METRICS 1000
/* Longer ones say nothing about a timer, and would be copied for each. */
#define MAX_GROUP_LENGTH 64

/* After a failure, which sticks, all reads give zeros and all lists end. */
typedef struct {
  const HvTauReceiver *receiver;
  HvText *text;
  HvCursor block;
  GError *error;
  GString *string; /* the last that was read */

  GHashTable *run_metadata;
  HvNumbering *thread_ids;
  GPtrArray *thread_metadata; /* by those numbers */
  GPtrArray *metrics;
  GArray *timers; /* guint32: the catalogue's numbers */
  GArray *events;
} Reader;

static void
reader_clear (Reader *self)
{
  g_clear_pointer (&self->text, hv_text_close);
  g_clear_error (&self->error);
  g_string_free (self->string, TRUE);
  g_hash_table_unref (self->run_metadata);
  hv_numbering_free (self->thread_ids);
  g_ptr_array_unref (self->thread_metadata);
  g_ptr_array_unref (self->metrics);
  g_array_unref (self->timers);
  g_array_unref (self->events);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reader, reader_clear)

static gboolean
require (Reader *self, gboolean holds, const char *cause)
{
  if (!holds && self->error == NULL)
    hv_fail_corrupt (&self->error, hv_text_get_path (self->text), "%s", cause);
  return self->error == NULL;
}

static gboolean
next_block (Reader *self)
{
  gsize size = 0;
  const char *block = self->error == NULL ? hv_text_next_block (self->text, &size) : NULL;

  self->block = hv_cursor_be (block, size);
  if (block == NULL && self->error == NULL)
    hv_text_finish (self->text, &self->error);
  return block != NULL;
}

/* They are skipped when `out` is NULL. */
static void
read_bytes (Reader *self, void *out, gsize size)
{
  if (out != NULL)
    memset (out, 0, size);
  for (gsize done = 0; done < size && self->error == NULL;) {
    gsize n = MIN (size - done, hv_cursor_get_remaining (&self->block));

    if (n == 0)
      require (self, next_block (self), "truncated: it ends before its last thread");
    else if (out != NULL)
      hv_cursor_copy (&self->block, (guint8 *) out + done, n);
    else
      hv_cursor_take (&self->block, n);
    done += n;
  }
}

static gint32
read_int (Reader *self)
{
  gint32 value;

  read_bytes (self, &value, sizeof value);
  return GINT32_FROM_BE (value);
}

static double
read_double (Reader *self)
{
  guint8 bytes[sizeof (double)];

  read_bytes (self, bytes, sizeof bytes);

  HvCursor cursor = hv_cursor_be (bytes, sizeof bytes);
  return hv_cursor_read_f64 (&cursor);
}

static guint32
read_count (Reader *self)
{
  gint32 n = read_int (self);

  return require (self, n >= 0, "damaged: a count is negative") ? (guint32) n : 0;
}

/* It lives until the next one is read. */
static const char *
read_string (Reader *self)
{
  guint16 size;

  read_bytes (self, &size, sizeof size);
  g_string_set_size (self->string, GUINT16_FROM_BE (size));
  read_bytes (self, self->string->str, self->string->len);
  return self->string->str;
}

static guint32
read_number (Reader *self, const GArray *numbers)
{
  guint32 index = (guint32) read_int (self);

  return require (self, index < numbers->len, "damaged: a row is of a timer or event that is not defined")
             ? g_array_index (numbers, guint32, index)
             : 0;
}

static GHashTable *
metadata_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
}

/* Returns its metadata. */
static GHashTable *
read_thread_id (Reader *self, HvTauThreadId *id)
{
  id->node = read_int (self);
  id->context = read_int (self);
  id->thread = read_int (self);
  require (self, id->node >= -1 && id->context >= -1 && id->thread >= -1,
           "damaged: a thread's id is negative");

  guint32 number = hv_numbering_add (
      self->thread_ids, (HvTuple){{(guint32) id->node, (guint32) id->context, (guint32) id->thread}});
  if (number == self->thread_metadata->len)
    g_ptr_array_add (self->thread_metadata, metadata_new ());
  return self->thread_metadata->pdata[number];
}

static void
read_metadata (Reader *self, GHashTable *metadata)
{
  for (guint32 n = read_count (self); n > 0 && self->error == NULL; n--) {
    char *name = g_strdup (read_string (self));

    g_hash_table_insert (metadata, name, g_strdup (read_string (self)));
  }
}

static void
read_header (Reader *self)
{
  char magic[MAGIC_SIZE];

  read_bytes (self, magic, sizeof magic);
  require (self, memcmp (magic, MAGIC, MAGIC_SIZE) == 0, "not a packed profile of ParaProf");

  gint32 version = read_int (self);
  gint32 oldest = read_int (self);
  if (oldest > VERSION && self->error == NULL)
    hv_fail (&self->error, HV_ERROR_UNSUPPORTED, "%s: version %d of the packed format is not supported",
             hv_text_get_path (self->text), oldest);

  guint32 size = read_count (self);
  if (version < 2 || !self->receiver->wants_metadata) {
    read_bytes (self, NULL, size);
    return;
  }
  read_bytes (self, NULL, read_count (self)); /* what later versions add */
  read_metadata (self, self->run_metadata);
  for (guint32 n = read_count (self); n > 0 && self->error == NULL; n--)
    read_metadata (self, read_thread_id (self, &(HvTauThreadId){0}));
}

static void
read_names (Reader *self, GPtrArray *names)
{
  for (guint32 n = read_count (self); n > 0 && self->error == NULL; n--)
    g_ptr_array_add (names, g_strdup (read_string (self)));
}

static void
read_timer_name (Reader *self, const GPtrArray *groups)
{
  g_autofree char *name = g_strdup (read_string (self));
  g_autoptr (GString) own = g_string_new (NULL);

  for (guint32 n = read_count (self); n > 0 && self->error == NULL; n--) {
    guint32 group = (guint32) read_int (self);

    if (require (self, group < groups->len, "damaged: a timer is in a group that is not defined") &&
        strnlen (groups->pdata[group], MAX_GROUP_LENGTH) < MAX_GROUP_LENGTH)
      g_string_append_printf (own, "%s%s", own->len > 0 ? " | " : "", (const char *) groups->pdata[group]);
  }

  guint32 number = hv_tau_catalogue_add (self->receiver->timers, name, own->str);
  g_array_append_val (self->timers, number);
}

static void
read_definitions (Reader *self)
{
  g_autoptr (GPtrArray) groups = g_ptr_array_new_with_free_func (g_free);

  read_names (self, self->metrics);
  require (self, self->metrics->len <= MAX_METRICS,
           "it has more metrics than the limit of " G_STRINGIFY (MAX_METRICS));
  read_names (self, groups);
  for (guint32 n = read_count (self); n > 0 && self->error == NULL; n--)
    read_timer_name (self, groups);
  for (guint32 n = read_count (self); n > 0 && self->error == NULL; n--) {
    guint32 number = hv_tau_catalogue_add (self->receiver->events, read_string (self), "");

    g_array_append_val (self->events, number);
  }
}

/* `rows` has an array for each metric. */
static void
read_timer_row (Reader *self, const GPtrArray *rows)
{
  HvTauRow row = {read_number (self, self->timers)};

  row.calls = read_double (self);
  read_double (self); /* the calls that it made */
  for (guint i = 0; i < rows->len; i++) {
    row.exclusive = read_double (self);
    row.inclusive = read_double (self);
    g_array_append_val (rows->pdata[i], row);
  }
}

static void
read_event_row (Reader *self, GArray *rows)
{
  HvTauEventRow row = {read_number (self, self->events)};

  row.count = read_count (self);
  row.min = read_double (self);
  row.max = read_double (self);
  row.mean = read_double (self);
  row.squares = read_double (self);
  g_array_append_val (rows, row);
}

static void
read_thread (Reader *self)
{
  g_autoptr (GPtrArray) rows = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  g_autoptr (GArray) event_rows = g_array_new (FALSE, FALSE, sizeof (HvTauEventRow));
  HvTauSheet sheet = {.event_rows = event_rows, .run_metadata = self->run_metadata};

  sheet.metadata = read_thread_id (self, &sheet.thread);
  for (guint i = 0; i < self->metrics->len; i++)
    g_ptr_array_add (rows, g_array_new (FALSE, FALSE, sizeof (HvTauRow)));
  for (guint32 n = read_count (self); n > 0 && self->error == NULL; n--)
    read_timer_row (self, rows);
  for (guint32 n = read_count (self); n > 0 && self->error == NULL; n--)
    read_event_row (self, event_rows);
  for (guint i = 0; i < rows->len && self->error == NULL; i++) {
    sheet.metric = self->metrics->pdata[i];
    sheet.rows = rows->pdata[i];
    self->receiver->take (&sheet, self->receiver->data);
  }
}

gboolean
hv_tau_is_packed (const char *path)
{
  g_autoptr (HvText) text = hv_text_open (path, NULL, NULL);
  gsize size = 0;
  const char *block = text != NULL ? hv_text_next_block (text, &size) : NULL;

  return block != NULL && size >= MAGIC_SIZE && memcmp (block, MAGIC, MAGIC_SIZE) == 0;
}

gboolean
hv_tau_read_packed (const char *path, G_GNUC_UNUSED guint place, const HvTauReceiver *receiver,
                    GError **error)
{
  g_auto (Reader) self = {
      .receiver = receiver,
      .text = hv_text_open (path, receiver->job, error),
      .string = g_string_new (NULL),
      .run_metadata = metadata_new (),
      .thread_ids = hv_numbering_new (),
      .thread_metadata = g_ptr_array_new_with_free_func ((GDestroyNotify) g_hash_table_unref),
      .metrics = g_ptr_array_new_with_free_func (g_free),
      .timers = g_array_new (FALSE, FALSE, sizeof (guint32)),
      .events = g_array_new (FALSE, FALSE, sizeof (guint32)),
  };

  if (self.text == NULL)
    return FALSE;
  read_header (&self);
  read_definitions (&self);
  for (guint32 n = read_count (&self); n > 0 && self.error == NULL; n--)
    read_thread (&self);
  /* Reading on also checks gzip's checksum. */
  require (&self, hv_cursor_get_remaining (&self.block) == 0 && !next_block (&self),
           "damaged: data follows its last thread");
  return hv_check_kept (self.error, error);
}
