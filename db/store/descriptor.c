/* SQLite opens files by name, and a database that is being written has none. This VFS takes the number of an
 * open descriptor for a name. Such a database has one connection and no journal, so it needs no locks. */
#include "db/store/store-private.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define VFS_NAME "hpcview-descriptor"

typedef struct {
  sqlite3_file base;
  int fd;
} File;

static sqlite3_vfs *system_vfs;

static int
close_file (sqlite3_file *file)
{
  close (((File *) file)->fd);
  return SQLITE_OK;
}

static int
read_file (sqlite3_file *file, void *out, int size, sqlite3_int64 offset)
{
  for (ssize_t done = 0; done < size;) {
    ssize_t got = pread (((File *) file)->fd, (char *) out + done, (gsize) (size - done), offset + done);

    if (got == 0) {
      memset ((char *) out + done, 0, (gsize) (size - done));
      return SQLITE_IOERR_SHORT_READ;
    }
    if (got < 0 && errno != EINTR)
      return SQLITE_IOERR_READ;
    done += MAX (got, 0);
  }
  return SQLITE_OK;
}

static int
write_file (sqlite3_file *file, const void *data, int size, sqlite3_int64 offset)
{
  for (ssize_t done = 0; done < size;) {
    ssize_t put =
        pwrite (((File *) file)->fd, (const char *) data + done, (gsize) (size - done), offset + done);

    if (put < 0 && errno != EINTR)
      return errno == ENOSPC ? SQLITE_FULL : SQLITE_IOERR_WRITE;
    done += MAX (put, 0);
  }
  return SQLITE_OK;
}

static int
truncate_file (sqlite3_file *file, sqlite3_int64 size)
{
  return ftruncate (((File *) file)->fd, size) == 0 ? SQLITE_OK : SQLITE_IOERR_TRUNCATE;
}

static int
get_size (sqlite3_file *file, sqlite3_int64 *size)
{
  struct stat status;

  if (fstat (((File *) file)->fd, &status) != 0)
    return SQLITE_IOERR_FSTAT;
  *size = status.st_size;
  return SQLITE_OK;
}

/* For locking, and for syncing, which the descriptor's owner does. */
static int
do_nothing (G_GNUC_UNUSED sqlite3_file *file, G_GNUC_UNUSED int how)
{
  return SQLITE_OK;
}

static int
check_lock (G_GNUC_UNUSED sqlite3_file *file, int *is_locked)
{
  *is_locked = FALSE;
  return SQLITE_OK;
}

static int
control (G_GNUC_UNUSED sqlite3_file *file, G_GNUC_UNUSED int operation, G_GNUC_UNUSED void *argument)
{
  return SQLITE_NOTFOUND;
}

/* For the sector size and the device's guarantees, which matter only to journals. */
static int
promise_nothing (G_GNUC_UNUSED sqlite3_file *file)
{
  return 0;
}

static int
open_file (G_GNUC_UNUSED sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags, int *granted)
{
  static const sqlite3_io_methods methods = {
      .iVersion = 1,
      .xClose = close_file,
      .xRead = read_file,
      .xWrite = write_file,
      .xTruncate = truncate_file,
      .xSync = do_nothing,
      .xFileSize = get_size,
      .xLock = do_nothing,
      .xUnlock = do_nothing,
      .xCheckReservedLock = check_lock,
      .xFileControl = control,
      .xSectorSize = promise_nothing,
      .xDeviceCharacteristics = promise_nothing,
  };

  /* SQLite sorts an index in scratch files of its own. */
  if (name == NULL)
    return system_vfs->xOpen (system_vfs, name, file, flags, granted);

  int fd =
      flags & SQLITE_OPEN_MAIN_DB ? fcntl ((int) g_ascii_strtoll (name, NULL, 10), F_DUPFD_CLOEXEC, 0) : -1;
  *(File *) file = (File){{fd >= 0 ? &methods : NULL}, fd};
  if (granted != NULL)
    *granted = flags;
  return fd >= 0 ? SQLITE_OK : SQLITE_CANTOPEN;
}

static int
find_no_journal (G_GNUC_UNUSED sqlite3_vfs *vfs, G_GNUC_UNUSED const char *name, G_GNUC_UNUSED int flags,
                 int *exists)
{
  *exists = FALSE;
  return SQLITE_OK;
}

static int
delete_no_journal (G_GNUC_UNUSED sqlite3_vfs *vfs, G_GNUC_UNUSED const char *name, G_GNUC_UNUSED int sync)
{
  return SQLITE_OK;
}

static int
keep_name (G_GNUC_UNUSED sqlite3_vfs *vfs, const char *name, int size, char *out)
{
  g_strlcpy (out, name, (gsize) size);
  return SQLITE_OK;
}

int
hv_sqlite_open_descriptor (int fd, sqlite3 **connection)
{
  static gsize registered;
  static sqlite3_vfs vfs;
  g_autofree char *name = g_strdup_printf ("%d", fd);

  if (g_once_init_enter (&registered)) {
    system_vfs = sqlite3_vfs_find (NULL);
    vfs = *system_vfs;
    vfs.zName = VFS_NAME;
    vfs.szOsFile = MAX (vfs.szOsFile, (int) sizeof (File));
    vfs.xOpen = open_file;
    vfs.xAccess = find_no_journal;
    vfs.xDelete = delete_no_journal;
    vfs.xFullPathname = keep_name;
    sqlite3_vfs_register (&vfs, FALSE);
    g_once_init_leave (&registered, 1);
  }
  return sqlite3_open_v2 (name, connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, VFS_NAME);
}
