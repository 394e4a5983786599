#include "db/tree.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  HvContextSpec spec;
  guint64 order;
} Context;

/* Open addressing: GHashTable would need an allocation for each of millions of keys. */
typedef struct {
  guint32 hash;
  HvContextId id; /* the root is never in the table, so 0 is a free slot */
} Slot;

struct _HvTreeBuilder {
  GArray *contexts;
  Slot *slots;
  gsize n_slots; /* a power of two */
  gsize n_used;
};

HvTreeBuilder *
hv_tree_builder_new (void)
{
  HvTreeBuilder *self = g_new0 (HvTreeBuilder, 1);
  Context root = {.spec = {.parent = HV_NONE, .kind = HV_CONTEXT_ROOT}};

  self->contexts = g_array_new (FALSE, FALSE, sizeof (Context));
  g_array_append_val (self->contexts, root);
  self->n_slots = 256;
  self->slots = g_new0 (Slot, self->n_slots);
  return self;
}

void
hv_tree_builder_free (HvTreeBuilder *self)
{
  g_array_unref (self->contexts);
  g_free (self->slots);
  g_free (self);
}

static Context *
get_context (HvTreeBuilder *self, HvContextId id)
{
  return &g_array_index (self->contexts, Context, id);
}

HvFunctionId
hv_tree_builder_get_function (HvTreeBuilder *self, HvContextId context)
{
  return get_context (self, context)->spec.function;
}

static HvContextSpec
complete_spec (HvTreeBuilder *self, const HvContextSpec *given)
{
  HvContextSpec spec = *given;

  g_assert (spec.parent < self->contexts->len && spec.kind != HV_CONTEXT_ROOT);
  if (!hv_context_kind_is_frame (spec.kind))
    spec.function = get_context (self, spec.parent)->spec.function;
  return spec;
}

HvContextId
hv_tree_builder_add (HvTreeBuilder *self, const HvContextSpec *spec)
{
  Context context = {complete_spec (self, spec), self->contexts->len};

  g_array_append_val (self->contexts, context);
  return self->contexts->len - 1;
}

static guint32
hash_spec (const HvContextSpec *spec)
{
  const guint64 odd = G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
  guint64 hash = ((guint64) spec->parent << 32 | spec->function) * odd;

  hash = (hash ^ hash >> 32 ^ ((guint64) spec->file << 32 | spec->line)) * odd;
  hash = (hash ^ hash >> 32 ^ ((guint64) spec->kind << 32 | spec->label)) * odd;
  return (guint32) (hash >> 32);
}

static void
grow_slots (HvTreeBuilder *self)
{
  g_autofree Slot *old = self->slots;
  gsize n_old = self->n_slots;

  self->n_slots *= 4;
  self->slots = g_new0 (Slot, self->n_slots);
  for (gsize i = 0; i < n_old; i++) {
    gsize at = old[i].hash & (self->n_slots - 1);

    if (old[i].id == 0)
      continue;
    while (self->slots[at].id != 0)
      at = (at + 1) & (self->n_slots - 1);
    self->slots[at] = old[i];
  }
}

HvContextId
hv_tree_builder_merge (HvTreeBuilder *self, const HvContextSpec *spec, guint64 order)
{
  Context wanted = {complete_spec (self, spec), order};
  guint32 hash = hash_spec (&wanted.spec);
  gsize at = hash & (self->n_slots - 1);

  for (; self->slots[at].id != 0; at = (at + 1) & (self->n_slots - 1)) {
    Context *known = get_context (self, self->slots[at].id);

    if (self->slots[at].hash == hash && memcmp (&known->spec, &wanted.spec, sizeof wanted.spec) == 0) {
      known->order = MIN (known->order, order);
      return self->slots[at].id;
    }
  }

  HvContextId id = self->contexts->len;
  g_array_append_val (self->contexts, wanted);
  self->slots[at] = (Slot){hash, id};
  if (++self->n_used > self->n_slots / 2)
    grow_slots (self);
  return id;
}

