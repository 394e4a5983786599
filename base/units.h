/* Numbers as people read and write them. Nothing here depends on the locale. */
#pragma once

#include <glib.h>

typedef enum {
  HV_QUANTITY_COUNT, /* events, visits, or no unit */
  HV_QUANTITY_TIME,
  HV_QUANTITY_BYTES,
  HV_QUANTITY_OTHER, /* shown with the unit's own text */
} HvQuantity;

typedef struct {
  HvQuantity quantity;
  double factor; /* to seconds or bytes */
} HvUnit;

/* Knows the spellings of the tools: "sec", "s", "usec", "us", "B", "bytes", "occ", "#"... NULL is a count. */
HvUnit hv_unit_parse (const char *unit);

/* Short text that needs no freeing: hv_format_value (v, "sec").text */
typedef struct {
  char text[48];
} HvNumberText;

/* Scaled, with three or four digits: "1.23 ms", "4.50 MB" (powers of 1000), "4432", "12.3 G". NaN gives "".
 */
HvNumberText hv_format_value (double value, const char *unit);
/* `fraction` 0.123 gives "12.3%". NaN gives "". */
HvNumberText hv_format_percent (double fraction);
/* The shortest text that reads back as the same double. NaN and infinities give "". */
HvNumberText hv_format_exact (double value);
/* Unscaled, for people: a whole number with all its digits, and any other with twelve, which leaves out the
 * noise of adding up. NaN gives "". */
HvNumberText hv_format_in_full (double value);

/* "1.5s", "20ms", "300us", "7ns", or "0". */
gboolean hv_parse_time (const char *text, gint64 *ns, GError **error);
