#include "importers/otf2/archive.h"

#include "base/cursor.h"
#include "base/error.h"
#include "base/file.h"

#include <errno.h>
#include <math.h>
#include <sys/stat.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (OTF2_DefReaderCallbacks, OTF2_DefReaderCallbacks_Delete)

/* Every file is a series of equal chunks, the last one shorter. A chunk starts with CHUNK_MARK, the byte
 * order, and the numbers of its first and last event. The last chunk ends with END_MARK. */
enum {
  CHUNK_MARK = 0x03,
  LITTLE_ENDIAN_MARK = 0x42,
  BIG_ENDIAN_MARK = 0x23,
  TIMESTAMP_MARK = 0x05,
  CHUNK_HEADER_SIZE = 18,
  EMPTY_FILE_SIZE = CHUNK_HEADER_SIZE + 2,
  BATCH = 65536,
  RECORD_BATCH = 256,
};
static const guint8 END_MARK[] = {0x02, 0x01};

/* The library reports one fault several times on its way out; the first report has the cause. */
static _Thread_local char complaint[200];

G_GNUC_PRINTF (6, 0)
static OTF2_ErrorCode
keep_complaint (G_GNUC_UNUSED void *data, G_GNUC_UNUSED const char *file, G_GNUC_UNUSED uint64_t line,
                G_GNUC_UNUSED const char *function, OTF2_ErrorCode code, const char *format,
                va_list arguments)
{
  if (complaint[0] == '\0' && format != NULL && code != OTF2_WARNING && code != OTF2_DEPRECATED)
    g_vsnprintf (complaint, sizeof complaint, format, arguments);
  return code;
}

static gboolean
fail_with_complaint (GError **error, const char *path)
{
  g_autofree char *text = g_utf8_make_valid (complaint, -1);

  return hv_fail_corrupt (error, path, "the file is damaged (libotf2: %s)",
                          text[0] != '\0' ? g_strstrip (text) : "cannot read it");
}

static gboolean
fail_endless (GError **error, const char *path)
{
  return hv_fail_corrupt (error, path, "the file is truncated or damaged: its records do not end");
}

static OTF2_Reader *
open_reader (const char *anchor, GError **error)
{
  complaint[0] = '\0';

  g_autoptr (OTF2_Reader) reader = OTF2_Reader_Open (anchor);
  if (reader == NULL || OTF2_Reader_SetSerialCollectiveCallbacks (reader) != OTF2_SUCCESS) {
    fail_with_complaint (error, anchor);
    return NULL;
  }
  return g_steal_pointer (&reader);
}

/* An anchor has a zero after the mark, and a file that went through an editor may have gained a line end. */
static gboolean
is_padding (guint8 byte)
{
  return byte == '\0' || byte == '\r' || byte == '\n';
}

static gboolean
check_end (const HvFile *file, guint64 *size, GError **error)
{
  guint8 tail[8];
  gsize length = sizeof tail;

  *size = hv_file_get_size (file);
  if (*size < EMPTY_FILE_SIZE)
    return hv_fail_corrupt (error, hv_file_get_path (file), "the file is %s", *size ? "truncated" : "empty");
  if (!hv_file_read (file, *size - length, tail, length, error))
    return FALSE;
  for (; length > sizeof END_MARK && is_padding (tail[length - 1]); length--)
    (*size)--;
  if (memcmp (tail + length - sizeof END_MARK, END_MARK, sizeof END_MARK) != 0)
    return hv_fail_corrupt (error, hv_file_get_path (file), "the file is truncated: it has no end mark");
  return TRUE;
}

static gboolean
check_whole (const char *path, guint64 *size, GError **error)
{
  g_autoptr (HvFile) file = hv_file_open (path, error);

  return file != NULL && check_end (file, size, error);
}

static gboolean
is_absent (const char *path)
{
  struct stat status;

  return stat (path, &status) != 0 && errno == ENOENT;
}

gboolean
hv_otf2_is_anchor (const guint8 *head, gsize size)
{
  return size >= 7 && head[0] == CHUNK_MARK &&
         (head[1] == LITTLE_ENDIAN_MARK || head[1] == BIG_ENDIAN_MARK) && memcmp (head + 2, "OTF2", 5) == 0;
}

static gboolean
check_anchor (const char *path, GError **error)
{
  guint8 head[8];
  gsize n_read = hv_file_peek (path, head, sizeof head);
  guint64 size = 0;

  if (n_read == sizeof head && !hv_otf2_is_anchor (head, n_read))
    return hv_fail_corrupt (error, path, "the file is damaged, or is no OTF2 anchor file");
  return check_whole (path, &size, error);
}

