/* The SQLite file: its connection, and the heap that holds all bulk data. Private to db/.
 *
 * The heap is one run of bytes, cut into rows of the table `heap` so that each row fills a page. A blob is a
 * range of it that ends in its CRC-32. Chunks of any size thus pack without gaps. Any thread may append and
 * read; other SQL runs between hv_store_lock() and hv_store_unlock(). */
#pragma once

#include <glib.h>
#include <sqlite3.h>

#define HV_APPLICATION_ID 0x48504356 /* "HPCV" */
#define HV_FORMAT_VERSION 1
#define HV_PAGE_SIZE 8192

typedef struct _HvStore HvStore;

typedef struct {
  guint64 offset;
  guint64 size; /* with the checksum; 0 is no blob */
} HvBlob;

/* In an empty file that is open for reading and writing. `name` is what errors call it. */
HvStore *hv_store_create (int fd, const char *name, GError **error);
HvStore *hv_store_open (const char *path, GError **error);
/* A copy of a whole file, in memory. */
HvStore *hv_store_open_bytes (GBytes *bytes, const char *name, GError **error);
HvStore *hv_store_ref (HvStore *self);
void hv_store_unref (HvStore *self);

const char *hv_store_get_name (HvStore *self);

/* The lock is recursive. */
sqlite3 *hv_store_lock (HvStore *self);
void hv_store_unlock (HvStore *self);

/* Threads seldom wait for each other's writing. A failure is kept for hv_store_check(). */
HvBlob hv_store_append (HvStore *self, const void *data, gsize size);
/* Replaces the contents of `out` with the blob's checked bytes. */
gboolean hv_store_read (HvStore *self, HvBlob blob, GByteArray *out, GError **error);

/* Keeps the first failure of a call that has no GError; takes `error`. */
void hv_store_keep_error (HvStore *self, GError *error);
gboolean hv_store_check (HvStore *self, GError **error);
/* "NAME: damaged database: WHAT" */
gboolean hv_store_fail_damaged (HvStore *self, const char *what, GError **error);

/* Makes all that was appended readable. */
gboolean hv_store_flush (HvStore *self, GError **error);
/* Ends the one transaction that a new file is written in. */
gboolean hv_store_commit (HvStore *self, GError **error);

/* Runs statements that give no rows. */
gboolean hv_store_execute (HvStore *self, const char *sql, GError **error);

/* A prepared statement, which holds the store's lock until it is freed. Its failures are kept until
 * hv_statement_check(), so that a loop checks once. */
typedef struct _HvStatement HvStatement;

HvStatement *hv_statement_new (HvStore *store, const char *sql);
void hv_statement_free (HvStatement *self);
gboolean hv_statement_check (HvStatement *self, GError **error);

/* Resets it and binds one value for each letter of `types`: `i` a gint64, `u` a guint32, `n` a guint32 that
 * is NULL when HV_NONE, `d` a double, `s` a string or NULL, `b` an HvBlob as two columns. */
void hv_statement_bind (HvStatement *self, const char *types, ...);
/* The same, and runs it. */
void hv_statement_run (HvStatement *self, const char *types, ...);
/* Steps to the next row and reads its columns into pointers of the same types; `s` is borrowed until the next
 * step. FALSE after the last row, or after a failure. */
gboolean hv_statement_next (HvStatement *self, const char *types, ...);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvStore, hv_store_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvStatement, hv_statement_free)
