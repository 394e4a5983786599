/* The SQLite of the program that loaded the extension. It is often a copy of that program's own, whose
 * objects no other may touch, so the extension links none: all of the engine's calls go to the host's. */
#pragma once

#include <glib.h>

/* Without the macros that would rename SQLite's functions. */
#define SQLITE_CORE
#include <sqlite3ext.h>

/* Before any call of SQLite. It fails if that one is too old, or if another came first. */
gboolean hv_host_adopt (const sqlite3_api_routines *routines, GError **error);
