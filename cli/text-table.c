#include "cli/text-table.h"

#include "cli/terminal.h"

#include <unistd.h>

#define SAMPLE_ROWS 2000
#define MIN_TEXT_WIDTH 8
/* Text gets this much before remarks and bars get anything. */
#define FAIR_TEXT_WIDTH 36
/* Where nothing is cut, one long cell does not push the next column of every row aside. */
#define MAX_PADDED_WIDTH 80

typedef struct {
  char *title; /* NULL: under that of the column before */
  HvCellKind kind;
  guint width;
  gboolean hidden;
} Column;

struct _HvTextTable {
  HvOutput *output;
  Column *columns;
  guint n_columns;
  GPtrArray *cells; /* not yet printed */
  guint max_width;
  gboolean coloured;
  gboolean laid_out;
  guint blanks; /* owed to the line, and paid only if something follows */
};

HvTextTable *
hv_text_table_new (HvOutput *output)
{
  HvTextTable *self = g_new0 (HvTextTable, 1);

  self->output = output;
  self->cells = g_ptr_array_new_with_free_func (g_free);
  self->max_width = hv_terminal_get_width (STDOUT_FILENO);
  self->coloured = hv_terminal_wants_colour (STDOUT_FILENO);
  return self;
}

void
hv_text_table_free (HvTextTable *self)
{
  for (guint i = 0; i < self->n_columns; i++)
    g_free (self->columns[i].title);
  g_free (self->columns);
  g_ptr_array_unref (self->cells);
  g_free (self);
}

static char *
dup_harmless (const char *text)
{
  GString *out = g_string_new (NULL);

  hv_append_harmless (out, text);
  return g_string_free (out, FALSE);
}

void
hv_text_table_add_column (HvTextTable *self, const char *title, HvCellKind kind)
{
  self->columns = g_renew (Column, self->columns, self->n_columns + 1);
  self->columns[self->n_columns++] =
      (Column){.title = title != NULL ? dup_harmless (title) : NULL, .kind = kind};
}

void
hv_text_table_set_kind (HvTextTable *self, guint column, HvCellKind kind)
{
  if (!self->laid_out)
    self->columns[column].kind = kind;
}

void
hv_text_table_add_cell (HvTextTable *self, const char *text)
{
  g_ptr_array_add (self->cells, dup_harmless (text));
}

static gboolean
is_number (const Column *column)
{
  return column->kind == HV_CELL_NUMBER || column->kind == HV_CELL_SHARE;
}

static guint
get_gap (const HvTextTable *self, guint column)
{
  if (column == 0)
    return 0;
  return self->columns[column].title != NULL ? 2 : 1;
}

/* The width under the title of `first`. */
static guint
get_span (const HvTextTable *self, guint first)
{
  guint span = self->columns[first].width;

  for (guint i = first + 1; i < self->n_columns && self->columns[i].title == NULL; i++)
    span += self->columns[i].hidden ? 0 : get_gap (self, i) + self->columns[i].width;
  return span;
}

static guint
get_excess (const HvTextTable *self)
{
  guint64 total = 0;

  for (guint i = 0; i < self->n_columns; i++)
    total += self->columns[i].hidden ? 0 : get_gap (self, i) + self->columns[i].width;
  return total > self->max_width ? (guint) MIN (total - self->max_width, G_MAXUINT) : 0;
}

/* Takes from the widest columns of one kind, down to `least`. */
static void
narrow (HvTextTable *self, HvCellKind kind, guint least)
{
  for (guint i = 0; i < self->n_columns; i++)
    if (self->columns[i].kind == kind)
      self->columns[i].width = MIN (self->columns[i].width, MAX (self->max_width, least));

  for (guint excess = get_excess (self); excess > 0; excess--) {
    Column *widest = NULL;

    for (Column *column = self->columns; column < self->columns + self->n_columns; column++)
      if (column->kind == kind && !column->hidden && column->width > (widest != NULL ? widest->width : least))
        widest = column;
    if (widest == NULL)
      return;
    widest->width--;
  }
}

static void
hide (HvTextTable *self, HvCellKind kind)
{
  for (guint i = self->n_columns; i-- > 0 && get_excess (self) > 0;)
    self->columns[i].hidden |= self->columns[i].kind == kind;
}

static void
make_room_for_titles (HvTextTable *self, guint most)
{
  for (guint i = 0; i < self->n_columns; i++) {
    Column *column = &self->columns[i];
    guint wanted = column->title != NULL ? MIN (hv_text_get_width (column->title), most) : 0;

    if (wanted > get_span (self, i))
      column->width += wanted - get_span (self, i);
  }
}

