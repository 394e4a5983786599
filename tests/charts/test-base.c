#include "views/chart/axis.h"
#include "views/chart/palette.h"

#include <math.h>

static void
assert_labels (HvAxis axis, const char *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < axis.n_ticks; i++)
    g_string_append_printf (text, "%s%s", i > 0 ? "|" : "",
                            hv_axis_format (&axis, hv_axis_get_tick (&axis, i)).text);
  g_assert_cmpstr (text->str, ==, expected);
}

static void
test_axis_labels (void)
{
  assert_labels (hv_axis_make (0, 0.73, "sec", 4, HV_AXIS_ROUND_ENDS), "0|200 ms|400 ms|600 ms|800 ms");
  assert_labels (hv_axis_make (0, 2.5e6, "usec", 3, HV_AXIS_EXACT), "0|1 s|2 s");
  assert_labels (hv_axis_make (1.2001, 1.2004, "s", 3, HV_AXIS_EXACT), "1.2001 s|1.2002 s|1.2003 s|1.2004 s");
  assert_labels (hv_axis_make (0, 1.4e9, "bytes", 3, HV_AXIS_ROUND_ENDS), "0|0.5 GB|1.0 GB|1.5 GB");
  assert_labels (hv_axis_make (-30000, 40000, "occ", 4, HV_AXIS_EXACT), "-20 k|0|20 k|40 k");
  assert_labels (hv_axis_make (0, 2, NULL, 10, HV_AXIS_WHOLE), "0|1|2");
  assert_labels (hv_axis_make (0, 100, "%", 2, HV_AXIS_ROUND_ENDS), "0|50%|100%");
}

static void
test_axis_of_any_range (void)
{
  static const double ends[] = {-INFINITY, -1e308,    -5,        -1e-320, 0,     1e-320, 1e-30,
                                1,         1 + 1e-15, 1 + 1e-13, 1e19,    1e308, NAN};

  for (gsize i = 0; i < G_N_ELEMENTS (ends); i++)
    for (gsize k = i; k < G_N_ELEMENTS (ends); k++) {
      HvAxis axis = hv_axis_make (ends[i], ends[k], "s", 8, HV_AXIS_ROUND_ENDS);

      g_assert_true (isfinite (axis.min) && isfinite (axis.max) && axis.min < axis.max);
      g_assert_cmpuint (axis.n_ticks, >=, 1);
      g_assert_cmpuint (axis.n_ticks, <=, 11);
    }
}

static void
test_text_is_readable (void)
{
  for (int i = 0; i < 500; i++) {
    g_autofree char *name = g_strdup_printf ("function_%d", i);
    HvColor fills[] = {hv_palette_function (i % HV_N_GROUPS, name),
                       hv_palette_heat (hv_theme_get (i % 2), i / 499.0)};

    for (gsize k = 0; k < G_N_ELEMENTS (fills); k++)
      g_assert_cmpfloat (hv_color_contrast (fills[k], hv_color_text_on (fills[k])), >=, 4.5);
  }
  for (int dark = 0; dark < 2; dark++) {
    const HvTheme *theme = hv_theme_get (dark);

    g_assert_cmpfloat (hv_color_contrast (theme->dim_text, theme->background), >=, 4.5);
    g_assert_cmpfloat (hv_color_contrast (theme->emphasis, theme->background), >=, 4.5);
  }
}

static void
test_heat_is_sequential (void)
{
  for (int dark = 0; dark < 2; dark++) {
    const HvTheme *theme = hv_theme_get (dark);

    for (int i = 0; i < 50; i++)
      g_assert_cmpfloat (hv_color_contrast (hv_palette_heat (theme, i / 50.0), theme->background), <,
                         hv_color_contrast (hv_palette_heat (theme, (i + 1) / 50.0), theme->background));
    g_assert_cmphex (hv_color_to_pixel (hv_palette_heat (theme, NAN)), ==,
                     hv_color_to_pixel (hv_palette_heat (theme, 0)));
  }
}

/* What is left of a colour without one kind of cone, after Viénot, Brettel and Mollon (1999). */
static HvColor
see_without (HvColor color, gboolean green_cones)
{
  double red = pow (color.red, 2.2);
  double green = pow (color.green, 2.2);
  double yellow = green_cones ? 0.29275 * red + 0.70725 * green : 0.11238 * red + 0.88762 * green;
  double blue = pow (color.blue, 2.2) + (green_cones ? -0.02234 : 0.00401) * (red - green);

  return (HvColor){pow (yellow, 1 / 2.2), pow (yellow, 1 / 2.2), pow (fmax (blue, 0), 1 / 2.2)};
}

static void
test_groups_differ_for_the_colour_blind (void)
{
  for (int green_cones = 0; green_cones < 2; green_cones++)
    for (HvGroup a = 0; a < HV_N_GROUPS; a++)
      for (HvGroup b = 0; b < a; b++) {
        HvColor one = see_without (hv_palette_group (a), green_cones);
        HvColor other = see_without (hv_palette_group (b), green_cones);
        double distance = hypot (G_SQRT2 * (one.red - other.red), one.blue - other.blue);

        if (distance < 0.12)
          g_test_fail_printf ("%s and %s differ by %.3f", hv_palette_group_title (a),
                              hv_palette_group_title (b), distance);
      }
}

static void
test_text_stays_in_its_box (void)
{
  enum {
    WIDTH = 200,
    HEIGHT = 60
  };
  static const char *const texts[] = {"<b>not bold</b> &amp; far too long for its box",
                                      "one\ntwo\r\nthree\xe2\x80\xa8x",
                                      "bad \xff\xfe bytes \xef\xbf\xbf and more of them"};
  const HvRect box = {50, 20, 100, 20};

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++) {
    cairo_surface_t *surface = cairo_image_surface_create (CAIRO_FORMAT_A8, WIDTH, HEIGHT);
    cairo_t *cr = cairo_create (surface);
    HvCanvas *canvas = hv_canvas_new (cr, hv_theme_get (FALSE));
    double width = hv_canvas_text (canvas, box, texts[i], HV_TEXT_LEFT, (HvColor){0});
    guint n_inked = 0;

    g_assert_true (width > 50 && width <= box.width);
    g_assert_cmpfloat (hv_canvas_measure (canvas, "<b>x</b>", 0), >, 3 * hv_canvas_measure (canvas, "x", 0));
    g_assert_cmpint (cairo_status (cr), ==, CAIRO_STATUS_SUCCESS);
    cairo_surface_flush (surface);
    for (int y = 0; y < HEIGHT; y++)
      for (int x = 0; x < WIDTH; x++)
        if (cairo_image_surface_get_data (surface)[y * cairo_image_surface_get_stride (surface) + x] != 0) {
          g_assert_true (hv_rect_contains (hv_rect_inset (box, -1, -1), x, y));
          n_inked++;
        }
    g_assert_cmpuint (n_inked, >, 100);
    hv_canvas_free (canvas);
    cairo_destroy (cr);
    cairo_surface_destroy (surface);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/axis/labels", test_axis_labels);
  g_test_add_func ("/axis/any-range", test_axis_of_any_range);
  g_test_add_func ("/palette/readable", test_text_is_readable);
  g_test_add_func ("/palette/heat", test_heat_is_sequential);
  g_test_add_func ("/palette/colour-blind", test_groups_differ_for_the_colour_blind);
  g_test_add_func ("/canvas/text", test_text_stays_in_its_box);
  return g_test_run ();
}
