/* Versions 02.00 and 03.00: epochs, each with its own tables and a tree with all metrics on every node. */
#include "importers/hpcrun/profile-private.h"

#include "base/error.h"

#define EPOCH_MAGIC "EPOCH___"
#define EPOCH_MAGIC_SIZE 8
#define GRANULARITY_SIZE 12
#define NODE_SIZE 18
#define VALUE_SIZE 8

typedef struct {
  guint32 first_metric, n_metrics;
  const guint8 *nodes;
  gsize n_nodes, node_size;
} Epoch;

static gboolean
is_at_epoch (const HvCursor *bytes)
{
  return hv_cursor_get_remaining (bytes) >= EPOCH_MAGIC_SIZE &&
         memcmp (bytes->data + bytes->pos, EPOCH_MAGIC, EPOCH_MAGIC_SIZE) == 0;
}

/* Whether the epoch, read this way, ends where the file does or where the next begins. */
static gboolean
try_layout (HvProfileReader *self, gboolean with_trailers, Epoch *epoch)
{
  HvCursor start = self->bytes;

  epoch->first_metric = self->profile.metrics->len;
  hv_profile_read_metrics (self, with_trailers);
  hv_profile_read_load_map (self);
  epoch->n_metrics = self->profile.metrics->len - epoch->first_metric;
  epoch->node_size = NODE_SIZE + (gsize) epoch->n_metrics * VALUE_SIZE;

  guint64 n = hv_cursor_read_u64 (&self->bytes);
  if (!self->bytes.overrun && n <= hv_cursor_get_remaining (&self->bytes) / epoch->node_size) {
    epoch->n_nodes = n;
    epoch->nodes = hv_cursor_take (&self->bytes, n * epoch->node_size);
    if (hv_cursor_get_remaining (&self->bytes) == 0 || is_at_epoch (&self->bytes))
      return TRUE;
  }
  self->bytes = start;
  g_array_set_size (self->profile.metrics, epoch->first_metric);
  return FALSE;
}

/* The ids of leaves are negative. */
static guint32
strip_sign (guint32 id)
{
  return id > G_MAXINT32 ? -id : id;
}

static gboolean
has_values (const Epoch *epoch, const guint8 *node)
{
  for (gsize at = NODE_SIZE; at < epoch->node_size; at += VALUE_SIZE)
    if (hv_load_u64 (node + at) != 0)
      return TRUE;
  return FALSE;
}

static void
add_values (HvProfileReader *self, const Epoch *epoch, const guint8 *node, guint32 step)
{
  hv_profile_reserve_values (self, epoch->n_metrics);
  for (guint32 i = 0; i < epoch->n_metrics; i++) {
    guint64 bits = hv_load_u64 (node + NODE_SIZE + (gsize) i * VALUE_SIZE);

    if (bits != 0)
      hv_profile_add_value (self, step, epoch->first_metric + i, bits);
  }
}

/* A caller's address is the one that it returns to, which may be on another line or in another function. So
 * a node with both a cost and children becomes two steps; this gives the one that its id stands for. */
static guint32
add_node (HvProfileReader *self, const Epoch *epoch, const guint8 *node, guint32 parent)
{
  gboolean is_leaf = hv_load_u32 (node) > G_MAXINT32;
  guint16 module_id = hv_load_u16 (node + 8);
  guint32 module = hv_profile_find_module (self, module_id);
  guint64 address = hv_load_u64 (node + 10);

  if (module_id == 0 || is_leaf || has_values (epoch, node)) {
    guint32 step = module_id == 0 ? hv_profile_add_placeholder (self, parent, address)
                                  : hv_profile_add_step (self, parent, module, address);

    add_values (self, epoch, node, step);
    if (module_id == 0 || is_leaf)
      return step;
  }
  return hv_profile_add_step (self, parent, module, address - (address > 0));
}

static gboolean
read_nodes (HvProfileReader *self, const Epoch *epoch, GError **error)
{
  hv_profile_reserve_nodes (self, epoch->n_nodes);
  for (gsize i = 0; i < epoch->n_nodes; i++) {
    const guint8 *node = epoch->nodes + i * epoch->node_size;
    guint32 id = strip_sign (hv_load_u32 (node));
    guint32 parent_id = strip_sign (hv_load_u32 (node + 4));
    HvNodeSlot parent = parent_id != 0 ? *hv_profile_find_slot (self, parent_id) : (HvNodeSlot){0, 0};

    if (parent.id != parent_id)
      return hv_profile_fail_node (self, id, "does not follow its parent", error);
    *hv_profile_find_slot (self, id) = (HvNodeSlot){id, add_node (self, epoch, node, parent.step)};
  }
  return TRUE;
}

static gboolean
read_epoch (HvProfileReader *self, GError **error)
{
  Epoch epoch;

  if (!is_at_epoch (&self->bytes))
    return hv_fail_corrupt (error, self->path, "truncated or damaged: no profile follows the header");
  hv_cursor_take (&self->bytes, EPOCH_MAGIC_SIZE);
  if (hv_cursor_read_u64 (&self->bytes) != 0)
    return hv_fail (error, HV_ERROR_UNSUPPORTED, "%s: made with logical unwinding, which is not supported",
                    self->path);
  hv_cursor_take (&self->bytes, GRANULARITY_SIZE);
  hv_profile_skip_pairs (self);

  /* Metrics got a trailer in 2017, without a new version. */
  if (!try_layout (self, TRUE, &epoch) && (self->profile.version > 2 || !try_layout (self, FALSE, &epoch)))
    return hv_fail_corrupt (error, self->path,
                            "truncated or damaged: its tables and its tree do not fit its size");
  return read_nodes (self, &epoch, error);
}

gboolean
hv_profile_read_dense (HvProfileReader *self, GError **error)
{
  do
    if (!read_epoch (self, error))
      return FALSE;
  while (hv_cursor_get_remaining (&self->bytes) > 0);
  return TRUE;
}
