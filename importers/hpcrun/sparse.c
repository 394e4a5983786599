/* Version 04.00: sections that a footer lists, with the values apart from the tree. */
#include "importers/hpcrun/profile-private.h"

#include "base/error.h"
#include "importers/hpcrun/placeholders.h"

#define FOOTER_MAGIC "HPCRUNsm"
#define FOOTER_SIZE 112
#define NODE_SIZE 19
#define VALUE_SIZE 10
#define INDEX_SIZE 12

typedef enum {
  SECTION_HEADER,
  SECTION_LOAD_MAP,
  SECTION_TREE,
  SECTION_METRICS,
  SECTION_KINDS,
  SECTION_VALUES
} Section;

enum {
  KIND_HOST = 1,
  KIND_RANK,
  KIND_THREAD,
  KIND_GPU_DEVICE,
  KIND_GPU_CONTEXT,
  KIND_GPU_STREAM
};
enum {
  KIND_BITS = 14,
  IDS_BOTH = 0,
  IDS_LOGICAL = 3
};

/* In place of a module: nodes that group GPU samples by the range of launches that they were taken in. */
enum {
  GPU_CONTEXT_NODE = 65531,
  GPU_RANGE_NODE,
  GPU_ROOT_NODE
};

/* Confines the cursor to the section. */
static void
enter_section (HvProfileReader *self, const HvCursor *file, Section section)
{
  const guint8 *entry = file->data + file->size - FOOTER_SIZE + (gsize) section * 16;
  guint64 start = hv_load_u64 (entry);
  guint64 end = hv_load_u64 (entry + 8);
  gboolean fits = start <= end && end <= file->size;

  self->bytes = hv_cursor_be (file->data + (fits ? start : 0), fits ? end - start : 0);
}

static gboolean
leave_section (HvProfileReader *self, const char *name, GError **error)
{
  return (!self->bytes.overrun && hv_cursor_get_remaining (&self->bytes) == 0) ||
         hv_fail_corrupt (error, self->path, "damaged in its %s", name);
}

static const guint8 *
take_array (HvCursor *bytes, guint64 n, gsize size)
{
  bytes->overrun |= n > hv_cursor_get_remaining (bytes) / size;
  return hv_cursor_take (bytes, n * size);
}

static guint32
add_node (HvProfileReader *self, guint32 parent, guint16 module_id, guint64 address)
{
  guint32 module = hv_profile_find_module (self, module_id);

  if (module_id == 0)
    return hv_profile_add_placeholder (self, parent, address);
  if (module_id == GPU_CONTEXT_NODE || module_id == GPU_RANGE_NODE)
    return parent;
  if (parent == 0)
    parent = hv_profile_get_unknown_entry (self);
  if (module_id == GPU_ROOT_NODE)
    return hv_profile_add_placeholder (self, parent, HV_PLACEHOLDER_GPU_KERNEL);
  return module != HV_MODULE_UNKNOWN ? hv_profile_add_step (self, parent, module, address) : HV_NONE;
}

static gboolean
read_tree (HvProfileReader *self, GError **error)
{
  guint64 n = hv_cursor_read_u64 (&self->bytes);
  const guint8 *node = take_array (&self->bytes, n, NODE_SIZE);
  HvNodeSlot last = {0, 0};

  if (!leave_section (self, "tree", error))
    return FALSE;
  hv_profile_reserve_nodes (self, n);
  for (; n > 0; n--, node += NODE_SIZE) {
    guint32 id = hv_load_u32 (node);
    guint32 parent_id = hv_load_u32 (node + 4);
    HvNodeSlot parent = parent_id == last.id ? last : *hv_profile_find_slot (self, parent_id);

    if (parent.id != parent_id)
      return hv_profile_fail_node (self, id, "does not follow its parent", error);
    last = (HvNodeSlot){id, add_node (self, parent_id != 0 ? parent.step : 0, hv_load_u16 (node + 8),
                                      hv_load_u64 (node + 10))};
    if (last.step == HV_NONE)
      return hv_profile_fail_node (self, id, "is in a module that the load map lacks", error);
    *hv_profile_find_slot (self, id) = last;
  }
  return TRUE;
}

