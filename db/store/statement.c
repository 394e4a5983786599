#include "base/error.h"
#include "db/model.h"
#include "db/store/store-private.h"

struct _HvStatement {
  HvStore *store;
  sqlite3 *connection;
  sqlite3_stmt *statement;
  GError *error;
};

static void
keep_failure (HvStatement *self)
{
  /* What interrupted it has told the store why. */
  if (sqlite3_errcode (self->connection) != SQLITE_INTERRUPT || hv_store_check (self->store, &self->error))
    hv_store_fail_sqlite (self->store, self->connection, &self->error);
}

HvStatement *
hv_statement_new (HvStore *store, const char *sql)
{
  HvStatement *self = g_new0 (HvStatement, 1);

  self->store = store;
  self->connection = hv_store_lock (store);
  if (hv_store_check (store, &self->error) &&
      sqlite3_prepare_v2 (self->connection, sql, -1, &self->statement, NULL) != SQLITE_OK)
    keep_failure (self);
  return self;
}

void
hv_statement_free (HvStatement *self)
{
  sqlite3_finalize (self->statement);
  hv_store_unlock (self->store);
  g_clear_error (&self->error);
  g_free (self);
}

gboolean
hv_statement_check (HvStatement *self, GError **error)
{
  return hv_check_kept (self->error, error);
}

static void
bind_all (HvStatement *self, const char *types, va_list args)
{
  sqlite3_stmt *statement = self->statement;
  int index = 1;

  if (self->error != NULL)
    return;
  sqlite3_reset (statement);
  for (const char *type = types; *type != '\0'; type++, index++) {
    if (*type == 'i') {
      sqlite3_bind_int64 (statement, index, va_arg (args, gint64));
    } else if (*type == 'd') {
      sqlite3_bind_double (statement, index, va_arg (args, double));
    } else if (*type == 's') {
      sqlite3_bind_text (statement, index, va_arg (args, const char *), -1, SQLITE_TRANSIENT);
    } else if (*type == 'b') {
      HvBlob blob = va_arg (args, HvBlob);

      sqlite3_bind_int64 (statement, index++, (gint64) blob.offset);
      sqlite3_bind_int64 (statement, index, (gint64) blob.size);
    } else {
      guint32 value = va_arg (args, guint32);

      if (*type == 'n' && value == HV_NONE)
        sqlite3_bind_null (statement, index);
      else
        sqlite3_bind_int64 (statement, index, value);
    }
  }
}

void
hv_statement_bind (HvStatement *self, const char *types, ...)
{
  va_list args;

  va_start (args, types);
  bind_all (self, types, args);
  va_end (args);
}

void
hv_statement_run (HvStatement *self, const char *types, ...)
{
  va_list args;

  va_start (args, types);
  bind_all (self, types, args);
  va_end (args);
  if (self->error == NULL && sqlite3_step (self->statement) != SQLITE_DONE)
    keep_failure (self);
}

static void
read_all (sqlite3_stmt *statement, const char *types, va_list args)
{
  int index = 0;

  for (const char *type = types; *type != '\0'; type++, index++) {
    if (*type == 'i') {
      *va_arg (args, gint64 *) = sqlite3_column_int64 (statement, index);
    } else if (*type == 'd') {
      *va_arg (args, double *) = sqlite3_column_double (statement, index);
    } else if (*type == 's') {
      *va_arg (args, const char **) = (const char *) sqlite3_column_text (statement, index);
    } else if (*type == 'b') {
      HvBlob *blob = va_arg (args, HvBlob *);

      blob->offset = (guint64) sqlite3_column_int64 (statement, index++);
      blob->size = (guint64) sqlite3_column_int64 (statement, index);
    } else {
      gboolean none = *type == 'n' && sqlite3_column_type (statement, index) == SQLITE_NULL;

      *va_arg (args, guint32 *) = none ? HV_NONE : (guint32) sqlite3_column_int64 (statement, index);
    }
  }
}

gboolean
hv_statement_next (HvStatement *self, const char *types, ...)
{
  va_list args;

  if (self->error != NULL)
    return FALSE;

  int status = sqlite3_step (self->statement);
  if (status != SQLITE_ROW) {
    if (status != SQLITE_DONE)
      keep_failure (self);
    return FALSE;
  }
  va_start (args, types);
  read_all (self->statement, types, args);
  va_end (args);
  return TRUE;
}
