/* Stretches of chains are compared by polynomial hashes modulo 2^61 - 1. That of a stretch follows from those
 * of the whole chains at its two ends. */
#include "db/outline/chains.h"

#define PRIME ((G_GUINT64_CONSTANT (1) << 61) - 1)
#define BASE G_GUINT64_CONSTANT (0x13c6ef372fe94f82)

__extension__ typedef unsigned __int128 Product;

struct _HvChains {
  /* For each frame: */
  guint32 *lengths;
  guint64 *calls; /* the hash of its callers and call sites */
  guint64 *kinds;

  /* For each length: */
  guint32 *starts; /* of its frames in `frames`, where they ascend */
  guint64 *powers; /* what so many steps multiply a hash by */
  HvContextId *frames;
};

static guint64
multiply_add (guint64 a, guint64 b, guint64 c)
{
  Product product = (Product) a * b;

  return (((guint64) product & PRIME) + (guint64) (product >> 61) + c) % PRIME;
}

static void
sort_by_length (HvChains *self, const HvTree *tree, guint32 n_lengths)
{
  self->starts = g_new0 (guint32, (gsize) n_lengths + 1);
  self->frames = g_new (HvContextId, tree->n);
  for (HvContextId c = 1; c < tree->n; c++)
    if (hv_context_kind_is_frame (tree->kind[c]))
      self->starts[self->lengths[c]]++;
  for (guint32 length = 0; length < n_lengths; length++)
    self->starts[length + 1] += self->starts[length];
  for (HvContextId c = tree->n - 1; c > HV_ROOT; c--)
    if (hv_context_kind_is_frame (tree->kind[c]))
      self->frames[--self->starts[self->lengths[c]]] = c;
}

HvChains *
hv_chains_new (const HvTree *tree, const HvContextId *hosts, gboolean by_call_site)
{
  HvChains *self = g_new0 (HvChains, 1);
  guint64 step = multiply_add (multiply_add (BASE, BASE, 0), BASE, 0);
  guint32 n_lengths = 1;

  self->lengths = g_new0 (guint32, tree->n);
  self->calls = g_new0 (guint64, tree->n);
  self->kinds = g_new0 (guint64, tree->n);
  for (HvContextId c = 1; c < tree->n; c++) {
    HvContextId host = hosts[c];

    if (host == HV_ROOT || !hv_context_kind_is_frame (tree->kind[c]))
      continue;

    guint64 hash = multiply_add (self->calls[host], BASE, tree->function[host]);
    hash = multiply_add (hash, BASE, by_call_site ? tree->file[c] : 0);
    self->calls[c] = multiply_add (hash, BASE, by_call_site ? tree->line[c] : 0);
    self->kinds[c] = multiply_add (self->kinds[host], step, tree->kind[host] == HV_CONTEXT_FUNCTION);
    self->lengths[c] = self->lengths[host] + 1;
    n_lengths = MAX (n_lengths, self->lengths[c] + 1);
  }

  self->powers = g_new (guint64, n_lengths);
  self->powers[0] = 1;
  for (guint32 length = 1; length < n_lengths; length++)
    self->powers[length] = multiply_add (self->powers[length - 1], step, 0);
  sort_by_length (self, tree, n_lengths);
  return self;
}

void
hv_chains_free (HvChains *self)
{
  g_free (self->lengths);
  g_free (self->calls);
  g_free (self->kinds);
  g_free (self->starts);
  g_free (self->powers);
  g_free (self->frames);
  g_free (self);
}

guint32
hv_chains_get_length (const HvChains *self, HvContextId frame)
{
  return self->lengths[frame];
}

/* In preorder, the ancestor at some depth is the last context of that depth that is not after the frame. */
HvContextId
hv_chains_follow (const HvChains *self, HvContextId frame, guint32 steps)
{
  guint32 length = self->lengths[frame] - steps;
  guint32 low = self->starts[length], high = self->starts[length + 1];

  while (high - low > 1) {
    guint32 middle = low + (high - low) / 2;

    if (self->frames[middle] <= frame)
      low = middle;
    else
      high = middle;
  }
  return self->frames[low];
}

static guint64
hash_steps (const HvChains *self, const guint64 *hashes, HvContextId frame, guint32 steps)
{
  return multiply_add (hashes[hv_chains_follow (self, frame, steps)], PRIME - self->powers[steps],
                       hashes[frame]);
}

guint32
hv_chains_count_shared (const HvChains *self, HvContextId a, HvContextId b)
{
  guint32 low = 0, high = MIN (self->lengths[a], self->lengths[b]);

  while (low < high) {
    guint32 steps = high - (high - low) / 2;

    if (hash_steps (self, self->calls, a, steps) == hash_steps (self, self->calls, b, steps))
      low = steps;
    else
      high = steps - 1;
  }
  return low;
}

gboolean
hv_chains_match_kinds (const HvChains *self, HvContextId a, HvContextId b, guint32 steps)
{
  return hash_steps (self, self->kinds, a, steps) == hash_steps (self, self->kinds, b, steps);
}