static void
measure (HvTextTable *self)
{
  gboolean fitted = self->max_width != G_MAXUINT;

  for (guint i = 0; i < self->cells->len; i++) {
    Column *column = &self->columns[i % self->n_columns];
    guint width = hv_text_get_width (self->cells->pdata[i]);

    column->width = MAX (column->width, fitted ? width : MIN (width, MAX_PADDED_WIDTH));
  }
  for (guint i = 0; i < self->n_columns; i++)
    self->columns[i].hidden = self->columns[i].width == 0 && self->columns[i].title == NULL;
  make_room_for_titles (self, G_MAXUINT);
  if (!fitted)
    return;

  narrow (self, HV_CELL_REMARK, 2 * MIN_TEXT_WIDTH);
  narrow (self, HV_CELL_TEXT, 2 * FAIR_TEXT_WIDTH);
  hide (self, HV_CELL_REMARK);
  narrow (self, HV_CELL_TEXT, FAIR_TEXT_WIDTH);
  hide (self, HV_CELL_BAR);
  make_room_for_titles (self, 2 * MIN_TEXT_WIDTH);
  narrow (self, HV_CELL_TEXT, MIN_TEXT_WIDTH);
}

static void
print_text (HvTextTable *self, const char *text, guint width, gboolean to_right, gboolean cut,
            const char *style)
{
  GString *out = hv_output_get_buffer (self->output);
  guint used = hv_text_get_width (text);
  gboolean styled = self->coloured && style != NULL;

  if (to_right && used < width) {
    self->blanks += width - used;
    width = used;
  }
  if (*text != '\0') {
    g_string_append_printf (out, "%*s%s", (int) self->blanks, "", styled ? style : "");
    used = hv_append_fitted (out, text, cut ? width : used);
    g_string_append (out, styled ? "\033[0m" : "");
    self->blanks = 0;
  }
  self->blanks += width - MIN (used, width);
}

static void
end_line (HvTextTable *self)
{
  g_string_append_c (hv_output_get_buffer (self->output), '\n');
  self->blanks = 0;
}

static void
print_head_line (HvTextTable *self, gboolean rule)
{
  for (guint i = 0; i < self->n_columns; i++) {
    const Column *column = &self->columns[i];

    if (column->title == NULL || column->hidden)
      continue;

    guint span = get_span (self, i);
    g_autoptr (GString) text = g_string_new (rule ? NULL : column->title);
    for (guint k = 0; rule && k < span; k++)
      g_string_append (text, "─");
    self->blanks += get_gap (self, i);
    print_text (self, text->str, span, is_number (column) && span == column->width, TRUE,
                rule ? "\033[2m" : "\033[1m");
  }
  end_line (self);
}

static void
lay_out (HvTextTable *self)
{
  gboolean has_titles = FALSE;

  measure (self);
  for (guint i = 0; i < self->n_columns; i++)
    has_titles |= self->columns[i].title != NULL && *self->columns[i].title != '\0';
  if (has_titles) {
    print_head_line (self, FALSE);
    print_head_line (self, TRUE);
  }
  self->laid_out = TRUE;
}

static void
print_row (HvTextTable *self, char **cells)
{
  static const char *const styles[] = {
      [HV_CELL_REMARK] = "\033[2m", [HV_CELL_SHARE] = "\033[2m", [HV_CELL_BAR] = "\033[36m"};

  for (guint i = 0; i < self->n_columns; i++) {
    const Column *column = &self->columns[i];

    if (column->hidden)
      continue;
    self->blanks += get_gap (self, i);
    print_text (self, cells[i], column->width, is_number (column),
                !is_number (column) && self->max_width != G_MAXUINT, styles[column->kind]);
  }
  end_line (self);
}

gboolean
hv_text_table_end (HvTextTable *self, GError **error)
{
  if (!self->laid_out)
    lay_out (self);
  for (guint i = 0; i < self->cells->len; i += self->n_columns)
    print_row (self, (char **) self->cells->pdata + i);
  g_ptr_array_set_size (self->cells, 0);
  return hv_output_drain (self->output, error);
}

gboolean
hv_text_table_end_row (HvTextTable *self, GError **error)
{
  g_assert (self->cells->len % self->n_columns == 0);
  return self->cells->len / self->n_columns < SAMPLE_ROWS || hv_text_table_end (self, error);
}
