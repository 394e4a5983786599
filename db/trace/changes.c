#include "db/trace/changes-private.h"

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
  sequence->path[0] = hv_unpacker_read_count (unpacker, n_paths - 1);
  sequence->n = hv_unpacker_read_count (unpacker, HV_CHUNK_SIZE);
  hv_unpacker_read_u32 (unpacker, sequence->path + 1, sequence->n);
  hv_unpacker_read_u32 (unpacker, sequence->kind + 1, sequence->n);
  sequence->n_surprises = hv_unpacker_read_count (unpacker, HV_CHUNK_SIZE);
  hv_unpacker_read_u32 (unpacker, sequence->gap, sequence->n_surprises);
  hv_unpacker_read_u32 (unpacker, sequence->surprise, sequence->n_surprises);

  for (guint symbol = 1; symbol <= sequence->n; symbol++) {
    sequence->path[symbol] = sequence->path[symbol - 1] + (guint32) hv_unzigzag (sequence->path[symbol]);
    if (sequence->path[symbol] >= n_paths || sequence->kind[symbol] >= HV_N_CHANGE_KINDS)
      return FALSE;
  }
  memset (sequence->follower, 0, (sequence->n + 1) * sizeof *sequence->follower);
  return TRUE;
}

static gboolean
replay_sequence (Sequence *sequence, HvChanges out)
{
  guint n_symbols = 0, n_surprises = 0, symbol = 0;
  guint64 surprise_at = sequence->n_surprises > 0 ? sequence->gap[0] : G_MAXUINT64;

  out.path[0] = sequence->path[0];
  out.kind[0] = HV_CHANGE_MOVE;
  for (guint i = 0; i < out.n; i++) {
    if (i == surprise_at) {
      guint32 surprise = sequence->surprise[n_surprises++];

      if (surprise == NEW_SYMBOL)
        surprise = ++n_symbols;
      if (surprise > sequence->n)
        return FALSE;
      sequence->follower[symbol] = surprise;
      surprise_at =
          n_surprises < sequence->n_surprises ? surprise_at + 1 + sequence->gap[n_surprises] : G_MAXUINT64;
    }
    symbol = sequence->follower[symbol];
    if (symbol == NEW_SYMBOL)
      return FALSE;
    out.path[i + 1] = sequence->path[symbol];
    out.kind[i + 1] = sequence->kind[symbol];
    sequence->classes[i] = get_class (sequence->kind[symbol], symbol);
  }
  return TRUE;
}

static gboolean
sum_steps (HvChanges out, const HvChunkInfo *info)
{
  gint64 time = out.time[0] = info->first;

  for (guint i = 1; i <= out.n; i++) {
    if ((guint64) out.time[i] > (guint64) (info->last - time))
      return FALSE;
    time = out.time[i] += time;
  }
  return time == info->last;
}

void
hv_changes_unpack (HvChanges *self, const HvChunkInfo *info, guint32 n_paths, HvDecoder *decoder)
{
  Sequence sequence;

  self->n = hv_unpacker_read_count (decoder->unpacker, HV_CHUNK_SIZE);
  if (self->n == info->count && unpack_sequence (&sequence, n_paths, decoder->unpacker) &&
      replay_sequence (&sequence, *self)) {
    hv_noise_unpack (decoder->noise, decoder->unpacker, self->time + 1, sequence.classes, self->n,
                     sequence.n + 1);
    if (sum_steps (*self, info))
      return;
  }
  self->n = 0;
  hv_decoder_set_damaged (decoder);
}
