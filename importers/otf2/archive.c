#include "importers/otf2/archive.h"

#include "base/cursor.h"
#include "base/error.h"
#include "base/guard.h"
#include "importers/otf2/decoder.h"

#include <errno.h>
#include <sys/stat.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (OTF2_DefReaderCallbacks, OTF2_DefReaderCallbacks_Delete)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (OTF2_EvtReaderCallbacks, OTF2_EvtReaderCallbacks_Delete)

#define LIBRARY "libotf2"

enum {
  BATCH = 65536,
  RECORD_BATCH = 256,
  ANCHOR_VERSION_OFFSET = 7,
  ANCHOR_TEXTS_OFFSET = 46,
  FIRST_WITH_PROPERTIES = 2,
};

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
  HV_GUARD_LIBRARY (LIBRARY, anchor);

  complaint[0] = '\0';

  g_autoptr (OTF2_Reader) reader = OTF2_Reader_Open (anchor);
  if (reader == NULL || OTF2_Reader_SetSerialCollectiveCallbacks (reader) != OTF2_SUCCESS) {
    fail_with_complaint (error, anchor);
    return NULL;
  }
  return g_steal_pointer (&reader);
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
  return size >= 7 && head[0] == HV_OTF2_CHUNK_MARK &&
         (head[1] == HV_OTF2_LITTLE_ENDIAN || head[1] == HV_OTF2_BIG_ENDIAN) &&
         memcmp (head + 2, "OTF2", 5) == 0;
}

/* After the fixed fields come three texts, and the number of properties, each of which is two texts. */
static gboolean
has_room_for_properties (HvCursor *anchor)
{
  hv_cursor_seek (anchor, ANCHOR_TEXTS_OFFSET);
  for (guint i = 0; i < 3; i++)
    hv_cursor_read_string (anchor);

  guint32 n = hv_cursor_read_u32 (anchor);
  return !anchor->overrun && n <= hv_cursor_get_remaining (anchor) / 2;
}

/* The library takes seconds to free as many properties as a damaged count declares. */
static gboolean
check_properties (const char *path, guint64 size, GError **error)
{
  g_autoptr (HvFile) file = hv_file_open (path, error);
  g_autoptr (GBytes) bytes =
      file != NULL ? hv_file_read_bytes (file, 0, MIN (size, OTF2_CHUNK_SIZE_MAX), error) : NULL;
  if (bytes == NULL)
    return FALSE;

  const guint8 *data = g_bytes_get_data (bytes, NULL);
  HvCursor anchor = {
      .data = data, .size = g_bytes_get_size (bytes), .big_endian = data[1] == HV_OTF2_BIG_ENDIAN};

  return data[ANCHOR_VERSION_OFFSET] < FIRST_WITH_PROPERTIES || has_room_for_properties (&anchor) ||
         hv_fail_corrupt (error, path, "the file is damaged: it counts more properties than it holds");
}

static gboolean
check_anchor (const char *path, GError **error)
{
  guint8 head[8];
  gsize n_read = hv_file_peek (path, head, sizeof head);
  guint64 size = 0;

  if (n_read == sizeof head && !hv_otf2_is_anchor (head, n_read))
    return hv_fail_corrupt (error, path, "the file is damaged, or is no OTF2 anchor file");
  return hv_otf2_check_whole (path, &size, error) && check_properties (path, size, error);
}

/* Whether the library must decode the events. The variable is there to compare the two decoders. */
static gboolean
needs_library (OTF2_Reader *reader)
{
  OTF2_Compression compression = OTF2_COMPRESSION_UNDEFINED;
  uint8_t version[3] = {0};

  OTF2_Reader_GetCompression (reader, &compression);
  OTF2_Reader_GetVersion (reader, &version[0], &version[1], &version[2]);
  return compression != OTF2_COMPRESSION_NONE || version[0] * 256 + version[1] > HV_OTF2_NEWEST_DECODED ||
         g_strcmp0 (g_getenv ("HPCVIEW_OTF2_DECODER"), "libotf2") == 0;
}

