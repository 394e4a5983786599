/* A chunk is: varint size of the packed part, varint size of its zstd frame (0: it is stored as it is), the
 * frame, the noise.
 *
 * A column of numbers is, in the packed part: the number of planes, a byte with one bit for each plane that
 * is noise, and the other planes. */
#include "db/store/codec.h"

#include "base/clones.h"

#include <math.h>
#include <zstd.h>

#define MAX_PACKED G_MAXINT32
#define MAX_VARINT 10
/* Beyond this size, a frame may expand by the factor at most. */
#define FREE_SIZE ((guint64) 256 << 20)
#define MAX_EXPANSION 1000
/* Planes are split and joined in runs that stay in the processor's first cache. */
#define RUN 1024

typedef struct {
  guint8 *data;
  gsize size;
  gsize capacity;
} Buffer;

struct _HvPacker {
  Buffer packed;
  Buffer noise;
  Buffer chunk;
  ZSTD_CCtx *zstd;
  gboolean is_quick;
};

struct _HvUnpacker {
  HvStore *store;
  GByteArray *chunk;
  Buffer expanded;
  HvCursor packed;
  HvCursor noise;
  ZSTD_DCtx *zstd;
};

/* The numbers of a column, wherever they come from or go to. */
typedef enum {
  FORM_U32,
  FORM_BITS,   /* guint64, or the bits of doubles */
  FORM_WHOLE,  /* doubles that are whole and not negative */
  FORM_SIGNED, /* doubles that are whole */
} Form;

static guint8 *
buffer_extend (Buffer *self, gsize size)
{
  if (self->data == NULL || size > self->capacity - self->size) {
    self->capacity = MAX (MAX (self->size + size, 2 * self->capacity), 256);
    self->data = g_realloc (self->data, self->capacity);
  }
  self->size += size;
  return self->data + self->size - size;
}

static void
buffer_add_varint (Buffer *self, guint64 value)
{
  guint8 *out = buffer_extend (self, MAX_VARINT);

  for (; value >= 0x80; value >>= 7)
    *out++ = (guint8) (value | 0x80);
  *out++ = (guint8) value;
  self->size = (gsize) (out - self->data);
}

static void
buffer_add (Buffer *self, const guint8 *data, gsize size)
{
  if (size > 0)
    memcpy (buffer_extend (self, size), data, size);
}

HvPacker *
hv_packer_new (void)
{
  return g_new0 (HvPacker, 1);
}

void
hv_packer_free (HvPacker *self)
{
  ZSTD_freeCCtx (self->zstd);
  g_free (self->packed.data);
  g_free (self->noise.data);
  g_free (self->chunk.data);
  g_free (self);
}

void
hv_packer_make_quick (HvPacker *self)
{
  self->is_quick = TRUE;
}

void
hv_packer_add_varint (HvPacker *self, guint64 value)
{
  buffer_add_varint (&self->packed, value);
}

guint8 *
hv_packer_reserve (HvPacker *self, gsize size)
{
  return buffer_extend (&self->packed, size);
}

guint8 *
hv_packer_reserve_noise (HvPacker *self, gsize size)
{
  return buffer_extend (&self->noise, size);
}

static void
load_run (const void *values, Form form, gsize first, gsize n, guint64 *run)
{
  const guint32 *small = values;
  const double *doubles = values;

  if (form == FORM_BITS)
    memcpy (run, (const guint8 *) values + first * sizeof *run, n * sizeof *run);
  else if (form == FORM_U32)
    for (gsize i = 0; i < n; i++)
      run[i] = small[first + i];
  else if (form == FORM_WHOLE)
    for (gsize i = 0; i < n; i++)
      run[i] = (guint64) (gint64) doubles[first + i];
  else
    for (gsize i = 0; i < n; i++)
      run[i] = hv_zigzag ((gint64) doubles[first + i]);
}

static guint
count_planes (const void *values, Form form, gsize n)
{
  guint64 run[RUN];
  guint64 bits = 0;
  guint n_planes = 0;

  for (gsize first = 0; first < n; first += RUN) {
    gsize length = MIN (RUN, n - first);

    load_run (values, form, first, length, run);
    for (gsize i = 0; i < length; i++)
      bits |= run[i];
  }
  for (; bits != 0; bits >>= 8)
    n_planes++;
  return n_planes;
}

/* Among 256 random bytes about 162 differ. Fewer mean a skewed spread, and many more mean counting: zstd
 * gains on both. */
static guint8
find_noisy_planes (const void *values, Form form, gsize n, guint n_planes)
{
  guint64 sample[256];
  guint8 noisy = 0;

  if (n < G_N_ELEMENTS (sample))
    return 0;
  load_run (values, form, (n - G_N_ELEMENTS (sample)) / 2, G_N_ELEMENTS (sample), sample);
  for (guint plane = 0; plane < n_planes; plane++) {
    guint8 seen[256] = {0};
    guint distinct = 0;

    for (gsize i = 0; i < G_N_ELEMENTS (sample); i++)
      seen[(guint8) (sample[i] >> 8 * plane)] = 1;
    for (gsize i = 0; i < G_N_ELEMENTS (seen); i++)
      distinct += seen[i];
    if (distinct >= 148 && distinct <= 178)
      noisy |= 1U << plane;
  }
  return noisy;
}

