#include "base/error.h"
#include "db/formula.h"

#include <math.h>

/* Operands are 6, 3 and 0 in the order of their first use. */
static double
apply (const char *text)
{
  static const double values[] = {6, 3, 0};
  const double *operands[] = {&values[0], &values[1], &values[2]};
  g_autoptr (GError) error = NULL;
  g_autoptr (HvFormula) formula = hv_formula_parse (text, &error);
  double result;

  g_assert_no_error (error);
  hv_formula_apply (formula, 1, operands, &result);
  return result;
}

static void
test_values (void)
{
  g_assert_cmpfloat (apply ("1 + 2 * 3 - 4 / 2"), ==, 5);
  g_assert_cmpfloat (apply ("a - b - 1"), ==, 2);
  g_assert_cmpfloat (apply ("a / b / 2"), ==, 1);
  g_assert_cmpfloat (apply ("2 ^ 3 ^ 2"), ==, 512);
  g_assert_cmpfloat (apply ("-2^2 + 2^-1"), ==, -3.5);
  g_assert_cmpfloat (apply ("-a * b"), ==, -18);
  g_assert_cmpfloat (apply ("(a + b) * a"), ==, 54);
  g_assert_cmpfloat (apply ("\"x \"\"y\"\" (sec)\" * 1e3 + .5"), ==, 6000.5);
  g_assert_cmpfloat (apply ("min(a, b, 4) + max(1, 2) + abs(-1) + sqrt(4) + sgn(-9)"), ==, 7);
  g_assert_cmpfloat (apply ("if(a > b, 10, 20) + if(a <= b, 1, 2)"), ==, 12);
  g_assert_cmpfloat (apply ("incl(a) / excl(a)"), ==, 2);
}

static void
test_undefined (void)
{
  g_assert_true (isnan (apply ("a * b / zero")));
  g_assert_true (isnan (apply ("max(1, 1 / 0)")));
  g_assert_true (isnan (apply ("log(0)")));
  g_assert_cmpfloat (apply ("if(0, 1 / 0, 2)"), ==, 2);
}

static void
test_linear (void)
{
  static const char *const linear[] = {"a", "a - b", "-a", "2 * (a + b) / 3", "100 * a / total(a)", "a + 0"};
  static const char *const other[] = {"a / b",  "a * b",     "a + 1",   "1 / a",
                                      "abs(a)", "max(a, 0)", "incl(a)", "1"};

  for (gsize i = 0; i < G_N_ELEMENTS (linear) + G_N_ELEMENTS (other); i++) {
    gboolean expected = i < G_N_ELEMENTS (linear);
    g_autoptr (HvFormula) formula =
        hv_formula_parse (expected ? linear[i] : other[i - G_N_ELEMENTS (linear)], NULL);

    g_assert_cmpint (hv_formula_is_linear (formula), ==, expected);
  }
}

static void
test_errors (void)
{
  g_autofree char *deep = g_strnfill (100000, '(');
  const char *const cases[][2] = {
      {"", "a metric or a number is expected at the end"},
      {"a + * b", "a metric or a number is expected at column 5"},
      {"a b", "an operator is expected at column 3"},
      {"(a", "')' is expected at the end"},
      {"\"a", "a closing quote is missing at the end"},
      {"min(a)", "a comma and another argument are expected at column 6"},
      {"CPUTIME (sec)",
       "there is no function 'CPUTIME'; a metric with brackets in its name goes in double quotes"},
      {deep, "it is nested too deeply at column 201"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GError) error = NULL;

    g_assert_null (hv_formula_parse (cases[i][0], &error));
    g_assert_error (error, HV_ERROR, HV_ERROR_INVALID);
    g_assert_cmpstr (error->message, ==, cases[i][1]);
  }
}

static void
test_quoting (void)
{
  static const char *const names[] = {"time", "perf::cycles", "CPUTIME (sec)", "a\"b", "1st", "",
                                      "µs",   "min"};

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    g_autofree char *quoted = hv_formula_quote (names[i]);
    g_autoptr (HvFormula) formula = hv_formula_parse (quoted, NULL);
    guint n;

    g_assert_cmpstr (hv_formula_get_operands (formula, &n)[0].name, ==, names[i]);
    g_assert_cmpuint (n, ==, 1);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/formula/values", test_values);
  g_test_add_func ("/formula/undefined", test_undefined);
  g_test_add_func ("/formula/linear", test_linear);
  g_test_add_func ("/formula/errors", test_errors);
  g_test_add_func ("/formula/quoting", test_quoting);
  return g_test_run ();
}
