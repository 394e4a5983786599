#include "importers/common/scan.h"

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

/* Appends digits to `number`, which may wrap: the caller counts them. */
static const char *
read_digits (const char *text, guint64 *number)
{
  for (; *text >= '0' && *text <= '9'; text++)
    *number = *number * 10 + (guint64) (*text - '0');
  return text;
}

/* Up to 15 digits and the powers of ten up to 22 are exact doubles, so one operation rounds correctly. */
double
hv_strtod (const char *text, const char **end)
{
  static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                  1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  guint64 digits = 0;
  const char *at = read_digits (text, &digits);
  gint64 n_digits = at - text;
  gint64 exponent = 0;

  if (*at == '.') {
    const char *fraction = at + 1;

    at = read_digits (fraction, &digits);
    n_digits += at - fraction;
    exponent = fraction - at;
  }
  if (at[0] == 'e' && (at[1] == '+' || at[1] == '-') && g_ascii_isdigit (at[2]) && g_ascii_isdigit (at[3])) {
    exponent += (gint64) ((at[2] - '0') * 10 + at[3] - '0') * (at[1] == '-' ? -1 : 1);
    at += 4;
  }
  if (n_digits == 0 || n_digits > 15 || ABS (exponent) > 22 || g_ascii_isalnum (*at))
    return g_ascii_strtod (text, (char **) end);
  if (end != NULL)
    *end = at;
  return exponent < 0 ? (double) digits / powers[-exponent] : (double) digits * powers[exponent];
}

static double
read_with_comma (const char *text, gsize comma, const char **end)
{
  char copy[MAX_NUMBER_LENGTH + 1] = {0};
  const char *copy_end;

  memcpy (copy, text, strnlen (text, MAX_NUMBER_LENGTH));
  copy[comma] = '.';

  double number = hv_strtod (copy, &copy_end);

  *end = text + (copy_end - copy);
  return number;
}

gboolean
hv_scan_double (const char **at, double *value)
{
  const char *text = hv_skip_blanks (*at);
  const char *end;
  double number = hv_strtod (text, &end);

  if (end == text)
    return FALSE;
  if (end[0] == ',' && g_ascii_isdigit (end[1]) && end - text < MAX_NUMBER_LENGTH &&
      text + strspn (text, "+-0123456789") == end)
    number = read_with_comma (text, (gsize) (end - text), &end);
  *at = end;
  *value = number;
  return TRUE;
}
