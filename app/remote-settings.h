/* How hpcview is started on each host. What the user last entered in Open Remote is remembered. The command
 * line's options come before that, until the dialog is used. These read and write a small file; any thread.
 */
#pragma once

#include <glib.h>

typedef struct {
  char *ssh; /* each is NULL for the default */
  char *program;
} HvHostSettings;

HvHostSettings hv_host_settings_read (const char *host);
void hv_host_settings_write (const char *host, const char *ssh, const char *program);
void hv_host_settings_clear (HvHostSettings *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvHostSettings, hv_host_settings_clear)
