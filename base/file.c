#include "base/file.h"

#include "base/error.h"
#include "base/guard.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct _HvFile {
  char *path;
  int fd;
  guint64 size;
};

HvFile *
hv_file_open (const char *path, GError **error)
{
  g_autoptr (HvFile) self = g_new0 (HvFile, 1);
  struct stat status;

  self->path = g_strdup (path);
  self->fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (self->fd < 0 || fstat (self->fd, &status) != 0) {
    hv_fail_errno (error, path, "open");
    return NULL;
  }
  if (!S_ISREG (status.st_mode)) {
    hv_fail (error, HV_ERROR_IO, "%s: not a regular file", path);
    return NULL;
  }
  self->size = (guint64) status.st_size;
  hv_guard_count_input (self->size);
  return g_steal_pointer (&self);
}

void
hv_file_close (HvFile *self)
{
  if (self->fd >= 0)
    close (self->fd);
  g_free (self->path);
  g_free (self);
}

const char *
hv_file_get_path (const HvFile *self)
{
  return self->path;
}

guint64
hv_file_get_size (const HvFile *self)
{
  return self->size;
}

static gboolean
check_range (const HvFile *self, guint64 offset, guint64 size, GError **error)
{
  if (offset <= self->size && size <= self->size - offset)
    return TRUE;
  return hv_fail_corrupt (error, self->path,
                          "truncated or damaged: it has %" G_GUINT64_FORMAT " bytes, but %" G_GUINT64_FORMAT
                          " are expected at offset %" G_GUINT64_FORMAT,
                          self->size, size, offset);
}

gboolean
hv_file_read (const HvFile *self, guint64 offset, void *out, gsize size, GError **error)
{
  if (!check_range (self, offset, size, error))
    return FALSE;

  for (gsize done = 0; done < size;) {
    ssize_t got = pread (self->fd, (guint8 *) out + done, size - done, (off_t) (offset + done));

    if (got == 0)
      return hv_fail_corrupt (error, self->path, "truncated while it was being read");
    if (got < 0 && errno != EINTR)
      return hv_fail_errno (error, self->path, "read");
    done += (gsize) MAX (got, 0);
  }
  return TRUE;
}

GBytes *
hv_file_read_bytes (const HvFile *self, guint64 offset, guint64 size, GError **error)
{
  if (!check_range (self, offset, size, error))
    return NULL;

  g_autofree guint8 *data = g_try_malloc (MAX (size, 1));
  if (data == NULL) {
    hv_fail (error, HV_ERROR_IO, "%s: not enough memory to read it", self->path);
    return NULL;
  }
  if (!hv_file_read (self, offset, data, size, error))
    return NULL;
  return g_bytes_new_take (g_steal_pointer (&data), size);
}

void
hv_file_expect_sequence (const HvFile *self)
{
  posix_fadvise (self->fd, 0, 0, POSIX_FADV_SEQUENTIAL);
}

void
hv_file_release (const HvFile *self, guint64 offset, guint64 size)
{
  posix_fadvise (self->fd, (off_t) offset, (off_t) size, POSIX_FADV_DONTNEED);
}

gsize
hv_file_peek (const char *path, void *out, gsize size)
{
  g_autoptr (HvFile) file = hv_file_open (path, NULL);

  if (file == NULL)
    return 0;
  size = MIN (size, file->size);
  return hv_file_read (file, 0, out, size, NULL) ? size : 0;
}
