/* The SQLite module behind every HvTable. A plan is a string of two letters for each constraint that it uses:
 * the column and the operator. */
#include "db/sql/table-private.h"

#include <math.h>
#include <string.h>

typedef struct {
  const HvTable *table;
  HvDb *db;
  GCancellable *cancellable;
} Source;

typedef struct {
  sqlite3_vtab base;
  Source source;
} Table;

typedef struct {
  sqlite3_vtab_cursor base;
  const HvTable *table;
  gpointer scan;
  gboolean done;
} Cursor;

static int
table_connect (sqlite3 *connection, void *source, int argc G_GNUC_UNUSED,
               const char *const *argv G_GNUC_UNUSED, sqlite3_vtab **out, char **message G_GNUC_UNUSED)
{
  const HvTableColumn *columns = ((Source *) source)->table->columns;
  g_autoptr (GString) sql = g_string_new ("CREATE TABLE x (");

  for (int i = 0; i < HV_TABLE_MAX_COLUMNS && columns[i].name != NULL; i++)
    g_string_append_printf (sql, "%s\"%s\" %s", i > 0 ? ", " : "", columns[i].name, columns[i].type);
  g_string_append_c (sql, ')');

  int status = sqlite3_declare_vtab (connection, sql->str);
  if (status != SQLITE_OK)
    return status;

  Table *table = g_new0 (Table, 1);
  table->source = *(Source *) source;
  *out = &table->base;
  return SQLITE_OK;
}

/* Were it the same function as table_connect, SQLite would offer the module as a table of its own too. */
static int
table_create (sqlite3 *connection, void *source, int argc, const char *const *argv, sqlite3_vtab **out,
              char **message)
{
  return table_connect (connection, source, argc, argv, out, message);
}

static int
table_disconnect (sqlite3_vtab *table)
{
  g_free (table);
  return SQLITE_OK;
}

static char
spell_operator (unsigned char op, HvPush push)
{
  if (op == SQLITE_INDEX_CONSTRAINT_EQ && push != HV_PUSH_NONE)
    return '=';
  if (push != HV_PUSH_RANGE)
    return 0;
  if (op == SQLITE_INDEX_CONSTRAINT_LT || op == SQLITE_INDEX_CONSTRAINT_LE)
    return '<';
  return op == SQLITE_INDEX_CONSTRAINT_GT || op == SQLITE_INDEX_CONSTRAINT_GE ? '>' : 0;
}

static int
table_plan (sqlite3_vtab *base, sqlite3_index_info *info)
{
  const HvTable *table = ((Table *) base)->source.table;
  g_autoptr (GString) plan = g_string_new (NULL);
  double n_rows = table->n_rows;

  for (int i = 0; i < info->nConstraint; i++) {
    int index = info->aConstraint[i].iColumn;

    if (!info->aConstraint[i].usable || index < 0)
      continue;

    const HvTableColumn *column = &table->columns[index];
    char op = spell_operator (info->aConstraint[i].op, column->push);

    if (op == 0 ||
        (column->push == HV_PUSH_TEXT && sqlite3_stricmp (sqlite3_vtab_collation (info, i), "BINARY") != 0))
      continue;
    g_string_append_printf (plan, "%c%c", 'a' + index, op);
    info->aConstraintUsage[i].argvIndex = (int) plan->len / 2;
    n_rows /= op == '=' ? MAX (column->selectivity, 1) : 3;
  }
  info->idxStr = sqlite3_mprintf ("%s", plan->str);
  info->needToFreeIdxStr = TRUE;
  info->estimatedRows = (sqlite3_int64) MAX (n_rows, 1);
  info->estimatedCost = n_rows + 10;
  return SQLITE_OK;
}

static int
cursor_open (sqlite3_vtab *base, sqlite3_vtab_cursor **out)
{
  const Source *source = &((Table *) base)->source;
  Cursor *cursor = g_new0 (Cursor, 1);

  cursor->table = source->table;
  cursor->scan = source->table->open (source->db, source->cancellable);
  *out = &cursor->base;
  return SQLITE_OK;
}

static int
cursor_close (sqlite3_vtab_cursor *base)
{
  Cursor *cursor = (Cursor *) base;

  cursor->table->close (cursor->scan);
  g_free (cursor);
  return SQLITE_OK;
}

static int
report (Cursor *cursor, GError *error)
{
  sqlite3_vtab *table = cursor->base.pVtab;

  if (error == NULL)
    return SQLITE_OK;
  sqlite3_free (table->zErrMsg);
  table->zErrMsg = sqlite3_mprintf ("%s", error->message);
  g_error_free (error);
  return SQLITE_CORRUPT_VTAB;
}

static int
cursor_next (sqlite3_vtab_cursor *base)
{
  Cursor *cursor = (Cursor *) base;
  GError *error = NULL;

  cursor->done = FALSE;
  cursor->table->next (cursor->scan, &cursor->done, &error);
  return report (cursor, error);
}