gboolean
hv_otf2_archive_open (HvOtf2Archive *self, const char *anchor, HvJob *job, GError **error)
{
  static gsize silenced;
  OTF2_FileSubstrate substrate = OTF2_SUBSTRATE_UNDEFINED;
  guint64 definition_chunk_size = 0;

  if (g_once_init_enter (&silenced)) {
    OTF2_Error_RegisterCallback (keep_complaint, NULL);
    g_once_init_leave (&silenced, 1);
  }

  *self = (HvOtf2Archive){.anchor = g_strdup (anchor), .job = job};
  if (!g_str_has_suffix (anchor, ".otf2"))
    return hv_fail (error, HV_ERROR_UNSUPPORTED,
                    "%s: the name of an OTF2 anchor file must end in .otf2, as it leads to the other files",
                    anchor);
  self->stem = g_strndup (anchor, strlen (anchor) - strlen (".otf2"));
  if (!check_anchor (anchor, error))
    return FALSE;
  self->reader = open_reader (anchor, error);
  if (self->reader == NULL)
    return FALSE;

  OTF2_Reader_GetFileSubstrate (self->reader, &substrate);
  if (substrate != OTF2_SUBSTRATE_POSIX)
    return hv_fail (error, HV_ERROR_UNSUPPORTED,
                    "%s: the trace is not stored as a file per location; SION containers are not supported",
                    anchor);
  OTF2_Reader_GetChunkSize (self->reader, &self->event_chunk_size, &definition_chunk_size);
  if (MIN (self->event_chunk_size, definition_chunk_size) < OTF2_CHUNK_SIZE_MIN ||
      MAX (self->event_chunk_size, definition_chunk_size) > OTF2_CHUNK_SIZE_MAX)
    return hv_fail_corrupt (error, anchor, "the file is damaged: it gives an impossible chunk size");
  return TRUE;
}

void
hv_otf2_archive_clear (HvOtf2Archive *self)
{
  g_clear_pointer (&self->reader, OTF2_Reader_Close);
  g_clear_pointer (&self->anchor, g_free);
  g_clear_pointer (&self->stem, g_free);
}

char *
hv_otf2_archive_dup_path (const HvOtf2Archive *self, const char *extension)
{
  return g_strconcat (self->stem, ".", extension, NULL);
}

char *
hv_otf2_archive_dup_location_path (const HvOtf2Archive *self, guint64 location, const char *extension)
{
  return g_strdup_printf ("%s/%" G_GUINT64_FORMAT ".%s", self->stem, location, extension);
}

/* One of the library's readers of a single file. */
typedef struct {
  const char *path;
  guint64 max_records;
  OTF2_Reader *reader;
  OTF2_GlobalDefReader *global;
  OTF2_DefReader *local;
  OTF2_MarkerReader *markers;
} Records;

static OTF2_ErrorCode
read_some_records (const Records *records, uint64_t *n_read)
{
  if (records->global != NULL)
    return OTF2_Reader_ReadGlobalDefinitions (records->reader, records->global, RECORD_BATCH, n_read);
  if (records->local != NULL)
    return OTF2_Reader_ReadLocalDefinitions (records->reader, records->local, RECORD_BATCH, n_read);
  if (records->markers != NULL)
    return OTF2_Reader_ReadMarkers (records->reader, records->markers, RECORD_BATCH, n_read);
  return OTF2_ERROR_INVALID;
}

