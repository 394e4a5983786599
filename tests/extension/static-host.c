/* static-host DATABASE EXTENSION SQL: a program with a copy of SQLite of its own. It prints one number. */
#include <sqlite3.h>
#include <stdio.h>

int
main (int argc, char **argv)
{
  sqlite3 *connection = NULL;
  sqlite3_stmt *statement = NULL;
  char *message = NULL;

  if (argc != 4 || sqlite3_open_v2 (argv[1], &connection, SQLITE_OPEN_READONLY, NULL) != SQLITE_OK)
    return 2;
  sqlite3_enable_load_extension (connection, 1);
  if (sqlite3_load_extension (connection, argv[2], NULL, &message) != SQLITE_OK ||
      sqlite3_prepare_v2 (connection, argv[3], -1, &statement, NULL) != SQLITE_OK ||
      sqlite3_step (statement) != SQLITE_ROW) {
    fprintf (stderr, "%s\n", message != NULL ? message : sqlite3_errmsg (connection));
    return 1;
  }
  printf ("%lld\n", sqlite3_column_int64 (statement, 0));
  sqlite3_finalize (statement);
  return sqlite3_close (connection);
}
