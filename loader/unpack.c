#include "loader/unpack.h"

#include "base/error.h"
#include "base/file.h"
#include "base/replacement.h"
#include "importers/common/packed.h"
#include "importers/folder.h"
#include "loader/archive-reader.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_MEGABYTES 32000
/* Beyond this much, an archive may expand by the factor at most, which is all that gzip can do. */
#define FREE_MEGABYTES 500
#define MAX_EXPANSION 1000
#define BLOCK_SIZE (1 << 18)
/* What a file or folder takes on a disk, however empty it is. */
#define ENTRY_SIZE 4096
#define MAX_LINK_CHAIN 4

typedef struct {
  char *name;
  char *path;
  char *target; /* both in the folder */
} Link;

typedef struct {
  const char *path;
  const char *folder;
  HvUnpackTally *tally;
  HvArchiveReader *reader;
  char *block;
  GPtrArray *links;
} Unpacker;

static void
link_free (gpointer data)
{
  Link *self = data;

  g_free (self->name);
  g_free (self->path);
  g_free (self->target);
  g_free (self);
}

static double
get_limit (guint64 packed_size)
{
  guint64 megabytes = MIN (FREE_MEGABYTES + packed_size / (1000000 / MAX_EXPANSION), DEFAULT_MEGABYTES);

  return 1e6 * (double) megabytes;
}

static gboolean
count_bytes (Unpacker *self, guint64 size, GError **error)
{
  self->tally->size += size;
  return hv_check_unpacked_size (self->path, self->tally->size, self->tally->limit, error);
}

static void
skip (Unpacker *self, const char *name)
{
  if (self->tally->n_skipped++ == 0)
    self->tally->first_skipped = g_strdup (name);
}

/* A name that the file system refuses, or that is both a file and a folder, is the member's own fault. */
static gboolean
skip_or_fail (Unpacker *self, const char *name, GError **error)
{
  if (errno != ENAMETOOLONG && errno != ENOTDIR && errno != EISDIR && errno != EEXIST && errno != EILSEQ)
    return hv_fail (error, HV_ERROR_IO, "%s: cannot unpack it in the folder for the cache: %s", self->path,
                    g_strerror (errno));
  skip (self, name);
  return TRUE;
}

/* FALSE with `errno` set. */
static gboolean
make_parents (Unpacker *self, const char *path)
{
  g_autofree char *parent = g_path_get_dirname (path);

  if (g_file_test (parent, G_FILE_TEST_IS_DIR))
    return TRUE;
  for (const char *at = parent + strlen (self->folder); *at != '\0'; at++)
    self->tally->size += *at == '/' ? ENTRY_SIZE : 0;
  return g_mkdir_with_parents (parent, 0700) == 0;
}

static gboolean
copy_contents (Unpacker *self, const HvArchiveMember *member, int fd, GError **error)
{
  for (gssize size; (size = hv_archive_reader_read (self->reader, self->block, BLOCK_SIZE, error)) != 0;) {
    if (size < 0 || !count_bytes (self, (guint64) size, error))
      return FALSE;
    if (!hv_write_all (fd, self->block, (gsize) size))
      return skip_or_fail (self, member->name, error);
  }

  /* Importers tell by its time whether a binary is newer than a measurement. */
  time_t time = member->time != 0 ? (time_t) member->time : (time_t) hv_path_get_time (self->path);
  futimens (fd, (const struct timespec[]){{.tv_sec = time}, {.tv_sec = time}});
  return TRUE;
}

static gboolean
write_file (Unpacker *self, const HvArchiveMember *member, const char *path, GError **error)
{
  int fd = make_parents (self, path)
               ? open (path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600)
               : -1;
  if (fd < 0)
    return skip_or_fail (self, member->name, error);

  gboolean ok = copy_contents (self, member, fd, error);
  if (close (fd) != 0 && ok)
    return skip_or_fail (self, member->name, error);
  return ok;
}

/* NULL when it lies outside the folder. */
static char *
dup_target (const Unpacker *self, const HvArchiveMember *member, const char *path)
{
  if (member->kind == HV_MEMBER_HARD_LINK)
    return hv_path_join_below (self->folder, member->target);

  g_autofree char *parent = g_path_get_dirname (path);
  g_autofree char *target = g_canonicalize_filename (member->target, parent);
  gboolean is_inside = g_str_has_prefix (target, self->folder) && target[strlen (self->folder)] == '/';

  return is_inside ? g_steal_pointer (&target) : NULL;
}

static gboolean
take_member (Unpacker *self, const HvArchiveMember *member, GError **error)
{
  g_autofree char *path = hv_path_join_below (self->folder, member->name);
  g_autofree char *target = path != NULL && member->target != NULL ? dup_target (self, member, path) : NULL;

  if (!count_bytes (self, ENTRY_SIZE + strlen (member->name), error))
    return FALSE;
  if (path != NULL && member->kind == HV_MEMBER_FILE)
    return write_file (self, member, path, error);
  if (target != NULL) {
    Link link = {g_strdup (member->name), g_steal_pointer (&path), g_steal_pointer (&target)};

    g_ptr_array_add (self->links, g_memdup2 (&link, sizeof link));
    return count_bytes (self, strlen (link.target), error);
  }
  if (member->kind != HV_MEMBER_FOLDER)
    skip (self, member->name);
  return TRUE;
}

/* A link to a file of the archive becomes another name of that file. */
static gboolean
make_links (Unpacker *self, GError **error)
{
  for (guint round = 0; round < MAX_LINK_CHAIN; round++)
    for (guint i = self->links->len; i-- > 0;) {
      const Link *entry = self->links->pdata[i];

      if (g_file_test (entry->target, G_FILE_TEST_IS_REGULAR) && make_parents (self, entry->path) &&
          link (entry->target, entry->path) == 0)
        g_ptr_array_remove_index_fast (self->links, i);
      if (!count_bytes (self, 0, error))
        return FALSE;
    }
  for (guint i = 0; i < self->links->len; i++)
    skip (self, ((const Link *) self->links->pdata[i])->name);
  return TRUE;
}

gboolean
hv_unpack (const char *path, const char *folder, HvUnpackTally *tally, HvJob *job, GError **error)
{
  g_autoptr (HvFile) file = hv_file_open (path, error);
  g_autoptr (HvArchiveReader) reader =
      file != NULL ? hv_archive_reader_open (path, hv_packing_recognise (path), job, error) : NULL;
  if (reader == NULL)
    return FALSE;

  g_autofree char *block = g_malloc (BLOCK_SIZE);
  g_autoptr (GPtrArray) links = g_ptr_array_new_with_free_func (link_free);
  Unpacker self = {path, folder, tally, reader, block, links};

  if (tally->limit == 0)
    tally->limit = get_limit (hv_file_get_size (file));
  hv_job_begin (job, "Unpacking", hv_file_get_size (file));
  for (const HvArchiveMember *member; hv_archive_reader_next (reader, &member, error);) {
    if (member == NULL)
      return make_links (&self, error);
    if (!take_member (&self, member, error))
      break;
  }
  return FALSE;
}
