/* The measured program. It is our own child, with our streams, open files and environment, so that it runs
 * and ends as it would alone. */
#pragma once

#include <glib.h>

typedef struct _HvProgram HvProgram;

/* Looks on the PATH and then, as launchers do, in the working folder. */
char *hv_program_dup_path (const char *name, GError **error);

/* Makes its process, which waits to be released. */
HvProgram *hv_program_new (const char *const *command, GError **error);
/* One that was not released never runs. */
void hv_program_free (HvProgram *self);

/* Its own until the program is freed. */
GPid hv_program_get_pid (const HvProgram *self);
/* FALSE when it cannot be run. */
gboolean hv_program_release (HvProgram *self, GError **error);

/* Waits until it ends, but no longer than `ns`. */
void hv_program_wait_for (HvProgram *self, gint64 ns);
/* Its exit status, as a shell gives it: 128 + N after signal N. */
int hv_program_wait (HvProgram *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvProgram, hv_program_free)
