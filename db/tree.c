/* A stored tree is one chunk: the number of contexts, their kinds as bytes, then the columns depth, function,
 * file, line and label. Parents and subtree ends follow from the depths. */
#include "db/tree.h"

#include "db/store/codec.h"

/* A context takes 29 bytes of memory, and none in a chunk whose columns are all alike. */
#define FREE_CONTEXTS (1 << 24)
#define MAX_CONTEXTS_PER_BYTE 64

HvTree *
hv_tree_new (guint32 n)
{
  HvTree *self = g_new (HvTree, 1);

  *self = (HvTree){
      .n = n,
      .parent = g_new (HvContextId, n),
      .end = g_new (HvContextId, n),
      .depth = g_new (guint32, n),
      .kind = g_new (guint8, n),
      .function = g_new (HvFunctionId, n),
      .file = g_new (HvStringId, n),
      .line = g_new (guint32, n),
      .label = g_new (HvStringId, n),
  };
  return self;
}

void
hv_tree_free (HvTree *self)
{
  g_free (self->parent);
  g_free (self->end);
  g_free (self->depth);
  g_free (self->kind);
  g_free (self->function);
  g_free (self->file);
  g_free (self->line);
  g_free (self->label);
  g_free (self);
}

HvBlob
hv_tree_store (const HvTree *self, HvStore *store)
{
  g_autoptr (HvPacker) packer = hv_packer_new ();

  hv_packer_add_varint (packer, self->n);
  memcpy (hv_packer_reserve (packer, self->n), self->kind, self->n);
  hv_packer_add_u32 (packer, self->depth, self->n);
  hv_packer_add_u32 (packer, self->function, self->n);
  hv_packer_add_u32 (packer, self->file, self->n);
  hv_packer_add_u32 (packer, self->line, self->n);
  hv_packer_add_u32 (packer, self->label, self->n);
  return hv_packer_store (packer, store);
}

static gboolean
link_contexts (HvTree *self)
{
  if (self->n == 0 || self->depth[HV_ROOT] != 0 || self->kind[HV_ROOT] != HV_CONTEXT_ROOT)
    return FALSE;

  self->parent[HV_ROOT] = HV_NONE;
  for (HvContextId c = 1; c < self->n; c++) {
    HvContextId above = c - 1;

    if (self->depth[c] == 0 || self->depth[c] > self->depth[above] + 1 || self->kind[c] == HV_CONTEXT_ROOT)
      return FALSE;
    for (; self->depth[above] >= self->depth[c]; above = self->parent[above])
      self->end[above] = c;
    self->parent[c] = above;
    if (!hv_context_kind_is_frame (self->kind[c]) &&
        (above == HV_ROOT || self->function[c] != self->function[above]))
      return FALSE;
  }
  for (HvContextId open = self->n - 1; open != HV_NONE; open = self->parent[open])
    self->end[open] = self->n;
  return TRUE;
}

static gboolean
ids_are_known (const HvTree *self, guint32 n_functions, guint32 n_strings)
{
  gboolean known = TRUE;

  for (HvContextId c = 0; c < self->n; c++)
    known &= (self->kind[c] < HV_N_CONTEXT_KINDS) & (self->function[c] < n_functions) &
             (self->file[c] < n_strings) & (self->label[c] < n_strings);
  return known;
}

HvTree *
hv_tree_load (HvStore *store, HvBlob blob, guint32 n_functions, guint32 n_strings, GError **error)
{
  g_autoptr (HvUnpacker) unpacker = hv_unpacker_new ();

  if (!hv_unpacker_load (unpacker, store, blob, error))
    return NULL;

  HvCursor *cursor = hv_unpacker_get_cursor (unpacker);
  guint32 n = (guint32) hv_unpacker_read_count (unpacker, hv_cursor_get_remaining (cursor));
  if (n > FREE_CONTEXTS + MAX_CONTEXTS_PER_BYTE * blob.size) {
    hv_store_fail_damaged (store, "it declares more contexts than the limit for its size", error);
    return NULL;
  }

  g_autoptr (HvTree) self = hv_tree_new (n);

  if (n > 0)
    hv_cursor_copy (cursor, self->kind, n);
  hv_unpacker_read_u32 (unpacker, self->depth, n);
  hv_unpacker_read_u32 (unpacker, self->function, n);
  hv_unpacker_read_u32 (unpacker, self->file, n);
  hv_unpacker_read_u32 (unpacker, self->line, n);
  hv_unpacker_read_u32 (unpacker, self->label, n);
  if (!hv_unpacker_check (unpacker, error))
    return NULL;
  if (!ids_are_known (self, n_functions, n_strings) || !link_contexts (self)) {
    hv_store_fail_damaged (store, "the contexts do not form a tree", error);
    return NULL;
  }
  return g_steal_pointer (&self);
}
