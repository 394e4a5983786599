/* Turns Ctrl-C, SIGTERM and SIGHUP into a cancellation, so that work unwinds and leaves no file. The program
 * still ends by that signal, as a shell's loop needs it to; a second one ends it at once. */
#pragma once

#include <gio/gio.h>

/* Call it once, before any other thread starts. The result lives as long as the program. */
GCancellable *hv_signals_watch (void);
/* Until this is called with 0, those signals cancel nothing and are left to that child process. */
void hv_signals_forward (GPid pid);