void
hv_tree_builder_pack (HvTreeBuilder *self, GByteArray *parcel)
{
  g_assert (self->n_used == self->contexts->len - 1);
  hv_parcel_put (parcel, get_context (self, 1), self->n_used * sizeof (Context));
}

void
hv_tree_builder_merge_packed (HvTreeBuilder *self, HvCursor *parcel)
{
  gsize n = hv_cursor_get_remaining (parcel) / sizeof (Context) + 1;
  g_autofree HvContextId *own_ids = g_new0 (HvContextId, n);

  for (gsize i = 1; i < n; i++) {
    Context context;

    HV_TAKE (parcel, context);
    context.spec.parent = own_ids[context.spec.parent];
    own_ids[i] = hv_tree_builder_merge (self, &context.spec, context.order);
  }
}

/* Equal orders are settled by content, since ids depend on which thread came first. */
static int
compare_siblings (gconstpointer a, gconstpointer b, gpointer data)
{
  const Context *first = get_context (data, *(const HvContextId *) a);
  const Context *second = get_context (data, *(const HvContextId *) b);

  if (first->order != second->order)
    return first->order < second->order ? -1 : 1;
  return memcmp (&first->spec, &second->spec, sizeof first->spec);
}

/* Lists all contexts but the root by parent, siblings in their order. */
static HvContextId *
list_by_parent (HvTreeBuilder *self)
{
  guint32 n = self->contexts->len;
  HvContextId *list = g_new (HvContextId, n);
  g_autofree guint32 *next = g_new0 (guint32, (gsize) n + 1);

  for (HvContextId c = 1; c < n; c++)
    next[get_context (self, c)->spec.parent + 1]++;
  for (HvContextId c = 0; c < n; c++)
    next[c + 1] += next[c];
  for (HvContextId c = 1; c < n; c++)
    list[next[get_context (self, c)->spec.parent]++] = c;

  for (guint32 c = 0, first = 0; c < n; first = next[c++])
    if (next[c] - first > 1)
      g_qsort_with_data (list + first, (gint) (next[c] - first), sizeof *list, compare_siblings, self);
  return list;
}

static void
place (HvTree *tree, HvContextId id, HvContextId parent, guint32 size, const HvContextSpec *spec)
{
  tree->parent[id] = parent;
  tree->end[id] = id + size;
  tree->depth[id] = parent == HV_NONE ? 0 : tree->depth[parent] + 1;
  tree->kind[id] = (guint8) spec->kind;
  tree->function[id] = spec->function;
  tree->file[id] = spec->file;
  tree->line[id] = spec->line;
  tree->label[id] = spec->label;
}

HvTree *
hv_tree_builder_build (HvTreeBuilder *self, HvContextId **final_ids)
{
  guint32 n = self->contexts->len;
  g_autofree HvContextId *list = list_by_parent (self);
  g_autofree guint32 *size = g_new0 (guint32, n);
  HvContextId *final = g_new0 (HvContextId, n);
  HvTree *tree = hv_tree_new (n);

  /* A parent's id is below its children's, so one pass each way does without recursion. */
  for (HvContextId c = n - 1; c > 0; c--)
    size[get_context (self, c)->spec.parent] += ++size[c];
  place (tree, HV_ROOT, HV_NONE, n, &get_context (self, HV_ROOT)->spec);

  HvContextId parent = HV_NONE;
  HvContextId next = 0;
  for (guint32 i = 0; i + 1 < n; i++) {
    const HvContextSpec *spec = &get_context (self, list[i])->spec;

    if (spec->parent != parent) {
      parent = spec->parent;
      next = final[parent] + 1;
    }
    final[list[i]] = next;
    place (tree, next, final[parent], size[list[i]], spec);
    next += size[list[i]];
  }
  *final_ids = final;
  return tree;
}
