/* Scratch space for an import: the first megabytes in memory, the rest in a file without a name beside the
 * database. Any thread may append and read. Private to db/. */
#pragma once

#include "db/store/store.h"

typedef struct _HvSpill HvSpill;

/* Failures to write are kept in `store`. */
HvSpill *hv_spill_new (const char *folder, HvStore *store);
void hv_spill_free (HvSpill *self);

/* Returns the offset to read it from. */
guint64 hv_spill_append (HvSpill *self, const void *data, gsize size);
gboolean hv_spill_read (HvSpill *self, guint64 offset, void *out, gsize size, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvSpill, hv_spill_free)
