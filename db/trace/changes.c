#include "db/trace/changes-private.h"

#include "base/clones.h"

/* Symbols count from 1. As a surprise, 0 means the next new one; as an expectation, it means none. */
#define NEW_SYMBOL 0

typedef struct {
  guint n;
  guint32 path[HV_CHUNK_SIZE + 1];
  guint32 kind[HV_CHUNK_SIZE + 1];
  guint16 follower[HV_CHUNK_SIZE + 1];

  guint n_surprises;
  guint32 gap[HV_CHUNK_SIZE]; /* the changes that came as expected before each */
  guint32 surprise[HV_CHUNK_SIZE];

  guint16 classes[HV_CHUNK_SIZE];
} Sequence;

struct _HvSymbols {
  Sequence sequence;
  gint64 steps[HV_CHUNK_SIZE];
  gsize slot[HV_CHUNK_SIZE + 1];
  guint16 *by_slot; /* a slot is a subject and a kind; all 0 between chunks */
  gsize n_slots;
};

HvSymbols *
hv_symbols_new (void)
{
  HvSymbols *self = g_new (HvSymbols, 1);

  self->by_slot = NULL;
  self->n_slots = 0;
  return self;
}

void
hv_symbols_free (HvSymbols *self)
{
  g_free (self->by_slot);
  g_free (self);
}

/* The time between samples does not depend on where they fall. */
static inline guint16
get_class (guint kind, guint symbol)
{
  return kind == HV_CHANGE_SAMPLE ? 0 : symbol;
}

static void
find_symbols (HvSymbols *self, const HvChanges *changes, const HvPath *subject)
{
  Sequence *sequence = &self->sequence;
  const HvChanges in = *changes;
  guint16 *by_slot = self->by_slot;
  guint n_symbols = 0, n_surprises = 0, previous = 0, gap = 0;

  sequence->follower[0] = NEW_SYMBOL;
  for (guint i = 1; i <= in.n; i++) {
    gsize slot = (gsize) subject[i] * HV_N_CHANGE_KINDS + in.kind[i];
    guint symbol = by_slot[slot];
    guint surprised;

    sequence->gap[n_surprises] = gap;
    sequence->surprise[n_surprises] = symbol;
    if (G_UNLIKELY (symbol == NEW_SYMBOL || sequence->path[symbol] != in.path[i])) {
      sequence->surprise[n_surprises] = NEW_SYMBOL;
      symbol = by_slot[slot] = ++n_symbols;
      self->slot[symbol] = slot;
      sequence->path[symbol] = in.path[i];
      sequence->kind[symbol] = in.kind[i];
      sequence->follower[symbol] = NEW_SYMBOL;
    }
    /* No branch: the processor would be as surprised as we are. */
    surprised = sequence->follower[previous] != symbol;
    n_surprises += surprised;
    gap = (gap + 1) & (surprised - 1);
    sequence->follower[previous] = symbol;
    previous = symbol;

    sequence->classes[i - 1] = get_class (in.kind[i], symbol);
    self->steps[i - 1] = in.time[i] - in.time[i - 1];
  }
  for (guint symbol = 1; symbol <= n_symbols; symbol++)
    by_slot[self->slot[symbol]] = NEW_SYMBOL;
  sequence->n = n_symbols;
  sequence->n_surprises = n_surprises;
}

static void
pack_sequence (Sequence *sequence, HvPacker *packer)
{
  /* Paths are numbered as they first occur too, so their steps are small. */
  for (guint symbol = sequence->n; symbol > 0; symbol--)
    sequence->path[symbol] =
        (guint32) hv_zigzag ((gint32) (sequence->path[symbol] - sequence->path[symbol - 1]));

  hv_packer_add_varint (packer, sequence->path[0]);
  hv_packer_add_varint (packer, sequence->n);
  hv_packer_add_u32 (packer, sequence->path + 1, sequence->n);
  hv_packer_add_u32 (packer, sequence->kind + 1, sequence->n);
  hv_packer_add_varint (packer, sequence->n_surprises);
  hv_packer_add_u32 (packer, sequence->gap, sequence->n_surprises);
  hv_packer_add_u32 (packer, sequence->surprise, sequence->n_surprises);
}

HvBlob
hv_changes_store (const HvChanges *self, const HvPath *subject, guint32 n_paths, HvSymbols *symbols,
                  HvEncoder *encoder)
{
  Sequence *sequence = &symbols->sequence;

  if (symbols->n_slots < (gsize) n_paths * HV_N_CHANGE_KINDS) {
    g_free (symbols->by_slot);
    symbols->n_slots = (gsize) n_paths * HV_N_CHANGE_KINDS * 2;
    symbols->by_slot = g_new0 (guint16, symbols->n_slots);
  }
  find_symbols (symbols, self, subject);
  sequence->path[0] = self->path[0];

  hv_packer_add_varint (encoder->packer, self->n);
  pack_sequence (sequence, encoder->packer);
  hv_noise_pack (encoder->noise, encoder->packer, symbols->steps, sequence->classes, self->n,
                 sequence->n + 1);
  return hv_packer_store (encoder->packer, encoder->store);
}

