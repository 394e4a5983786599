/* Keeps a file that someone made by hand from running its own code or taking without bound, on the connection
 * through which the engine reads. Private to db/. */
#pragma once

#include "db/store/store.h"

/* Refuses a file whose tables are computed, and from then on fails any statement that reads more than `size`
 * bytes can hold. The store keeps that failure. */
gboolean hv_distrust_store (HvStore *store, guint64 size, GError **error);
