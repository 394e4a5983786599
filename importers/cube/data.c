/* Index: "CUBEX.INDEX", u32 1 in the byte order of both members, u16 version, u8 format; for the sparse
 * format then u32 n and n row numbers.
 * Data: "CUBEX.DATA" and the rows of the index; or "ZCUBEX.DATA", u64 n, n times (offset if it were not
 * compressed, offset after this table, compressed size), and a zlib stream for each row. */
#include "importers/cube/data.h"

#include "base/cursor.h"
#include "base/error.h"
#include "importers/common/packed.h"

#define ZLIB_CONST
#include <zlib.h>

#define INDEX_MAGIC "CUBEX.INDEX"
#define PLAIN_MAGIC "CUBEX.DATA"
#define PACKED_MAGIC "ZCUBEX.DATA"
#define FORMAT_SPARSE 1
#define FORMAT_DENSE 3
#define TABLE_ENTRY_SIZE 24
#define MAX_ROW_SIZE (256 << 20)
#define MAX_DEFLATE_RATIO 1040

/* Short rows are read a block at a time, since a system call for each would take longer than all else. */
#define BLOCK_SIZE 65536
#define N_BLOCKS 32
#define SHORT_READ 4096
/* An inclusive row is needed twice, as a child and as a parent: the last ones inflated are kept. */
#define INFLATED_BUDGET (8 << 20)

typedef struct {
  guint64 key;
  guint8 *bytes; /* NULL until it is used */
} Slot;

struct _HvCubeData {
  const HvCubeImport *import;
  const HvCubeMetric *metric;
  HvCubeType type;
  guint part;
  gboolean big_endian;
  guint32 n_rows;
  guint32 *row_of_call; /* HV_NONE: all zero */
  gsize row_size;
  HvCubeMember rows; /* the data member, without its header */
  GByteArray *buffer;
  Slot blocks[N_BLOCKS];

  HvCubeMember *streams; /* of each row, within `rows`; NULL when not compressed */
  z_stream zlib;
  guint n_inflated;
  Slot *inflated;
};

static const HvCubeMember *
find_member (const HvCubeImport *import, const HvCubeMetric *metric, const char *suffix)
{
  g_autofree char *name = g_strdup_printf ("ghost_%u.%s", metric->id, suffix);
  const HvCubeMember *member = metric->ghost ? hv_cube_archive_find (import->archive, name) : NULL;

  if (member == NULL)
    member = hv_cube_archive_find (import->archive, name + strlen ("ghost_"));
  return member != NULL && member->size > 0 ? member : NULL;
}

gboolean
hv_cube_data_exists (const HvCubeImport *import, const HvCubeMetric *metric)
{
  return find_member (import, metric, "index") != NULL || find_member (import, metric, "data") != NULL;
}

static gboolean
fail (const HvCubeData *self, const char *member, const char *cause, GError **error)
{
  return hv_fail_corrupt (error, self->import->path, "%u.%s (metric %s) %s", self->metric->id, member,
                          self->metric->name, cause);
}

static gboolean
take_magic (HvCursor *cursor, const char *magic)
{
  gsize length = strlen (magic);

  return hv_cursor_get_remaining (cursor) >= length && memcmp (cursor->data, magic, length) == 0 &&
         hv_cursor_take (cursor, length) != NULL;
}

static gboolean
parse_index (HvCubeData *self, HvCursor cursor, GError **error)
{
  guint32 n_calls = self->import->report->calls->len;

  if (!take_magic (&cursor, INDEX_MAGIC))
    return fail (self, "index", "is not a Cube index", error);

  guint32 one = hv_cursor_read_u32 (&cursor);
  self->big_endian = cursor.big_endian = one != 1;
  hv_cursor_read_u16 (&cursor);
  guint8 format = hv_cursor_read_u8 (&cursor);
  if (!cursor.overrun &&
      ((one != 1 && one != 1U << 24) || (format != FORMAT_SPARSE && format != FORMAT_DENSE)))
    return fail (self, "index", "has an unknown byte order or format", error);

  /* For a metric without rows, CubeLib leaves out even their number. */
  const HvCubeMember *data = find_member (self->import, self->metric, "data");
  if (!cursor.overrun && hv_cursor_get_remaining (&cursor) == 0 && format == FORMAT_SPARSE &&
      (data == NULL || data->size <= strlen (PACKED_MAGIC) + 8))
    return TRUE;

  self->n_rows = format == FORMAT_SPARSE ? hv_cursor_read_u32 (&cursor) : n_calls;
  if (cursor.overrun || (format == FORMAT_SPARSE && self->n_rows > hv_cursor_get_remaining (&cursor) / 4))
    return fail (self, "index", "is truncated, or lists more rows than there are call paths", error);

  for (guint32 row = 0; row < self->n_rows; row++) {
    guint32 number = format == FORMAT_SPARSE ? hv_cursor_read_u32 (&cursor) : row;

    if (number >= n_calls)
      return fail (self, "index", "names a call path that is not defined", error);

    guint32 call = self->metric->kind == HV_CUBE_INCLUSIVE ? self->import->inclusive_order[number] : number;
    if (self->row_of_call[call] != HV_NONE)
      return fail (self, "index", "names a call path twice", error);
    self->row_of_call[call] = row;
  }
  return TRUE;
}

