#include "importers/hpctoolkit/records.h"

#include "base/error.h"

#define BLOCK_SIZE ((gsize) 128 * 1024)

static gsize
get_block_size (const HvRecordReader *self)
{
  return MIN (self->n_left, MAX (BLOCK_SIZE / self->record_size, 1)) * self->record_size;
}

gboolean
hv_record_reader_init (HvRecordReader *self, const HvFile *file, guint64 offset, guint64 n, gsize record_size,
                       gboolean big_endian, GError **error)
{
  guint64 size = hv_file_get_size (file);

  *self = (HvRecordReader){
      .file = file, .offset = offset, .n_left = n, .record_size = record_size, .big_endian = big_endian};
  if (n > 0 && (offset > size || n > (size - offset) / record_size))
    return hv_fail_corrupt (error, hv_file_get_path (file),
                            "truncated or damaged: %" G_GUINT64_FORMAT " records at offset %" G_GUINT64_FORMAT
                            " do not fit in the file",
                            n, offset);
  self->buffer = g_malloc (get_block_size (self));
  return TRUE;
}

void
hv_record_reader_clear (HvRecordReader *self)
{
  g_clear_pointer (&self->buffer, g_free);
}

gboolean
hv_record_reader_read_block (HvRecordReader *self, GError **error)
{
  gsize size = get_block_size (self);

  if (!hv_file_read (self->file, self->offset, self->buffer, size, error))
    return FALSE;
  self->block = (HvCursor){.data = self->buffer, .size = size, .big_endian = self->big_endian};
  self->offset += size;
  self->n_left -= size / self->record_size;
  return TRUE;
}
