#include "loader/archive-reader.h"

#include "base/error.h"
#include "base/file.h"
#include "base/guard.h"
#include "importers/common/packed.h"
#include "importers/cube/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <locale.h>
#include <string.h>
#include <zlib.h>

#define BLOCK_SIZE (1 << 16)
#define TAR_HEADER_SIZE 512

struct _HvArchiveReader {
  char *path;
  HvJob *job;
  struct archive *archive;
  gzFile gzip; /* libarchive would not verify its checksum */
  char *block;
  gint64 n_reported;
  locale_t utf8;
  char *lone_name; /* of the file that is merely compressed */
  char *last_name;
  HvArchiveMember member;
};

static gboolean
starts_with (const guint8 *head, gsize size, const char *magic)
{
  return size >= strlen (magic) && memcmp (head, magic, strlen (magic)) == 0;
}

/* The last is the frame that pzstd puts first. */
static gboolean
is_compressed (const guint8 *head, gsize size)
{
  return hv_is_gzip (head, size) || starts_with (head, size, "\3757zXZ") || starts_with (head, size, "BZh") ||
         starts_with (head, size, "\050\265\057\375") || starts_with (head, size, "\120\052\115\030");
}

static gssize
read_compressed_head (const char *path, guint8 *head, gsize size)
{
  g_autoptr (HvJob) job = hv_job_new (1, NULL);
  g_autoptr (HvArchiveReader) reader = hv_archive_reader_open (path, HV_PACKING_COMPRESSED, job, NULL);
  const HvArchiveMember *member = NULL;

  if (reader == NULL || !hv_archive_reader_next (reader, &member, NULL) || member == NULL)
    return -1;
  return hv_archive_reader_read (reader, head, size, NULL);
}

HvPacking
hv_packing_recognise (const char *path)
{
  guint8 head[TAR_HEADER_SIZE];
  gsize size = hv_file_peek (path, head, sizeof head);
  gboolean compressed = is_compressed (head, size);

  if (compressed) {
    gssize n_read = read_compressed_head (path, head, sizeof head);

    size = (gsize) MAX (n_read, 0);
  } else if (g_str_has_suffix (path, ".cubex")) {
    return HV_PACKING_NONE;
  } else if (starts_with (head, size, "PK\003\004") || starts_with (head, size, "PK\005\006")) {
    return HV_PACKING_ARCHIVE;
  }
  if (hv_cube_archive_is_tar (head, size) && !hv_cube_archive_recognise (head, size))
    return HV_PACKING_ARCHIVE;
  return compressed ? HV_PACKING_COMPRESSED : HV_PACKING_NONE;
}

static la_ssize_t
read_gzip (struct archive *archive, void *data, const void **block)
{
  HvArchiveReader *self = data;
  int size = gzread (self->gzip, self->block, BLOCK_SIZE);
  int status;

  *block = self->block;
  gzerror (self->gzip, &status);
  if (size > 0 || status == Z_OK)
    return size;
  archive_set_error (archive, EIO, "%s",
                     status == Z_BUF_ERROR ? "the compressed data ends early"
                     : status == Z_ERRNO   ? g_strerror (errno)
                                           : "the compressed data is not what was written");
  return -1;
}

static gboolean
fail (const HvArchiveReader *self, const char *where, GError **error)
{
  const char *cause = archive_error_string (self->archive);
  g_autofree char *place = self->last_name != NULL && self->lone_name == NULL
                               ? g_strdup_printf (" %s its member %s", where, self->last_name)
                               : g_strdup ("");
  g_autofree char *text = g_strdup_printf ("%s: %s", place, cause != NULL ? cause : "it ends early");
  g_autofree char *valid = g_utf8_make_valid (text, -1);

  return hv_fail_corrupt (error, self->path, "truncated or damaged%s", g_strchomp (valid));
}

static char *
dup_lone_name (const char *path)
{
  char *name = g_path_get_basename (path);
  char *dot = strrchr (name, '.');

  if (dot != NULL && dot > name && g_regex_match_simple ("^\\.(gz|xz|zstd?|bz2)$", dot, G_REGEX_RAW, 0))
    *dot = '\0';
  return name;
}

/* Only these: for some others, libarchive would start programs. */
static void
choose_formats (struct archive *archive, HvPacking packing)
{
  archive_read_support_filter_bzip2 (archive);
  archive_read_support_filter_xz (archive);
  archive_read_support_filter_zstd (archive);
  if (packing == HV_PACKING_COMPRESSED) {
    archive_read_support_format_raw (archive);
    return;
  }
  archive_read_support_format_tar (archive);
  archive_read_support_format_zip (archive);
  /* It then reads on to the checksum at the file's end. */
  archive_read_set_format_option (archive, "tar", "read_concatenated_archives", "1");
}

