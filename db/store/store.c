#include "db/store/store-private.h"

#include "base/error.h"

#include <fcntl.h>
#include <libdeflate.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ROWS_PER_WRITEBACK 128
/* From the first size on, the tail is written by a thread that finds the connection free; from the second,
 * a thread waits for it. */
#define LONG_TAIL (16 * HV_HEAP_ROW)
#define MAX_TAIL (256 * HV_HEAP_ROW)
#define CHECKSUM_SIZE 4
#define MAX_BLOB G_MAXINT32

struct _HvStore {
  char *path; /* NULL while it is being written */
  char *name;
  struct stat identity;
  GRecMutex lock;
  sqlite3 *connection;
  sqlite3 *spare; /* opened with the first, so that queries work after the file is replaced or removed */
  sqlite3_stmt *read_rows;
  HvHeapPages *pages;      /* or NULL */
  sqlite3_stmt *write_row; /* NULL when the file is only read */
  int fd;                  /* -1 when it is only read */
  gboolean is_part;        /* of another's heap, so that it need not reach the disk */
  guint64 max_blob;
  guint64 n_rows_written;
  GByteArray *full_rows; /* while they are being written */
  GMutex tail_lock;      /* for the next two; taken after `lock`, if at all */
  guint64 tail_row;
  GByteArray *tail; /* the heap from that row on */
  GError *error;
  const char *(*on_damage) (const char *path);
};

void
hv_store_set_damage_func (HvStore *self, const char *(*func) (const char *path))
{
  self->on_damage = func;
}

gboolean
hv_store_fail_damaged (HvStore *self, const char *what, GError **error)
{
  if (self->on_damage != NULL)
    return hv_fail_corrupt (error, self->name, "damaged database: %s; %s", what,
                            self->on_damage (self->name));
  return hv_fail_corrupt (error, self->name, "damaged database: %s", what);
}

gboolean
hv_store_fail_sqlite (HvStore *self, sqlite3 *connection, GError **error)
{
  int code = sqlite3_errcode (connection);
  int cause = sqlite3_system_errno (connection);
  const char *message = sqlite3_errmsg (connection);

  if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && cause != 0)
    message = g_strerror (cause);
  if (self->path == NULL)
    return hv_fail (error, HV_ERROR_IO, "%s: cannot write: %s", self->name, message);
  if (code == SQLITE_IOERR || code == SQLITE_CANTOPEN || code == SQLITE_NOMEM || code == SQLITE_FULL)
    return hv_fail (error, HV_ERROR_IO, "%s: %s", self->name, message);
  return hv_store_fail_damaged (self, message, error);
}

