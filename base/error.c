#include "base/error.h"

#include <errno.h>

GQuark
hv_error_quark (void)
{
  return g_quark_from_static_string ("hv-error");
}

gboolean
hv_fail (GError **error, HvError code, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_propagate_error (error, g_error_new_valist (HV_ERROR, (int) code, format, args));
  va_end (args);
  return FALSE;
}

gboolean
hv_fail_corrupt (GError **error, const char *path, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree char *cause = g_strdup_vprintf (format, args);
  va_end (args);
  return hv_fail (error, HV_ERROR_CORRUPT, "%s: %s", path, cause);
}

gboolean
hv_fail_errno (GError **error, const char *path, const char *action)
{
  return hv_fail (error, HV_ERROR_IO, "%s: cannot %s: %s", path, action, g_strerror (errno));
}

gboolean
hv_check_kept (const GError *kept, GError **error)
{
  if (kept != NULL)
    g_propagate_error (error, g_error_copy (kept));
  return kept == NULL;
}
