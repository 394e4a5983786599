/* The tables of `hpcview query` for any SQLite program that has a database of ours open:
 *
 *     $ sqlite3 -readonly run.hpcdb
 *     sqlite> .load /usr/lib/x86_64-linux-gnu/hpcview/hpcview.so
 *     sqlite> SELECT name, count(*) FROM slices GROUP BY name;
 */
#include "base/error.h"
#include "db/sql/tables.h"
#include "extension/host.h"
#include "loader/analyser.h"

/* SQLite derives this name from the file's. */
int sqlite3_hpcview_init (sqlite3 *connection, char **message, const sqlite3_api_routines *routines);

static HvDb *
open_main_file (sqlite3 *connection, GError **error)
{
  const char *path = sqlite3_db_filename (connection, "main");
  g_autoptr (HvJob) job = hv_job_new (sqlite3_threadsafe () ? 0 : 1, NULL);

  if (path == NULL || *path == '\0') {
    hv_fail (error, HV_ERROR_INVALID, "no file is open: open a .hpcdb first, and then load the extension");
    return NULL;
  }
  if (!hv_db_recognise (path)) {
    hv_fail (error, HV_ERROR_UNSUPPORTED,
             "%s: not an hpcview database; 'hpcview import PATH -o FILE.hpcdb' makes one", path);
    return NULL;
  }
  return hv_prepare_analysis (hv_db_open (path, error), job);
}

static gboolean
load (sqlite3 *connection, GError **error)
{
  if (hv_tables_exist (connection))
    return TRUE;

  g_autoptr (HvDb) db = open_main_file (connection, error);
  if (db == NULL)
    return FALSE;
  if (hv_tables_add (connection, db, NULL) != SQLITE_OK)
    return hv_fail (error, HV_ERROR_INVALID, "%s: cannot add the tables: %s", hv_db_get_path (db),
                    sqlite3_errmsg (connection));
  return TRUE;
}

int
sqlite3_hpcview_init (sqlite3 *connection, char **message, const sqlite3_api_routines *routines)
{
  g_autoptr (GError) error = NULL;

  if (hv_host_adopt (routines, &error) && load (connection, &error))
    return SQLITE_OK;

  g_autofree char *text = g_utf8_make_valid (error->message, -1);
  *message = routines->mprintf ("hpcview: %s", text);
  return SQLITE_ERROR;
}
