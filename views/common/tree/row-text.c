#include "views/common/tree/row-text.h"

#include "base/names.h"
#include "views/common/cell-text.h"
#include "views/common/tree/column.h"

#define MAX_NAME_CHARS 400
#define MAX_TOOLTIP_CHARS 3000
#define MAX_INDENT 100

/* One line, of a length that Pango lays out in no time. */
static void
append_line (GString *out, const char *text, glong max_chars)
{
  for (glong n = 0; *text != '\0'; text = g_utf8_next_char (text), n++) {
    gunichar c = g_utf8_get_char (text);

    if (n == max_chars) {
      g_string_append (out, "…");
      return;
    }
    g_string_append_unichar (out, g_unichar_iscntrl (c) ? ' ' : c);
  }
}

static const char *
skip_folders (const char *path)
{
  const char *slash = strrchr (path, '/');

  return slash != NULL && slash[1] != '\0' ? slash + 1 : path;
}

char *
hv_row_text_dup_name (const HvRow *row)
{
  gboolean is_code = row->kind == HV_ROW_FUNCTION || row->kind == HV_ROW_INLINED;
  gboolean is_path = row->kind == HV_ROW_MODULE || row->kind == HV_ROW_FILE;
  g_autofree char *shortened = is_code ? hv_name_shorten (row->name) : NULL;
  const char *module = is_code ? hv_name_find_module (shortened) : NULL;
  GString *name = g_string_new (NULL);

  if (module != NULL)
    shortened[module - shortened] = '\0';
  append_line (name, is_code ? shortened : is_path ? skip_folders (row->name) : row->name, MAX_NAME_CHARS);
  return g_string_free (name, FALSE);
}

static void
append_place (GString *text, const char *file, guint32 line)
{
  append_line (text, file, MAX_NAME_CHARS);
  if (line > 0)
    g_string_append_printf (text, ":%u", line);
}

static GString *
separate (GString *text)
{
  return g_string_append (text, text->len > 0 ? " · " : "");
}

char *
hv_row_text_dup_detail (const HvRow *row, HvDb *db)
{
  GString *text = g_string_new (NULL);
  gboolean is_code = row->kind == HV_ROW_FUNCTION || row->kind == HV_ROW_INLINED;
  const char *module = is_code ? hv_name_find_module (row->name) : NULL;

  append_line (text, row->label, MAX_NAME_CHARS);
  if (row->kind == HV_ROW_INLINED)
    g_string_append (separate (text), "inlined");
  if (is_code && row->file != 0 && hv_name_needs_place (row->name))
    append_place (g_string_append (separate (text), "in "), skip_folders (hv_db_get_string (db, row->file)),
                  row->line);
  if (is_code && row->call_file != 0 && row->call_line != 0)
    append_place (g_string_append (separate (text), "at "),
                  skip_folders (hv_db_get_string (db, row->call_file)), row->call_line);
  if (module != NULL)
    append_line (separate (text), module + 1, MAX_NAME_CHARS);
  return g_string_free (text, FALSE);
}

static void
append_fact (GString *text, const char *title, const char *value, guint32 line)
{
  if (*value != '\0')
    append_place (g_string_append (g_string_append (g_string_append_c (text, '\n'), title), " "), value,
                  line);
}

char *
hv_row_text_dup_tooltip (const HvRow *row, HvDb *db, const char *call_site)
{
  g_autoptr (GString) name = g_string_new (NULL);
  g_autoptr (GString) facts = g_string_new (NULL);
  gboolean is_code = row->kind == HV_ROW_FUNCTION || row->kind == HV_ROW_INLINED;

  append_line (name, row->name, MAX_TOOLTIP_CHARS);
  append_fact (facts, "With", row->label, 0);
  if (row->kind != HV_ROW_FILE && row->kind != HV_ROW_MODULE)
    append_fact (facts,
                 row->kind == HV_ROW_INLINED ? "Inlined from"
                 : is_code                   ? "Defined in"
                                             : "In",
                 hv_db_get_string (db, row->file), row->line);
  if (is_code) {
    append_fact (facts, call_site, hv_db_get_string (db, row->call_file), row->call_line);
    append_fact (facts, "Module", hv_db_get_string (db, row->module), 0);
    append_fact (facts, "Group", hv_group_name (row->group), 0);
  }
  return g_markup_printf_escaped ("<b>%s</b><small>%s</small>", name->str, facts->str);
}

void
hv_row_text_append_heading (GString *text, HvDb *db, const HvColumn *columns, guint n_columns)
{
  g_string_append (text, "Scope");
  for (guint i = 0; i < n_columns; i++) {
    g_autofree char *title = hv_column_dup_title (&columns[i], db);
    const char *unit = hv_db_get_metrics (db, NULL)[columns[i].measure.metric].unit;
    gboolean has_unit = *unit != '\0' && columns[i].statistic != HV_STATISTIC_IMBALANCE;
    g_autofree char *heading = has_unit ? g_strdup_printf ("%s (%s)", title, unit) : g_strdup (title);

    hv_append_cell_text (g_string_append_c (text, '\t'), heading, 0);
  }
  g_string_append_c (text, '\n');
}

void
hv_row_text_append_page (GString *text, const HvPage *page, gboolean indent)
{
  for (guint32 row = 0; row < page->n_rows; row++) {
    hv_append_cell_text (text, page->rows[row].name,
                         indent ? 2 * MIN (page->rows[row].depth, MAX_INDENT) : 0);
    for (guint i = 0; i < page->n_columns; i++)
      g_string_append_printf (text, "\t%s",
                              hv_format_exact (page->values[(gsize) row * page->n_columns + i]).text);
    g_string_append_c (text, '\n');
  }
}
