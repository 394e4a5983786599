#include "views/chart/canvas.h"

#include "base/names.h"
#include "views/chart/palette.h"

#include <math.h>

/* Laying out text takes time in its length, and a C++ name can be megabytes long. */
#define HEAT_STOPS 16
#define MAX_CHARACTERS 600
#define MIN_CUT_WIDTH 22
#define MAX_SCOPES 12

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

/* Fontconfig links its tables by offsets, which the leak checker cannot follow. */
const char *
__lsan_default_suppressions (void)
{
  return "leak:libfontconfig.so";
}

const char *
__lsan_default_options (void)
{
  return "print_suppressions=0";
}
#endif

HvCanvas *
hv_canvas_new (cairo_t *cr, const HvTheme *theme)
{
  HvCanvas *self = g_new0 (HvCanvas, 1);
  cairo_font_options_t *options = cairo_font_options_create ();
  PangoAttrList *attributes = pango_attr_list_new ();

  self->cr = cr;
  self->theme = theme;
  self->layout = pango_cairo_create_layout (cr);

  /* Text is then as wide in a PDF as on the screen. */
  cairo_font_options_set_hint_metrics (options, CAIRO_HINT_METRICS_OFF);
  cairo_font_options_set_hint_style (options, CAIRO_HINT_STYLE_SLIGHT);
  cairo_font_options_set_antialias (options, CAIRO_ANTIALIAS_GRAY);
  pango_cairo_context_set_font_options (pango_layout_get_context (self->layout), options);
  pango_context_set_round_glyph_positions (pango_layout_get_context (self->layout), FALSE);
  cairo_font_options_destroy (options);

  pango_attr_list_insert (attributes, pango_attr_font_features_new ("tnum=1"));
  pango_attr_list_insert (attributes, pango_attr_insert_hyphens_new (FALSE));
  pango_layout_set_attributes (self->layout, attributes);
  pango_attr_list_unref (attributes);
  pango_layout_set_auto_dir (self->layout, FALSE);
  pango_layout_set_ellipsize (self->layout, PANGO_ELLIPSIZE_END);
  pango_layout_set_wrap (self->layout, PANGO_WRAP_WORD_CHAR);
  return self;
}

void
hv_canvas_free (HvCanvas *self)
{
  g_object_unref (self->layout);
  g_free (self);
}

void
hv_canvas_set_color (HvCanvas *self, HvColor color, double alpha)
{
  cairo_set_source_rgba (self->cr, color.red, color.green, color.blue, alpha);
}

void
hv_canvas_fill (HvCanvas *self, HvRect rect, HvColor color)
{
  hv_canvas_fill_rounded (self, rect, 0, color);
}

static void
trace_rounded (cairo_t *cr, HvRect rect, double radius)
{
  double r = fmin (radius, fmin (rect.width, rect.height) / 2);

  cairo_new_path (cr);
  if (r < 1) {
    cairo_rectangle (cr, rect.x, rect.y, rect.width, rect.height);
    return;
  }
  cairo_arc (cr, rect.x + rect.width - r, rect.y + r, r, -G_PI / 2, 0);
  cairo_arc (cr, rect.x + rect.width - r, rect.y + rect.height - r, r, 0, G_PI / 2);
  cairo_arc (cr, rect.x + r, rect.y + rect.height - r, r, G_PI / 2, G_PI);
  cairo_arc (cr, rect.x + r, rect.y + r, r, G_PI, 3 * G_PI / 2);
  cairo_close_path (cr);
}

void
hv_canvas_fill_rounded (HvCanvas *self, HvRect rect, double radius, HvColor color)
{
  if (!(rect.width > 0 && rect.height > 0))
    return;
  trace_rounded (self->cr, rect, radius);
  hv_canvas_set_color (self, color, 1);
  cairo_fill (self->cr);
}

void
hv_canvas_outline (HvCanvas *self, HvRect rect, double radius, double thickness, HvColor color)
{
  if (rect.width <= thickness || rect.height <= thickness) {
    hv_canvas_fill (self, rect, color);
    return;
  }
  trace_rounded (self->cr, hv_rect_inset (rect, thickness / 2, thickness / 2), radius - thickness / 2);
  hv_canvas_set_color (self, color, 1);
  cairo_set_line_width (self->cr, thickness);
  cairo_stroke (self->cr);
}

void
hv_canvas_hline (HvCanvas *self, double x0, double x1, double y, HvColor color)
{
  hv_canvas_fill (self, (HvRect){fmin (x0, x1), floor (y), fabs (x1 - x0), 1}, color);
}

void
hv_canvas_vline (HvCanvas *self, double x, double y0, double y1, HvColor color)
{
  hv_canvas_fill (self, (HvRect){floor (x), fmin (y0, y1), 1, fabs (y1 - y0)}, color);
}

