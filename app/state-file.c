#include "app/state-file.h"

#include "base/file.h"
#include "views/common/asker.h"

#define MAX_FILE_SIZE (4 << 20)
#define DELAY_MS 500

struct _HvAutosave {
  char *name;
  HvState *state;
  guint timeout;
};

static char *
build_path (const char *name)
{
  return g_build_filename (g_get_user_state_dir (), "hpcview", name, NULL);
}

char *
hv_state_file_name_for_run (const char *input)
{
  g_autofree char *hash = g_compute_checksum_for_string (G_CHECKSUM_SHA256, input, -1);

  return g_strdup_printf ("runs/%.32s.ini", hash);
}

HvState *
hv_state_file_read (const char *name)
{
  g_autofree char *path = build_path (name);
  g_autoptr (HvFile) file = hv_file_open (path, NULL);
  guint64 size = file != NULL ? hv_file_get_size (file) : 0;
  g_autoptr (GBytes) text =
      size > 0 && size <= MAX_FILE_SIZE ? hv_file_read_bytes (file, 0, size, NULL) : NULL;

  return hv_state_new (text != NULL ? g_bytes_get_data (text, NULL) : NULL, size);
}

static void
write_text (const char *name, const char *text)
{
  g_autofree char *path = build_path (name);
  g_autofree char *folder = g_path_get_dirname (path);

  if (g_mkdir_with_parents (folder, 0700) == 0)
    g_file_set_contents_full (path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
}

void
hv_state_file_write (const char *name, HvState *state)
{
  g_autofree char *text = hv_state_to_text (state);

  write_text (name, text);
}

static gpointer
write_in_thread (gpointer question, G_GNUC_UNUSED GCancellable *cancellable, G_GNUC_UNUSED GError **error)
{
  GStrv name_and_text = question;

  write_text (name_and_text[0], name_and_text[1]);
  return NULL;
}

static void
ignore_answer (G_GNUC_UNUSED gpointer owner, G_GNUC_UNUSED gpointer answer, G_GNUC_UNUSED const GError *error)
{
}

static void
save (gpointer data)
{
  static const HvQuestionKind kind = {write_in_thread, ignore_answer, (GDestroyNotify) g_strfreev};
  static HvAsker *writer; /* one for all, since a last write outlives its autosave */
  HvAutosave *self = data;
  GStrv name_and_text = g_new0 (char *, 3);

  if (writer == NULL)
    writer = hv_asker_new_serial (NULL);
  self->timeout = 0;
  name_and_text[0] = g_strdup (self->name);
  name_and_text[1] = hv_state_to_text (self->state);
  hv_asker_ask (writer, &kind, name_and_text);
}

static void
on_changed (HvAutosave *self)
{
  if (self->timeout == 0)
    self->timeout = g_timeout_add_once (DELAY_MS, save, self);
}

HvAutosave *
hv_autosave_new (const char *name, HvState *state)
{
  HvAutosave *self = g_new0 (HvAutosave, 1);

  self->name = g_strdup (name);
  self->state = g_object_ref (state);
  g_signal_connect_swapped (state, "changed", G_CALLBACK (on_changed), self);
  return self;
}

void
hv_autosave_free (HvAutosave *self)
{
  if (self->timeout != 0) {
    g_source_remove (self->timeout);
    save (self);
  }
  g_signal_handlers_disconnect_by_data (self->state, self);
  g_object_unref (self->state);
  g_free (self->name);
  g_free (self);
}
