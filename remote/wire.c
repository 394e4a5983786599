/* A message is one zstd frame. In it, whole numbers are varints and the others are 8 bytes, little-endian. */
#include "remote/wire-private.h"

#include "base/error.h"

#include <string.h>
#include <zstd.h>

#define COMPRESSION_LEVEL 3
/* D-Bus carries no longer array. */
#define MAX_PACKED_SIZE (((gsize) 64 << 20) - 1024)
/* Each of these bounds a message once it is unpacked, and again the memory for its values. */
#define MAX_QUESTION_SIZE ((gsize) 64 << 20)
#define MAX_ANSWER_SIZE ((gsize) 1 << 30)

typedef struct {
  gpointer data;
  GDestroyNotify free_data;
} Kept;

gboolean
hv_wire_is_reading (const HvWire *self)
{
  return self->out == NULL;
}

gboolean
hv_wire_has_read (const HvWire *self)
{
  return hv_wire_is_reading (self) && !self->in.overrun;
}

gboolean
hv_wire_require (HvWire *self, gboolean condition)
{
  self->in.overrun |= hv_wire_is_reading (self) && !condition;
  return !self->in.overrun;
}

void
hv_wire_fail (HvWire *self, GError *error)
{
  self->in.overrun = TRUE;
  if (self->error == NULL)
    self->error = error;
  else
    g_error_free (error);
}

gpointer
hv_wire_keep (HvWire *self, gpointer data, GDestroyNotify free_data)
{
  if (self->shelf == NULL || data == NULL)
    return data;
  if (self->kept == NULL)
    self->kept = g_array_new (FALSE, FALSE, sizeof (Kept));
  g_array_append_vals (self->kept, &(Kept){data, free_data}, 1);
  return data;
}

void
hv_wire_drop (HvWire *self, gpointer data, GDestroyNotify free_data)
{
  if (hv_wire_is_reading (self) && self->shelf == NULL && data != NULL)
    free_data (data);
}

/* --- Numbers --- */

/* Returns the number, or `value` itself in writing. */
static guint64
carry (HvWire *self, guint64 value)
{
  guint8 bytes[10];
  guint n = 0;

  if (hv_wire_is_reading (self))
    return hv_cursor_read_varint (&self->in);
  for (guint64 rest = value; n == 0 || rest > 0; rest >>= 7)
    bytes[n++] = (guint8) ((rest & 0x7f) | (rest > 0x7f ? 0x80 : 0));
  g_byte_array_append (self->out, bytes, n);
  return value;
}

void
hv_wire_below (HvWire *self, guint32 *value, guint64 limit)
{
  guint64 number = carry (self, hv_wire_is_reading (self) ? 0 : *value);

  if (hv_wire_is_reading (self))
    *value = hv_wire_require (self, number < limit && number <= G_MAXUINT32) ? (guint32) number : 0;
}

void
hv_wire_uint (HvWire *self, guint32 *value)
{
  hv_wire_below (self, value, G_MAXUINT64);
}

void
hv_wire_boolean (HvWire *self, gboolean *value)
{
  guint32 bit = !hv_wire_is_reading (self) && *value;

  hv_wire_below (self, &bit, 2);
  if (hv_wire_is_reading (self))
    *value = (gboolean) bit;
}

void
hv_wire_offset (HvWire *self, gint64 *value, gint64 base)
{
  guint64 offset = hv_wire_is_reading (self) ? 0 : (guint64) *value - (guint64) base;
  guint64 zigzag = carry (self, (offset << 1) ^ (0 - (offset >> 63)));

  if (hv_wire_is_reading (self))
    *value = (gint64) ((guint64) base + ((zigzag >> 1) ^ (0 - (zigzag & 1))));
}

void
hv_wire_int64 (HvWire *self, gint64 *value)
{
  hv_wire_offset (self, value, 0);
}

void
hv_wire_steps (HvWire *self, guint32 *values, gsize n, guint32 limit)
{
  gint64 before = 0;

  for (gsize i = 0; i < n; i++) {
    gint64 value = hv_wire_is_reading (self) ? 0 : values[i];

    hv_wire_offset (self, &value, before);
    if (hv_wire_is_reading (self))
      values[i] = hv_wire_require (self, value >= 0 && value < limit) ? (guint32) value : 0;
    before = value;
  }
}

