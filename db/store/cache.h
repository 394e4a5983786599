/* Keeps the most recently used of things that are slow to make, within a budget of bytes. Items are GLib
 * atomic reference-counted boxes. Any thread. Private to db/. */
#pragma once

#include <glib.h>

typedef struct _HvCache HvCache;

HvCache *hv_cache_new (gsize budget);
void hv_cache_free (HvCache *self);

/* A new reference, or NULL. */
gpointer hv_cache_lookup (HvCache *self, guint64 key);
/* Takes a reference of its own, which it gives up through `unref`. */
void hv_cache_insert (HvCache *self, guint64 key, gpointer item, gsize size, GDestroyNotify unref);
