#include "remote/shelf.h"

#define MAX_OF_KIND 6

typedef struct {
  const char *kind;
  GBytes *key;
  gpointer thing;
  GDestroyNotify unref;
} Entry;

struct _HvShelf {
  const HvServerSetup *setup;
  GMutex lock;
  HvDb *db;
  GQueue entries; /* the last used first */
};

static void
entry_free (gpointer data)
{
  Entry *entry = data;

  g_bytes_unref (entry->key);
  entry->unref (entry->thing);
  g_free (entry);
}

HvShelf *
hv_shelf_new (const HvServerSetup *setup)
{
  HvShelf *self = g_new0 (HvShelf, 1);

  self->setup = setup;
  g_mutex_init (&self->lock);
  return self;
}

void
hv_shelf_free (HvShelf *self)
{
  g_queue_clear_full (&self->entries, entry_free);
  g_clear_pointer (&self->db, hv_db_unref);
  g_mutex_clear (&self->lock);
  g_free (self);
}

const HvServerSetup *
hv_shelf_get_setup (HvShelf *self)
{
  return self->setup;
}

HvDb *
hv_shelf_open (HvShelf *self, HvJob *job, GStrv *others, GError **error)
{
  HvDb *db = g_atomic_pointer_get (&self->db) == NULL
                 ? hv_load (self->setup->path, &self->setup->options, job, others, error)
                 : NULL;

  if (db != NULL && !g_atomic_pointer_compare_and_exchange (&self->db, NULL, db))
    hv_db_unref (db);
  return *error == NULL ? hv_shelf_dup_db (self) : NULL;
}

HvDb *
hv_shelf_dup_db (HvShelf *self)
{
  HvDb *db = g_atomic_pointer_get (&self->db);

  return db != NULL ? hv_db_ref (db) : NULL;
}

static Entry *
move_to_front (HvShelf *self, const char *kind, GBytes *key)
{
  for (GList *link = self->entries.head; link != NULL; link = link->next) {
    Entry *entry = link->data;

    if (g_str_equal (entry->kind, kind) && g_bytes_equal (entry->key, key)) {
      g_queue_unlink (&self->entries, link);
      g_queue_push_head_link (&self->entries, link);
      return entry;
    }
  }
  return NULL;
}

gpointer
hv_shelf_find (HvShelf *self, const char *kind, GBytes *key, GDestroyNotify *unref)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const Entry *entry = move_to_front (self, kind, key);

  if (entry == NULL)
    return NULL;
  *unref = entry->unref;
  return g_atomic_rc_box_acquire (entry->thing);
}

static void
drop_oldest (HvShelf *self, const char *kind)
{
  guint n = 0;

  for (GList *link = self->entries.head; link != NULL; link = link->next)
    if (g_str_equal (((Entry *) link->data)->kind, kind) && ++n > MAX_OF_KIND) {
      entry_free (link->data);
      g_queue_delete_link (&self->entries, link);
      return;
    }
}

gpointer
hv_shelf_add (HvShelf *self, const char *kind, GBytes *key, gpointer thing, GDestroyNotify unref)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const Entry *earlier = move_to_front (self, kind, key);

  if (earlier != NULL) {
    unref (thing);
    return g_atomic_rc_box_acquire (earlier->thing);
  }
  g_queue_push_head (&self->entries,
                     g_memdup2 (&(Entry){kind, g_bytes_ref (key), thing, unref}, sizeof (Entry)));
  drop_oldest (self, kind);
  return g_atomic_rc_box_acquire (thing);
}
