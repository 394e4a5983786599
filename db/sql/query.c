#include "db/sql/query.h"

#include "base/error.h"
#include "db/sql/tables.h"
#include "db/sql/views.h"
#include "db/store/store-private.h"
#include "db/trace/hooks-private.h"

#include <string.h>

struct _HvQuery {
  HvDb *db;
  GCancellable *cancellable;
  sqlite3 *connection;
  sqlite3_stmt *statement;
  gboolean done;
  guint n_columns;
  GStrv names;
  HvValue *row;
  GPtrArray *texts; /* of the row, where SQLite's own would not do */
};

/* Writes are refused through sqlite3_stmt_readonly(); this refuses what passes for reading but is not. */
static int
authorise (void *data G_GNUC_UNUSED, int action, const char *first, const char *second,
           const char *schema G_GNUC_UNUSED, const char *view G_GNUC_UNUSED)
{
  static const char *const listings[] = {"table_info",      "table_xinfo", "table_list",
                                         "index_list",      "index_info",  "function_list",
                                         "integrity_check", "quick_check", NULL};
  static const char *const settings[] = {"user_version", "application_id", "page_size", "page_count", NULL};

  if (action == SQLITE_PRAGMA) {
    g_autofree char *name = g_ascii_strdown (first, -1);

    return g_strv_contains (listings, name) || (second == NULL && g_strv_contains (settings, name))
               ? SQLITE_OK
               : SQLITE_DENY;
  }
  if (action == SQLITE_FUNCTION)
    return sqlite3_stricmp (second, "load_extension") == 0 || sqlite3_stricmp (second, "fts3_tokenizer") == 0
               ? SQLITE_DENY
               : SQLITE_OK;
  if (action == SQLITE_ATTACH || action == SQLITE_DETACH || action == SQLITE_TRANSACTION ||
      action == SQLITE_SAVEPOINT)
    return SQLITE_DENY;
  return SQLITE_OK;
}

static int
is_cancelled (void *cancellable)
{
  return g_cancellable_is_cancelled (cancellable);
}

static gboolean
fail_not_reading (GError **error)
{
  return hv_fail (error, HV_ERROR_INVALID, "SQL: a query may only read the database");
}

static gboolean
fail (HvQuery *self, GError **error)
{
  int code = sqlite3_errcode (self->connection);
  g_autofree char *message = g_utf8_make_valid (sqlite3_errmsg (self->connection), -1);

  if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
    return FALSE;
  if (sqlite3_extended_errcode (self->connection) == SQLITE_CORRUPT_VTAB)
    return hv_fail (error, HV_ERROR_CORRUPT, "%s", message);
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_IOERR)
    return hv_store_fail_sqlite (hv_db_get_store (self->db), self->connection, error);
  if (code == SQLITE_AUTH || code == SQLITE_READONLY || strstr (message, "may not be modified") != NULL)
    return fail_not_reading (error);
  return hv_fail (error, HV_ERROR_INVALID, "SQL: %s", message);
}

static gboolean
prepare (HvQuery *self, const char *sql, GError **error)
{
  sqlite3_stmt *second = NULL;

  while (self->statement == NULL && *sql != '\0')
    if (sqlite3_prepare_v2 (self->connection, sql, -1, &self->statement, &sql) != SQLITE_OK)
      return fail (self, error);
  if (self->statement == NULL)
    return hv_fail (error, HV_ERROR_INVALID, "SQL: there is no statement");
  if (!sqlite3_stmt_readonly (self->statement))
    return fail_not_reading (error);

  while (*sql != '\0') {
    gboolean more =
        sqlite3_prepare_v2 (self->connection, sql, -1, &second, &sql) != SQLITE_OK || second != NULL;

    sqlite3_finalize (second);
    if (more)
      return hv_fail (error, HV_ERROR_INVALID, "SQL: give one statement at a time");
  }
  return TRUE;
}

