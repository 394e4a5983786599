/* The window is a program of its own, so that this one runs where there is no GTK. */
#pragma once

#include <glib.h>

/* Becomes that program, with the same arguments. Returns only after a failure. */
gboolean hv_exec_window (char **argv, GError **error);
