/* Open Remote: asks for a host and a path, and how to start hpcview there. */
#pragma once

#include <gtk/gtk.h>

/* It opens the run through the action "win.open-path" of `window`. `path` is filled in if it is an address,
 * and may be NULL. */
void hv_remote_dialog_show (GtkWindow *window, const char *path);