gboolean
hv_otf2_archive_open (HvOtf2Archive *self, const char *anchor, HvJob *job, GError **error)
{
  static gsize silenced;
  OTF2_FileSubstrate substrate = OTF2_SUBSTRATE_UNDEFINED;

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
  OTF2_Reader_GetChunkSize (self->reader, &self->event_chunk_size, &self->definition_chunk_size);
  if (MIN (self->event_chunk_size, self->definition_chunk_size) < OTF2_CHUNK_SIZE_MIN ||
      MAX (self->event_chunk_size, self->definition_chunk_size) > OTF2_CHUNK_SIZE_MAX)
    return hv_fail_corrupt (error, anchor, "the file is damaged: it gives an impossible chunk size");
  self->needs_library = needs_library (self->reader);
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

    hv_guard_renew ();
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
  HV_GUARD_LIBRARY (LIBRARY, path);

  if (!hv_otf2_check_whole (path, &records.max_records, error))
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
  HV_GUARD_LIBRARY (LIBRARY, path);

  if (is_absent (path))
    return TRUE;
  if (!hv_otf2_check_whole (path, &records.max_records, error))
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

gboolean
hv_otf2_archive_inspect (const HvOtf2Archive *self, guint64 location, HvOtf2Files *files, GError **error)
{
  g_autofree char *events = hv_otf2_archive_dup_location_path (self, location, "evt");
  g_autofree char *definitions = hv_otf2_archive_dup_location_path (self, location, "def");

  *files = (HvOtf2Files){.location = location};
  if (!hv_otf2_inspect_events (events, self->event_chunk_size, &files->events, error))
    return FALSE;
  return is_absent (definitions) || hv_otf2_check_whole (definitions, &files->definitions_size, error);
}

/* They need no callbacks: reading them is what loads the id mappings and clock offsets. */
static gboolean
read_local_definitions (const HvOtf2Archive *self, OTF2_Reader *reader, const HvOtf2Files *files,
                        const OTF2_DefReaderCallbacks *callbacks, void *data, GError **error)
{
  g_autofree char *path = hv_otf2_archive_dup_location_path (self, files->location, "def");
  Records records = {.path = path, .max_records = files->definitions_size / 2, .reader = reader};
  HV_GUARD_LIBRARY (LIBRARY, path);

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
  if (files->definitions_size > HV_OTF2_EMPTY_FILE_SIZE &&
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

static gboolean
is_for_library (const HvOtf2Archive *self, const HvOtf2Files *files)
{
  return self->needs_library || files->events.is_big_endian;
}

static gboolean
read_own_definitions (const HvOtf2Archive *self, const HvOtf2Files *files, HvOtf2Local *local, GError **error)
{
  if (files->definitions_size <= HV_OTF2_EMPTY_FILE_SIZE)
    return TRUE;

  g_autofree char *path = hv_otf2_archive_dup_location_path (self, files->location, "def");
  return hv_otf2_local_read (local, path, self->definition_chunk_size, error);
}

/* One of the two is set. */
typedef struct {
  const char *path;
  HvOtf2Decoder *own;
  OTF2_EvtReader *library;
} Events;

static gboolean
read_some_events (const Events *events, guint64 n, guint64 *n_read, GError **error)
{
  if (events->own != NULL)
    return hv_otf2_decoder_read (events->own, n, n_read, error);
  return OTF2_EvtReader_ReadEvents (events->library, n, n_read) == OTF2_SUCCESS ||
         fail_with_complaint (error, events->path);
}

static gboolean
read_all_events (const Events *events, guint64 n_events, const HvOtf2Listener *listener, HvJob *job,
                 GError **error)
{
  guint64 total = 0;

  for (guint64 n_read = BATCH; n_read == BATCH;) {
    if (!read_some_events (events, MIN (BATCH, n_events - total + 1), &n_read, error))
      return FALSE;
    hv_guard_renew ();
    total += n_read;
    if (total > n_events)
      return fail_endless (error, events->path);
    if (!hv_job_check (job, error) ||
        (listener->after_batch != NULL && !listener->after_batch (listener->data, n_read, error)))
      return FALSE;
  }
  if (total < n_events)
    return hv_fail_corrupt (error, events->path,
                            "the file is damaged: it ends after %" G_GUINT64_FORMAT
                            " of its %" G_GUINT64_FORMAT " events",
                            total, n_events);
  return TRUE;
}

#define SET_CALLBACK(name, ...)                                                                              \
  OTF2_EvtReaderCallbacks_Set##name##Callback (callbacks, listener->callbacks->name);

gboolean
hv_otf2_archive_read_events (const HvOtf2Archive *self, const HvOtf2Files *files,
                             const HvOtf2Listener *listener, GError **error)
{
  g_autofree char *path = hv_otf2_archive_dup_location_path (self, files->location, "evt");
  Events events = {path};

  if (!is_for_library (self, files)) {
    g_auto (HvOtf2Decoder) decoder = {files->location, listener};

    events.own = &decoder;
    return read_own_definitions (self, files, &decoder.local, error) &&
           hv_otf2_decoder_open (&decoder, path, self->event_chunk_size, self->spares_cache, error) &&
           read_all_events (&events, files->events.n, listener, self->job, error);
  }

  HV_GUARD_LIBRARY (LIBRARY, path);
  g_autoptr (OTF2_EvtReaderCallbacks) callbacks = OTF2_EvtReaderCallbacks_New ();
  g_autoptr (OTF2_Reader) reader = open_location (self, files, path, &events.library, error);
  if (reader == NULL)
    return FALSE;
  HV_OTF2_EVENTS (SET_CALLBACK);
  OTF2_Reader_RegisterEvtCallbacks (reader, events.library, callbacks, listener->data);
  return read_all_events (&events, files->events.n, listener, self->job, error);
}

static OTF2_CallbackCode
on_clock_offset (void *local, OTF2_TimeStamp time, int64_t offset, G_GNUC_UNUSED double deviation)
{
  hv_otf2_local_add_offset (local, time, offset);
  return OTF2_CALLBACK_SUCCESS;
}

static gboolean
read_offsets (const HvOtf2Archive *self, const HvOtf2Files *files, HvOtf2Local *local, GError **error)
{
  if (!is_for_library (self, files) || files->definitions_size <= HV_OTF2_EMPTY_FILE_SIZE)
    return read_own_definitions (self, files, local, error);

  g_autoptr (OTF2_DefReaderCallbacks) callbacks = OTF2_DefReaderCallbacks_New ();
  g_autoptr (OTF2_Reader) reader = open_reader (self->anchor, error);
  if (reader == NULL)
    return FALSE;
  OTF2_Reader_SelectLocation (reader, files->location);
  OTF2_DefReaderCallbacks_SetClockOffsetCallback (callbacks, on_clock_offset);
  return read_local_definitions (self, reader, files, callbacks, local, error);
}

gboolean
hv_otf2_archive_correct_first_time (const HvOtf2Archive *self, HvOtf2Files *files, GError **error)
{
  g_auto (HvOtf2Local) local = {0};

  if (!read_offsets (self, files, &local, error))
    return FALSE;
  files->events.first_time = hv_otf2_local_correct (&local, files->events.first_time);
  return TRUE;
}
