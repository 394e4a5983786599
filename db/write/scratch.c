#include "db/scratch.h"

#include "db/path-property.h"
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
  GString *renamed = g_string_new (text);

  g_string_replace (renamed, folder, name, 0);
  return g_string_free (renamed, FALSE);
}

static void
rename_in_notes (HvWriter *self, const char *folder, const char *name)
{
  g_autofree char *valid_folder = g_utf8_make_valid (folder, -1);
  g_autofree char *valid_name = g_utf8_make_valid (name, -1);
  GHashTableIter entries;
  gpointer value;

  for (g_hash_table_iter_init (&entries, self->notes); g_hash_table_iter_next (&entries, NULL, &value);) {
    HvNote *note = value;
    g_autofree char *before = (char *) note->message;

    note->message = dup_renamed (before, valid_folder, valid_name);
  }
}

static void
rename_in_property (HvWriter *self, const char *key, const char *folder, const char *name)
{
  g_autofree char *escaped_key = g_strconcat (key, HV_ESCAPED_KEY_SUFFIX, NULL);
  const char *escaped = g_hash_table_lookup (self->properties, escaped_key);
  g_autofree char *exact = escaped != NULL ? g_uri_unescape_string (escaped, NULL) : NULL;
  g_autofree char *renamed =
      dup_renamed (exact != NULL ? exact : g_hash_table_lookup (self->properties, key), folder, name);

  hv_writer_set_property (self, key, renamed);
}

void
hv_writer_rename_folder (HvWriter *self, const char *folder, const char *name)
{
  g_autofree const char **keys = (const char **) g_hash_table_get_keys_as_array (self->properties, NULL);

  rename_in_notes (self, folder, name);
  for (const char **key = keys; *key != NULL; key++)
    if (!g_str_has_suffix (*key, HV_ESCAPED_KEY_SUFFIX))
      rename_in_property (self, *key, folder, name);
}
