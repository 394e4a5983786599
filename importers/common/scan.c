#include "importers/common/scan.h"

#include "importers/common/xml.h"

#include <string.h>

#define MAX_NUMBER_LENGTH 400 /* the largest double in "%f" */

gboolean
hv_scan_word (const char **at, const char *word)
{
  const char *text = hv_skip_blanks (*at);

  for (; *word != '\0'; word++, text++)
    if (*text != *word)
      return FALSE;
  *at = text;
  return TRUE;
}

gboolean
hv_scan_uint (const char **at, guint64 *value)
{
  const char *text = hv_skip_blanks (*at);
  guint64 number = 0;

  if (!g_ascii_isdigit (*text))
    return FALSE;
  for (; g_ascii_isdigit (*text); text++)
    if (!g_uint64_checked_mul (&number, number, 10) ||
        !g_uint64_checked_add (&number, number, (guint64) (*text - '0')))
      return FALSE;
  *at = text;
  *value = number;
  return TRUE;
}

gboolean
hv_scan_hex (const char **at, guint64 *value)
{
  const char *text = hv_skip_blanks (*at);
  guint64 number = 0;

  if (text[0] == '0' && (text[1] == 'x' || text[1] == 'X'))
    text += 2;
  if (!g_ascii_isxdigit (*text))
    return FALSE;
  for (; g_ascii_isxdigit (*text); text++) {
    if (number >> 60 != 0)
      return FALSE;
    number = number << 4 | (guint64) (*text <= '9' ? *text - '0' : (*text | 0x20) - 'a' + 10);
  }
  *at = text;
  *value = number;
  return TRUE;
}

static double
read_with_comma (const char *text, gsize comma, const char **end)
{
  char copy[MAX_NUMBER_LENGTH + 1] = {0};
  const char *copy_end;

  memcpy (copy, text, strnlen (text, MAX_NUMBER_LENGTH));
  copy[comma] = '.';

  double number = hv_xml_strtod (copy, &copy_end);

  *end = text + (copy_end - copy);
  return number;
}

gboolean
hv_scan_double (const char **at, double *value)
{
  const char *text = hv_skip_blanks (*at);
  const char *end;
  double number = hv_xml_strtod (text, &end);

  if (end == text)
    return FALSE;
  if (end[0] == ',' && g_ascii_isdigit (end[1]) && end - text < MAX_NUMBER_LENGTH &&
      text + strspn (text, "+-0123456789") == end)
    number = read_with_comma (text, (gsize) (end - text), &end);
  *at = end;
  *value = number;
  return TRUE;
}
