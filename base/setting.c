#include "base/setting.h"

double
hv_get_setting (const char *variable, double fallback)
{
  const char *text = g_getenv (variable);
  char *end;

  if (text == NULL)
    return fallback;

  double value = g_ascii_strtod (text, &end);
  return end != text && *end == '\0' && value >= 0 ? value : fallback;
}
