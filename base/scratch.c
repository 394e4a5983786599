#include "base/scratch.h"

#include "base/error.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#define PREFIX ".hpcview-folder-"
/* A folder in use is locked. Its age matters too, as a file system may keep locks from other nodes. */
#define LITTER_SECONDS (24 * 3600)
#define MAX_OPEN_FOLDERS 16

struct _HvScratch {
  char *path;
  int lock;
  gboolean kept;
};

static int
remove_entry (const char *path, G_GNUC_UNUSED const struct stat *status, int type,
              G_GNUC_UNUSED struct FTW *walk)
{
  unlinkat (AT_FDCWD, path, type == FTW_DP ? AT_REMOVEDIR : 0);
  return 0;
}

static void
remove_folder (const char *path)
{
  nftw (path, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static int
open_folder (const char *path)
{
  return open (path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static void
remove_if_abandoned (const char *parent, const char *name)
{
  g_autofree char *path = g_build_filename (parent, name, NULL);
  int fd = open_folder (path);
  struct stat status;

  if (fd < 0)
    return;
  if (fstat (fd, &status) == 0 && status.st_uid == getuid () &&
      time (NULL) - status.st_mtime > LITTER_SECONDS && flock (fd, LOCK_EX | LOCK_NB) == 0)
    remove_folder (path);
  close (fd);
}

HvScratch *
hv_scratch_new (const char *parent, GError **error)
{
  g_autofree char *real_parent = realpath (parent, NULL);
  g_autofree char *path = real_parent != NULL ? g_build_filename (real_parent, PREFIX "XXXXXX", NULL) : NULL;

  if (path == NULL || g_mkdtemp (path) == NULL) {
    hv_fail_errno (error, parent, "make a scratch folder");
    return NULL;
  }

  HvScratch *self = g_new0 (HvScratch, 1);
  self->path = g_steal_pointer (&path);
  self->lock = open_folder (self->path);
  flock (self->lock, LOCK_EX | LOCK_NB);

  g_autoptr (GDir) listing = g_dir_open (real_parent, 0, NULL);
  for (const char *name; listing != NULL && (name = g_dir_read_name (listing)) != NULL;)
    if (g_str_has_prefix (name, PREFIX))
      remove_if_abandoned (real_parent, name);
  return self;
}

void
hv_scratch_free (HvScratch *self)
{
  if (!self->kept)
    remove_folder (self->path);
  if (self->lock >= 0)
    close (self->lock);
  g_free (self->path);
  g_free (self);
}

const char *
hv_scratch_get_path (const HvScratch *self)
{
  return self->path;
}

const char *
hv_scratch_keep (HvScratch *self)
{
  const char *name = strrchr (self->path, '/') + 1;
  g_autofree char *visible =
      g_strdup_printf ("%.*shpcview-%s", (int) (name - self->path), self->path, name + strlen (PREFIX));

  self->kept = TRUE;
  if (rename (self->path, visible) == 0) {
    g_free (self->path);
    self->path = g_steal_pointer (&visible);
  }
  return self->path;
}

gboolean
hv_scratch_holds (const char *path)
{
  return strstr (path, "/" PREFIX) != NULL;
}
