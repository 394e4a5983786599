#include "base/replacement.h"

#include "base/error.h"
#include "base/litter.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct _HvReplacement {
  char *name;   /* in messages */
  char *target; /* behind any links */
  char *folder;
  char *temporary;
  int fd;
  gboolean is_named; /* whether `temporary` exists */
  HvLease *lease;
};

static void
open_temporary (HvReplacement *self)
{
  self->temporary = hv_litter_dup_path (self->folder, "file");
  /* A file without a name can only get one through /proc. */
  if (access ("/proc/self/fd", X_OK) == 0)
    self->fd = open (self->folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
  if (self->fd >= 0)
    return;
  self->fd = open (self->temporary, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
  self->is_named = self->fd >= 0;
  if (self->is_named)
    self->lease = hv_lease_new (self->temporary);
}

static HvReplacement *
replacement_new (const char *path)
{
  HvReplacement *self = g_new0 (HvReplacement, 1);
  g_autofree char *behind_links = realpath (path, NULL);

  self->fd = -1;
  self->name = g_strdup (path);
  self->target = g_strdup (behind_links != NULL ? behind_links : path);
  self->folder = g_path_get_dirname (self->target);
  return self;
}

HvReplacement *
hv_replacement_new_scratch (const char *path, GError **error)
{
  g_autoptr (HvReplacement) self = replacement_new (path);

  self->fd = hv_open_nameless_file (self->folder);
  if (self->fd >= 0)
    return g_steal_pointer (&self);
  hv_fail_errno (error, path, "write");
  return NULL;
}

static HvReplacement *
begin (const char *path, gboolean sweeps, GError **error)
{
  g_autoptr (HvReplacement) self = replacement_new (path);
  struct stat earlier;
  gboolean exists = stat (path, &earlier) == 0;

  /* Renaming over a device or a pipe would destroy it. */
  if (exists && !S_ISREG (earlier.st_mode)) {
    hv_fail (error, HV_ERROR_IO, "%s: not a regular file", path);
    return NULL;
  }
  if (sweeps)
    hv_litter_sweep (self->folder);
  if (!exists || access (path, W_OK) == 0)
    open_temporary (self);
  if (self->fd < 0) {
    hv_fail_errno (error, path, "write");
    return NULL;
  }
  if (exists)
    fchmod (self->fd, earlier.st_mode & 0777);
  return g_steal_pointer (&self);
}

HvReplacement *
hv_replacement_new (const char *path, GError **error)
{
  return begin (path, TRUE, error);
}

HvReplacement *
hv_replacement_new_in_crowd (const char *path, GError **error)
{
  return begin (path, FALSE, error);
}

void
hv_replacement_free (HvReplacement *self)
{
  g_clear_pointer (&self->lease, hv_lease_free);
  if (self->fd >= 0)
    close (self->fd);
  if (self->is_named)
    unlink (self->temporary);
  g_free (self->temporary);
  g_free (self->folder);
  g_free (self->target);
  g_free (self->name);
  g_free (self);
}

int
hv_replacement_get_fd (const HvReplacement *self)
{
  return self->fd;
}

const char *
hv_replacement_get_folder (const HvReplacement *self)
{
  return self->folder;
}

gboolean
hv_replacement_sync (HvReplacement *self, GError **error)
{
  return fsync (self->fd) == 0 || hv_fail_errno (error, self->name, "write");
}

/* Makes the rename last. Some file systems cannot sync a folder, and the file is whole either way. */
static void
sync_folder (const char *folder)
{
  int fd = open (folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

  if (fd >= 0) {
    fsync (fd);
    close (fd);
  }
}

gboolean
hv_replacement_commit (HvReplacement *self, GError **error)
{
  g_autofree char *open_file = g_strdup_printf ("/proc/self/fd/%d", self->fd);

  g_assert (self->temporary != NULL);
  if (!hv_replacement_sync (self, error))
    return FALSE;
  /* A link cannot replace a file, so it goes by way of the temporary name. */
  if (!self->is_named)
    self->is_named = linkat (AT_FDCWD, open_file, AT_FDCWD, self->temporary, AT_SYMLINK_FOLLOW) == 0;
  if (!self->is_named || rename (self->temporary, self->target) != 0)
    return hv_fail_errno (error, self->name, "write");
  self->is_named = FALSE;
  sync_folder (self->folder);
  return TRUE;
}

gboolean
hv_write_all (int fd, const void *data, gsize size)
{
  for (gsize done = 0; done < size;) {
    ssize_t written = write (fd, (const char *) data + done, size - done);

    if (written >= 0)
      done += (gsize) written;
    else if (errno == EAGAIN)
      g_poll (&(GPollFD){.fd = fd, .events = G_IO_OUT}, 1, -1);
    else if (errno != EINTR)
      return FALSE;
  }
  return TRUE;
}
