/* The SQL page's question, and its answer: the first rows as text. */
#pragma once

#include "remote/procedure.h"

#define HV_SQL_MAX_ROWS 10000
#define HV_SQL_MAX_COLUMNS 40

typedef struct {
  HvDb *db;
  char *sql;
} HvSqlQuestion;

typedef struct {
  char *name;
  gboolean numeric;
  guint width; /* of its longest text, in characters */
} HvSqlColumn;

/* A GLib reference-counted box. */
typedef struct {
  guint n_columns;
  HvSqlColumn *columns;
  guint n_rows;
  GPtrArray *cells; /* row by row; NULL is SQL's */
  gboolean more_rows;
  gboolean more_columns;
  double seconds;
} HvSqlAnswer;

HvSqlQuestion *hv_sql_question_new (HvDb *db, const char *sql);
void hv_sql_question_free (gpointer data);
gpointer hv_sql_question_answer (gpointer data, GCancellable *cancellable, GError **error);
extern const HvProcedure hv_sql_procedure;
void hv_sql_answer_unref (gpointer answer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvSqlAnswer, hv_sql_answer_unref)
