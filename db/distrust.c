/* Pages that point to the same page make a small file look like one of any size, and a table without its key
 * makes a join take the square of its rows. SQLite notices neither short of reading the whole file. */
#include "db/distrust.h"

/* A row takes this much of the file at least, and a few dozen of SQLite's steps. */
#define MIN_ROW_SIZE 6
#define STEPS_PER_BYTE 20
#define FREE_STEPS 1000000
#define STEPS_PER_LOOK 1000
/* Text may be stored as UTF-16. */
#define MAX_TEXT_GROWTH 2
#define FREE_BYTES (64 << 20)

typedef struct {
  HvStore *store;
  guint64 size;
  guint64 n_steps, n_rows, n_bytes; /* of the outermost statement that is running */
} Budget;

static gboolean
is_spent (const Budget *self)
{
  GError *error = NULL;

  if (self->n_rows <= self->size / MIN_ROW_SIZE &&
      self->n_steps <= FREE_STEPS + STEPS_PER_BYTE * self->size &&
      self->n_bytes <= FREE_BYTES + MAX_TEXT_GROWTH * self->size)
    return FALSE;
  hv_store_fail_damaged (self->store, "a table gives more than the file has room for", &error);
  hv_store_keep_error (self->store, error);
  return TRUE;
}

static int
on_progress (void *data)
{
  Budget *self = data;

  self->n_steps += STEPS_PER_LOOK;
  return is_spent (self);
}

static gboolean
is_outermost (sqlite3_stmt *statement)
{
  for (sqlite3_stmt *other = NULL;
       (other = sqlite3_next_stmt (sqlite3_db_handle (statement), other)) != NULL;)
    if (other != statement && sqlite3_stmt_busy (other))
      return FALSE;
  return TRUE;
}

static void
count_row (Budget *self, sqlite3_stmt *statement)
{
  for (int i = sqlite3_column_count (statement); i-- > 0;) {
    int type = sqlite3_column_type (statement, i);

    if (type == SQLITE_TEXT || type == SQLITE_BLOB)
      self->n_bytes += (guint64) sqlite3_column_bytes (statement, i);
  }
  self->n_rows++;
  if (is_spent (self))
    sqlite3_interrupt (sqlite3_db_handle (statement));
}

static int
on_event (unsigned event, void *data, void *statement, G_GNUC_UNUSED void *detail)
{
  Budget *self = data;

  if (event == SQLITE_TRACE_ROW)
    count_row (self, statement);
  else if (event == SQLITE_TRACE_CLOSE)
    g_free (self);
  else if (is_outermost (statement))
    self->n_steps = self->n_rows = self->n_bytes = 0;
  return 0;
}

/* Finds virtual tables, and generated columns, which cannot be written without the word AS. */
static gboolean
check_schema (HvStore *store, GError **error)
{
  g_autoptr (HvStatement) rows = hv_statement_new (
      store, "SELECT name FROM sqlite_schema WHERE CAST(type AS TEXT) LIKE 'table' AND (sql NOT LIKE "
             "'CREATE TABLE %' OR upper(sql) GLOB '*[^A-Z0-9_]AS[^A-Z0-9_]*')");
  const char *name;

  if (!hv_statement_next (rows, "s", &name))
    return hv_statement_check (rows, error);

  g_autofree char *valid = g_utf8_make_valid (name != NULL ? name : "", -1);
  g_autofree char *cause = g_strdup_printf ("its table '%s' is computed, not stored", valid);
  return hv_store_fail_damaged (store, cause, error);
}

gboolean
hv_distrust_store (HvStore *store, guint64 size, GError **error)
{
  Budget *budget = g_memdup2 (&(Budget){store, size}, sizeof (Budget));
  sqlite3 *connection = hv_store_lock (store);

  sqlite3_progress_handler (connection, STEPS_PER_LOOK, on_progress, budget);
  sqlite3_trace_v2 (connection, SQLITE_TRACE_STMT | SQLITE_TRACE_ROW | SQLITE_TRACE_CLOSE, on_event, budget);
  hv_store_unlock (store);
  return hv_store_execute (store, "PRAGMA cell_size_check = ON", error) && check_schema (store, error);
}
