#include "db/scratch.h"

#include "db/write/writer-private.h"

guint64
hv_writer_park (HvWriter *self, const void *data, gsize size)
{
  return hv_spill_append (self->spill, data, size);
}

gboolean
hv_writer_read_parked (HvWriter *self, guint64 offset, void *out, gsize size, GError **error)
{
  return hv_spill_read (self->spill, offset, out, size, error);
}

static char *
dup_renamed (const char *text, const char *folder, const char *name)
{
  g_autoptr (GString) renamed = g_string_new (text);

  g_string_replace (renamed, folder, name, 0);
  return g_utf8_make_valid (renamed->str, -1);
}

void
hv_writer_rename_folder (HvWriter *self, const char *folder, const char *name)
{
  GHashTableIter entries;
  gpointer value;

  for (g_hash_table_iter_init (&entries, self->notes); g_hash_table_iter_next (&entries, NULL, &value);) {
    HvNote *note = value;
    g_autofree char *before = (char *) note->message;

    note->message = dup_renamed (before, folder, name);
  }
  for (g_hash_table_iter_init (&entries, self->properties);
       g_hash_table_iter_next (&entries, NULL, &value);) {
    g_autofree char *renamed = dup_renamed (value, folder, name);

    g_hash_table_iter_replace (&entries, g_string_chunk_insert (self->text, renamed));
  }
}
