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

  HvCursor block; /* the records that the last hv_records_read_block() read */
  guint8 *buffer;
} HvRecords;

/* Fails when the records do not all lie in the file. */
gboolean hv_records_init (HvRecords *self, const HvFile *file, guint64 offset, guint64 n, gsize record_size,
                          gboolean big_endian, GError **error);
void hv_records_clear (HvRecords *self);
/* Only while `n_left` is above 0. */
gboolean hv_records_read_block (HvRecords *self, GError **error);

/* Makes sure that `block` holds the next record, of which there must be one. */
static inline gboolean
hv_records_fill (HvRecords *self, GError **error)
{
  return hv_cursor_get_remaining (&self->block) > 0 || hv_records_read_block (self, error);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvRecords, hv_records_clear)