/* Strict and loose comparisons give the same bounds, and a value that is no number gives none: SQLite drops
 * the surplus rows. */
static void
narrow (HvBounds *bounds, char op, sqlite3_value *value)
{
  int type = sqlite3_value_numeric_type (value);
  gint64 low = sqlite3_value_int64 (value);
  gint64 high = low;

  if (type == SQLITE_NULL) {
    *bounds = (HvBounds){1, 0, NULL};
    return;
  }
  if (type == SQLITE_FLOAT && fabs (sqlite3_value_double (value)) < 0x1p62) {
    low = (gint64) floor (sqlite3_value_double (value));
    high = (gint64) ceil (sqlite3_value_double (value));
  } else if (type != SQLITE_INTEGER) {
    return;
  }
  if (op != '<')
    bounds->min = MAX (bounds->min, low);
  if (op != '>')
    bounds->max = MIN (bounds->max, high);
}

static int
cursor_start (sqlite3_vtab_cursor *base, int number G_GNUC_UNUSED, const char *plan, int argc,
              sqlite3_value **argv)
{
  Cursor *cursor = (Cursor *) base;
  HvBounds bounds[HV_TABLE_MAX_COLUMNS];
  GError *error = NULL;

  for (int i = 0; i < HV_TABLE_MAX_COLUMNS; i++)
    bounds[i] = (HvBounds){G_MININT64, G_MAXINT64, NULL};
  for (int i = 0; i < argc; i++, plan += 2) {
    int column = plan[0] - 'a';

    if (cursor->table->columns[column].push == HV_PUSH_RANGE)
      narrow (&bounds[column], plan[1], argv[i]);
    else if (sqlite3_value_type (argv[i]) == SQLITE_TEXT)
      bounds[column].text = (const char *) sqlite3_value_text (argv[i]);
  }
  if (!cursor->table->start (cursor->scan, bounds, &error))
    return report (cursor, error);
  return cursor_next (base);
}

static int
cursor_is_done (sqlite3_vtab_cursor *base)
{
  return ((Cursor *) base)->done;
}

static int
cursor_column (sqlite3_vtab_cursor *base, sqlite3_context *result, int column)
{
  Cursor *cursor = (Cursor *) base;

  cursor->table->column (cursor->scan, column, result);
  return SQLITE_OK;
}

static int
cursor_rowid (sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
  Cursor *cursor = (Cursor *) base;

  *rowid = cursor->table->row_id (cursor->scan);
  return SQLITE_OK;
}

static void
free_source (gpointer source)
{
  hv_db_unref (((Source *) source)->db);
  g_free (source);
}

int
hv_table_register (sqlite3 *connection, const HvTable *table, HvDb *db, GCancellable *cancellable)
{
  static const sqlite3_module module = {
      .xCreate = table_create,
      .xConnect = table_connect,
      .xBestIndex = table_plan,
      .xDisconnect = table_disconnect,
      .xDestroy = table_disconnect,
      .xOpen = cursor_open,
      .xClose = cursor_close,
      .xFilter = cursor_start,
      .xNext = cursor_next,
      .xEof = cursor_is_done,
      .xColumn = cursor_column,
      .xRowid = cursor_rowid,
  };
  Source source = {table, hv_db_ref (db), cancellable};
  g_autofree char *sql =
      g_strdup_printf ("CREATE VIRTUAL TABLE temp.\"%s\" USING \"hpcview_%s\"", table->name, table->name);
  g_autofree char *module_name = g_strconcat ("hpcview_", table->name, NULL);
  int status = sqlite3_create_module_v2 (connection, module_name, &module, g_memdup2 (&source, sizeof source),
                                         free_source);

  return status == SQLITE_OK ? sqlite3_exec (connection, sql, NULL, NULL, NULL) : status;
}

void
hv_table_unregister (sqlite3 *connection, const HvTable *table)
{
  g_autofree char *sql = g_strdup_printf ("DROP TABLE IF EXISTS temp.\"%s\"", table->name);
  g_autofree char *module_name = g_strconcat ("hpcview_", table->name, NULL);

  sqlite3_exec (connection, sql, NULL, NULL, NULL);
  sqlite3_create_module_v2 (connection, module_name, NULL, NULL, NULL);
}

void
hv_bounds_clamp (const HvBounds *bounds, guint32 n, guint32 *first, guint32 *end)
{
  *first = (guint32) CLAMP (bounds->min, 0, (gint64) n);
  *end = (guint32) (CLAMP (bounds->max, (gint64) *first - 1, (gint64) n - 1) + 1);
}

void
hv_result_string (sqlite3_context *result, const char *text)
{
  if (text == NULL || *text == '\0')
    sqlite3_result_null (result);
  else
    sqlite3_result_text (result, text, -1, SQLITE_STATIC);
}