static void
add_column (HvPacker *self, const void *values, Form form, gsize n)
{
  guint n_planes = count_planes (values, form, n);
  /* Without Huffman codes, noise costs zstd less than looking for it does. */
  guint8 noisy = self->is_quick ? 0 : find_noisy_planes (values, form, n, n_planes);
  guint n_noisy = (guint) __builtin_popcount (noisy);
  guint8 *noise = buffer_extend (&self->noise, n_noisy * n);
  guint8 *packed = buffer_extend (&self->packed, 2 + (n_planes - n_noisy) * n);
  guint8 *planes[8];
  guint64 run[RUN];

  *packed++ = (guint8) n_planes;
  *packed++ = noisy;
  for (guint plane = 0; plane < n_planes; plane++) {
    guint8 **part = noisy >> plane & 1 ? &noise : &packed;

    planes[plane] = *part;
    *part += n;
  }
  for (gsize first = 0; first < n; first += RUN) {
    gsize length = MIN (RUN, n - first);

    load_run (values, form, first, length, run);
    for (guint plane = 0; plane < n_planes; plane++) {
      guint8 *restrict out = planes[plane] + first;

      for (gsize i = 0; i < length; i++)
        out[i] = (guint8) (run[i] >> 8 * plane);
    }
  }
}

HV_BIT_HEAVY void
hv_packer_add_u64 (HvPacker *self, const guint64 *values, gsize n)
{
  add_column (self, values, FORM_BITS, n);
}

HV_BIT_HEAVY void
hv_packer_add_u32 (HvPacker *self, const guint32 *values, gsize n)
{
  add_column (self, values, FORM_U32, n);
}

void
hv_packer_add_doubles (HvPacker *self, const double *values, gsize n)
{
  Form form = FORM_WHOLE;

  for (gsize i = 0; i < n && form != FORM_BITS; i++) {
    if (!(fabs (values[i]) < 0x1p62) || values[i] != (double) (gint64) values[i])
      form = FORM_BITS;
    else if (values[i] < 0)
      form = FORM_SIGNED;
  }
  hv_packer_add_varint (self, form);
  add_column (self, values, form, n);
}

/* The size of the frame that it leaves behind the packed part, or 0 when compression does not pay. */
static gsize
compress_packed (HvPacker *self)
{
  gsize size = self->packed.size;

  if (size < 64)
    return 0;
  if (self->zstd == NULL)
    self->zstd = ZSTD_createCCtx ();

  guint8 *frame = buffer_extend (&self->packed, size);
  gsize frame_size =
      ZSTD_compressCCtx (self->zstd, frame, size, self->packed.data, size, self->is_quick ? -1 : 1);

  self->packed.size = size;
  return ZSTD_isError (frame_size) ? 0 : frame_size;
}

HvBlob
hv_packer_store (HvPacker *self, HvStore *store)
{
  gsize frame_size = compress_packed (self);

  self->chunk.size = 0;
  buffer_add_varint (&self->chunk, self->packed.size);
  buffer_add_varint (&self->chunk, frame_size);
  if (frame_size > 0)
    buffer_add (&self->chunk, self->packed.data + self->packed.size, frame_size);
  else
    buffer_add (&self->chunk, self->packed.data, self->packed.size);
  buffer_add (&self->chunk, self->noise.data, self->noise.size);
  self->packed.size = self->noise.size = 0;
  return hv_store_append (store, self->chunk.data, self->chunk.size);
}

HvUnpacker *
hv_unpacker_new (void)
{
  HvUnpacker *self = g_new0 (HvUnpacker, 1);

  self->chunk = g_byte_array_new ();
  return self;
}

void
hv_unpacker_free (HvUnpacker *self)
{
  ZSTD_freeDCtx (self->zstd);
  g_byte_array_unref (self->chunk);
  g_free (self->expanded.data);
  g_free (self);
}

static const guint8 *
expand_frame (HvUnpacker *self, const guint8 *frame, gsize frame_size, guint64 size)
{
  if (size > MAX_PACKED || ZSTD_getFrameContentSize (frame, frame_size) != size)
    return NULL;
  if (self->zstd == NULL)
    self->zstd = ZSTD_createDCtx ();
  self->expanded.size = 0;

  guint8 *out = buffer_extend (&self->expanded, size);
  return ZSTD_decompressDCtx (self->zstd, out, size, frame, frame_size) == size ? out : NULL;
}

