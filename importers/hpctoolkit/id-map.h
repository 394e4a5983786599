/* From the ids of a file, which may be any numbers, to our own. Filled, then sealed, then read by any thread.
 */
#pragma once

#include "db/model.h"

typedef struct {
  guint32 id;
  guint32 value;
} HvIdPair;

typedef struct {
  GArray *pairs;  /* HvIdPair; sorted by id once sealed */
  guint32 *table; /* by id, for the ids below `n_table` */
  guint32 n_table;
} HvIdMap;

void hv_id_map_init (HvIdMap *self);
void hv_id_map_clear (HvIdMap *self);
void hv_id_map_add (HvIdMap *self, guint32 id, guint32 value);
/* FALSE, with one such id in `repeated`, when an id has two values; the map then gives one of them. */
gboolean hv_id_map_seal (HvIdMap *self, guint32 *repeated);
guint32 hv_id_map_search (const HvIdMap *self, guint32 id);

/* HV_NONE for an unknown id. */
static inline guint32
hv_id_map_get (const HvIdMap *self, guint32 id)
{
  return id < self->n_table ? self->table[id] : hv_id_map_search (self, id);
}
