#include "importers/cube/value-type.h"

#include "base/cursor.h"

#include <math.h>

#define MAX_COUNT 65536

static const struct {
  const char *names; /* each between bars */
  HvCubeType type;
} types[] = {
    {"|DOUBLE|FLOAT|", {HV_CUBE_DOUBLES, 8, 0, 1}},
    {"|MINDOUBLE|", {HV_CUBE_DOUBLES, 8, 0, 1, HV_AGGREGATE_MIN}},
    {"|MAXDOUBLE|", {HV_CUBE_DOUBLES, 8, 0, 1, HV_AGGREGATE_MAX}},
    {"|INT8|", {HV_CUBE_SIGNED, 1}},
    {"|UINT8|CHAR|", {HV_CUBE_UNSIGNED, 1}},
    {"|INT16|SHORT INT|SIGNED SHORT INT|", {HV_CUBE_SIGNED, 2}},
    {"|UINT16|UNSIGNED SHORT INT|", {HV_CUBE_UNSIGNED, 2}},
    {"|INT32|INT|SIGNED INT|", {HV_CUBE_SIGNED, 4}},
    {"|UINT32|UNSIGNED INT|", {HV_CUBE_UNSIGNED, 4}},
    /* No counter reaches 2^63, but a small negative difference of two readings wraps round to there. */
    {"|INT64|INTEGER|SIGNED INTEGER|UINT64|UNSIGNED INTEGER|", {HV_CUBE_SIGNED, 8}},
    /* A 32-bit count, then minimum, maximum, sum and sum of squares. Only the sum adds up. */
    {"|TAU_ATOMIC|", {HV_CUBE_DOUBLES, 36, 20, 1}},
    {"|RATE|", {HV_CUBE_RATE, 16, 0, 1}},
    {"|COMPLEX|", {HV_CUBE_COMPLEX, 16, 0, 1}},
};

static gboolean
parse_array (const char *dtype, const char *prefix, guint32 header_size, HvCubeType *type)
{
  if (!g_str_has_prefix (dtype, prefix))
    return FALSE;

  guint64 count = g_ascii_strtoull (dtype + strlen (prefix), NULL, 10);
  if (count == 0 || count > MAX_COUNT)
    return FALSE;
  *type = (HvCubeType){HV_CUBE_DOUBLES, header_size + 8 * (guint32) count, header_size, (guint32) count};
  return TRUE;
}

gboolean
hv_cube_type_parse (const char *dtype, HvCubeType *type)
{
  g_autofree char *name = g_ascii_strup (dtype != NULL ? dtype : "DOUBLE", -1);
  g_autofree char *key = g_strconcat ("|", name, "|", NULL);

  for (guint i = 0; i < G_N_ELEMENTS (types); i++) {
    if (strstr (types[i].names, key) != NULL) {
      *type = types[i].type;
      return TRUE;
    }
  }
  /* A histogram's bins follow its two bounds. */
  return parse_array (name, "NDOUBLES(", 0, type) || parse_array (name, "HISTOGRAM(", 16, type);
}

static double
read_integer (const HvCubeType *self, HvCursor *cursor)
{
  if (self->size == 8)
    return (double) (gint64) hv_cursor_read_u64 (cursor);

  gint64 value = self->size == 4   ? hv_cursor_read_u32 (cursor)
                 : self->size == 2 ? hv_cursor_read_u16 (cursor)
                                   : hv_cursor_read_u8 (cursor);
  gint64 range = (gint64) 1 << (8 * self->size);

  return (double) (self->encoding == HV_CUBE_SIGNED && value >= range / 2 ? value - range : value);
}

/* Nearly all the bytes of real reports take this path. */
static void
decode_native (const HvCubeType *self, const guint8 *bytes, gsize n, double *out)
{
  if (self->encoding == HV_CUBE_DOUBLES) {
    memcpy (out, bytes, n * sizeof *out);
    return;
  }
  for (gsize i = 0; i < n; i++) {
    gint64 value;

    memcpy (&value, bytes + i * sizeof value, sizeof value);
    out[i] = (double) value;
  }
}

static void
decode_any (const HvCubeType *self, guint part, gboolean big_endian, const guint8 *bytes, gsize n,
            double *out)
{
  HvCursor cursor = {.data = bytes, .size = n * self->size, .big_endian = big_endian};

  for (gsize i = 0; i < n; i++) {
    hv_cursor_seek (&cursor, i * self->size + self->offset + 8 * part);
    out[i] = self->encoding <= HV_CUBE_UNSIGNED ? read_integer (self, &cursor) : 0;
    for (guint32 k = 0; k < self->count; k++)
      out[i] += hv_cursor_read_f64 (&cursor);
  }
}

void
hv_cube_type_decode (const HvCubeType *self, guint part, gboolean big_endian, const guint8 *bytes, gsize n,
                     double *out)
{
  if (self->size == 8 && big_endian == (G_BYTE_ORDER == G_BIG_ENDIAN))
    decode_native (self, bytes, n, out);
  else
    decode_any (self, part, big_endian, bytes, n, out);
  /* Where Score-P leaves an unvisited cell 0, CubeLib's tools write the neutral value of a minimum or
   * maximum. */
  for (gsize i = 0; self->aggregation != HV_AGGREGATE_SUM && i < n; i++)
    out[i] = fabs (out[i]) == G_MAXDOUBLE ? 0 : out[i];
}
