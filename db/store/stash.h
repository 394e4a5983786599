/* Scratch data that is mostly given back soon. The newest stays in memory, and only what is still there when
 * that is full goes on to the spill. Any thread may use it. Private to db/. */
#pragma once

#include "db/store/spill.h"

typedef struct _HvStash HvStash;

/* It holds `max_memory` bytes, and what is being appended. */
HvStash *hv_stash_new (HvSpill *spill, gsize max_memory);
void hv_stash_free (HvStash *self);

/* Returns the offset to read it from. Failures are kept as the spill's are. */
guint64 hv_stash_append (HvStash *self, const void *data, gsize size);
gboolean hv_stash_read (HvStash *self, guint64 offset, void *out, gsize size, GError **error);
/* These bytes will not be read again. Each is given back once at most. */
void hv_stash_give_back (HvStash *self, guint64 offset, gsize size);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvStash, hv_stash_free)
