#include "views/timeline/sheet.h"

#include "views/timeline/key.h"
#include "views/timeline/master.h"
#include "views/timeline/overlay.h"
#include "views/timeline/ruler.h"
#include "views/timeline/strip-wire.h"

#define KEY_LINE_HEIGHT 20
#define KEY_PADDING 5

static void
draw_entry (HvCanvas *canvas, const HvKeyEntry *entry, HvRect box)
{
  double indent = HV_SWATCH_WIDTH + 5;

  hv_key_draw_swatch (canvas, entry, box.x, box.y + box.height / 2);
  hv_canvas_text (canvas, (HvRect){box.x + indent, box.y, box.width - indent, box.height}, entry->title,
                  HV_TEXT_SMALL, canvas->theme->text);
}

/* Returns its height, which is judged without a font; draws only with a canvas. */
static int
lay_out_key (const HvStripKind *kind, const HvStripQuestion *question, HvCanvas *canvas)
{
  if (!kind->has_legend)
    return 0;

  g_autoptr (GArray) entries = hv_key_list_groups (question->db, question->coloring);
  if (kind == &hv_master_strip) {
    hv_overlay_add_key (entries, question->db, &question->master);
    hv_key_add_signs (entries, &question->trace, &question->master);
  }

  HvRect box = {question->label_width, question->height + KEY_PADDING, 0, KEY_LINE_HEIGHT};
  for (guint i = 0; i < entries->len; i++) {
    const HvKeyEntry *entry = &g_array_index (entries, HvKeyEntry, i);

    box.x += box.width;
    box.width = HV_SWATCH_WIDTH + 22 + 6 * (double) MIN (g_utf8_strlen (entry->title, -1), 40);
    if (i > 0 && box.x + box.width > question->width) {
      box.x = question->label_width;
      box.y += KEY_LINE_HEIGHT;
    }
    if (canvas != NULL)
      draw_entry (canvas, entry, box);
  }
  return (int) box.y - question->height + KEY_LINE_HEIGHT + KEY_PADDING;
}

int
hv_sheet_get_frame_height (const HvStripKind *kind, const HvStripQuestion *question)
{
  return HV_RULER_HEIGHT + lay_out_key (kind, question, NULL);
}

typedef struct {
  HvChart chart;
  HvStrip *strip;
} Sheet;

static void
draw (const HvChart *chart, HvCanvas *canvas)
{
  const HvStrip *strip = ((const Sheet *) chart)->strip;

  hv_ruler_draw (canvas, &strip->question, NULL, 0);
  cairo_save (canvas->cr);
  cairo_translate (canvas->cr, 0, HV_RULER_HEIGHT);
  lay_out_key (strip->kind, &strip->question, canvas);
  cairo_rectangle (canvas->cr, 0, 0, strip->question.width, strip->question.height);
  cairo_clip (canvas->cr);
  strip->kind->draw (strip, canvas);
  cairo_restore (canvas->cr);
}

static void
clear (HvChart *chart)
{
  hv_strip_unref (((Sheet *) chart)->strip);
}

HvChart *
hv_sheet_new (const HvStripKind *kind, const HvStripQuestion *question, GCancellable *cancellable,
              GError **error)
{
  static const HvChartKind sheet_kind = {sizeof (Sheet), draw, NULL, clear};
  HvStrip *strip = hv_fetch_strip (kind, question, cancellable, error);

  if (strip == NULL)
    return NULL;

  HvViewport viewport = {question->width, question->height + hv_sheet_get_frame_height (kind, question)};
  HvChart *chart = hv_chart_new (&sheet_kind, viewport);
  ((Sheet *) chart)->strip = strip;
  chart->body = (HvRect){0, HV_RULER_HEIGHT, question->width, question->height};
  chart->extent = strip->extent;
  return chart;
}
