/* Numbers of an answer that would otherwise be too large. */
#pragma once

#include "remote/wire.h"

/* About four digits, as a step from the value before; `before` starts as 0. */
void hv_wire_roughly (HvWire *self, double *value, gint64 *before);
/* Into an array that exists. Each keeps four digits both of itself and of its distance from the least, so
 * that values which are almost equal keep their spread. None arrives below the least. */
void hv_wire_rough_values (HvWire *self, double *values, gsize n);
