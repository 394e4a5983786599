/* Rows of 64-bit numbers, and their coding. All that a trace stores but its changes is such rows.
 *
 * A layout has one letter for each column, which says how it is coded:
 *   t  ascends: by its steps                   p  repeats itself: in byte planes, through zstd
 *   o  a time near that of the first column    k  the same, and tells what to expect of the noisy columns
 *   q  a time near that of the column before   n  noisy
 *   r  the bits of a double
 * A reader that writes O or Q is spared that column, which then equals the time that it is near. */
#pragma once

#include "db/trace/noise-private.h"

typedef struct {
  gint64 *values; /* row after row */
  gsize n;
  gsize capacity;
  guint width;
} HvRows;

static inline HvRows
hv_rows_for_layout (const char *layout)
{
  return (HvRows){.width = (guint) strlen (layout)};
}

void hv_rows_clear (HvRows *self);
/* Makes room for `n` more. */
void hv_rows_reserve (HvRows *self, gsize n);
void hv_rows_append (HvRows *self, const HvRows *other);

static inline gint64 *
hv_rows_get (const HvRows *self, gsize row)
{
  return self->values + row * self->width;
}

/* The new row is the caller's to fill. */
static inline gint64 *
hv_rows_add (HvRows *self)
{
  if (G_UNLIKELY (self->n == self->capacity))
    hv_rows_reserve (self, 1);
  return hv_rows_get (self, self->n++);
}

HvBlob hv_rows_store (const HvRows *self, const char *layout, HvEncoder *encoder);
/* Fills empty rows from the loaded chunk, which must hold `n`. The caller checks the unpacker. */
void hv_rows_unpack (HvRows *self, const char *layout, gsize n, HvDecoder *decoder);
/* The same, but it may leave out the rows whose first column, which ascends, is not from `first` to `last`.
 */
void hv_rows_unpack_part (HvRows *self, const char *layout, gsize n, gint64 first, gint64 last,
                          HvDecoder *decoder);

static inline gint64
hv_real_to_bits (double value)
{
  gint64 bits;

  memcpy (&bits, &value, sizeof bits);
  return bits;
}

static inline double
hv_real_from_bits (gint64 bits)
{
  double value;

  memcpy (&value, &bits, sizeof value);
  return value;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvRows, hv_rows_clear)