HvArchiveReader *
hv_archive_reader_open (const char *path, HvPacking packing, HvJob *job, GError **error)
{
  g_autoptr (HvArchiveReader) self = g_new0 (HvArchiveReader, 1);
  guint8 head[2];

  self->path = g_strdup (path);
  self->job = job;
  self->archive = archive_read_new ();
  self->utf8 = newlocale (LC_CTYPE_MASK, "C.UTF-8", NULL);
  self->lone_name = packing == HV_PACKING_COMPRESSED ? dup_lone_name (path) : NULL;
  if (hv_is_gzip (head, hv_file_peek (path, head, sizeof head))) {
    self->gzip = gzopen (path, "rbe");
    self->block = g_malloc (BLOCK_SIZE);
  }
  choose_formats (self->archive, packing);
  HV_GUARD_LIBRARY ("libarchive", self->path);
  if ((self->gzip != NULL ? archive_read_open (self->archive, self, NULL, read_gzip, NULL)
                          : archive_read_open_filename (self->archive, path, BLOCK_SIZE)) != ARCHIVE_OK) {
    fail (self, "", error);
    return NULL;
  }
  return g_steal_pointer (&self);
}

void
hv_archive_reader_close (HvArchiveReader *self)
{
  archive_read_free (self->archive);
  g_clear_pointer (&self->gzip, gzclose);
  g_clear_pointer (&self->utf8, freelocale);
  g_free (self->block);
  g_free (self->last_name);
  g_free (self->lone_name);
  g_free (self->path);
  g_free (self);
}

static gboolean
report_progress (HvArchiveReader *self, GError **error)
{
  gint64 offset = self->gzip != NULL ? gzoffset (self->gzip) : archive_filter_bytes (self->archive, -1);

  if (offset > self->n_reported) {
    hv_job_advance (self->job, (guint64) (offset - self->n_reported));
    self->n_reported = offset;
  }
  return hv_job_check (self->job, error);
}

static void
describe_member (HvArchiveReader *self, struct archive_entry *entry)
{
  const char *name = self->lone_name != NULL ? self->lone_name : archive_entry_pathname (entry);
  HvArchiveMember *member = &self->member;

  g_free (self->last_name);
  self->last_name = g_strdup (name != NULL ? name : "");
  *member = (HvArchiveMember){HV_MEMBER_OTHER, self->last_name, NULL, archive_entry_mtime (entry)};
  if ((member->target = archive_entry_hardlink (entry)) != NULL)
    member->kind = HV_MEMBER_HARD_LINK;
  else if ((member->target = archive_entry_symlink (entry)) != NULL)
    member->kind = HV_MEMBER_SYMBOLIC_LINK;
  else if (archive_entry_filetype (entry) == AE_IFDIR)
    member->kind = HV_MEMBER_FOLDER;
  else if (archive_entry_filetype (entry) == AE_IFREG)
    member->kind = HV_MEMBER_FILE;
}

gboolean
hv_archive_reader_next (HvArchiveReader *self, const HvArchiveMember **member, GError **error)
{
  HV_GUARD_LIBRARY ("libarchive", self->path);
  /* libarchive turns names into the thread's character set, and drops those that do not fit. */
  locale_t before = uselocale (self->utf8);
  struct archive_entry *entry;
  int status = archive_read_next_header (self->archive, &entry);
  gboolean found = status == ARCHIVE_OK || status == ARCHIVE_WARN;

  if (found)
    describe_member (self, entry);
  uselocale (before);

  *member = found ? &self->member : NULL;
  if (!found && status != ARCHIVE_EOF)
    return fail (self, "after", error);
  if (found && archive_entry_is_encrypted (entry))
    return hv_fail (error, HV_ERROR_UNSUPPORTED, "%s: needs a password; unpack it first", self->path);
  return report_progress (self, error);
}

gssize
hv_archive_reader_read (HvArchiveReader *self, void *out, gsize size, GError **error)
{
  HV_GUARD_LIBRARY ("libarchive", self->path);
  gssize n_read = archive_read_data (self->archive, out, size);

  if (n_read < 0 ? !fail (self, "in", error) : !report_progress (self, error))
    return -1;
  return n_read;
}
