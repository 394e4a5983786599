/* Defines each function of SQLite that the engine calls. tests/extension fails when one is missing. */
#include "extension/host.h"

#include "base/error.h"

#define OLDEST_VERSION 3038000

static const sqlite3_api_routines *host;

gboolean
hv_host_adopt (const sqlite3_api_routines *routines, GError **error)
{
  if (routines->libversion_number () < OLDEST_VERSION)
    return hv_fail (error, HV_ERROR_UNSUPPORTED, "it needs SQLite 3.38 or later, and this program has %s",
                    routines->libversion ());
  if (!g_atomic_pointer_compare_and_exchange (&host, NULL, routines) && host != routines)
    return hv_fail (error, HV_ERROR_UNSUPPORTED,
                    "this process has two copies of SQLite, and the other one has loaded the extension");
  return TRUE;
}

typedef void (*Destructor) (void *);

/* clang-format off */
#define FORWARD(type, name, parameters, arguments) type sqlite3_##name parameters { return host->name arguments; }
#define FORWARD_VOID(name, parameters, arguments) void sqlite3_##name parameters { host->name arguments; }

FORWARD (int, bind_blob, (sqlite3_stmt *s, int i, const void *data, int size, Destructor destroy),
         (s, i, data, size, destroy))
FORWARD (int, bind_double, (sqlite3_stmt *s, int i, double value), (s, i, value))
FORWARD (int, bind_int64, (sqlite3_stmt *s, int i, sqlite3_int64 value), (s, i, value))
FORWARD (int, bind_null, (sqlite3_stmt *s, int i), (s, i))
FORWARD (int, bind_text, (sqlite3_stmt *s, int i, const char *text, int size, Destructor destroy),
         (s, i, text, size, destroy))
FORWARD (int, bind_value, (sqlite3_stmt *s, int i, const sqlite3_value *value), (s, i, value))
FORWARD (int, close, (sqlite3 *c), (c))
FORWARD (const void *, column_blob, (sqlite3_stmt *s, int i), (s, i))
FORWARD (int, column_bytes, (sqlite3_stmt *s, int i), (s, i))
FORWARD (int, column_count, (sqlite3_stmt *s), (s))
FORWARD (double, column_double, (sqlite3_stmt *s, int i), (s, i))
FORWARD (sqlite3_int64, column_int64, (sqlite3_stmt *s, int i), (s, i))
FORWARD (const char *, column_name, (sqlite3_stmt *s, int i), (s, i))
FORWARD (const unsigned char *, column_text, (sqlite3_stmt *s, int i), (s, i))
FORWARD (int, column_type, (sqlite3_stmt *s, int i), (s, i))
FORWARD (sqlite3_value *, column_value, (sqlite3_stmt *s, int i), (s, i))
FORWARD (int, create_module_v2,
         (sqlite3 *c, const char *name, const sqlite3_module *module, void *data, Destructor destroy),
         (c, name, module, data, destroy))
FORWARD (const char *, db_filename, (sqlite3 *c, const char *schema), (c, schema))
FORWARD (sqlite3 *, db_handle, (sqlite3_stmt *s), (s))
FORWARD (int, declare_vtab, (sqlite3 *c, const char *sql), (c, sql))
FORWARD (int, deserialize,
         (sqlite3 *c, const char *schema, unsigned char *data, sqlite3_int64 size, sqlite3_int64 room,
          unsigned flags),
         (c, schema, data, size, room, flags))
FORWARD (int, errcode, (sqlite3 *c), (c))
FORWARD (const char *, errmsg, (sqlite3 *c), (c))
FORWARD (int, exec, (sqlite3 *c, const char *sql, sqlite3_callback each, void *data, char **message),
         (c, sql, each, data, message))
FORWARD (int, extended_errcode, (sqlite3 *c), (c))
FORWARD (int, finalize, (sqlite3_stmt *s), (s))
FORWARD_VOID (free, (void *memory), (memory))
FORWARD (int, limit, (sqlite3 *c, int which, int value), (c, which, value))
FORWARD (void *, malloc64, (sqlite3_uint64 size), (size))
FORWARD (sqlite3_stmt *, next_stmt, (sqlite3 *c, sqlite3_stmt *s), (c, s))
FORWARD (int, open_v2, (const char *path, sqlite3 **c, int flags, const char *vfs), (path, c, flags, vfs))
FORWARD (int, prepare_v2, (sqlite3 *c, const char *sql, int size, sqlite3_stmt **s, const char **rest),
         (c, sql, size, s, rest))
FORWARD_VOID (progress_handler, (sqlite3 *c, int steps, int (*func) (void *), void *data), (c, steps, func, data))
FORWARD (int, reset, (sqlite3_stmt *s), (s))
FORWARD_VOID (result_double, (sqlite3_context *result, double value), (result, value))
FORWARD_VOID (result_error, (sqlite3_context *result, const char *text, int size), (result, text, size))
FORWARD_VOID (result_int, (sqlite3_context *result, int value), (result, value))
FORWARD_VOID (result_int64, (sqlite3_context *result, sqlite3_int64 value), (result, value))
FORWARD_VOID (result_null, (sqlite3_context *result), (result))
FORWARD_VOID (result_text, (sqlite3_context *result, const char *text, int size, Destructor destroy),
         (result, text, size, destroy))
FORWARD (int, step, (sqlite3_stmt *s), (s))
FORWARD (int, stmt_busy, (sqlite3_stmt *s), (s))
FORWARD (int, stricmp, (const char *a, const char *b), (a, b))
FORWARD (int, system_errno, (sqlite3 *c), (c))
FORWARD (int, trace_v2, (sqlite3 *c, unsigned mask, int (*func) (unsigned, void *, void *, void *), void *data),
         (c, mask, func, data))
FORWARD (double, value_double, (sqlite3_value *value), (value))
FORWARD (sqlite3_int64, value_int64, (sqlite3_value *value), (value))
FORWARD (int, value_numeric_type, (sqlite3_value *value), (value))
FORWARD (const unsigned char *, value_text, (sqlite3_value *value), (value))
FORWARD (int, value_type, (sqlite3_value *value), (value))
FORWARD (sqlite3_vfs *, vfs_find, (const char *name), (name))
FORWARD (int, vfs_register, (sqlite3_vfs *vfs, int is_default), (vfs, is_default))
FORWARD (const char *, vtab_collation, (sqlite3_index_info *info, int i), (info, i))
/* clang-format on */

void
sqlite3_interrupt (sqlite3 *connection)
{
  host->interruptx (connection);
}

int
sqlite3_threadsafe (void)
{
  return host->xthreadsafe ();
}

char *
sqlite3_mprintf (const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);

  char *text = host->vmprintf (format, arguments);
  va_end (arguments);
  return text;
}

/* For the options that are switches, which are all that the engine sets. */
int
sqlite3_db_config (sqlite3 *connection, int option, ...)
{
  va_list arguments;

  va_start (arguments, option);

  int value = va_arg (arguments, int);
  int *now = va_arg (arguments, int *);
  va_end (arguments);
  return host->db_config (connection, option, value, now);
}
