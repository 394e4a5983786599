#include "views/sql/sql-query.h"

#include "base/units.h"
#include "db/sql/query.h"

#define MAX_CELL_LENGTH 1000

HvSqlQuestion *
hv_sql_question_new (HvDb *db, const char *sql)
{
  HvSqlQuestion *question = g_new (HvSqlQuestion, 1);

  *question = (HvSqlQuestion){hv_db_ref (db), g_strdup (sql)};
  return question;
}

void
hv_sql_question_free (gpointer data)
{
  HvSqlQuestion *question = data;

  hv_db_unref (question->db);
  g_free (question->sql);
  g_free (question);
}

static void
clear_answer (gpointer data)
{
  HvSqlAnswer *answer = data;

  for (guint i = 0; i < answer->n_columns; i++)
    g_free (answer->columns[i].name);
  g_free (answer->columns);
  g_ptr_array_unref (answer->cells);
}

void
hv_sql_answer_unref (gpointer answer)
{
  g_atomic_rc_box_release_full (answer, clear_answer);
}

static char *
spell_value (const HvValue *value)
{
  if (value->type == HV_VALUE_INTEGER)
    return g_strdup_printf ("%" G_GINT64_FORMAT, value->integer);
  if (value->type == HV_VALUE_REAL)
    return g_strdup (hv_format_in_full (value->real).text);
  if (value->type == HV_VALUE_TEXT)
    return g_utf8_substring (value->text, 0, MIN (g_utf8_strlen (value->text, -1), MAX_CELL_LENGTH));
  return NULL;
}

static void
add_row (HvSqlAnswer *answer, const HvValue *row)
{
  for (guint i = 0; i < answer->n_columns; i++) {
    HvSqlColumn *column = &answer->columns[i];
    char *text = spell_value (&row[i]);

    column->numeric &= row[i].type != HV_VALUE_TEXT;
    column->width = MAX (column->width, text != NULL ? (guint) g_utf8_strlen (text, -1) : 4);
    g_ptr_array_add (answer->cells, text);
  }
  answer->n_rows++;
}

gpointer
hv_sql_question_answer (gpointer data, GCancellable *cancellable, GError **error)
{
  const HvSqlQuestion *question = data;
  g_autoptr (GTimer) timer = g_timer_new ();
  g_autoptr (HvQuery) query = hv_query_new (question->db, question->sql, cancellable, error);
  const HvValue *row;

  if (query == NULL)
    return NULL;

  g_autoptr (HvSqlAnswer) answer = g_atomic_rc_box_new0 (HvSqlAnswer);
  answer->n_columns = MIN (hv_query_get_n_columns (query), HV_SQL_MAX_COLUMNS);
  answer->more_columns = hv_query_get_n_columns (query) > HV_SQL_MAX_COLUMNS;
  answer->columns = g_new (HvSqlColumn, answer->n_columns);
  answer->cells = g_ptr_array_new_with_free_func (g_free);
  for (guint i = 0; i < answer->n_columns; i++) {
    const char *name = hv_query_get_column_name (query, i);

    answer->columns[i] = (HvSqlColumn){g_strdup (name), TRUE, (guint) g_utf8_strlen (name, -1)};
  }

  while (hv_query_next (query, &row, error)) {
    if (row == NULL || answer->n_rows == HV_SQL_MAX_ROWS) {
      answer->more_rows = row != NULL;
      answer->seconds = g_timer_elapsed (timer, NULL);
      return g_steal_pointer (&answer);
    }
    add_row (answer, row);
  }
  return NULL;
}