/* A view of the file could be anything. Those in `temp` are not affected, and hide them. */
static int
replace_views (sqlite3 *connection)
{
  g_autofree char *sql = hv_views_dup_sql ("temp");

  sqlite3_db_config (connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
  sqlite3_db_config (connection, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
  return sqlite3_exec (connection, sql, NULL, NULL, NULL);
}

HvQuery *
hv_query_new (HvDb *db, const char *sql, GCancellable *cancellable, GError **error)
{
  g_autoptr (HvQuery) self = g_new0 (HvQuery, 1);

  self->db = hv_db_ref (db);
  self->cancellable = cancellable != NULL ? g_object_ref (cancellable) : g_cancellable_new ();
  self->texts = g_ptr_array_new_with_free_func (g_free);
  self->connection = hv_store_take_connection (hv_db_get_store (db), error);
  if (self->connection == NULL)
    return NULL;
  if (replace_views (self->connection) != SQLITE_OK ||
      hv_tables_add (self->connection, db, self->cancellable) != SQLITE_OK) {
    fail (self, error);
    return NULL;
  }
  sqlite3_set_authorizer (self->connection, authorise, NULL);
  sqlite3_progress_handler (self->connection, 10000, is_cancelled, self->cancellable);
  if (!prepare (self, sql, error))
    return NULL;

  self->n_columns = (guint) sqlite3_column_count (self->statement);
  self->row = g_new0 (HvValue, self->n_columns + 1);
  self->names = g_new0 (char *, self->n_columns + 1);
  for (guint i = 0; i < self->n_columns; i++)
    self->names[i] = g_utf8_make_valid (sqlite3_column_name (self->statement, (int) i), -1);
  return g_steal_pointer (&self);
}

void
hv_query_free (HvQuery *self)
{
  if (self->connection != NULL) {
    sqlite3_finalize (self->statement);
    sqlite3_progress_handler (self->connection, 0, NULL, NULL);
    sqlite3_set_authorizer (self->connection, NULL, NULL);
    hv_tables_remove (self->connection);
    hv_store_return_connection (hv_db_get_store (self->db), self->connection);
  }
  g_ptr_array_unref (self->texts);
  g_strfreev (self->names);
  g_free (self->row);
  g_object_unref (self->cancellable);
  hv_db_unref (self->db);
  g_free (self);
}

guint
hv_query_get_n_columns (HvQuery *self)
{
  return self->n_columns;
}

const char *
hv_query_get_column_name (HvQuery *self, guint column)
{
  return self->names[column];
}

static char *
spell_blob (const guint8 *bytes, gsize size)
{
  char *text = g_malloc0 (2 * size + 1);

  for (gsize i = 0; i < size; i++) {
    text[2 * i] = "0123456789abcdef"[bytes[i] >> 4];
    text[2 * i + 1] = "0123456789abcdef"[bytes[i] & 15];
  }
  return text;
}

static HvValue
read_value (HvQuery *self, int column)
{
  sqlite3_stmt *statement = self->statement;
  int type = sqlite3_column_type (statement, column);

  if (type == SQLITE_NULL)
    return (HvValue){.type = HV_VALUE_NULL};
  if (type == SQLITE_INTEGER)
    return (HvValue){.type = HV_VALUE_INTEGER, .integer = sqlite3_column_int64 (statement, column)};
  if (type == SQLITE_FLOAT)
    return (HvValue){.type = HV_VALUE_REAL, .real = sqlite3_column_double (statement, column)};

  const guint8 *bytes =
      type == SQLITE_BLOB ? sqlite3_column_blob (statement, column) : sqlite3_column_text (statement, column);
  gsize size = (gsize) sqlite3_column_bytes (statement, column);
  const char *text = (const char *) bytes;

  if (type == SQLITE_BLOB || !g_utf8_validate_len (text, size, NULL)) {
    text = type == SQLITE_BLOB ? spell_blob (bytes, size) : g_utf8_make_valid (text, (gssize) size);
    g_ptr_array_add (self->texts, (gpointer) text);
  }
  return (HvValue){.type = HV_VALUE_TEXT, .text = text};
}

gboolean
hv_query_next (HvQuery *self, const HvValue **row, GError **error)
{
  int status = self->done ? SQLITE_DONE : sqlite3_step (self->statement);

  *row = NULL;
  self->done = status != SQLITE_ROW;
  if (self->done)
    return status == SQLITE_DONE || fail (self, error);

  g_ptr_array_set_size (self->texts, 0);
  for (guint i = 0; i < self->n_columns; i++)
    self->row[i] = read_value (self, (int) i);
  *row = self->row;
  return TRUE;
}
