#include "db/store/stash.h"

#include <string.h>

#define MIN_BLOCKS 16
#define MAX_BLOCK_SIZE ((gsize) 256 << 10)

typedef struct {
  guint8 *memory; /* NULL once it is spilled, or all given back */
  guint64 spilled_at;
  gsize n_given_back;
} Block;

struct _HvStash {
  HvSpill *spill;
  gsize block_size;
  GMutex lock;
  guint64 size;
  GArray *blocks;
  guint oldest;           /* those before it have left memory, or are being spilled */
  gsize n_held, max_held; /* of the others, in memory */
  GPtrArray *spare;       /* memory for blocks */
};

HvStash *
hv_stash_new (HvSpill *spill, gsize max_memory)
{
  HvStash *self = g_new0 (HvStash, 1);

  self->spill = spill;
  self->block_size = CLAMP (max_memory / MIN_BLOCKS, 1, MAX_BLOCK_SIZE);
  self->blocks = g_array_new (FALSE, FALSE, sizeof (Block));
  self->max_held = MAX (max_memory / self->block_size, 1);
  self->spare = g_ptr_array_new_with_free_func (g_free);
  g_mutex_init (&self->lock);
  return self;
}

static Block *
get_block (const HvStash *self, guint64 i)
{
  return &g_array_index (self->blocks, Block, i);
}

void
hv_stash_free (HvStash *self)
{
  for (guint i = self->oldest; i < self->blocks->len; i++)
    g_free (get_block (self, i)->memory);
  g_array_unref (self->blocks);
  g_ptr_array_unref (self->spare);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static void
add_block (HvStash *self)
{
  Block block = {self->spare->len > 0 ? g_ptr_array_steal_index_fast (self->spare, self->spare->len - 1)
                                      : g_malloc (self->block_size)};

  g_array_append_val (self->blocks, block);
  self->n_held++;
}

/* How much of `size` bytes lies in the block of the first. */
static gsize
get_part (const HvStash *self, guint64 offset, gsize size)
{
  return MIN (size, self->block_size - offset % self->block_size);
}

static guint64
append_to_memory (HvStash *self, const void *data, gsize size)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  for (gsize done = 0, part; done < size; done += part, self->size += part) {
    if (self->size % self->block_size == 0)
      add_block (self);
    part = get_part (self, self->size, size - done);
    memcpy (get_block (self, self->blocks->len - 1)->memory + self->size % self->block_size,
            (const guint8 *) data + done, part);
  }
  return self->size - size;
}

/* Spills the oldest block if too many are held, and says whether it did. Other threads go on meanwhile. */
static gboolean
spill_oldest (HvStash *self)
{
  g_mutex_lock (&self->lock);
  if (self->n_held <= self->max_held) {
    g_mutex_unlock (&self->lock);
    return FALSE;
  }
  while (get_block (self, self->oldest)->memory == NULL)
    self->oldest++;

  guint i = self->oldest++;
  guint8 *memory = get_block (self, i)->memory;
  self->n_held--;
  g_mutex_unlock (&self->lock);

  guint64 offset = hv_spill_append (self->spill, memory, self->block_size);
  g_mutex_lock (&self->lock);
  *get_block (self, i) = (Block){.spilled_at = offset};
  g_ptr_array_add (self->spare, memory);
  g_mutex_unlock (&self->lock);
  return TRUE;
}

guint64
hv_stash_append (HvStash *self, const void *data, gsize size)
{
  guint64 offset = append_to_memory (self, data, size);

  while (spill_oldest (self))
    continue;
  return offset;
}

static gboolean
read_part (HvStash *self, guint64 offset, guint8 *out, gsize size, GError **error)
{
  g_mutex_lock (&self->lock);

  Block block = *get_block (self, offset / self->block_size);
  if (block.memory != NULL)
    memcpy (out, block.memory + offset % self->block_size, size);
  g_mutex_unlock (&self->lock);
  return block.memory != NULL ||
         hv_spill_read (self->spill, block.spilled_at + offset % self->block_size, out, size, error);
}

gboolean
hv_stash_read (HvStash *self, guint64 offset, void *out, gsize size, GError **error)
{
  for (gsize done = 0, part; done < size; done += part) {
    part = get_part (self, offset + done, size - done);
    if (!read_part (self, offset + done, (guint8 *) out + done, part, error))
      return FALSE;
  }
  return TRUE;
}

void
hv_stash_give_back (HvStash *self, guint64 offset, gsize size)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  for (gsize done = 0, part; done < size; done += part) {
    guint64 i = (offset + done) / self->block_size;
    Block *block = get_block (self, i);

    part = get_part (self, offset + done, size - done);
    block->n_given_back += part;
    if (block->n_given_back == self->block_size && i >= self->oldest) {
      g_ptr_array_add (self->spare, g_steal_pointer (&block->memory));
      self->n_held--;
    }
  }
}