gboolean
hv_unpacker_load (HvUnpacker *self, HvStore *store, HvBlob blob, GError **error)
{
  self->store = store;
  self->packed = self->noise = (HvCursor){.overrun = TRUE};
  if (!hv_store_read (store, blob, self->chunk, error))
    return FALSE;

  HvCursor chunk = hv_cursor_le (self->chunk->data, self->chunk->len);
  guint64 size = hv_cursor_read_varint (&chunk);
  guint64 frame_size = hv_cursor_read_varint (&chunk);
  const guint8 *packed = hv_cursor_take (&chunk, frame_size > 0 ? frame_size : size);

  if (packed != NULL && frame_size > 0 && size > FREE_SIZE + MAX_EXPANSION * frame_size)
    return hv_store_fail_damaged (store, "a chunk expands past the limit for its size", error);
  if (packed != NULL && frame_size > 0)
    packed = expand_frame (self, packed, frame_size, size);
  if (packed == NULL)
    return hv_store_fail_damaged (store, "a chunk does not expand", error);
  self->packed = hv_cursor_le (packed, size);
  self->noise = hv_cursor_le (chunk.data + chunk.pos, hv_cursor_get_remaining (&chunk));
  return TRUE;
}

gboolean
hv_unpacker_check (HvUnpacker *self, GError **error)
{
  return (!self->packed.overrun && !self->noise.overrun) ||
         hv_store_fail_damaged (self->store, "a chunk does not hold what it should", error);
}

guint64
hv_unpacker_read_varint (HvUnpacker *self)
{
  return hv_cursor_read_varint (&self->packed);
}

gsize
hv_unpacker_read_count (HvUnpacker *self, gsize limit)
{
  guint64 count = hv_cursor_read_varint (&self->packed);

  self->packed.overrun |= count > limit;
  return self->packed.overrun ? 0 : count;
}

HvCursor *
hv_unpacker_get_cursor (HvUnpacker *self)
{
  return &self->packed;
}

HvCursor *
hv_unpacker_get_noise (HvUnpacker *self)
{
  return &self->noise;
}

static void
save_run (double *values, Form form, gsize n, const guint64 *run)
{
  if (form == FORM_WHOLE)
    for (gsize i = 0; i < n; i++)
      values[i] = (double) (gint64) run[i];
  else
    for (gsize i = 0; i < n; i++)
      values[i] = (double) hv_unzigzag (run[i]);
}

/* Most columns have no more than two planes, and the processor joins narrow numbers many at a time. */
static void
join_low_planes (guint32 *restrict out, const guint8 *const *planes, gsize n_planes, gsize first, gsize n)
{
  if (n_planes == 0) {
    memset (out, 0, n * sizeof *out);
    return;
  }

  const guint8 *restrict low = planes[0] + first, *restrict high = planes[n_planes > 1] + first;
  guint8 mask = n_planes > 1 ? G_MAXUINT8 : 0;

  for (gsize i = 0; i < n; i++)
    out[i] = (guint16) (low[i] | (high[i] & mask) << 8);
  for (gsize plane = 2; plane < MIN (n_planes, sizeof *out); plane++) {
    const guint8 *restrict bytes = planes[plane] + first;

    for (gsize i = 0; i < n; i++)
      out[i] |= (guint32) bytes[i] << 8 * plane;
  }
}

static void
join_planes (guint64 *restrict out, const guint8 *const *planes, gsize n_planes, gsize first, gsize n)
{
  guint32 half[RUN];

  join_low_planes (half, planes, n_planes, first, n);
  for (gsize i = 0; i < n; i++)
    out[i] = half[i];
  if (n_planes <= sizeof *half)
    return;
  join_low_planes (half, planes + sizeof *half, n_planes - sizeof *half, first, n);
  for (gsize i = 0; i < n; i++)
    out[i] |= (guint64) half[i] << 32;
}

static void
read_column (HvUnpacker *self, void *values, Form form, gsize n)
{
  gsize n_planes = hv_unpacker_read_count (self, 8);
  guint8 noisy = hv_cursor_read_u8 (&self->packed);
  const guint8 *planes[8];
  guint64 run[RUN];

  for (gsize plane = 0; plane < n_planes; plane++)
    planes[plane] = hv_cursor_take (noisy >> plane & 1 ? &self->noise : &self->packed, n);
  if (self->packed.overrun || self->noise.overrun)
    n_planes = 0;

  for (gsize first = 0; first < n; first += RUN) {
    gsize length = MIN (RUN, n - first);

    if (form == FORM_U32) {
      join_low_planes ((guint32 *) values + first, planes, n_planes, first, length);
      continue;
    }
    join_planes (run, planes, n_planes, first, length);
    if (form == FORM_BITS)
      memcpy ((guint8 *) values + first * sizeof *run, run, length * sizeof *run);
    else
      save_run ((double *) values + first, form, length, run);
  }
}

void
hv_unpacker_read_u64 (HvUnpacker *self, guint64 *values, gsize n)
{
  read_column (self, values, FORM_BITS, n);
}

void
hv_unpacker_read_u32 (HvUnpacker *self, guint32 *values, gsize n)
{
  read_column (self, values, FORM_U32, n);
}

void
hv_unpacker_read_doubles (HvUnpacker *self, double *values, gsize n)
{
  Form form = (Form) hv_unpacker_read_count (self, FORM_SIGNED);

  self->packed.overrun |= form == FORM_U32;
  read_column (self, values, form == FORM_U32 ? FORM_BITS : form, n);
}
