/* Bounds-checked reading of bytes. A read past the end gives 0 and sets `overrun`, which sticks, so a parser
 * checks once per record. */
#pragma once

#include <glib.h>
#include <string.h>

typedef struct {
  const guint8 *data;
  gsize size;
  gsize pos; /* never beyond size */
  gboolean big_endian;
  gboolean overrun;
} HvCursor;

static inline HvCursor
hv_cursor_le (const void *data, gsize size)
{
  return (HvCursor){.data = data, .size = size};
}

static inline HvCursor
hv_cursor_be (const void *data, gsize size)
{
  return (HvCursor){.data = data, .size = size, .big_endian = TRUE};
}

static inline gsize
hv_cursor_get_remaining (const HvCursor *self)
{
  return self->size - self->pos;
}

static inline void
hv_cursor_seek (HvCursor *self, guint64 pos)
{
  self->overrun |= pos > self->size;
  if (!self->overrun)
    self->pos = pos;
}

/* The next `size` bytes, or NULL when there are fewer. */
static inline const guint8 *
hv_cursor_take (HvCursor *self, guint64 size)
{
  self->overrun |= size > self->size - self->pos;
  if (self->overrun)
    return NULL;
  self->pos += size;
  return self->data + self->pos - size;
}

static inline void
hv_cursor_copy (HvCursor *self, void *out, gsize size)
{
  const guint8 *bytes = hv_cursor_take (self, size);

  if (bytes != NULL)
    memcpy (out, bytes, size);
  else
    memset (out, 0, size);
}

static inline guint8
hv_cursor_read_u8 (HvCursor *self)
{
  guint8 value;

  hv_cursor_copy (self, &value, sizeof value);
  return value;
}

static inline guint16
hv_cursor_read_u16 (HvCursor *self)
{
  guint16 value;

  hv_cursor_copy (self, &value, sizeof value);
  return self->big_endian ? GUINT16_FROM_BE (value) : GUINT16_FROM_LE (value);
}

static inline guint32
hv_cursor_read_u32 (HvCursor *self)
{
  guint32 value;

  hv_cursor_copy (self, &value, sizeof value);
  return self->big_endian ? GUINT32_FROM_BE (value) : GUINT32_FROM_LE (value);
}

static inline guint64
hv_cursor_read_u64 (HvCursor *self)
{
  guint64 value;

  hv_cursor_copy (self, &value, sizeof value);
  return self->big_endian ? GUINT64_FROM_BE (value) : GUINT64_FROM_LE (value);
}

static inline double
hv_cursor_read_f64 (HvCursor *self)
{
  guint64 bits = hv_cursor_read_u64 (self);
  double value;

  memcpy (&value, &bits, sizeof value);
  return value;
}

/* LEB128: seven bits a byte, the lowest first. */
static inline guint64
hv_cursor_read_varint (HvCursor *self)
{
  guint64 value = 0;

  for (guint shift = 0; shift < 64; shift += 7) {
    guint8 byte = hv_cursor_read_u8 (self);

    value |= (guint64) (byte & 0x7f) << shift;
    if (byte < 0x80)
      return value;
  }
  self->overrun = TRUE;
  return 0;
}

/* A NUL-ended string, or "" when the data ends first. */
static inline const char *
hv_cursor_read_string (HvCursor *self)
{
  const guint8 *end =
      self->pos < self->size ? memchr (self->data + self->pos, 0, self->size - self->pos) : NULL;

  self->overrun |= end == NULL;
  if (self->overrun)
    return "";
  return (const char *) hv_cursor_take (self, (gsize) (end - self->data) - self->pos + 1);
}