void
hv_canvas_heat_scale (HvCanvas *self, HvRect rect, double coldest)
{
  cairo_pattern_t *gradient = cairo_pattern_create_linear (rect.x, 0, rect.x + rect.width, 0);

  for (int i = 0; i <= HEAT_STOPS; i++) {
    HvColor color = hv_palette_heat (self->theme, coldest + (1 - coldest) * i / HEAT_STOPS);

    cairo_pattern_add_color_stop_rgb (gradient, (double) i / HEAT_STOPS, color.red, color.green, color.blue);
  }
  trace_rounded (self->cr, rect, 2);
  cairo_set_source (self->cr, gradient);
  cairo_fill (self->cr);
  cairo_pattern_destroy (gradient);
}

/* Cairo gives up on a whole picture over one noncharacter, and control characters would break the line. */
static gunichar
make_printable (gunichar c)
{
  if (!g_unichar_validate (c) || (c >= 0xfdd0 && c <= 0xfdef) || (c & 0xfffe) == 0xfffe)
    return 0xfffd;
  return g_unichar_iscntrl (c) || c == 0x2028 || c == 0x2029 ? ' ' : c;
}

static void
set_text (HvCanvas *self, const char *text, guint style, double max_characters)
{
  g_autoptr (GString) clean = g_string_new (NULL);
  PangoFontDescription *font = pango_font_description_new ();

  for (int n = 0; *text != '\0' && n < max_characters; n++) {
    gunichar c = g_utf8_get_char_validated (text, -1);

    g_string_append_unichar (clean, make_printable (c));
    text = g_unichar_validate (c) ? g_utf8_next_char (text) : text + 1;
  }
  if (*text != '\0')
    g_string_append (clean, "…");
  pango_layout_set_text (self->layout, clean->str, (int) clean->len);

  pango_font_description_set_family_static (font, self->theme->font);
  pango_font_description_set_absolute_size (font, (style & HV_TEXT_SMALL ? 11 : 13) * PANGO_SCALE);
  pango_font_description_set_weight (font, style & HV_TEXT_BOLD ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
  pango_layout_set_font_description (self->layout, font);
  pango_font_description_free (font);
}

static PangoAlignment
get_alignment (guint style)
{
  if (style & HV_TEXT_CENTER)
    return PANGO_ALIGN_CENTER;
  return style & HV_TEXT_RIGHT ? PANGO_ALIGN_RIGHT : PANGO_ALIGN_LEFT;
}

double
hv_canvas_text (HvCanvas *self, HvRect box, const char *text, guint style, HvColor color)
{
  gboolean wrap = (style & HV_TEXT_WRAP) != 0;
  PangoRectangle extents;

  if (*text == '\0' || !(box.width >= 4))
    return 0;
  set_text (self, text, style, wrap ? MAX_CHARACTERS : fmin (MAX_CHARACTERS, box.width / 2));
  pango_layout_set_width (self->layout, pango_units_from_double (fmin (box.width, 1e5)));
  pango_layout_set_height (self->layout, wrap ? pango_units_from_double (CLAMP (box.height, 0, 1e5)) : -1);
  pango_layout_set_alignment (self->layout, get_alignment (style));
  if (box.width < MIN_CUT_WIDTH && pango_layout_is_ellipsized (self->layout))
    return 0;

  pango_layout_get_extents (self->layout, NULL, &extents);
  double baseline = pango_units_to_double (pango_layout_get_baseline (self->layout));
  double top = box.y + (box.height - pango_units_to_double (extents.height)) / 2;

  hv_canvas_set_color (self, color, 1);
  cairo_move_to (self->cr, box.x, round (top + baseline) - baseline);
  pango_cairo_show_layout (self->cr, self->layout);
  cairo_new_path (self->cr);
  return pango_units_to_double (extents.width);
}

double
hv_canvas_measure (HvCanvas *self, const char *text, guint style)
{
  int width;

  set_text (self, text, style, MAX_CHARACTERS);
  pango_layout_set_width (self->layout, -1);
  pango_layout_get_size (self->layout, &width, NULL);
  return ceil (pango_units_to_double (width));
}

char *
hv_canvas_fit_name (HvCanvas *self, const char *name, double width, guint style)
{
  const char *module = hv_name_find_module (name);

  if ((module == NULL && strstr (name, "::") == NULL) || hv_canvas_measure (self, name, style) <= width)
    return g_strdup (name);

  g_autofree char *bare = module != NULL ? g_strndup (name, module - name) : g_strdup (name);
  const char *start = bare;
  for (int n = 0; n < MAX_SCOPES; n++) {
    const char *scope_end = strstr (start, "::");

    /* A lambda or an operator is known by the scope around it. */
    if (scope_end == NULL ||
        !(g_ascii_isalpha (scope_end[2]) || scope_end[2] == '_' || scope_end[2] == '~') ||
        g_str_has_prefix (scope_end + 2, "operator") || hv_canvas_measure (self, start, style) <= width)
      break;
    start = scope_end + 2;
  }
  return g_strdup (start);
}
