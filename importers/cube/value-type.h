/* The `dtype` of a metric: how one value is laid out, and which number stands for it. */
#pragma once

#include "db/model.h"

typedef enum {
  HV_CUBE_SIGNED,
  HV_CUBE_UNSIGNED,
  HV_CUBE_DOUBLES, /* the sum of `count` doubles from `offset` */
  HV_CUBE_RATE,    /* a pair: amount and duration */
  HV_CUBE_COMPLEX, /* a pair: real and imaginary */
} HvCubeEncoding;

typedef struct {
  HvCubeEncoding encoding;
  guint32 size;
  guint32 offset;
  guint32 count;
  HvAggregation aggregation;
} HvCubeType;

/* FALSE for a type that is unknown or holds no number. */
gboolean hv_cube_type_parse (const char *dtype, HvCubeType *type);
/* `part` chooses from a pair, and is otherwise 0. */
void hv_cube_type_decode (const HvCubeType *self, guint part, gboolean big_endian, const guint8 *bytes,
                          gsize n, double *out);

static inline gboolean
hv_cube_type_is_pair (const HvCubeType *self)
{
  return self->encoding == HV_CUBE_RATE || self->encoding == HV_CUBE_COMPLEX;
}
