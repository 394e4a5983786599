/* The one error domain. A message about an input starts with the file's path and goes on with the cause. */
#pragma once

#include <gio/gio.h>

#define HV_ERROR (hv_error_quark ())

typedef enum {
  HV_ERROR_CORRUPT,     /* the file is of a known format but damaged */
  HV_ERROR_UNSUPPORTED, /* not a format or version that we read, or past a stated limit */
  HV_ERROR_IO,          /* the system refused to read or write */
  HV_ERROR_INVALID,     /* the question is wrong: an unknown metric, a bad formula, bad SQL */
} HvError;

GQuark hv_error_quark (void);

/* These set `error` and return FALSE. Cancellation is G_IO_ERROR_CANCELLED, as in GIO. */
gboolean hv_fail (GError **error, HvError code, const char *format, ...) G_GNUC_PRINTF (3, 4);
/* "PATH: cause" */
gboolean hv_fail_corrupt (GError **error, const char *path, const char *format, ...) G_GNUC_PRINTF (3, 4);
/* "PATH: cannot ACTION: the text of errno" */
gboolean hv_fail_errno (GError **error, const char *path, const char *action);

/* For an object that keeps its first failure: TRUE when `kept` is NULL, and otherwise `error` gets a copy. */
gboolean hv_check_kept (const GError *kept, GError **error);
