#include "db/store/cache.h"

typedef struct {
  guint64 key;
  gpointer item;
  gsize size;
  GDestroyNotify unref;
  GList link;
} Entry;

struct _HvCache {
  GMutex lock;
  GHashTable *entries; /* by key */
  GQueue by_age;       /* the newest first */
  gsize size;
  gsize budget;
};

static void
free_entry (gpointer data)
{
  Entry *entry = data;

  entry->unref (entry->item);
  g_free (entry);
}

HvCache *
hv_cache_new (gsize budget)
{
  HvCache *self = g_new0 (HvCache, 1);

  g_mutex_init (&self->lock);
  self->entries = g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, free_entry);
  self->budget = budget;
  return self;
}

void
hv_cache_free (HvCache *self)
{
  g_hash_table_unref (self->entries);
  g_mutex_clear (&self->lock);
  g_free (self);
}

gpointer
hv_cache_lookup (HvCache *self, guint64 key)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  Entry *entry = g_hash_table_lookup (self->entries, &key);

  if (entry == NULL)
    return NULL;
  g_queue_unlink (&self->by_age, &entry->link);
  g_queue_push_head_link (&self->by_age, &entry->link);
  return g_atomic_rc_box_acquire (entry->item);
}

static void
drop (HvCache *self, Entry *entry)
{
  g_queue_unlink (&self->by_age, &entry->link);
  self->size -= entry->size;
  g_hash_table_remove (self->entries, &entry->key);
}

void
hv_cache_insert (HvCache *self, guint64 key, gpointer item, gsize size, GDestroyNotify unref)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  Entry *entry = g_hash_table_lookup (self->entries, &key);

  if (entry != NULL)
    drop (self, entry);
  while (self->size + size > self->budget && self->by_age.length > 0)
    drop (self, self->by_age.tail->data);

  entry = g_new (Entry, 1);
  *entry = (Entry){key, g_atomic_rc_box_acquire (item), size, unref, {.data = entry}};
  g_queue_push_head_link (&self->by_age, &entry->link);
  g_hash_table_insert (self->entries, &entry->key, entry);
  self->size += size;
}
