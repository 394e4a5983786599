#include "tests/fuzz/mutator.h"

#include <string.h>

#define MAX_COPIES 64

typedef struct {
  guint8 *data;
  gsize size, room;
  guint64 random;
} Input;

typedef struct {
  gsize start, length;
} Span;

typedef gboolean (*ByteTest) (guint8 byte);

static gsize
choose (Input *self, gsize n)
{
  self->random = self->random * G_GUINT64_CONSTANT (6364136223846793005) + 1;
  return (self->random >> 33) % n;
}

static gboolean
replace (Input *self, Span span, const void *text, gsize length)
{
  gsize end = span.start + span.length;

  if (self->size - span.length + length > self->room)
    return FALSE;

  g_autofree void *copy = g_memdup2 (text, length);
  memmove (self->data + span.start + length, self->data + end, self->size - end);
  if (length > 0)
    memcpy (self->data + span.start, copy, length);
  self->size = self->size - span.length + length;
  return TRUE;
}

static gboolean
is_digit (guint8 byte)
{
  return g_ascii_isdigit (byte) || byte == '.';
}

static gboolean
is_letter (guint8 byte)
{
  return g_ascii_isalpha (byte) || byte == '_';
}

static gboolean
is_in_line (guint8 byte)
{
  return byte != '\n';
}

static gboolean
is_in_tag (guint8 byte)
{
  return byte != '>';
}

static gboolean
is_in_object (guint8 byte)
{
  return byte != '}';
}

static gboolean
is_set (guint8 byte)
{
  return byte != 0;
}

/* One of the runs of such bytes, each as likely as another; empty when there is none. */
static Span
choose_run (Input *self, ByteTest belongs)
{
  Span chosen = {0};

  for (gsize at = 0, n_seen = 0; at < self->size; at++) {
    gsize start = at;

    while (at < self->size && belongs (self->data[at]))
      at++;
    if (at > start && choose (self, ++n_seen) == 0)
      chosen = (Span){start, at - start};
  }
  return chosen;
}

static gboolean
write_edge_as_text (Input *self)
{
  /* clang-format off */
  static const char *const edges[] = {
      "", "0", "1", "2", "-1", "-0", "255", "65536", "1000000", "2147483647", "2147483648", "-2147483648",
      "4294967294", "4294967295", "4294967296", "9223372036854775", "4611686018427387904", "9223372036854775807",
      "-9223372036854775808", "18446744073709551615", "ffffffffffffffff", "0.5", "1e-320", "1e18", "1e308",
      "-1e308", "1e999", "nan", "inf",
  };
  /* clang-format on */
  const char *edge = edges[choose (self, G_N_ELEMENTS (edges))];

  return replace (self, choose_run (self, is_digit), edge, strlen (edge));
}

/* In either byte order, over a field that is in use or the one after it. */
static gboolean
write_edge_as_bytes (Input *self)
{
  static const guint64 edges[] = {0, 1, 2, G_MAXUINT64, G_MAXUINT64 - 1, G_MAXINT64, (guint64) G_MININT64,
                                  G_GUINT64_CONSTANT (1) << 62,
                                  /* As doubles: the largest, infinity, and not a number. */
                                  G_GUINT64_CONSTANT (0x7fefffffffffffff), G_GUINT64_CONSTANT (0x7ff) << 52,
                                  G_GUINT64_CONSTANT (0x7ff8) << 48};
  gsize width = (gsize) 1 << choose (self, 4);
  guint64 edge = edges[choose (self, G_N_ELEMENTS (edges))];
  Span field = choose_run (self, is_set);
  gboolean is_big_endian = choose (self, 2) == 0;
  gsize start = field.start + choose (self, 2) * width;

  if (is_big_endian)
    start += field.length - width;
  if (start > self->size || width > self->size - start)
    return FALSE;
  if (edge > G_MAXUINT8)
    edge >>= 64 - 8 * width;
  for (gsize i = 0; i < width; i++)
    self->data[start + (is_big_endian ? width - 1 - i : i)] = (guint8) (edge >> 8 * i);
  return TRUE;
}

static gboolean
nudge_byte (Input *self)
{
  Span field = choose_run (self, choose (self, 2) == 0 ? is_set : is_digit);

  if (field.length > 0)
    self->data[field.start + choose (self, field.length)] += choose (self, 2) == 0 ? 1 : G_MAXUINT8;
  return field.length > 0;
}

static gboolean
copy_word (Input *self)
{
  ByteTest kind = choose (self, 2) == 0 ? is_digit : is_letter;
  Span word = choose_run (self, kind);

  return replace (self, choose_run (self, kind), self->data + word.start, word.length);
}

/* Removes a line, a tag or an object, or puts copies of it before another. */
static gboolean
edit_record (Input *self)
{
  static const ByteTest kinds[] = {is_in_line, is_in_line, is_in_tag, is_in_object};
  ByteTest kind = kinds[choose (self, G_N_ELEMENTS (kinds))];
  Span record = choose_run (self, kind);

  record.length += record.start + record.length < self->size;
  if (choose (self, 3) == 0)
    return replace (self, record, "", 0);

  g_autoptr (GByteArray) copies = g_byte_array_new ();
  for (gsize n = choose (self, 8) == 0 ? MAX_COPIES : 1; n > 0; n--)
    g_byte_array_append (copies, self->data + record.start, (guint) record.length);
  return replace (self, (Span){choose_run (self, kind).start}, copies->data, copies->len);
}

gsize
fuzz_mutate (guint8 *data, gsize size, gsize room, guint32 seed)
{
  static gboolean (*const of_text[]) (Input *) = {write_edge_as_text, write_edge_as_text, copy_word,
                                                  nudge_byte, edit_record};
  static gboolean (*const of_bytes[]) (Input *) = {write_edge_as_bytes, nudge_byte};
  Input self = {data, size, room, seed};
  gsize n_zeros = 0;

  for (gsize i = 0; i < size; i++)
    n_zeros += data[i] == 0;

  /* A bundle may hold files of both kinds. */
  gboolean changed = choose (&self, size + 1) < 2 * n_zeros
                         ? of_bytes[choose (&self, G_N_ELEMENTS (of_bytes))](&self)
                         : of_text[choose (&self, G_N_ELEMENTS (of_text))](&self);
  return changed ? self.size : 0;
}
