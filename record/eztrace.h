/* Traces a program's MPI calls into OTF2 with EZTrace. Private to record/. */
#pragma once

#include <glib.h>

/* FALSE, with a message that says what to install, when there is no eztrace on the PATH. */
gboolean hv_eztrace_check_installed (GError **error);
/* The command that runs `command` as one rank, and traces it into `folder`. */
GStrv hv_eztrace_wrap (const char *const *command, const char *folder, GError **error);
