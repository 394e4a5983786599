/* What the readers of the dense and the sparse layout share. */
#pragma once

#include "base/cursor.h"
#include "importers/hpcrun/profile.h"

#define HV_N_MODULE_IDS 65536

typedef struct {
  guint32 id; /* 0 when free */
  guint32 step;
} HvNodeSlot;

typedef struct {
  HvProfileFile profile;
  const char *path;
  HvCursor bytes;

  guint8 *buffer;
  gsize buffer_size;
  GStringChunk *strings;
  gsize step_capacity, value_capacity;
  guint32 unknown_entry; /* its step, or 0 */

  /* By the file's ids. Those below `first_module` are left from an earlier epoch. */
  guint32 module_of[HV_N_MODULE_IDS];
  guint32 first_module, n_module_ids;

  /* Open addressing, since the threads of a process share one sequence of node ids. */
  HvNodeSlot *slots;
  gsize n_slots, slot_capacity, n_reserved;
  guint shift;
} HvProfileReader;

gboolean hv_profile_read_dense (HvProfileReader *self, GError **error);
gboolean hv_profile_read_sparse (HvProfileReader *self, GError **error);

/* These read at the cursor, and set its `overrun` when what they find cannot be right. */
void hv_profile_skip_pairs (HvProfileReader *self);
void hv_profile_read_load_map (HvProfileReader *self);
void hv_profile_read_metrics (HvProfileReader *self, gboolean with_trailers);

/* Makes room for that many more nodes, which may be two steps each, or values. */
void hv_profile_reserve_nodes (HvProfileReader *self, gsize n);
void hv_profile_reserve_values (HvProfileReader *self, gsize n);

/* The step that holds whatever does not begin at the top of a stack. */
guint32 hv_profile_get_unknown_entry (HvProfileReader *self);
/* The step for a node of module 0. */
guint32 hv_profile_add_placeholder (HvProfileReader *self, guint32 parent, guint64 address);
gboolean hv_profile_fail_node (const HvProfileReader *self, guint32 id, const char *fault, GError **error);

static inline guint32
hv_profile_add_step (HvProfileReader *self, guint32 parent, guint32 module, guint64 address)
{
  self->profile.steps[self->profile.n_steps] = (HvStep){address, parent, module};
  return self->profile.n_steps++;
}

static inline guint32
hv_profile_find_module (const HvProfileReader *self, guint16 id)
{
  return self->module_of[id] >= self->first_module ? self->module_of[id] : HV_MODULE_UNKNOWN;
}

/* The id's slot, or the free one where it belongs. */
static inline HvNodeSlot *
hv_profile_find_slot (const HvProfileReader *self, guint32 id)
{
  gsize at = id * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15) >> self->shift;

  while (self->slots[at].id != id && self->slots[at].id != 0)
    at = (at + 1) & (self->n_slots - 1);
  return &self->slots[at];
}

static inline void
hv_profile_add_value (HvProfileReader *self, guint32 step, guint32 index, guint64 bits)
{
  const HvProfileMetric *metric = &g_array_index (self->profile.metrics, HvProfileMetric, index);
  double value;

  if (metric->real)
    memcpy (&value, &bits, sizeof value);
  else
    value = (double) bits;
  self->profile.values[self->profile.n_values++] = (HvProfileValue){step, index, value * metric->period};
}

/* For the long arrays, whose bounds are checked once. */
static inline guint16
hv_load_u16 (const guint8 *bytes)
{
  return (guint16) (bytes[0] << 8 | bytes[1]);
}

static inline guint32
hv_load_u32 (const guint8 *bytes)
{
  guint32 value;

  memcpy (&value, bytes, sizeof value);
  return GUINT32_FROM_BE (value);
}

static inline guint64
hv_load_u64 (const guint8 *bytes)
{
  guint64 value;

  memcpy (&value, bytes, sizeof value);
  return GUINT64_FROM_BE (value);
}