static void
read_identifier (HvCursor *bytes, HvThread *thread)
{
  guint kind = hv_cursor_read_u16 (bytes);
  guint64 physical = hv_cursor_read_u64 (bytes);
  guint64 logical = hv_cursor_read_u64 (bytes);
  guint valid = kind >> KIND_BITS;
  gint32 number = (gint32) ((valid == IDS_BOTH || valid == IDS_LOGICAL ? logical : physical) & G_MAXINT32);

  kind &= (1U << KIND_BITS) - 1;
  if (kind == KIND_HOST)
    thread->host = (gint64) (physical & G_MAXUINT32);
  else if (kind == KIND_RANK)
    thread->rank = number;
  else if (kind == KIND_THREAD)
    thread->thread = number;
  else if (kind == KIND_GPU_DEVICE)
    thread->device = number;
  else if (kind == KIND_GPU_CONTEXT)
    thread->gpu_context = number;
  else if (kind == KIND_GPU_STREAM)
    thread->stream = number;
  if (kind >= KIND_GPU_DEVICE && kind <= KIND_GPU_STREAM) {
    thread->gpu = TRUE;
    thread->thread = -1;
  }
}

static gboolean
read_values (HvProfileReader *self, GError **error)
{
  for (guint n = hv_cursor_read_u16 (&self->bytes); n > 0; n--)
    read_identifier (&self->bytes, &self->profile.thread);

  guint64 n_values = hv_cursor_read_u64 (&self->bytes);
  guint64 n_nodes = hv_cursor_read_u32 (&self->bytes);
  const guint8 *values = take_array (&self->bytes, n_values, VALUE_SIZE);
  const guint8 *entry = take_array (&self->bytes, n_nodes + 1, INDEX_SIZE);
  guint64 next = 0;

  if (!leave_section (self, "values", error))
    return FALSE;
  hv_profile_reserve_values (self, n_values);
  for (; n_nodes > 0; n_nodes--, entry += INDEX_SIZE) {
    guint32 id = hv_load_u32 (entry);
    guint64 end = hv_load_u64 (entry + INDEX_SIZE + 4);
    const HvNodeSlot *slot = hv_profile_find_slot (self, id);

    if (hv_load_u64 (entry + 4) != next || end < next || end > n_values)
      break;
    if (slot->id == 0 && end > next)
      return hv_profile_fail_node (self, id, "has values but is not in the tree", error);
    for (; next < end; next++) {
      guint16 metric = hv_load_u16 (values + next * VALUE_SIZE + 8);

      if (metric >= self->profile.metrics->len)
        return hv_profile_fail_node (self, id, "has a value of an unknown metric", error);
      hv_profile_add_value (self, slot->step, metric, hv_load_u64 (values + next * VALUE_SIZE));
    }
  }
  return (n_nodes == 0 && next == n_values) ||
         hv_fail_corrupt (error, self->path, "damaged in the index of its values");
}

gboolean
hv_profile_read_sparse (HvProfileReader *self, GError **error)
{
  const HvCursor file = self->bytes;
  gsize magic_size = strlen (FOOTER_MAGIC);

  if (file.size < FOOTER_SIZE || memcmp (file.data + file.size - magic_size, FOOTER_MAGIC, magic_size) != 0)
    return hv_fail_corrupt (error, self->path, "truncated: its footer is missing");

  enter_section (self, &file, SECTION_LOAD_MAP);
  hv_profile_read_load_map (self);
  if (!leave_section (self, "load map", error))
    return FALSE;
  enter_section (self, &file, SECTION_METRICS);
  hv_profile_read_metrics (self, TRUE);
  if (!leave_section (self, "metric table", error))
    return FALSE;
  enter_section (self, &file, SECTION_TREE);
  if (!read_tree (self, error))
    return FALSE;
  enter_section (self, &file, SECTION_VALUES);
  return read_values (self, error);
}
