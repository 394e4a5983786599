#include "views/strips/strips.h"

#include "base/error.h"
#include "base/names.h"
#include "db/trace/calls.h"
#include "views/chart/chart.h"
#include "views/timeline/ruler.h"
#include "views/timeline/strip-wire.h"

#include <math.h>

#define MIN_ROW_HEIGHT 14
#define MAX_ROW_HEIGHT 24
#define MIN_NAMED_WIDTH 42
#define MIN_EDGED_WIDTH 5

typedef struct {
  HvStrip strip;
  char *name;
  guint n_columns;
  guint depth; /* of the deepest stack in the range */
  int row_height;
  int top;
  guint first_row, n_rows; /* those in sight */
  HvContextId *frames;     /* row after row; HV_ROOT where the stack is not that deep */
  HvContextId *contexts;   /* for each column */
} Process;

/* What a search found shows however short it is. */
static gboolean
add_found (const Process *self, HvContextId *contexts, GCancellable *cancellable, GError **error)
{
  const HvStripQuestion *question = &self->strip.question;
  const HvContextId *found = hv_coloring_get_found (question->coloring);
  HvPixels pixels = hv_strip_question_get_pixels (question);

  if (found == NULL)
    return TRUE;

  g_autofree HvContextId *frames = g_new0 (HvContextId, pixels.n);
  if (!hv_trace_sample_found (question->db, question->selected, found, &pixels, frames, cancellable, error))
    return FALSE;
  for (guint i = 0; i < pixels.n; i++)
    if (frames[i] != HV_ROOT && found[contexts[i]] == HV_ROOT)
      contexts[i] = frames[i];
  return TRUE;
}

static guint
count_frames (const HvTree *tree, HvContextId context)
{
  guint n = 0;

  for (; context != HV_ROOT; context = tree->parent[context])
    n += hv_context_kind_is_frame (tree->kind[context]);
  return n;
}

static void
fill_column (Process *self, const HvTree *tree, guint column, HvContextId context, guint depth)
{
  for (; context != HV_ROOT && depth > self->first_row; context = tree->parent[context])
    if (hv_context_kind_is_frame (tree->kind[context]) && --depth < self->first_row + self->n_rows)
      self->frames[(gsize) (depth - self->first_row) * self->n_columns + column] = context;
}

static void
lay_out (Process *self, const HvContextId *contexts)
{
  const HvStripQuestion *question = &self->strip.question;
  const HvTree *tree = hv_db_get_tree (question->db);

  self->name = hv_strip_dup_location_name (question->db, question->selected);
  self->n_columns = hv_strip_question_get_pixels (question).n;

  g_autofree guint *depths = g_new (guint, self->n_columns);
  for (guint i = 0; i < self->n_columns; i++) {
    depths[i] = i > 0 && contexts[i] == contexts[i - 1] ? depths[i - 1] : count_frames (tree, contexts[i]);
    self->depth = MAX (self->depth, depths[i]);
  }
  self->row_height = CLAMP (question->height / (int) MAX (self->depth, 1), MIN_ROW_HEIGHT, MAX_ROW_HEIGHT);
  self->strip.extent = (double) self->depth * self->row_height;
  self->top = (int) CLAMP (question->top, 0, fmax (self->strip.extent - question->height, 0));
  self->first_row = (guint) (self->top / self->row_height);
  self->n_rows = MIN ((guint) (question->height / self->row_height) + 2, self->depth - self->first_row);
  self->frames = g_new0 (HvContextId, (gsize) self->n_rows * self->n_columns);
  for (guint i = 0; i < self->n_columns; i++)
    fill_column (self, tree, i, contexts[i], depths[i]);
}

static gboolean
answer (HvStrip *strip, GCancellable *cancellable, GError **error)
{
  Process *self = (Process *) strip;
  const HvStripQuestion *question = &strip->question;
  HvPixels pixels = hv_strip_question_get_pixels (question);
  HvContextId *contexts = self->contexts = g_new (HvContextId, pixels.n);

  if (question->selected == HV_NONE)
    return hv_fail (error, HV_ERROR_INVALID, "no location has a timeline");
  if (!hv_trace_sample_contexts (question->db, question->selected, &pixels, contexts, error) ||
      !add_found (self, contexts, cancellable, error))
    return FALSE;
  lay_out (self, contexts);
  g_string_append (strip->summary, "The call stack of ");
  hv_chart_append_name (strip->summary, self->name);
  g_string_append_printf (strip->summary, ", up to %u deep", self->depth);
  return TRUE;
}

static void
wire_answer (HvStrip *strip, HvWire *wire)
{
  Process *self = (Process *) strip;
  guint n = hv_strip_question_get_pixels (&strip->question).n;

  hv_wire_struct (wire, &self->contexts, n * sizeof *self->contexts);
  hv_wire_steps (wire, self->contexts, n, hv_wire_count_ids (wire, HV_ID_DB_CONTEXT));
  hv_wire_require (wire, strip->question.selected != HV_NONE);
  if (hv_wire_has_read (wire))
    lay_out (self, self->contexts);
}

static HvFunctionId
get_function (const Process *self, HvContextId frame)
{
  return hv_db_get_tree (self->strip.question.db)->function[frame];
}

