#include "remote/wire-rough.h"

#include <math.h>
#include <string.h>

/* Of a double's 52 bits of mantissa, 13 are left. */
#define SHIFT 39

void
hv_wire_roughly (HvWire *self, double *value, gint64 *before)
{
  guint64 bits;

  memcpy (&bits, value, sizeof bits);
  if (fabs (*value) < G_MAXDOUBLE / 2)
    bits += (guint64) 1 << (SHIFT - 1);

  gint64 leading = (gint64) (bits >> SHIFT);
  hv_wire_offset (self, &leading, *before);
  *before = leading;
  bits = (guint64) leading << SHIFT;
  if (hv_wire_is_reading (self))
    memcpy (value, &bits, sizeof bits);
}

void
hv_wire_rough_values (HvWire *self, double *values, gsize n)
{
  gboolean reads = hv_wire_is_reading (self);
  double least = NAN;
  gint64 before = 0;

  for (gsize i = 0; !reads && i < n; i++)
    least = fmin (least, values[i]);
  hv_wire_double (self, &least);

  /* A distance from a negative least would leave a small value no digits. */
  double base = fmax (least, 0);
  for (gsize i = 0; i < n; i++) {
    double distance = reads ? 0 : values[i] - base;

    hv_wire_roughly (self, &distance, &before);
    if (reads)
      values[i] = isnan (distance) ? NAN : fmax (base + distance, least);
  }
}
