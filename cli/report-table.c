#include "cli/report-table.h"

#include "base/names.h"
#include "base/units.h"
#include "cli/guides.h"
#include "cli/terminal.h"
#include "cli/text-table.h"
#include "db/outline/figures.h"

#include <math.h>
#include <unistd.h>

/* Of a line's width, about this much is a column of figures, and this much is kept for a name. */
#define FIGURE_WIDTH 16
#define NAME_WIDTH 28
#define MIN_LEVELS 6
#define MAX_LEVELS 40

typedef struct {
  HvDb *db;
  const HvViewOptions *view;
  GArray *columns;
  HvTextTable *table;
  gboolean is_comparison;
  HvGuides *guides;
} Printer;

static const HvMetric *
get_metric (const Printer *self, const HvColumn *column)
{
  return &hv_db_get_metrics (self->db, NULL)[column->measure.metric];
}

static gboolean
has_share (const Printer *self, const HvColumn *column)
{
  return column->statistic == HV_STATISTIC_TOTAL &&
         get_metric (self, column)->aggregation == HV_AGGREGATE_SUM &&
         !(self->is_comparison && hv_db_get_change (self->db, column->measure.metric).role == HV_ROLE_COST);
}

static gboolean
has_bar (const Printer *self, const HvColumn *column)
{
  return has_share (self, column) && column->measure.flavour == self->view->flavour;
}

/* Where one metric is compared, the runs say enough: "B-A". */
static const char *
name_compared_column (const Printer *self, const HvColumn *column)
{
  const GArray *metrics = self->view->metrics;
  const char *name = get_metric (self, column)->name;
  HvMetricId before = hv_db_get_change (self->db, column->measure.metric).before;

  for (guint i = 0; i < metrics->len; i++)
    if (before == HV_NONE ||
        hv_db_get_change (self->db, g_array_index (metrics, HvMetricId, i)).before != before)
      return name;
  return strrchr (name, ' ') + 1;
}

static void
add_column (Printer *self, const HvColumn *column)
{
  const char *flavour = column->measure.flavour == HV_INCLUSIVE ? "inclusive" : "exclusive";
  g_autofree char *title = NULL;

  if (column->statistic != HV_STATISTIC_TOTAL)
    title = g_strdup (hv_statistic_name (column->statistic));
  else if (self->view->metrics->len == 1)
    title = g_strdup (flavour);
  else if (self->is_comparison)
    title = g_strdup (name_compared_column (self, column));
  else
    title = g_strdup_printf ("%s (%c)", get_metric (self, column)->name, g_ascii_toupper (*flavour));

  g_array_append_vals (self->columns, column, 1);
  hv_text_table_add_column (self->table, title, HV_CELL_NUMBER);
  if (has_share (self, column))
    hv_text_table_add_column (self->table, NULL, HV_CELL_SHARE);
  if (has_bar (self, column))
    hv_text_table_add_column (self->table, NULL, HV_CELL_BAR);
}

/* With statistics or several runs there is room only for the flavour that the view is about. */
static void
add_columns (Printer *self)
{
  const HvViewSpec *spec = &self->view->spec;

  for (guint i = 0; i < spec->n_columns; i++)
    if (!(self->view->statistics || self->is_comparison) ||
        spec->columns[i].measure.flavour == self->view->flavour)
      add_column (self, &spec->columns[i]);
  hv_text_table_add_column (self->table, "scope", HV_CELL_TEXT);
  hv_text_table_add_column (self->table, spec->view == HV_VIEW_FLAT ? "defined at" : "called at",
                            HV_CELL_REMARK);
}

static void
add_figures (Printer *self, const HvPage *page, guint32 row, guint index)
{
  const HvColumn *column = &g_array_index (self->columns, HvColumn, index);
  HvFigure figure = hv_page_get_figure (page, row, index, (const HvColumn *) self->columns->data, self->db);
  /* A blank for no cost lets the costs stand out. */
  gboolean is_blank = figure.number == 0 && has_share (self, column);

  hv_text_table_add_cell (self->table, is_blank ? "" : figure.value.text);
  if (has_share (self, column))
    hv_text_table_add_cell (self->table, is_blank ? "" : figure.percent.text);
  if (has_bar (self, column))
    hv_text_table_add_cell (
        self->table,
        hv_format_bar (figure.role == HV_ROLE_DIFFERENCE ? fabs (figure.share) : figure.share).text);
}

static void
append_place (const Printer *self, GString *text, HvStringId file, guint32 line)
{
  g_autofree char *name = g_path_get_basename (hv_db_get_string (self->db, file));

  g_string_append (text, name);
  if (line != 0)
    g_string_append_printf (text, ":%u", line);
}

static void
add_name (Printer *self, const HvRow *row)
{
  gboolean is_function = row->kind == HV_ROW_FUNCTION || row->kind == HV_ROW_INLINED;
  g_autofree char *name = is_function ? hv_name_shorten (row->name) : g_strdup (row->name);
  g_autoptr (GString) text = g_string_new (NULL);

  hv_guides_append_next (self->guides, text);
  g_string_append (text, name);
  if (is_function && row->file != 0 && hv_name_needs_place (row->name))
    append_place (self, g_string_append (text, " at "), row->file, row->line);
  if (*row->label != '\0')
    g_string_append_printf (text, " [%s]", row->label);
  if (row->kind == HV_ROW_INLINED)
    g_string_append (text, " (inlined)");
  hv_text_table_add_cell (self->table, text->str);
}

static void
add_place (Printer *self, const HvRow *row)
{
  gboolean at_call = self->view->view != HV_VIEW_FLAT;
  HvStringId file = at_call ? row->call_file : row->file;
  guint32 line = at_call ? row->call_line : row->line;
  g_autoptr (GString) text = g_string_new (NULL);

  if (file != 0 && (line != 0 || !at_call) && (row->kind == HV_ROW_FUNCTION || row->kind == HV_ROW_INLINED))
    append_place (self, text, file, line);
  hv_text_table_add_cell (self->table, text->str);
}

static gboolean
print_page (const HvPage *page, gpointer data, GError **error)
{
  Printer *self = data;

  for (guint32 row = 0; row < page->n_rows; row++) {
    for (guint i = 0; i < page->n_columns; i++)
      add_figures (self, page, row, i);
    add_name (self, &page->rows[row]);
    add_place (self, &page->rows[row]);
    if (!hv_text_table_end_row (self->table, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
hv_print_report_table (HvDb *db, const HvViewOptions *view, HvOutline *outline, const HvExcerpt *excerpt,
                       HvOutput *output, GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) columns = g_array_new (FALSE, FALSE, sizeof (HvColumn));
  g_autoptr (HvTextTable) table = hv_text_table_new (output);
  Printer self = {db, view, columns, table, hv_db_count_compared_runs (db) > 0};

  add_columns (&self);

  gint64 room =
      (gint64) hv_terminal_get_width (STDOUT_FILENO) - (gint64) columns->len * FIGURE_WIDTH - NAME_WIDTH;
  g_autoptr (HvGuides) guides = hv_guides_new ((const guint32 *) excerpt->depths->data, excerpt->depths->len,
                                               (guint) CLAMP (room / 2, MIN_LEVELS, MAX_LEVELS));
  self.guides = guides;
  return hv_excerpt_walk (excerpt, outline, (const HvColumn *) columns->data, columns->len, print_page, &self,
                          cancellable, error) &&
         hv_text_table_end (table, error);
}
