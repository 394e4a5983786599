#include "base/units.h"

#include "base/error.h"

#include <math.h>
#include <string.h>

typedef struct {
  const char *name;
  double factor;
} Scale;

HvUnit
hv_unit_parse (const char *unit)
{
  static const struct {
    const char *spellings[6];
    HvUnit unit;
  } known[] = {
      {{"", "occ", "#", "count", "events", "samples"}, {HV_QUANTITY_COUNT, 1}},
      {{"s", "sec", "secs", "second", "seconds"}, {HV_QUANTITY_TIME, 1}},
      {{"ms", "msec", "milliseconds"}, {HV_QUANTITY_TIME, 1e-3}},
      {{"us", "usec", "µs", "microseconds"}, {HV_QUANTITY_TIME, 1e-6}},
      {{"ns", "nsec", "nanoseconds"}, {HV_QUANTITY_TIME, 1e-9}},
      {{"b", "byte", "bytes"}, {HV_QUANTITY_BYTES, 1}},
      {{"kib"}, {HV_QUANTITY_BYTES, 1024}},
      {{"mib"}, {HV_QUANTITY_BYTES, 1024 * 1024}},
  };

  for (gsize i = 0; i < G_N_ELEMENTS (known); i++)
    for (gsize k = 0; k < G_N_ELEMENTS (known[i].spellings) && known[i].spellings[k] != NULL; k++)
      if (g_ascii_strcasecmp (unit != NULL ? unit : "", known[i].spellings[k]) == 0)
        return known[i].unit;
  return (HvUnit){HV_QUANTITY_OTHER, 1};
}

static gboolean
is_byte_rate (const char *unit)
{
  return unit != NULL && (g_str_equal (unit, "B/s") || g_ascii_strcasecmp (unit, "bytes/s") == 0);
}

static HvNumberText
format_digits (double value, gboolean whole, const char *prefix, const char *unit)
{
  HvNumberText out;
  char digits[G_ASCII_DTOSTR_BUF_SIZE];
  double size = fabs (value);
  const char *format = "%.2f";

  if (size >= 1e6 || (size > 0 && size < 0.001))
    format = "%.2e";
  else if (whole || size >= 99.95)
    format = "%.0f";
  else if (size >= 9.995)
    format = "%.1f";
  else if (size < 0.9995)
    format = "%.3g";
  g_ascii_formatd (digits, sizeof digits, format, value + 0.0);
  g_snprintf (out.text, sizeof out.text, "%s%s%s%s", digits, *prefix || *unit ? " " : "", prefix, unit);

  /* A long unit from a file may have been cut inside a character. */
  const char *end;
  g_utf8_validate (out.text, -1, &end);
  out.text[end - out.text] = '\0';
  return out;
}

/* The largest of `scales`, which ascend, in which `value` is at least 1 after rounding. */
static const Scale *
choose_scale (double value, const Scale *scales, gsize n)
{
  gsize i = n - 1;

  while (i > 0 && fabs (value) < scales[i].factor * 0.9995)
    i--;
  return &scales[i];
}

HvNumberText
hv_format_value (double value, const char *unit)
{
  static const Scale times[] = {{"ns", 1e-9}, {"µs", 1e-6}, {"ms", 1e-3}, {"s", 1}};
  static const Scale large[] = {{"", 1},     {"k", 1e3},  {"M", 1e6}, {"G", 1e9},
                                {"T", 1e12}, {"P", 1e15}, {"E", 1e18}};
  HvUnit parsed = hv_unit_parse (is_byte_rate (unit) ? "B" : unit);

  if (!isfinite (value))
    return (HvNumberText){""};
  value *= parsed.factor;
  if (parsed.quantity == HV_QUANTITY_TIME) {
    const Scale *scale = value == 0 ? &times[3] : choose_scale (value, times, G_N_ELEMENTS (times));

    if (fabs (value) >= 999999.5)
      return format_digits (value / 3600, FALSE, "", "h");
    return format_digits (value / scale->factor, value == 0, "", scale->name);
  }

  /* Small counts are exact figures that users compare digit by digit. */
  gboolean exact = parsed.quantity != HV_QUANTITY_BYTES && fabs (value) < 99999.5;
  const Scale *scale = exact ? &large[0] : choose_scale (value, large, G_N_ELEMENTS (large));
  const char *suffix = is_byte_rate (unit) ? "B/s" : parsed.quantity == HV_QUANTITY_BYTES ? "B" : "";

  return format_digits (value / scale->factor, scale == large && value == floor (value), scale->name,
                        parsed.quantity == HV_QUANTITY_OTHER ? unit : suffix);
}

HvNumberText
hv_format_percent (double fraction)
{
  HvNumberText out = {""};

  if (!isfinite (fraction))
    return out;
  if (fabs (fraction) < 0.0005)
    fraction = 0; /* no "-0.0%" */
  g_ascii_formatd (out.text, sizeof out.text - 1, fabs (fraction) < 1e6 ? "%.1f" : "%.1e", fraction * 100);
  g_strlcat (out.text, "%", sizeof out.text);
  return out;
}

HvNumberText
hv_format_in_full (double value)
{
  HvNumberText out = {""};

  if (!isnan (value))
    g_ascii_formatd (out.text, sizeof out.text,
                     fabs (value) >= 1e11 && fabs (value) < 1e17 ? "%.0f" : "%.12g", value);
  return out;
}

HvNumberText
hv_format_exact (double value)
{
  static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
  HvNumberText out = {""};

  if (!isfinite (value))
    return out;
  if (fabs (value) < 0x1p62 && value == floor (value)) {
    g_snprintf (out.text, sizeof out.text, "%" G_GINT64_FORMAT, (gint64) value);
    return out;
  }
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_ascii_strtod (g_ascii_formatd (out.text, sizeof out.text, formats[i], value), NULL) == value)
      break;
  return out;
}

gboolean
hv_parse_time (const char *text, gint64 *ns, GError **error)
{
  char *end;
  double value = g_ascii_strtod (text, &end);
  HvUnit unit = hv_unit_parse (end + strspn (end, " "));

  if (end == text || !(value >= 0) || (unit.quantity != HV_QUANTITY_TIME && (*end != '\0' || value != 0)))
    return hv_fail (error, HV_ERROR_INVALID, "'%s' is not a time: write it like 1.5s, 20ms, 300us or 7ns",
                    text);
  value *= round (unit.factor * 1e9);
  if (value >= 0x1p62)
    return hv_fail (error, HV_ERROR_INVALID, "the time '%s' is too large", text);
  *ns = llround (value);
  return TRUE;
}