static void
distrust (sqlite3 *connection)
{
  sqlite3_db_config (connection, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
  sqlite3_db_config (connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
  sqlite3_limit (connection, SQLITE_LIMIT_ATTACHED, 0);
}

/* A database is replaced by renaming and never changes, so it needs no locks, which cluster file systems may
 * not have. */
static sqlite3 *
connect (HvStore *self, GError **error)
{
  g_autofree char *escaped = g_uri_escape_string (self->path, "/", FALSE);
  g_autofree char *uri = g_strconcat ("file://", escaped, "?immutable=1", NULL);
  int flags = SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_READONLY;
  sqlite3 *connection = NULL;

  if (sqlite3_open_v2 (uri, &connection, flags, NULL) != SQLITE_OK) {
    hv_store_fail_sqlite (self, connection, error);
    sqlite3_close (connection);
    return NULL;
  }
  distrust (connection);
  return connection;
}

static HvStore *
store_new (const char *name)
{
  HvStore *self = g_atomic_rc_box_new0 (HvStore);

  self->name = g_strdup (name);
  self->fd = -1;
  self->max_blob = MAX_BLOB;
  self->full_rows = g_byte_array_new ();
  self->tail = g_byte_array_new ();
  g_rec_mutex_init (&self->lock);
  g_mutex_init (&self->tail_lock);
  return self;
}

static gboolean
prepare (HvStore *self, const char *sql, sqlite3_stmt **statement, GError **error)
{
  return sqlite3_prepare_v2 (self->connection, sql, -1, statement, NULL) == SQLITE_OK ||
         hv_store_fail_sqlite (self, self->connection, error);
}

static gboolean
prepare_reading (HvStore *self, GError **error)
{
  return prepare (self, "SELECT id, data FROM heap WHERE id BETWEEN ? AND ? ORDER BY id", &self->read_rows,
                  error);
}

HvStore *
hv_store_create (int fd, const char *name, GError **error)
{
  g_autoptr (HvStore) self = store_new (name);
  /* No journal: until the writer syncs and renames it, nobody takes this file for a database. */
  g_autofree char *sql = g_strdup_printf ("PRAGMA page_size = %d; PRAGMA journal_mode = OFF;"
                                          "PRAGMA synchronous = OFF; PRAGMA cache_size = -1024; BEGIN;"
                                          "PRAGMA application_id = %d; PRAGMA user_version = %d;"
                                          "CREATE TABLE heap (id INTEGER PRIMARY KEY, data BLOB NOT NULL)",
                                          HV_PAGE_SIZE, HV_APPLICATION_ID, HV_FORMAT_VERSION);

  self->fd = fcntl (fd, F_DUPFD_CLOEXEC, 0);
  if (hv_sqlite_open_descriptor (fd, &self->connection) != SQLITE_OK) {
    hv_store_fail_sqlite (self, self->connection, error);
    return NULL;
  }
  if (!hv_store_execute (self, sql, error) || !prepare_reading (self, error) ||
      !prepare (self, "INSERT OR REPLACE INTO heap VALUES (?, ?)", &self->write_row, error))
    return NULL;
  return g_steal_pointer (&self);
}

static gboolean
is_same_file (const struct stat *a, const struct stat *b)
{
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Not if another file has taken the name since the connection was made. */
static void
open_pages (HvStore *self)
{
  g_autoptr (HvStatement) select =
      hv_statement_new (self, "SELECT rootpage FROM sqlite_schema WHERE type = 'table' AND name = 'heap'");
  struct stat now;
  guint32 root;
  int fd = hv_statement_next (select, "u", &root) ? open (self->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;

  if (fd >= 0 && fstat (fd, &now) == 0 && is_same_file (&now, &self->identity))
    self->pages = hv_heap_pages_new (fd, root);
  else if (fd >= 0)
    close (fd);
}

HvStore *
hv_store_open (const char *path, GError **error)
{
  g_autoptr (HvStore) self = store_new (path);
  g_autofree char *folder = g_path_is_absolute (path) ? g_strdup ("/") : g_get_current_dir ();

  self->path = g_build_filename (folder, path, NULL);
  if (stat (path, &self->identity) != 0) {
    hv_fail_errno (error, path, "open");
    return NULL;
  }
  if ((self->connection = connect (self, error)) == NULL || !prepare_reading (self, error) ||
      (self->spare = connect (self, error)) == NULL)
    return NULL;
  /* The engine reads tables only, and a view in their place could run for ever. */
  sqlite3_db_config (self->connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
  self->max_blob = MIN ((guint64) self->identity.st_size, MAX_BLOB);
  open_pages (self);
  return g_steal_pointer (&self);
}

HvStore *
hv_store_open_bytes (GBytes *bytes, const char *name, GError **error)
{
  g_autoptr (HvStore) self = store_new (name);
  sqlite3_int64 size = (sqlite3_int64) g_bytes_get_size (bytes);

  self->path = g_strdup (name);
  self->max_blob = MIN ((guint64) size, MAX_BLOB);
  if (sqlite3_open_v2 (":memory:", &self->connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) !=
      SQLITE_OK) {
    hv_store_fail_sqlite (self, self->connection, error);
    return NULL;
  }

  guint8 *copy = size > 0 ? sqlite3_malloc64 ((sqlite3_uint64) size) : NULL;
  if (copy == NULL) {
    hv_store_fail_damaged (self, "it is empty or too large", error);
    return NULL;
  }
  memcpy (copy, g_bytes_get_data (bytes, NULL), (gsize) size);
  sqlite3_deserialize (self->connection, "main", copy, size, size,
                       SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_READONLY);
  distrust (self->connection);
  sqlite3_db_config (self->connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
  return prepare_reading (self, error) ? g_steal_pointer (&self) : NULL;
}

HvStore *
hv_store_ref (HvStore *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_store (gpointer data)
{
  HvStore *self = data;

  g_clear_pointer (&self->pages, hv_heap_pages_free);
  sqlite3_finalize (self->read_rows);
  sqlite3_finalize (self->write_row);
  sqlite3_close (self->connection);
  sqlite3_close (self->spare);
  if (self->fd >= 0)
    close (self->fd);
  g_rec_mutex_clear (&self->lock);
  g_mutex_clear (&self->tail_lock);
  g_byte_array_unref (self->full_rows);
  g_byte_array_unref (self->tail);
  g_clear_error (&self->error);
  g_free (self->path);
  g_free (self->name);
}

void
hv_store_unref (HvStore *self)
{
  g_atomic_rc_box_release_full (self, clear_store);
}

const char *
hv_store_get_name (HvStore *self)
{
  return self->name;
}

const HvHeapPages *
hv_store_get_pages (HvStore *self)
{
  return self->pages;
}

sqlite3 *
hv_store_lock (HvStore *self)
{
  g_rec_mutex_lock (&self->lock);
  return self->connection;
}

void
hv_store_unlock (HvStore *self)
{
  g_rec_mutex_unlock (&self->lock);
}

sqlite3 *
hv_store_take_connection (HvStore *self, GError **error)
{
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&self->lock);
  struct stat now;

  if (self->spare != NULL)
    return g_steal_pointer (&self->spare);
  if (self->path == NULL) {
    hv_fail (error, HV_ERROR_INVALID, "%s: cannot be queried while it is being written", self->name);
    return NULL;
  }
  if (stat (self->path, &now) != 0 || !is_same_file (&now, &self->identity)) {
    hv_fail (error, HV_ERROR_IO, "%s: replaced or removed since it was opened; open it again", self->name);
    return NULL;
  }
  return connect (self, error);
}

void
hv_store_return_connection (HvStore *self, sqlite3 *connection)
{
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&self->lock);

  sqlite3_close (self->spare);
  self->spare = connection;
}

void
hv_store_keep_error (HvStore *self, GError *error)
{
  if (!g_atomic_pointer_compare_and_exchange (&self->error, NULL, error))
    g_error_free (error);
}

gboolean
hv_store_check (HvStore *self, GError **error)
{
  return hv_check_kept (g_atomic_pointer_get (&self->error), error);
}

void
hv_store_write_row (HvStore *self, guint64 id, const void *data, gsize size)
{
  GError *error = NULL;

  if (!hv_store_check (self, NULL))
    return;
  sqlite3_bind_int64 (self->write_row, 1, (gint64) id);
  sqlite3_bind_blob (self->write_row, 2, data, (int) size, SQLITE_STATIC);
  if (sqlite3_step (self->write_row) != SQLITE_DONE) {
    hv_store_fail_sqlite (self, self->connection, &error);
    hv_store_keep_error (self, error);
  }
  sqlite3_reset (self->write_row);

  /* The disk works while the import does, so the sync at the end finds little left. It is only a hint. */
  if (++self->n_rows_written % ROWS_PER_WRITEBACK == 0 && !self->is_part)
    sync_file_range (self->fd, 0, 0, SYNC_FILE_RANGE_WRITE);
}

/* With `lock` held. A row that is not full stays in the tail, to be written again. */
static void
write_tail (HvStore *self, gboolean with_last_row)
{
  g_mutex_lock (&self->tail_lock);

  GByteArray *rows = self->tail;
  guint64 id = self->tail_row;
  guint rest = rows->len % HV_HEAP_ROW, size = with_last_row ? rows->len : rows->len - rest;

  self->tail = g_byte_array_set_size (self->full_rows, 0);
  self->full_rows = rows;
  self->tail_row += rows->len / HV_HEAP_ROW;
  if (rest > 0)
    g_byte_array_append (self->tail, rows->data + rows->len - rest, rest);
  g_mutex_unlock (&self->tail_lock);

  for (guint done = 0; done < size; done += HV_HEAP_ROW)
    hv_store_write_row (self, id++, rows->data + done, MIN (size - done, HV_HEAP_ROW));
  /* Or the store would keep the memory of its largest blob. */
  if (rows->len > 2 * MAX_TAIL) {
    g_byte_array_unref (rows);
    self->full_rows = g_byte_array_new ();
  }
}

void
hv_store_skip_to_row (HvStore *self, guint64 id)
{
  self->tail_row = id;
  g_byte_array_set_size (self->tail, 0);
  self->is_part = TRUE;
}

HvBlob
hv_store_append (HvStore *self, const void *data, gsize size)
{
  HvBlob blob = {0, size + CHECKSUM_SIZE};

  if (blob.size > MAX_BLOB) {
    hv_store_keep_error (self, g_error_new (HV_ERROR, HV_ERROR_UNSUPPORTED,
                                            "%s: cannot write: one part is larger than 2 GB", self->name));
    return blob;
  }

  guint32 checksum = GUINT32_TO_LE (libdeflate_crc32 (0, data, size));
  /* So that the tail holds one large blob at most. */
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker =
      size > MAX_TAIL ? g_rec_mutex_locker_new (&self->lock) : NULL;

  g_mutex_lock (&self->tail_lock);
  blob.offset = self->tail_row * HV_HEAP_ROW + self->tail->len;
  if (size > 0)
    g_byte_array_append (self->tail, data, (guint) size);

  guint length = g_byte_array_append (self->tail, (const guint8 *) &checksum, CHECKSUM_SIZE)->len;
  g_mutex_unlock (&self->tail_lock);

  if (length >= MAX_TAIL)
    g_rec_mutex_lock (&self->lock);
  else if (length < LONG_TAIL || !g_rec_mutex_trylock (&self->lock))
    return blob;
  write_tail (self, FALSE);
  g_rec_mutex_unlock (&self->lock);
  return blob;
}

static gboolean
copy_rows (HvStore *self, HvBlob blob, guint8 *out, GError **error)
{
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&self->lock);
  guint64 at = blob.offset;
  guint64 end = blob.offset + blob.size;
  int status = SQLITE_ROW;

  sqlite3_bind_int64 (self->read_rows, 1, (gint64) (at / HV_HEAP_ROW));
  sqlite3_bind_int64 (self->read_rows, 2, (gint64) ((end - 1) / HV_HEAP_ROW));
  while (at < end && (status = sqlite3_step (self->read_rows)) == SQLITE_ROW) {
    const guint8 *row = sqlite3_column_blob (self->read_rows, 1);
    gsize part = MIN (end - at, HV_HEAP_ROW - at % HV_HEAP_ROW);

    if ((guint64) sqlite3_column_int64 (self->read_rows, 0) != at / HV_HEAP_ROW ||
        (gsize) sqlite3_column_bytes (self->read_rows, 1) < at % HV_HEAP_ROW + part)
      break;
    memcpy (out + (at - blob.offset), row + at % HV_HEAP_ROW, part);
    at += part;
  }
  if (status != SQLITE_ROW && status != SQLITE_DONE)
    hv_store_fail_sqlite (self, self->connection, error);
  else if (at < end)
    hv_store_fail_damaged (self, "a part of a chunk is missing", error);
  sqlite3_reset (self->read_rows);
  return at == end;
}

static gboolean
ends_with_checksum (const guint8 *data, gsize size)
{
  guint32 checksum;

  memcpy (&checksum, data + size - CHECKSUM_SIZE, CHECKSUM_SIZE);
  return GUINT32_FROM_LE (checksum) == libdeflate_crc32 (0, data, size - CHECKSUM_SIZE);
}

gboolean
hv_store_read (HvStore *self, HvBlob blob, GByteArray *out, GError **error)
{
  if (blob.size < CHECKSUM_SIZE || blob.size > self->max_blob || blob.offset > G_MAXINT64 - blob.size)
    return hv_store_fail_damaged (self, "a chunk lies outside the file", error);

  g_byte_array_set_size (out, (guint) blob.size);
  if ((self->pages == NULL || !hv_heap_pages_read (self->pages, blob.offset, blob.size, out->data)) &&
      !copy_rows (self, blob, out->data, error))
    return FALSE;
  if (!ends_with_checksum (out->data, blob.size))
    return hv_store_fail_damaged (self, "a chunk fails its checksum", error);
  g_byte_array_set_size (out, (guint) (blob.size - CHECKSUM_SIZE));
  return TRUE;
}

gboolean
hv_store_flush (HvStore *self, GError **error)
{
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&self->lock);

  write_tail (self, TRUE);
  return hv_store_check (self, error);
}

gboolean
hv_store_commit (HvStore *self, GError **error)
{
  return hv_store_flush (self, error) && hv_store_execute (self, "COMMIT", error);
}

gboolean
hv_store_execute (HvStore *self, const char *sql, GError **error)
{
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&self->lock);

  return hv_store_check (self, error) &&
         (sqlite3_exec (self->connection, sql, NULL, NULL, NULL) == SQLITE_OK ||
          hv_store_fail_sqlite (self, self->connection, error));
}
