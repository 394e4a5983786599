/* Reads an array of equal records from a file, a block at a time. */
#pragma once

#include "base/cursor.h"
#include "base/file.h"

typedef struct {
  const HvFile *file;
  guint64 offset; /* of the first record that was not read yet */
  guint64 n_left;
  gsize record_size;
  gboolean big_endian;

  HvCursor block; /* the records that the last hv_record_reader_read_block() read */
  guint8 *buffer;
} HvRecordReader;

/* Fails when the records do not all lie in the file. */
gboolean hv_record_reader_init (HvRecordReader *self, const HvFile *file, guint64 offset, guint64 n,
                                gsize record_size, gboolean big_endian, GError **error);
void hv_record_reader_clear (HvRecordReader *self);
/* Only while `n_left` is above 0. */
gboolean hv_record_reader_read_block (HvRecordReader *self, GError **error);

/* Makes sure that `block` holds the next record, of which there must be one. */
static inline gboolean
hv_record_reader_fill (HvRecordReader *self, GError **error)
{
  return hv_cursor_get_remaining (&self->block) > 0 || hv_record_reader_read_block (self, error);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvRecordReader, hv_record_reader_clear)
