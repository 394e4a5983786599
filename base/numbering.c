#include "base/numbering.h"

#include <string.h>

struct _HvNumbering {
  GPtrArray *keys;
  GHashTable *numbers;
};

static guint
hash_key (gconstpointer data)
{
  const HvTuple *key = data;
  guint64 hash = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (key->parts); i++)
    hash = (hash + key->parts[i]) * 0x9e3779b97f4a7c15U;
  return (guint) (hash >> 32);
}

static gboolean
equal_keys (gconstpointer a, gconstpointer b)
{
  return memcmp (a, b, sizeof (HvTuple)) == 0;
}

HvNumbering *
hv_numbering_new (void)
{
  HvNumbering *self = g_new (HvNumbering, 1);

  self->keys = g_ptr_array_new_with_free_func (g_free);
  self->numbers = g_hash_table_new (hash_key, equal_keys);
  return self;
}

void
hv_numbering_free (HvNumbering *self)
{
  g_hash_table_unref (self->numbers);
  g_ptr_array_unref (self->keys);
  g_free (self);
}

guint32
hv_numbering_add (HvNumbering *self, HvTuple key)
{
  gpointer number;

  if (!g_hash_table_lookup_extended (self->numbers, &key, NULL, &number)) {
    HvTuple *kept = g_memdup2 (&key, sizeof key);

    number = GUINT_TO_POINTER (self->keys->len);
    g_ptr_array_add (self->keys, kept);
    g_hash_table_insert (self->numbers, kept, number);
  }
  return GPOINTER_TO_UINT (number);
}

guint32
hv_numbering_get_size (const HvNumbering *self)
{
  return self->keys->len;
}

const HvTuple *
hv_numbering_get_key (const HvNumbering *self, guint32 number)
{
  return self->keys->pdata[number];
}

static int
compare_numbers (gconstpointer a, gconstpointer b, gpointer self)
{
  const HvTuple *first = hv_numbering_get_key (self, *(const guint32 *) a);
  const HvTuple *second = hv_numbering_get_key (self, *(const guint32 *) b);

  for (gsize i = 0; i < G_N_ELEMENTS (first->parts); i++)
    if (first->parts[i] != second->parts[i])
      return first->parts[i] < second->parts[i] ? -1 : 1;
  return 0;
}

guint32 *
hv_numbering_dup_sorted (const HvNumbering *self)
{
  guint32 *numbers = g_new (guint32, self->keys->len);

  for (guint32 i = 0; i < self->keys->len; i++)
    numbers[i] = i;
  g_qsort_with_data (numbers, (int) self->keys->len, sizeof *numbers, compare_numbers, (gpointer) self);
  return numbers;
}
