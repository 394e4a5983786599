#include "db/items.h"

#include <stdlib.h>
#include <string.h>

#define FEW 24
#define MANY 400

static int
compare_items (const void *a, const void *b)
{
  const HvItem *left = a, *right = b;

  if (left->key != right->key)
    return left->key < right->key ? -1 : 1;
  return (left->id > right->id) - (left->id < right->id);
}

static void
sort_by_insertion (HvItem *items, guint32 n)
{
  for (guint32 i = 1; i < n; i++) {
    HvItem item = items[i];
    guint32 k = i;

    for (; k > 0 && compare_items (&item, &items[k - 1]) < 0; k--)
      items[k] = items[k - 1];
    items[k] = item;
  }
}

/* The four bytes of the id, which breaks ties, and then the eight of the key. */
static inline guint8
get_digit (const HvItem *item, guint place)
{
  return place < 4 ? item->id >> (8 * place) : item->key >> (8 * (place - 4));
}

/* Several times faster than qsort() on 100,000 items. */
static void
sort_by_radix (HvItem *items, guint32 n)
{
  g_autofree HvItem *spare = g_new (HvItem, n);
  HvItem *from = items, *to = spare;
  HvItem varying = {0}; /* the bits in which items differ */
  gboolean ids_ascend = TRUE;

  for (guint32 i = 1; i < n; i++) {
    varying.key |= items[i].key ^ items[0].key;
    varying.id |= items[i].id ^ items[0].id;
    ids_ascend &= items[i - 1].id <= items[i].id;
  }
  for (guint place = ids_ascend ? 4 : 0; place < 12; place++) {
    if (get_digit (&varying, place) == 0)
      continue;

    guint32 starts[257] = {0};
    for (guint32 i = 0; i < n; i++)
      starts[get_digit (&from[i], place) + 1]++;
    for (guint digit = 1; digit < 256; digit++)
      starts[digit] += starts[digit - 1];
    for (guint32 i = 0; i < n; i++)
      to[starts[get_digit (&from[i], place)]++] = from[i];

    HvItem *sorted = to;
    to = from;
    from = sorted;
  }
  if (from != items)
    memcpy (items, from, n * sizeof (HvItem));
}

void
hv_items_sort (HvItem *items, guint32 n)
{
  if (n <= FEW)
    sort_by_insertion (items, n);
  else if (n <= MANY)
    qsort (items, n, sizeof (HvItem), compare_items);
  else
    sort_by_radix (items, n);
}
