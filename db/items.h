/* Sorting by an integer key. Private to db/. */
#pragma once

#include <glib.h>

typedef struct {
  guint64 key;
  guint32 id;
} HvItem;

/* By key, then by id. */
void hv_items_sort (HvItem *items, guint32 n);
