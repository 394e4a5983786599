/* Reads the fields of a line from left to right, whatever the locale. Each function passes over blanks, and
 * moves `*at` past what it read; one that returns FALSE changes nothing. */
#pragma once

#include <glib.h>

static inline const char *
hv_skip_blanks (const char *text)
{
  while (*text == ' ' || *text == '\t')
    text++;
  return text;
}

/* Exactly `word`. */
gboolean hv_scan_word (const char **at, const char *word);
/* Decimal digits. These fail on a number that does not fit. */
gboolean hv_scan_uint (const char **at, guint64 *value);
/* With or without "0x". */
gboolean hv_scan_hex (const char **at, guint64 *value);
/* As printf() writes it, also "inf" and "nan". A comma before a digit is a decimal point, since tools print
 * in the locale of the program that they measure. */
gboolean hv_scan_double (const char **at, double *value);

/* As g_ascii_strtod(), and much faster on short numbers. */
double hv_strtod (const char *text, const char **end);
