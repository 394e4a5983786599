#include "app/remote-settings.h"

#include "app/options.h"
#include "app/state-file.h"

#define FILE_NAME "hosts.ini"

static gint was_written;

static char *
dup_setting (HvState *state, const char *host, const char *key, const char *option)
{
  return option != NULL && !g_atomic_int_get (&was_written) ? g_strdup (option)
                                                            : hv_state_dup_string (state, host, key);
}

HvHostSettings
hv_host_settings_read (const char *host)
{
  g_autoptr (HvState) state = hv_state_file_read (FILE_NAME);
  const HvWindowOptions *options = hv_window_options_get ();

  return (HvHostSettings){dup_setting (state, host, "ssh", options->ssh),
                          dup_setting (state, host, "program", options->remote_program)};
}

void
hv_host_settings_write (const char *host, const char *ssh, const char *program)
{
  g_autoptr (HvState) state = hv_state_file_read (FILE_NAME);

  hv_state_set_string (state, host, "ssh", *ssh != '\0' ? ssh : NULL);
  hv_state_set_string (state, host, "program", *program != '\0' ? program : NULL);
  hv_state_file_write (FILE_NAME, state);
  g_atomic_int_set (&was_written, TRUE);
}

void
hv_host_settings_clear (HvHostSettings *self)
{
  g_clear_pointer (&self->ssh, g_free);
  g_clear_pointer (&self->program, g_free);
}