static gboolean
unpack_sequence (Sequence *sequence, guint32 n_paths, HvUnpacker *unpacker)
{
  gboolean ok = TRUE;

  sequence->path[0] = hv_unpacker_read_count (unpacker, n_paths - 1);
  sequence->kind[0] = HV_CHANGE_MOVE;
  sequence->n = hv_unpacker_read_count (unpacker, HV_CHUNK_SIZE);
  hv_unpacker_read_u32 (unpacker, sequence->path + 1, sequence->n);
  hv_unpacker_read_u32 (unpacker, sequence->kind + 1, sequence->n);
  sequence->n_surprises = hv_unpacker_read_count (unpacker, HV_CHUNK_SIZE);
  hv_unpacker_read_u32 (unpacker, sequence->gap, sequence->n_surprises);
  hv_unpacker_read_u32 (unpacker, sequence->surprise, sequence->n_surprises);

  for (guint symbol = 1, n = sequence->n, path = sequence->path[0]; symbol <= n; symbol++) {
    sequence->path[symbol] = path += (guint32) hv_unzigzag (sequence->path[symbol]);
    ok &= (path < n_paths) & (sequence->kind[symbol] < HV_N_CHANGE_KINDS);
  }
  memset (sequence->follower, 0, (sequence->n + 1) * sizeof *sequence->follower);
  return ok;
}

/* Gives each of `n` changes its symbol if that is a surprise, and otherwise 0. */
static gboolean
place_surprises (const Sequence *sequence, guint16 *symbols, guint n)
{
  guint64 place = 0;
  guint n_symbols = 0;

  memset (symbols, 0, n * sizeof *symbols);
  for (guint i = 0; i < sequence->n_surprises; i++, place++) {
    guint32 is_new = sequence->surprise[i] == NEW_SYMBOL;
    guint32 symbol = sequence->surprise[i] | ((n_symbols += is_new) & -is_new);

    place += sequence->gap[i];
    if (place >= n || symbol > sequence->n)
      return FALSE;
    symbols[place] = symbol;
  }
  return TRUE;
}

/* One pass, since each step waits for the one before, and the processor can follow them side by side. It ends
 * with the first change at or after `until`, and returns their number. */
HV_BIT_HEAVY static guint
replay (Sequence *sequence, HvNoiseReader *reader, HvChanges out, gint64 until)
{
  HvNoiseReader noise = *reader;
  guint64 time = (guint64) out.time[0];
  gsize i = 0, symbol = 0;

  while (i < out.n) {
    gsize surprise = sequence->classes[i++], expected = sequence->follower[symbol];

    symbol = sequence->follower[symbol] = surprise | (expected & -(gsize) (surprise == 0));
    out.path[i] = sequence->path[symbol];
    out.kind[i] = sequence->kind[symbol];

    guint64 step = hv_noise_reader_next (&noise, symbol), left = (guint64) until - time;
    out.time[i] = (gint64) (time += step);
    if (G_UNLIKELY (step >= left))
      break;
  }
  *reader = noise;
  return i;
}

void
hv_changes_unpack (HvChanges *self, const HvChunkInfo *info, guint32 n_paths, gint64 until,
                   HvDecoder *decoder)
{
  Sequence sequence;

  self->n = hv_unpacker_read_count (decoder->unpacker, HV_CHUNK_SIZE);
  if (self->n == info->count && unpack_sequence (&sequence, n_paths, decoder->unpacker) &&
      place_surprises (&sequence, sequence.classes, self->n)) {
    HvNoiseReader noise = hv_noise_begin (decoder->noise, decoder->unpacker, sequence.n + 1);

    self->time[0] = info->first;
    self->path[0] = sequence.path[0];
    self->kind[0] = HV_CHANGE_MOVE;
    until = CLAMP (until, info->first, info->last + 1);
    self->n = replay (&sequence, &noise, *self, until);

    gint64 end = self->time[self->n];
    if (hv_noise_reader_is_sound (&noise) && end >= MIN (until, info->last) && end <= info->last &&
        (self->n == info->count || end >= until))
      return;
  }
  self->n = 0;
  hv_decoder_set_damaged (decoder);
}

G_STATIC_ASSERT (HV_N_CHANGE_KINDS == 4);

/* Four changes at a time, by a table that has two bits of its index for each. */
gboolean
hv_changes_have_depths (const HvChanges *self, gint64 depth, const HvChunkInfo *info)
{
  gint8 sums[256], lows[256];
  gint64 lowest = depth;
  gsize i = 1;

  for (guint key = 0; key < G_N_ELEMENTS (sums); key++) {
    gint8 sum = 0, low = 0;

    for (guint shift = 0; shift < 8; shift += 2) {
      sum = (gint8) (sum + hv_change_get_depth_step ((guint8) key >> shift & 3));
      low = MIN (low, sum);
    }
    sums[key] = sum;
    lows[key] = low;
  }
  for (; i + 3 <= self->n; i += 4) {
    guint32 kinds;

    memcpy (&kinds, self->kind + i, sizeof kinds);

    guint key = GUINT32_FROM_LE (kinds) * 0x01041040U >> 24;
    lowest = MIN (lowest, depth + lows[key]);
    depth += sums[key];
  }
  for (; i <= self->n; i++) {
    depth += hv_change_get_depth_step (self->kind[i]);
    lowest = MIN (lowest, depth);
  }
  return depth == info->depth && lowest == info->lowest;
}
