/* The last line of defence of a command that reads a run. While it stands, a crash, memory that grows out of
 * all proportion to the input, or a library that does not come back ends the process with status 1 and a
 * message on stderr that names the file. A process that must live on imports through loader/child.h.
 *
 * It takes the signals of a crash and SIGPROF. In a build with AddressSanitizer it does nothing. */
#pragma once

#include <glib.h>

/* One at a time. `path` is blamed for what happens outside of libraries, and is borrowed until the stop. */
void hv_guard_start (const char *path, guint n_threads);
void hv_guard_stop (void);

/* The rest may be called from any thread, whether the guard stands or not. */

/* A file of this size is about to be read, which may take that much more memory and time. */
void hv_guard_count_input (guint64 size);
/* Files below `folder` are known to the user as lying below `name`. */
void hv_guard_rename_folder (const char *folder, const char *name);

/* What one thread is doing. */
typedef struct {
  const char *library;
  const char *path;
  guint64 input_size;
  guint64 n_ticks;
} HvGuardScope;

/* To the end of the block, this thread has a library read a file. Both names are borrowed. */
#define HV_GUARD_LIBRARY(library, path)                                                                      \
  G_GNUC_UNUSED g_auto (HvGuardScope) guard_outer = hv_guard_enter (library, path)
/* The library has come back, and its time starts anew. */
void hv_guard_renew (void);

/* For the macro. The first returns the scope to go back to. */
HvGuardScope hv_guard_enter (const char *library, const char *path);
void hv_guard_leave (HvGuardScope *outer);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvGuardScope, hv_guard_leave)