void
hv_wire_int (HvWire *self, gint32 *value)
{
  gint64 wide = hv_wire_is_reading (self) ? 0 : *value;

  hv_wire_int64 (self, &wide);
  if (hv_wire_is_reading (self))
    *value = hv_wire_require (self, wide >= G_MININT32 && wide <= G_MAXINT32) ? (gint32) wide : 0;
}

void
hv_wire_double (HvWire *self, double *value)
{
  guint64 bits;

  if (hv_wire_is_reading (self)) {
    *value = hv_cursor_read_f64 (&self->in);
    return;
  }
  memcpy (&bits, value, sizeof bits);
  bits = GUINT64_TO_LE (bits);
  g_byte_array_append (self->out, (const guint8 *) &bits, sizeof bits);
}

void
hv_wire_between (HvWire *self, double *value, double min, double max)
{
  hv_wire_double (self, value);
  hv_wire_require (self, *value >= min && *value <= max);
}

guint
hv_wire_thinning (HvWire *self, gsize budget)
{
  guint32 less = MAX (self->thinning, 1) - 1;

  self->budget = budget;
  hv_wire_below (self, &less, G_MAXUINT16);
  return less + 1;
}

/* Whether `n` items can be in the rest of the message, and there is room for them. */
static gboolean
afford (HvWire *self, gsize n, gsize item_size)
{
  if (!hv_wire_require (self, n <= hv_cursor_get_remaining (&self->in) && n <= self->allowance / item_size))
    return FALSE;
  self->allowance -= n * item_size;
  return TRUE;
}

void
hv_wire_count (HvWire *self, guint32 *n, gsize item_size)
{
  hv_wire_uint (self, n);
  if (hv_wire_is_reading (self) && !afford (self, *n, item_size))
    *n = 0;
}

/* --- Text --- */

/* Returns the bytes: in reading they lie in the message. */
static const char *
carry_block (HvWire *self, const void *data, guint32 *size)
{
  hv_wire_count (self, size, 1);
  if (hv_wire_is_reading (self))
    return *size > 0 ? (const char *) hv_cursor_take (&self->in, *size) : "";
  g_byte_array_append (self->out, data, *size);
  return data;
}

/* In reading, returns a new string. */
static char *
carry_text (HvWire *self, const char *text)
{
  guint32 length = text != NULL ? (guint32) strlen (text) : 0;
  const char *data = carry_block (self, text, &length);

  return hv_wire_is_reading (self) ? g_utf8_make_valid (data, length) : NULL;
}

void
hv_wire_text (HvWire *self, char **text)
{
  if (hv_wire_is_reading (self))
    *text = hv_wire_keep (self, carry_text (self, NULL), g_free);
  else
    carry_text (self, *text);
}

void
hv_wire_text_or_null (HvWire *self, char **text)
{
  gboolean is_set = *text != NULL;

  hv_wire_boolean (self, &is_set);
  if (is_set)
    hv_wire_text (self, text);
  else if (hv_wire_is_reading (self))
    *text = NULL;
}

void
hv_wire_const_text (HvWire *self, const char **text)
{
  hv_wire_text_or_null (self, (char **) text);
}

void
hv_wire_string (HvWire *self, GString *string)
{
  g_autofree char *text = carry_text (self, string->str);

  if (text != NULL)
    g_string_assign (string, text);
}

void
hv_wire_strv (HvWire *self, GStrv *strings)
{
  guint32 n = *strings != NULL ? g_strv_length (*strings) : 0;

  hv_wire_count (self, &n, 4 * sizeof (char *));
  if (hv_wire_is_reading (self))
    *strings = hv_wire_keep (self, g_new0 (char *, (gsize) n + 1), g_free);
  for (guint32 i = 0; i < n; i++)
    hv_wire_text (self, &(*strings)[i]);
}

void
hv_wire_bytes (HvWire *self, GBytes **bytes)
{
  gsize size = 0;
  const void *data = *bytes != NULL ? g_bytes_get_data (*bytes, &size) : NULL;
  guint32 length = (guint32) size;

  data = carry_block (self, data, &length);
  if (hv_wire_is_reading (self))
    *bytes = hv_wire_keep (self, g_bytes_new (data, length), (GDestroyNotify) g_bytes_unref);
}

/* --- Arrays and structs --- */

