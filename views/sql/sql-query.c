#include "views/sql/sql-query.h"

#include "base/units.h"
#include "db/sql/query.h"

#define MAX_CELL_LENGTH 1000
/* A server sends no more rows once their text is this long. */
#define MAX_SERVED_TEXT (4 << 20)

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

/* Returns the length of its text. */
static gsize
add_row (HvSqlAnswer *answer, const HvValue *row)
{
  gsize length = 0;

  for (guint i = 0; i < answer->n_columns; i++) {
    HvSqlColumn *column = &answer->columns[i];
    char *text = spell_value (&row[i]);

    column->numeric &= row[i].type != HV_VALUE_TEXT;
    column->width = MAX (column->width, text != NULL ? (guint) g_utf8_strlen (text, -1) : 4);
    length += text != NULL ? strlen (text) : 0;
    g_ptr_array_add (answer->cells, text);
  }
  answer->n_rows++;
  return length;
}

static HvSqlAnswer *
answer_new (void)
{
  HvSqlAnswer *answer = g_atomic_rc_box_new0 (HvSqlAnswer);

  answer->cells = g_ptr_array_new_with_free_func (g_free);
  return answer;
}

static HvSqlAnswer *
read_rows (const HvSqlQuestion *question, gsize max_text, GCancellable *cancellable, GError **error)
{
  gsize length = 0;
  g_autoptr (GTimer) timer = g_timer_new ();
  g_autoptr (HvQuery) query = hv_query_new (question->db, question->sql, cancellable, error);
  const HvValue *row;

  if (query == NULL)
    return NULL;

  g_autoptr (HvSqlAnswer) answer = answer_new ();
  answer->n_columns = MIN (hv_query_get_n_columns (query), HV_SQL_MAX_COLUMNS);
  answer->more_columns = hv_query_get_n_columns (query) > HV_SQL_MAX_COLUMNS;
  answer->columns = g_new (HvSqlColumn, answer->n_columns);
  for (guint i = 0; i < answer->n_columns; i++) {
    const char *name = hv_query_get_column_name (query, i);

    answer->columns[i] = (HvSqlColumn){g_strdup (name), TRUE, (guint) g_utf8_strlen (name, -1)};
  }

  while (hv_query_next (query, &row, error)) {
    if (row == NULL || answer->n_rows == HV_SQL_MAX_ROWS || length > max_text) {
      answer->more_rows = row != NULL;
      answer->seconds = g_timer_elapsed (timer, NULL);
      return g_steal_pointer (&answer);
    }
    length += add_row (answer, row);
  }
  return NULL;
}

typedef struct {
  HvSqlQuestion question;
  gsize max_text;
  HvSqlAnswer *answer;
} SqlCall;

static void
wire_question (HvWire *wire, gpointer data)
{
  SqlCall *call = data;

  hv_wire_db (wire, &call->question.db);
  hv_wire_text (wire, &call->question.sql);
  call->max_text = MAX_SERVED_TEXT;
}

static gboolean
run (gpointer data, GCancellable *cancellable, GError **error)
{
  SqlCall *call = data;

  call->answer = read_rows (&call->question, call->max_text, cancellable, error);
  return call->answer != NULL;
}

static void
wire_column (HvWire *wire, gpointer data)
{
  HvSqlColumn *column = data;

  hv_wire_text (wire, &column->name);
  hv_wire_boolean (wire, &column->numeric);
  hv_wire_uint (wire, &column->width);
}

static void
wire_answer (HvWire *wire, gpointer data)
{
  SqlCall *call = data;

  if (hv_wire_is_reading (wire))
    call->answer = answer_new ();

  HvSqlAnswer *answer = call->answer;
  HV_WIRE_ITEMS (wire, &answer->columns, &answer->n_columns, wire_column);
  hv_wire_below (wire, &answer->n_rows, HV_SQL_MAX_ROWS + 1);
  if (hv_wire_require (wire, answer->n_columns <= HV_SQL_MAX_COLUMNS))
    g_ptr_array_set_size (answer->cells, (gint) (answer->n_rows * answer->n_columns));
  for (guint i = 0; i < answer->cells->len; i++)
    hv_wire_text_or_null (wire, (char **) &answer->cells->pdata[i]);
  hv_wire_boolean (wire, &answer->more_rows);
  hv_wire_boolean (wire, &answer->more_columns);
  hv_wire_between (wire, &answer->seconds, 0, G_MAXINT);
}

static void
clear (gpointer data)
{
  g_clear_pointer (&((SqlCall *) data)->answer, hv_sql_answer_unref);
}

const HvProcedure hv_sql_procedure = {"sql", sizeof (SqlCall), wire_question, run, wire_answer, clear};

gpointer
hv_sql_question_answer (gpointer data, GCancellable *cancellable, GError **error)
{
  SqlCall call = {*(const HvSqlQuestion *) data, G_MAXSIZE};

  hv_procedure_run (&hv_sql_procedure, call.question.db, &call, cancellable, error);
  return call.answer;
}
