#include "importers/otf2/chunks.h"

#include "base/cursor.h"
#include "base/error.h"

static const guint8 END_MARK[] = {HV_OTF2_END_OF_FILE, 0x01};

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
  if (*size < HV_OTF2_EMPTY_FILE_SIZE)
    return hv_fail_corrupt (error, hv_file_get_path (file), "the file is %s", *size ? "truncated" : "empty");
  if (!hv_file_read (file, *size - length, tail, length, error))
    return FALSE;
  for (; length > sizeof END_MARK && is_padding (tail[length - 1]); length--)
    (*size)--;
  if (memcmp (tail + length - sizeof END_MARK, END_MARK, sizeof END_MARK) != 0)
    return hv_fail_corrupt (error, hv_file_get_path (file), "the file is truncated: it has no end mark");
  return TRUE;
}

gboolean
hv_otf2_check_whole (const char *path, guint64 *size, GError **error)
{
  g_autoptr (HvFile) file = hv_file_open (path, error);

  return file != NULL && check_end (file, size, error);
}

/* The count is of the events up to the chunk's end. */
static gboolean
read_chunk_header (const HvFile *file, guint64 offset, HvOtf2Contents *contents, GError **error)
{
  guint8 bytes[HV_OTF2_CHUNK_HEADER_SIZE + 9] = {0};
  gsize size = CLAMP (hv_file_get_size (file) - offset, HV_OTF2_CHUNK_HEADER_SIZE, sizeof bytes);

  if (!hv_file_read (file, offset, bytes, size, error))
    return FALSE;
  if (bytes[0] != HV_OTF2_CHUNK_MARK)
    return hv_fail_corrupt (error, hv_file_get_path (file),
                            "the file is damaged: no chunk of events starts at byte %" G_GUINT64_FORMAT,
                            offset);

  HvCursor cursor = {.data = bytes, .size = sizeof bytes, .big_endian = bytes[1] == HV_OTF2_BIG_ENDIAN};
  hv_cursor_seek (&cursor, HV_OTF2_CHUNK_HEADER_SIZE - sizeof (guint64));
  contents->is_big_endian = cursor.big_endian;
  contents->n = hv_cursor_read_u64 (&cursor);
  contents->first_time =
      hv_cursor_read_u8 (&cursor) == HV_OTF2_TIMESTAMP ? hv_cursor_read_u64 (&cursor) : G_MAXUINT64;
  return TRUE;
}

gboolean
hv_otf2_inspect_events (const char *path, guint64 chunk_size, HvOtf2Contents *contents, GError **error)
{
  g_autoptr (HvFile) file = hv_file_open (path, error);
  guint64 size = 0;

  if (file == NULL || !check_end (file, &size, error) || !read_chunk_header (file, 0, contents, error))
    return FALSE;

  guint64 last_chunk = (size - 1) / chunk_size * chunk_size;
  HvOtf2Contents last = *contents;
  if (last_chunk > 0 && !read_chunk_header (file, last_chunk, &last, error))
    return FALSE;
  contents->n = last.n;
  contents->size = size;
  return contents->n <= size ||
         hv_fail_corrupt (error, path, "the file is damaged: it counts more events than it has bytes");
}

gboolean
hv_otf2_chunks_open (HvOtf2Chunks *self, const char *path, guint64 chunk_size, gboolean spares_cache,
                     GError **error)
{
  *self = (HvOtf2Chunks){
      .file = hv_file_open (path, error), .chunk_size = chunk_size, .spares_cache = spares_cache};
  if (self->file == NULL)
    return FALSE;
  if (hv_file_get_size (self->file) > chunk_size)
    hv_file_expect_sequence (self->file);
  self->buffer = g_malloc (MIN (chunk_size, hv_file_get_size (self->file)) + HV_OTF2_SLACK);
  return TRUE;
}

void
hv_otf2_chunks_clear (HvOtf2Chunks *self)
{
  g_clear_pointer (&self->file, hv_file_close);
  g_clear_pointer (&self->buffer, g_free);
}

gboolean
hv_otf2_chunks_read (HvOtf2Chunks *self, HvOtf2Bytes *records, GError **error)
{
  const char *path = hv_file_get_path (self->file);
  guint64 file_size = hv_file_get_size (self->file);
  gsize size = MIN (self->chunk_size, file_size - MIN (self->offset, file_size));

  if (size <= HV_OTF2_CHUNK_HEADER_SIZE)
    return hv_fail_corrupt (error, path, "the file is truncated or damaged: its records do not end");
  if (!hv_file_read (self->file, self->offset, self->buffer, size, error))
    return FALSE;
  if (self->buffer[0] != HV_OTF2_CHUNK_MARK || self->buffer[1] != HV_OTF2_LITTLE_ENDIAN)
    return hv_fail_corrupt (error, path, "the file is damaged: no chunk starts at byte %" G_GUINT64_FORMAT,
                            self->offset);
  memset (self->buffer + size, 0, HV_OTF2_SLACK);
  if (self->spares_cache)
    hv_file_release (self->file, self->offset, self->chunk_size);
  self->offset += self->chunk_size;
  *records = (HvOtf2Bytes){self->buffer + HV_OTF2_CHUNK_HEADER_SIZE, self->buffer + size};
  return TRUE;
}

gboolean
hv_otf2_chunks_fail (const HvOtf2Chunks *self, const guint8 *start, GError **error)
{
  return hv_fail_corrupt (error, hv_file_get_path (self->file),
                          "the file is damaged: the record at byte %" G_GUINT64_FORMAT " is not valid",
                          self->offset - self->chunk_size + (guint64) (start - self->buffer));
}