static gboolean
read_index (HvCubeData *self, GError **error)
{
  const HvCubeMember *member = find_member (self->import, self->metric, "index");
  guint32 n_calls = self->import->report->calls->len;

  if (member == NULL)
    return fail (self, "index", "is missing", error);

  gsize size = MIN (member->size, 32 + 4 * (guint64) n_calls);
  g_autoptr (GBytes) bytes = hv_file_read_bytes (self->import->archive->file, member->offset, size, error);

  self->row_of_call = g_new (guint32, n_calls);
  for (guint32 i = 0; i < n_calls; i++)
    self->row_of_call[i] = HV_NONE;
  return bytes != NULL && parse_index (self, hv_cursor_le (g_bytes_get_data (bytes, NULL), size), error);
}

/* Bytes of `rows`, valid until the next call. The range must lie inside it. */
static const guint8 *
read_range (HvCubeData *self, guint64 offset, gsize size, GError **error)
{
  const HvFile *file = self->import->archive->file;

  if (size > SHORT_READ) {
    g_byte_array_set_size (self->buffer, (guint) size);
    return hv_file_read (file, self->rows.offset + offset, self->buffer->data, size, error)
               ? self->buffer->data
               : NULL;
  }

  /* Blocks overlap, so that a short range lies in the one where it starts. */
  guint64 start = offset / BLOCK_SIZE * BLOCK_SIZE;
  Slot *slot = &self->blocks[offset / BLOCK_SIZE % N_BLOCKS];

  if (slot->bytes == NULL || slot->key != start) {
    gsize length = MIN (BLOCK_SIZE + SHORT_READ, self->rows.size - start);

    slot->key = start;
    slot->bytes = g_realloc (slot->bytes, length);
    if (!hv_file_read (file, self->rows.offset + start, slot->bytes, length, error))
      return NULL;
  }
  return slot->bytes + (offset - start);
}

static void
skip_header (HvCubeData *self, guint64 size)
{
  self->rows.offset += size;
  self->rows.size -= size;
  for (guint i = 0; i < N_BLOCKS; i++)
    g_clear_pointer (&self->blocks[i].bytes, g_free);
}

static gboolean
read_stream_table (HvCubeData *self, guint64 n, GError **error)
{
  if (n > self->rows.size / TABLE_ENTRY_SIZE)
    return fail (self, "data", "is truncated", error);

  guint64 room = self->rows.size - n * TABLE_ENTRY_SIZE;
  guint64 n_packed = 0, n_inflated = 0;

  self->streams = g_new0 (HvCubeMember, self->n_rows);
  for (guint64 i = 0; i < n; i++) {
    const guint8 *bytes = read_range (self, i * TABLE_ENTRY_SIZE, TABLE_ENTRY_SIZE, error);
    if (bytes == NULL)
      return FALSE;

    HvCursor cursor = {.data = bytes, .size = TABLE_ENTRY_SIZE, .big_endian = self->big_endian};
    guint64 position = hv_cursor_read_u64 (&cursor);
    guint64 offset = hv_cursor_read_u64 (&cursor);
    guint64 size = hv_cursor_read_u64 (&cursor);
    guint64 row = position / self->row_size;

    if (size == 0)
      continue;
    if (offset > room || size > room - offset)
      return fail (self, "data", "is truncated", error);
    n_packed += size;
    n_inflated += self->row_size;
    if (n_packed > room || position % self->row_size != 0 || size > 2 * self->row_size + 1024 ||
        size < self->row_size / MAX_DEFLATE_RATIO || row >= MAX (n, self->n_rows) ||
        (row < self->n_rows && self->streams[row].size > 0))
      return fail (self, "data", "has a damaged table of compressed rows", error);
    if (row < self->n_rows)
      self->streams[row] = (HvCubeMember){offset, size};
  }
  /* One metric may be all zeros, which expand as far as deflate goes, so it is weighed against the whole
   * file. */
  if (!hv_check_inflated_size (self->import->path, n_inflated, hv_file_get_size (self->import->archive->file),
                               error))
    return FALSE;
  skip_header (self, n * TABLE_ENTRY_SIZE);
  self->n_inflated = (guint) CLAMP (INFLATED_BUDGET / self->row_size, 1, MIN (self->n_rows, 4096));
  self->inflated = g_new0 (Slot, self->n_inflated);
  return inflateInit (&self->zlib) == Z_OK || fail (self, "data", "cannot be inflated: out of memory", error);
}