static const char *
get_name (const Process *self, HvContextId frame)
{
  return hv_db_get_function_name (self->strip.question.db, get_function (self, frame));
}

static void
draw_slice (const Process *self, HvCanvas *canvas, HvContextId frame, HvRect rect, gboolean has_neighbour)
{
  HvColor color =
      hv_coloring_shade (self->strip.question.coloring, canvas->theme, get_function (self, frame));

  hv_canvas_fill (canvas, rect, color);
  if (has_neighbour && rect.width >= MIN_EDGED_WIDTH)
    hv_canvas_vline (canvas, rect.x, rect.y, rect.y + rect.height,
                     hv_color_mix (color, (HvColor){0, 0, 0}, 0.25));
  if (rect.width < MIN_NAMED_WIDTH)
    return;

  g_autofree char *shortened = hv_name_shorten (get_name (self, frame));
  g_autofree char *name = hv_canvas_fit_name (canvas, shortened, rect.width - 8, HV_TEXT_SMALL);
  hv_canvas_text (canvas, hv_rect_inset (rect, 4, 0), name, HV_TEXT_SMALL, hv_color_text_on (color));
}

static void
draw_row (const Process *self, HvCanvas *canvas, guint row)
{
  const HvContextId *frames = self->frames + (gsize) row * self->n_columns;
  double left = self->strip.question.label_width;
  double y = (double) (self->first_row + row) * self->row_height - self->top;
  g_autofree char *number = g_strdup_printf ("%u", self->first_row + row + 1);

  /* The location's name has the top of the labels. */
  if (y >= MIN_ROW_HEIGHT)
    hv_canvas_text (canvas, (HvRect){0, y, left - 6, self->row_height - 1}, number,
                    HV_TEXT_SMALL | HV_TEXT_RIGHT, canvas->theme->dim_text);
  for (guint start = 0, end; start < self->n_columns; start = end) {
    for (end = start + 1; end < self->n_columns && frames[end] == frames[start];)
      end++;
    if (frames[start] != HV_ROOT)
      draw_slice (self, canvas, frames[start], (HvRect){left + start, y, end - start, self->row_height - 1},
                  start > 0 && frames[start - 1] != HV_ROOT);
  }
}

static void
draw (const HvStrip *strip, HvCanvas *canvas)
{
  const Process *self = (const Process *) strip;

  hv_ruler_draw_grid (canvas, &strip->question);
  hv_canvas_text (canvas, (HvRect){8, 0, strip->question.label_width - 12, self->row_height}, self->name,
                  HV_TEXT_SMALL | HV_TEXT_BOLD, canvas->theme->text);
  for (guint row = 0; row < self->n_rows; row++)
    draw_row (self, canvas, row);
  if (self->depth == 0)
    hv_canvas_text (canvas, hv_strip_question_get_plot (&strip->question), "Idle throughout this range",
                    HV_TEXT_CENTER, canvas->theme->dim_text);
}

static HvContextId
find_frame (const Process *self, double x, double y, guint *depth)
{
  guint column = hv_strip_get_column (&self->strip, x);
  double row = floor ((y + self->top) / self->row_height) - self->first_row;

  if (column == HV_NONE || !(row >= 0 && row < self->n_rows))
    return HV_ROOT;
  *depth = self->first_row + (guint) row + 1;
  return self->frames[(gsize) row * self->n_columns + column];
}

static void
describe (const HvStrip *strip, double x, double y, GString *text)
{
  const Process *self = (const Process *) strip;
  guint depth;
  HvContextId frame = find_frame (self, x, y, &depth);

  if (frame == HV_ROOT)
    return;
  hv_chart_append_name (text, get_name (self, frame));
  g_string_append_c (text, '\n');
  hv_chart_append_name (text, self->name);
  g_string_append_printf (text, ", depth %u", depth);
  hv_strip_append_time (strip, x, text);
}

static void
pick (const HvStrip *strip, double x, double y, HvPick *pick)
{
  const Process *self = (const Process *) strip;
  const HvTree *tree = hv_db_get_tree (strip->question.db);
  guint column = hv_strip_get_column (strip, x), depth;

  pick->location = strip->question.selected;
  pick->context = find_frame (self, x, y, &depth);
  /* Below the stack is its innermost call: nothing would mean that the location is idle. */
  if (pick->context == HV_ROOT && column != HV_NONE)
    pick->context = self->contexts[column];
  pick->context = hv_tree_find_frame (tree, pick->context);
  pick->kind = pick->context != HV_ROOT ? HV_PICK_CALL : HV_PICK_NOTHING;
}

static void
clear (HvStrip *strip)
{
  g_free (((Process *) strip)->name);
  g_free (((Process *) strip)->frames);
  g_free (((Process *) strip)->contexts);
}

const HvStripKind hv_process_strip = {
    .name = "process",
    .title = "Process timeline",
    .height = 120,
    .shown_first = TRUE,
    .has_legend = TRUE,
    .size = sizeof (Process),
    .answer = answer,
    .wire = wire_answer,
    .draw = draw,
    .describe = describe,
    .pick = pick,
    .clear = clear,
};
