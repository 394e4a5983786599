/* For the code that talks to SQLite itself. */
#pragma once

#include "db/store/heap-pages.h"
#include "db/store/store.h"

/* Turns the connection's last failure into an error that names the file. */
gboolean hv_store_fail_sqlite (HvStore *self, sqlite3 *connection, GError **error);

/* See hv_db_set_damage_func(). */
void hv_store_set_damage_func (HvStore *self, const char *(*func) (const char *path));

/* See hv_db_checksum(). */
guint32 hv_store_checksum (const char *path, gboolean with_heap);
/* For checksum.c; NULL when only SQLite can read the heap. */
const HvHeapPages *hv_store_get_pages (HvStore *self);

/* As sqlite3_open(), for a file that is open already. The connection keeps a descriptor of its own. */
int hv_sqlite_open_descriptor (int fd, sqlite3 **connection);

/* A read-only connection of the caller's own, so that a long query does not hold up the views. */
sqlite3 *hv_store_take_connection (HvStore *self, GError **error);
void hv_store_return_connection (HvStore *self, sqlite3 *connection);

/* For heap-parts.c: later blobs start at that row, and a row that another store has filled. */
void hv_store_skip_to_row (HvStore *self, guint64 id);
void hv_store_write_row (HvStore *self, guint64 id, const void *data, gsize size);
