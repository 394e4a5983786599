#include "app/record-task.h"

#include "app/environment.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#define BLOCK_SIZE 65536
#define SIGNAL_STATUS 128

struct _HvRecordTask {
  const HvRecordListener *listener;
  gpointer data;
  GSubprocess *process;
  GCancellable *cancellable;
  GString *rest; /* the start of a character */
  gboolean is_stopping;
};

static void
deliver (HvRecordTask *self, const char *bytes, gsize size)
{
  GString *text = g_string_append_len (self->rest, bytes, (gssize) size);
  const char *last = g_utf8_find_prev_char (text->str, text->str + text->len);
  gsize n_whole = text->len;

  if (last != NULL && g_utf8_get_char_validated (last, text->str + text->len - last) == (gunichar) -2 &&
      *last != '\0')
    n_whole = (gsize) (last - text->str);

  g_autofree char *valid = g_utf8_make_valid (text->str, (gssize) n_whole);
  g_string_erase (text, 0, (gssize) n_whole);
  self->listener->printed (self->data, valid);
}

/* At a low priority, so that a flood of output leaves the window time to draw. */
static void
on_read (GObject *stream, GAsyncResult *result, gpointer self)
{
  g_autoptr (GBytes) bytes = g_input_stream_read_bytes_finish (G_INPUT_STREAM (stream), result, NULL);

  if (bytes == NULL || g_bytes_get_size (bytes) == 0)
    return;
  deliver (self, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  g_input_stream_read_bytes_async (G_INPUT_STREAM (stream), BLOCK_SIZE, G_PRIORITY_LOW,
                                   ((HvRecordTask *) self)->cancellable, on_read, self);
}

static void
on_ended (GObject *object, GAsyncResult *result, gpointer data)
{
  GSubprocess *process = G_SUBPROCESS (object);
  HvRecordTask *self = data;

  if (g_subprocess_wait_finish (process, result, NULL))
    self->listener->ended (self->data, g_subprocess_get_if_exited (process)
                                           ? g_subprocess_get_exit_status (process)
                                           : SIGNAL_STATUS + g_subprocess_get_term_sig (process));
}

static void
lead_group (G_GNUC_UNUSED gpointer data)
{
  setpgid (0, 0);
}

static GSubprocess *
spawn (const char *const *options, const char *const *command, const char *folder, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE);
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_autofree char *program = hv_environment_find_command ();

  g_subprocess_launcher_set_environ (launcher, hv_environment_get_original ());
  for (; *command != NULL && g_regex_match_simple ("^[A-Za-z_]\\w*=", *command, G_REGEX_RAW, 0); command++) {
    g_auto (GStrv) sides = g_strsplit (*command, "=", 2);

    g_subprocess_launcher_setenv (launcher, sides[0], sides[1], TRUE);
  }
  g_strv_builder_add_many (words, program != NULL ? program : "hpcview", "record", NULL);
  g_strv_builder_addv (words, (const char **) options);
  g_strv_builder_add (words, "--");
  g_strv_builder_addv (words, (const char **) command);
  g_subprocess_launcher_set_cwd (launcher, folder);
  g_subprocess_launcher_set_child_setup (launcher, lead_group, NULL, NULL);

  g_auto (GStrv) argv = g_strv_builder_end (words);
  return g_subprocess_launcher_spawnv (launcher, (const char *const *) argv, error);
}

HvRecordTask *
hv_record_task_new (const char *const *options, const char *const *command, const char *folder,
                    const HvRecordListener *listener, gpointer data, GError **error)
{
  GSubprocess *process = spawn (options, command, folder, error);
  if (process == NULL)
    return NULL;

  HvRecordTask *self = g_new (HvRecordTask, 1);
  *self = (HvRecordTask){listener, data, process, g_cancellable_new (), g_string_new (NULL)};
  g_input_stream_read_bytes_async (g_subprocess_get_stdout_pipe (process), BLOCK_SIZE, G_PRIORITY_LOW,
                                   self->cancellable, on_read, self);
  g_subprocess_wait_async (process, self->cancellable, on_ended, self);
  return self;
}

void
hv_record_task_free (HvRecordTask *self)
{
  g_cancellable_cancel (self->cancellable);
  g_subprocess_send_signal (self->process, SIGTERM);
  g_object_unref (self->cancellable);
  g_object_unref (self->process);
  g_string_free (self->rest, TRUE);
  g_free (self);
}

void
hv_record_task_stop (HvRecordTask *self)
{
  const char *id = g_subprocess_get_identifier (self->process);

  if (!self->is_stopping)
    g_subprocess_send_signal (self->process, SIGTERM);
  else if (id != NULL)
    killpg ((pid_t) g_ascii_strtoll (id, NULL, 10), SIGKILL);
  self->is_stopping = TRUE;
}
