#include "base/units.h"

#include <math.h>

static void
test_values (void)
{
  static const struct {
    double value;
    const char *unit;
    const char *text;
  } cases[] = {
      {0, "sec", "0 s"},           {1.2345, "s", "1.23 s"},
      {0.99996, "sec", "1.00 s"},  {0.0123, "sec", "12.3 ms"},
      {250, "usec", "250 µs"},     {-4e-9, "sec", "-4.00 ns"},
      {72855.9, "sec", "72856 s"}, {7.2e6, "sec", "2000 h"},
      {512, "bytes", "512 B"},     {4.5e6, "B", "4.50 MB"},
      {4432, "occ", "4432"},       {12.3e9, NULL, "12.3 G"},
      {0.25, "", "0.25"},          {999999, "", "1.00 M"},
      {2.5e6, "W", "2.50 MW"},     {NAN, "sec", ""},
      {48743, "B/s", "48.7 kB/s"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    HvNumberText found = hv_format_value (cases[i].value, cases[i].unit);

    g_assert_cmpstr (found.text, ==, cases[i].text);
  }
}

static void
test_exact (void)
{
  static const double values[] = {0.1, 1.0 / 3, 1e300, -5e-324, 9007199254740993.0, 31390223034};
  HvNumberText percent = hv_format_percent (-0.00001);

  for (gsize i = 0; i < G_N_ELEMENTS (values); i++)
    g_assert_cmpfloat (g_ascii_strtod (hv_format_exact (values[i]).text, NULL), ==, values[i]);
  g_assert_cmpstr (percent.text, ==, "0.0%");
}

static void
test_times (void)
{
  static const char *const refused[] = {"", "5", "-1s", "1,5s", "ms", "1e30s", "nans", "3 parsecs"};
  gint64 ns;

  g_assert_true (hv_parse_time ("1.5s", &ns, NULL) && ns == 1500000000);
  g_assert_true (hv_parse_time ("20 ms", &ns, NULL) && ns == 20000000);
  g_assert_true (hv_parse_time ("300us", &ns, NULL) && ns == 300000);
  g_assert_true (hv_parse_time ("0", &ns, NULL) && ns == 0);
  for (gsize i = 0; i < G_N_ELEMENTS (refused); i++)
    g_assert_false (hv_parse_time (refused[i], &ns, NULL));
}

static void
test_in_full (void)
{
  const HvNumberText found[] = {hv_format_in_full (11.865762000000007), hv_format_in_full (-9007199254740991),
                                hv_format_in_full (1e300), hv_format_in_full (NAN)};
  static const char *const expected[] = {"11.865762", "-9007199254740991", "1e+300", ""};

  for (gsize i = 0; i < G_N_ELEMENTS (found); i++)
    g_assert_cmpstr (found[i].text, ==, expected[i]);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/units/values", test_values);
  g_test_add_func ("/units/exact", test_exact);
  g_test_add_func ("/units/times", test_times);
  g_test_add_func ("/units/in-full", test_in_full);
  return g_test_run ();
}