void
hv_wire_array (HvWire *self, GArray **array, gsize item_size, HvWireFunc wire_item)
{
  guint32 n = *array != NULL ? (*array)->len : 0, first = 0;

  hv_wire_count (self, &n, item_size);
  if (hv_wire_is_reading (self)) {
    if (*array == NULL)
      *array =
          hv_wire_keep (self, g_array_new (FALSE, FALSE, (guint) item_size), (GDestroyNotify) g_array_unref);
    first = (*array)->len;
    g_array_set_size (*array, first + n);
    if (n > 0)
      memset ((*array)->data + first * item_size, 0, n * item_size);
  }
  for (guint32 i = first; i < first + n; i++)
    wire_item (self, (*array)->data + i * item_size);
}

gpointer
hv_wire_struct (HvWire *self, gpointer pointer, gsize size)
{
  gpointer target;

  if (hv_wire_is_reading (self)) {
    target = hv_wire_keep (self, g_malloc0 (MAX (size, 1)), g_free);
    memcpy (pointer, &target, sizeof target);
  }
  memcpy (&target, pointer, sizeof target);
  return target;
}

void
hv_wire_items (HvWire *self, gpointer items, guint32 *n, gsize item_size, HvWireFunc wire_item)
{
  hv_wire_count (self, n, item_size);

  guint8 *first = hv_wire_struct (self, items, *n * item_size);
  for (guint32 i = 0; i < *n; i++)
    wire_item (self, first + i * item_size);
}

void
hv_wire_doubles (HvWire *self, double **values, gsize n)
{
  if (hv_wire_is_reading (self) && !afford (self, n, sizeof **values))
    return;
  hv_wire_struct (self, values, n * sizeof **values);
  for (gsize i = 0; i < n; i++)
    hv_wire_double (self, &(*values)[i]);
}

/* --- Whole messages --- */

void
hv_wire_clear (HvWire *self)
{
  for (guint i = self->kept != NULL ? self->kept->len : 0; i-- > 0;)
    g_array_index (self->kept, Kept, i).free_data (g_array_index (self->kept, Kept, i).data);
  g_clear_pointer (&self->kept, g_array_unref);
  g_clear_pointer (&self->message, g_bytes_unref);
  g_clear_pointer (&self->db_key, g_bytes_unref);
  g_clear_error (&self->error);
}

GBytes *
hv_wire_write (HvWire *self, HvWireFunc func, gpointer call, GError **error)
{
  g_autoptr (GByteArray) plain = g_byte_array_new ();

  self->out = plain;
  if (func != NULL)
    func (self, call);
  self->out = NULL;
  if (self->error != NULL) {
    g_propagate_error (error, g_steal_pointer (&self->error));
    return NULL;
  }

  gsize room = ZSTD_compressBound (plain->len);
  g_autofree guint8 *packed = g_malloc (room);
  gsize size = ZSTD_compress (packed, room, plain->data, plain->len, COMPRESSION_LEVEL);
  if (ZSTD_isError (size) || size > MAX_PACKED_SIZE || plain->len > MAX_ANSWER_SIZE) {
    hv_fail (error, HV_ERROR_UNSUPPORTED, "this is too large to send: %u MB", plain->len >> 20);
    return NULL;
  }
  return g_bytes_new (packed, size);
}

static GBytes *
unpack (GBytes *packed, gsize limit)
{
  gsize packed_size;
  const void *data = g_bytes_get_data (packed, &packed_size);
  guint64 size = ZSTD_getFrameContentSize (data, packed_size);
  g_autofree guint8 *plain = size <= limit ? g_try_malloc (size + 1) : NULL;

  if (plain == NULL || ZSTD_decompress (plain, size, data, packed_size) != size)
    return NULL;
  return g_bytes_new_take (g_steal_pointer (&plain), size);
}

gboolean
hv_wire_read (HvWire *self, GBytes *packed, HvWireFunc func, gpointer call, GError **error)
{
  self->allowance = self->shelf != NULL ? MAX_QUESTION_SIZE : MAX_ANSWER_SIZE;
  self->message = unpack (packed, self->allowance);
  if (self->message != NULL) {
    self->in = hv_cursor_le (g_bytes_get_data (self->message, NULL), g_bytes_get_size (self->message));
    if (func != NULL)
      func (self, call);
    if (hv_wire_require (self, hv_cursor_get_remaining (&self->in) == 0))
      return TRUE;
  }
  if (self->error == NULL)
    return hv_fail (error, HV_ERROR_CORRUPT, "the %s is malformed",
                    self->shelf != NULL ? "request" : "remote hpcview's answer");
  g_propagate_error (error, g_steal_pointer (&self->error));
  return FALSE;
}
