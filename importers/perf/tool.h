/* Runs perf, which alone can unwind the stacks in its data. */
#pragma once

#include "importers/common/text.h"

/* FALSE, with a message that says what to install, when there is no perf on the PATH. */
gboolean hv_perf_check_installed (GError **error);

typedef struct _HvPerfCall HvPerfCall;

/* Starts perf with the NULL-ended `arguments`, out of reach of the terminal's signals; `job` can stop it.
 * Errors start with `subject`. */
HvPerfCall *hv_perf_call_start (const char *const *arguments, const char *subject, HvJob *job,
                                GError **error);
/* Starts `perf script` on a file, or with "-" on its input. It prints link names, and no inlined calls. */
HvPerfCall *hv_perf_call_start_script (const char *path, const char *fields, const char *subject, HvJob *job,
                                       GError **error);
#define HV_PERF_FIELDS "comm,pid,tid,time,period,event,ip,sym,symoff,dso"
/* Stops it if it still runs. */
void hv_perf_call_free (HvPerfCall *self);

/* The other ends of its stdin, which is a socket, and of its stdout. */
int hv_perf_call_get_input (const HvPerfCall *self);
int hv_perf_call_get_output (const HvPerfCall *self);

/* Ends its input, and waits for it. The error has what it wrote to stderr. */
gboolean hv_perf_call_finish (HvPerfCall *self, GError **error);

/* Takes all of `text`. */
typedef gboolean (*HvPerfTextFunc) (HvText *text, gpointer data, GError **error);

/* Calls `func` with what it prints, and finishes. */
gboolean hv_perf_call_read (HvPerfCall *self, HvPerfTextFunc func, gpointer data, GError **error);
/* All of that in one. */
gboolean hv_perf_read (const char *const *arguments, const char *subject, HvPerfTextFunc func, gpointer data,
                       HvJob *job, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvPerfCall, hv_perf_call_free)