static gboolean
read_data_header (HvCubeData *self, GError **error)
{
  const HvCubeMember *member = find_member (self->import, self->metric, "data");

  if (member == NULL)
    return fail (self, "data", "is missing", error);
  if (self->row_size > MAX_ROW_SIZE)
    return fail (self, "data", "has rows of more than 256 MB", error);
  self->rows = *member;

  HvCursor cursor = {.size = MIN (member->size, 32), .big_endian = self->big_endian};
  cursor.data = read_range (self, 0, cursor.size, error);
  if (cursor.data == NULL)
    return FALSE;
  if (take_magic (&cursor, PLAIN_MAGIC)) {
    skip_header (self, cursor.pos);
    /* Some writers add a row that the index does not list. */
    return self->n_rows <= self->rows.size / self->row_size || fail (self, "data", "is truncated", error);
  }
  if (!take_magic (&cursor, PACKED_MAGIC))
    return fail (self, "data", "is not Cube data", error);

  guint64 n = hv_cursor_read_u64 (&cursor);
  skip_header (self, cursor.pos);
  return cursor.overrun ? fail (self, "data", "is truncated", error) : read_stream_table (self, n, error);
}

HvCubeData *
hv_cube_data_open (const HvCubeImport *import, const HvCubeMetric *metric, const HvCubeType *type, guint part,
                   GError **error)
{
  g_autoptr (HvCubeData) self = g_new0 (HvCubeData, 1);

  self->import = import;
  self->metric = metric;
  self->type = *type;
  self->part = part;
  self->row_size = (gsize) import->n_columns * type->size;
  self->buffer = g_byte_array_new ();
  if (!read_index (self, error) ||
      (self->n_rows > 0 && self->row_size > 0 && !read_data_header (self, error)))
    return NULL;
  return g_steal_pointer (&self);
}

void
hv_cube_data_free (HvCubeData *self)
{
  for (guint i = 0; i < N_BLOCKS; i++)
    g_free (self->blocks[i].bytes);
  for (guint i = 0; i < self->n_inflated; i++)
    g_free (self->inflated[i].bytes);
  if (self->inflated != NULL)
    inflateEnd (&self->zlib);
  g_free (self->inflated);
  g_free (self->streams);
  g_free (self->row_of_call);
  g_byte_array_unref (self->buffer);
  g_free (self);
}

gboolean
hv_cube_data_has_row (const HvCubeData *self, guint32 call)
{
  guint32 row = self->row_of_call[call];

  return row != HV_NONE && self->row_size > 0 && (self->streams == NULL || self->streams[row].size > 0);
}

static const guint8 *
inflate_row (HvCubeData *self, guint32 row, GError **error)
{
  Slot *slot = &self->inflated[row % self->n_inflated];

  if (slot->bytes != NULL && slot->key == row)
    return slot->bytes;
  if (slot->bytes == NULL)
    slot->bytes = g_malloc (self->row_size);
  slot->key = row;

  inflateReset (&self->zlib);
  self->zlib.next_in = read_range (self, self->streams[row].offset, self->streams[row].size, error);
  if (self->zlib.next_in == NULL)
    return NULL;
  self->zlib.avail_in = (uInt) self->streams[row].size;
  self->zlib.next_out = slot->bytes;
  self->zlib.avail_out = (uInt) self->row_size;
  if (inflate (&self->zlib, Z_FINISH) != Z_STREAM_END || self->zlib.avail_out != 0) {
    fail (self, "data", "has a damaged compressed row", error);
    return NULL;
  }
  return slot->bytes;
}

gboolean
hv_cube_data_read (HvCubeData *self, guint32 call, double *out, GError **error)
{
  guint32 row = self->row_of_call[call];
  const guint8 *bytes = self->streams != NULL
                            ? inflate_row (self, row, error)
                            : read_range (self, (guint64) row * self->row_size, self->row_size, error);

  if (bytes != NULL)
    hv_cube_type_decode (&self->type, self->part, self->big_endian, bytes, self->import->n_columns, out);
  return bytes != NULL;
}