static gboolean
read_records (const Records *records, HvJob *job, GError **error)
{
  uint64_t n_read = RECORD_BATCH;

  for (guint64 total = 0; n_read == RECORD_BATCH; total += n_read) {
    OTF2_ErrorCode status = read_some_records (records, &n_read);

    if (status == OTF2_ERROR_INTERRUPTED_BY_CALLBACK || total > records->max_records)
      return fail_endless (error, records->path);
    if (status != OTF2_SUCCESS)
      return fail_with_complaint (error, records->path);
    if (!hv_job_check (job, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
hv_otf2_archive_read_definitions (HvOtf2Archive *self, const OTF2_GlobalDefReaderCallbacks *callbacks,
                                  void *data, gint64 *room, GError **error)
{
  g_autofree char *path = hv_otf2_archive_dup_path (self, "def");
  Records records = {.path = path, .reader = self->reader};

  if (!check_whole (path, &records.max_records, error))
    return FALSE;
  *room = (gint64) records.max_records;
  complaint[0] = '\0';
  records.global = OTF2_Reader_GetGlobalDefReader (self->reader);
  if (records.global == NULL)
    return fail_with_complaint (error, path);
  OTF2_Reader_RegisterGlobalDefCallbacks (self->reader, records.global, callbacks, data);

  gboolean done = read_records (&records, self->job, error);
  OTF2_Reader_CloseGlobalDefReader (self->reader, records.global);
  return done;
}

gboolean
hv_otf2_archive_read_markers (HvOtf2Archive *self, const OTF2_MarkerReaderCallbacks *callbacks, void *data,
                              gint64 *room, GError **error)
{
  g_autofree char *path = hv_otf2_archive_dup_path (self, "marker");
  Records records = {.path = path, .reader = self->reader};

  if (is_absent (path))
    return TRUE;
  if (!check_whole (path, &records.max_records, error))
    return FALSE;
  *room = (gint64) records.max_records;
  complaint[0] = '\0';
  records.markers = OTF2_Reader_GetMarkerReader (self->reader);
  if (records.markers == NULL)
    return fail_with_complaint (error, path);
  OTF2_Reader_RegisterMarkerCallbacks (self->reader, records.markers, callbacks, data);

  gboolean done = read_records (&records, self->job, error);
  OTF2_Reader_CloseMarkerReader (self->reader, records.markers);
  return done;
}

/* The number of the chunk's last event, and the time of its first. */
static gboolean
read_chunk_header (const HvFile *file, guint64 offset, guint64 *last_event, guint64 *first_time,
                   GError **error)
{
  guint8 bytes[CHUNK_HEADER_SIZE + 9] = {0};
  gsize size = CLAMP (hv_file_get_size (file) - offset, CHUNK_HEADER_SIZE, sizeof bytes);

  if (!hv_file_read (file, offset, bytes, size, error))
    return FALSE;
  if (bytes[0] != CHUNK_MARK)
    return hv_fail_corrupt (error, hv_file_get_path (file),
                            "the file is damaged: no chunk of events starts at byte %" G_GUINT64_FORMAT,
                            offset);

  HvCursor cursor = {.data = bytes, .size = sizeof bytes, .big_endian = bytes[1] == BIG_ENDIAN_MARK};
  hv_cursor_seek (&cursor, CHUNK_HEADER_SIZE - sizeof (guint64));
  *last_event = hv_cursor_read_u64 (&cursor);
  *first_time = hv_cursor_read_u8 (&cursor) == TIMESTAMP_MARK ? hv_cursor_read_u64 (&cursor) : G_MAXUINT64;
  return TRUE;
}

gboolean
hv_otf2_archive_inspect (const HvOtf2Archive *self, guint64 location, HvOtf2Files *files, GError **error)
{
  g_autofree char *events = hv_otf2_archive_dup_location_path (self, location, "evt");
  g_autofree char *definitions = hv_otf2_archive_dup_location_path (self, location, "def");
  g_autoptr (HvFile) file = hv_file_open (events, error);
  guint64 size = 0;
  guint64 last_time = 0;

  *files = (HvOtf2Files){.location = location};
  if (file == NULL || !check_end (file, &size, error) ||
      !read_chunk_header (file, 0, &files->n_events, &files->first_time, error))
    return FALSE;

  guint64 last_chunk = (size - 1) / self->event_chunk_size * self->event_chunk_size;
  if (last_chunk > 0 && !read_chunk_header (file, last_chunk, &files->n_events, &last_time, error))
    return FALSE;
  if (files->n_events > size)
    return hv_fail_corrupt (error, events, "the file is damaged: it counts more events than it has bytes");
  return is_absent (definitions) || check_whole (definitions, &files->definitions_size, error);
}

/* They need no callbacks: reading them is what loads the id mappings and clock offsets. */
static gboolean
read_local_definitions (const HvOtf2Archive *self, OTF2_Reader *reader, const HvOtf2Files *files,
                        const OTF2_DefReaderCallbacks *callbacks, void *data, GError **error)
{
  g_autofree char *path = hv_otf2_archive_dup_location_path (self, files->location, "def");
  Records records = {.path = path, .max_records = files->definitions_size / 2, .reader = reader};

  OTF2_Reader_OpenDefFiles (reader);
  records.local = OTF2_Reader_GetDefReader (reader, files->location);
  if (records.local == NULL)
    return fail_with_complaint (error, path);
  if (callbacks != NULL)
    OTF2_Reader_RegisterDefCallbacks (reader, records.local, callbacks, data);

  gboolean done = read_records (&records, self->job, error);
  OTF2_Reader_CloseDefReader (reader, records.local);
  OTF2_Reader_CloseDefFiles (reader);
  return done;
}

/* Each location gets an OTF2_Reader of its own. A shared one would need locks, would keep every location's
 * mappings to the end, and finds a location by walking through all of them. */
static OTF2_Reader *
open_location (const HvOtf2Archive *self, const HvOtf2Files *files, const char *path, OTF2_EvtReader **events,
               GError **error)
{
  g_autoptr (OTF2_Reader) reader = open_reader (self->anchor, error);

  if (reader == NULL)
    return NULL;
  OTF2_Reader_SelectLocation (reader, files->location);
  if (files->definitions_size > EMPTY_FILE_SIZE &&
      !read_local_definitions (self, reader, files, NULL, NULL, error))
    return NULL;
  OTF2_Reader_OpenEvtFiles (reader);
  *events = OTF2_Reader_GetEvtReader (reader, files->location);
  if (*events == NULL) {
    fail_with_complaint (error, path);
    return NULL;
  }
  return g_steal_pointer (&reader);
}

gboolean
hv_otf2_archive_read_events (const HvOtf2Archive *self, const HvOtf2Files *files,
                             const HvOtf2Listener *listener, GError **error)
{
  g_autofree char *path = hv_otf2_archive_dup_location_path (self, files->location, "evt");
  OTF2_EvtReader *events = NULL;
  g_autoptr (OTF2_Reader) reader = open_location (self, files, path, &events, error);
  guint64 total = 0;
  uint64_t n_read = BATCH;

  if (reader == NULL)
    return FALSE;
  OTF2_Reader_RegisterEvtCallbacks (reader, events, listener->callbacks, listener->data);
  while (n_read == BATCH) {
    if (OTF2_Reader_ReadLocalEvents (reader, events, MIN (BATCH, files->n_events - total + 1), &n_read) !=
        OTF2_SUCCESS)
      return fail_with_complaint (error, path);
    total += n_read;
    if (total > files->n_events)
      return fail_endless (error, path);
    if (!hv_job_check (self->job, error) ||
        (listener->after_batch != NULL && !listener->after_batch (listener->data, n_read, error)))
      return FALSE;
  }
  if (total < files->n_events)
    return hv_fail_corrupt (error, path,
                            "the file is damaged: it ends after %" G_GUINT64_FORMAT
                            " of its %" G_GUINT64_FORMAT " events",
                            total, files->n_events);
  return TRUE;
}

typedef struct {
  guint64 raw; /* the time to correct */
  guint n_offsets;
  guint64 times[2];
  gint64 offsets[2];
} Correction;

/* Keeps the two clock offsets around the time, or the nearest two. */
static OTF2_CallbackCode
on_clock_offset (void *data, OTF2_TimeStamp time, int64_t offset, G_GNUC_UNUSED double deviation)
{
  Correction *self = data;

  if (self->n_offsets >= 2 && self->times[1] >= self->raw)
    return OTF2_CALLBACK_SUCCESS;
  *self = (Correction){self->raw, self->n_offsets + 1, {self->times[1], time}, {self->offsets[1], offset}};
  return OTF2_CALLBACK_SUCCESS;
}

gboolean
hv_otf2_archive_correct_first_time (const HvOtf2Archive *self, HvOtf2Files *files, GError **error)
{
  g_autoptr (OTF2_DefReaderCallbacks) callbacks = OTF2_DefReaderCallbacks_New ();
  Correction line = {.raw = files->first_time};

  if (files->definitions_size <= EMPTY_FILE_SIZE)
    return TRUE;

  g_autoptr (OTF2_Reader) reader = open_reader (self->anchor, error);
  if (reader == NULL)
    return FALSE;
  OTF2_Reader_SelectLocation (reader, files->location);
  OTF2_DefReaderCallbacks_SetClockOffsetCallback (callbacks, on_clock_offset);
  if (!read_local_definitions (self, reader, files, callbacks, &line, error))
    return FALSE;

  /* The library interpolates in the same way, and ignores a lone offset. */
  if (line.n_offsets >= 2 && line.times[1] > line.times[0]) {
    double slope = (double) (gint64) ((guint64) line.offsets[1] - (guint64) line.offsets[0]) /
                   (double) (line.times[1] - line.times[0]);
    double drift = slope * (double) (gint64) (line.raw - line.times[0]);

    files->first_time += (guint64) line.offsets[0] + (guint64) llrint (CLAMP (drift, -0x1p62, 0x1p62));
  }
  return TRUE;
}
