/* A skeleton is an SQLite file like any other, with some of the tables and the chunks that those point to. */
#include "db/skeleton.h"

#include "base/error.h"
#include "db/db-private.h"
#include "db/distrust.h"
#include "db/store/store-private.h"
#include "db/trace/counters.h"

#include <sys/mman.h>
#include <unistd.h>

typedef struct {
  const char *name;
  const char *condition; /* NULL: all rows */
  gboolean has_chunks;   /* in the columns `offset` and `size` */
} Table;

/* All that hv_definitions_load() and hv_profile_new() read, and the small tables of a trace. */
static const Table tables[] = {
    {"properties"},
    {"strings"},
    {"function_defs"},
    {"metrics"},
    {"metric_parts"},
    {"system_nodes"},
    {"location_defs"},
    {"topology_defs", NULL, TRUE},
    {"notes"},
    {"parts", "name IN ('tree', 'has_cost')", TRUE},
    {"sources", "FALSE"},
    {"trace"},
    {"trace_metrics"},
    {"communicators"},
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3_stmt, sqlite3_finalize)

/* Makes a table with the columns of `select`, and returns the SQL that adds a row to it. */
static char *
create_like (sqlite3_stmt *select, const char *name, HvStore *to, GError **error)
{
  g_autoptr (GString) create = g_string_new (NULL);
  g_autoptr (GString) insert = g_string_new (NULL);

  g_string_printf (create, "CREATE TABLE %s (", name);
  g_string_printf (insert, "INSERT INTO %s VALUES (", name);
  for (int i = 0, n = sqlite3_column_count (select); i < n; i++) {
    char *column = sqlite3_mprintf ("\"%w\"%s", sqlite3_column_name (select, i), i + 1 < n ? "," : ")");

    g_string_append (create, column);
    g_string_append (insert, i + 1 < n ? "?," : "?)");
    sqlite3_free (column);
  }
  return hv_store_execute (to, create->str, error) ? g_strdup (insert->str) : NULL;
}

/* The caller holds the lock of `from`, and is the only one who has `to`. */
static gboolean
copy_rows (HvStore *from, sqlite3 *source, HvStore *to, sqlite3 *target, const Table *table, GError **error)
{
  g_autofree char *sql = g_strdup_printf ("SELECT * FROM %s WHERE %s", table->name,
                                          table->condition != NULL ? table->condition : "TRUE");
  g_autoptr (sqlite3_stmt) select = NULL;
  g_autoptr (sqlite3_stmt) insert = NULL;
  int status;

  if (sqlite3_prepare_v2 (source, sql, -1, &select, NULL) != SQLITE_OK)
    return hv_store_fail_sqlite (from, source, error);

  g_autofree char *insertion = create_like (select, table->name, to, error);
  if (insertion == NULL)
    return FALSE;
  if (sqlite3_prepare_v2 (target, insertion, -1, &insert, NULL) != SQLITE_OK)
    return hv_store_fail_sqlite (to, target, error);
  while ((status = sqlite3_step (select)) == SQLITE_ROW) {
    for (int i = 0; i < sqlite3_column_count (select); i++)
      sqlite3_bind_value (insert, i + 1, sqlite3_column_value (select, i));
    if (sqlite3_step (insert) != SQLITE_DONE)
      return hv_store_fail_sqlite (to, target, error);
    sqlite3_reset (insert);
  }
  return status == SQLITE_DONE || hv_store_fail_sqlite (from, source, error);
}

static gboolean
copy_chunks (HvStore *from, HvStore *to, const char *table, GError **error)
{
  g_autofree char *select = g_strdup_printf ("SELECT rowid, offset, size FROM %s", table);
  g_autofree char *update = g_strdup_printf ("UPDATE %s SET offset = ?, size = ? WHERE rowid = ?", table);
  g_autoptr (HvStatement) rows = hv_statement_new (to, select);
  g_autoptr (HvStatement) change = hv_statement_new (to, update);
  g_autoptr (GByteArray) chunk = g_byte_array_new ();
  HvBlob blob;
  gint64 row;

  for (gint64 done = 0; hv_statement_next (rows, "ib", &row, &blob); done = MAX (done, row)) {
    /* SQLite may come to a row again after it has changed. */
    if (row <= done)
      continue;
    if (!hv_store_read (from, blob, chunk, error))
      return FALSE;
    hv_statement_run (change, "bi", hv_store_append (to, chunk->data, chunk->len), row);
  }
  return hv_statement_check (rows, error) && hv_statement_check (change, error);
}

GStrv
hv_db_dup_counter_names (HvDb *self)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  const char *name;

  if (hv_db_get_remote (self) == NULL) {
    g_autoptr (GArray) counters = hv_trace_list_counters (self, NULL);

    for (guint i = 0; counters != NULL && i < counters->len; i++)
      g_strv_builder_add (names, g_array_index (counters, HvCounterInfo, i).name);
    return g_strv_builder_end (names);
  }

  g_autoptr (HvStatement) rows = hv_statement_new (hv_db_get_store (self), "SELECT name FROM counter_names");
  while (hv_statement_next (rows, "s", &name) && name != NULL && g_utf8_validate (name, -1, NULL))
    g_strv_builder_add (names, name);
  return g_strv_builder_end (names);
}

/* Finding those that have readings takes the trace's directory, which stays behind. */
static gboolean
add_counter_names (HvDb *db, HvStore *to, GError **error)
{
  HvTraceInfo trace;

  if (!hv_trace_get_info (db, &trace, error) ||
      !hv_store_execute (to, "CREATE TABLE counter_names (name)", error))
    return FALSE;

  g_auto (GStrv) names = trace.n_counter_readings > 0 ? hv_db_dup_counter_names (db) : NULL;
  g_autoptr (HvStatement) insert = hv_statement_new (to, "INSERT INTO counter_names VALUES (?)");
  for (GStrv name = names; name != NULL && *name != NULL; name++)
    hv_statement_run (insert, "s", *name);
  return hv_statement_check (insert, error);
}

static gboolean
fill (HvDb *db, int fd, GError **error)
{
  HvStore *from = hv_db_get_store (db);
  g_autoptr (HvStore) to = hv_store_create (fd, hv_store_get_name (from), error);
  gboolean copied = to != NULL;

  for (gsize i = 0; copied && i < G_N_ELEMENTS (tables); i++) {
    sqlite3 *source = hv_store_lock (from);

    copied = copy_rows (from, source, to, hv_store_lock (to), &tables[i], error) &&
             (!tables[i].has_chunks || copy_chunks (from, to, tables[i].name, error));
    hv_store_unlock (to);
    hv_store_unlock (from);
  }
  return copied && add_counter_names (db, to, error) && hv_store_commit (to, error);
}

GBytes *
hv_db_dup_skeleton (HvDb *self, GError **error)
{
  int fd = memfd_create ("skeleton", MFD_CLOEXEC);

  if (fd < 0) {
    hv_fail_errno (error, hv_db_get_path (self), "copy its definitions");
    return NULL;
  }

  g_autoptr (GMappedFile) file = fill (self, fd, error) ? g_mapped_file_new_from_fd (fd, FALSE, error) : NULL;
  close (fd);
  return file != NULL ? g_mapped_file_get_bytes (file) : NULL;
}

HvDb *
hv_db_open_skeleton (GBytes *skeleton, const char *name, GError **error)
{
  g_autoptr (HvStore) store = hv_store_open_bytes (skeleton, name, error);

  return store != NULL && hv_distrust_store (store, g_bytes_get_size (skeleton), error)
             ? hv_db_new_for_store (store, error)
             : NULL;
}
