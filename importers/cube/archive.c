#include "importers/cube/archive.h"

#include "base/error.h"
#include "base/path.h"

#include <string.h>

#define BLOCK_SIZE 512
#define MAX_PAX_SIZE 65536
#define NO_SIZE G_MAXUINT64

enum {
  NAME_LENGTH = 100,
  SIZE_AT = 124,
  SIZE_LENGTH = 12,
  TYPE_AT = 156,
  MAGIC_AT = 257
};

static char *
dup_member_name (const guint8 *header)
{
  g_autofree char *path = g_strndup ((const char *) header, NAME_LENGTH);

  return g_utf8_make_valid (hv_path_skip_folders (path), -1);
}

gboolean
hv_cube_archive_is_tar (const guint8 *head, gsize size)
{
  return size >= BLOCK_SIZE && memcmp (head + MAGIC_AT, "ustar", 5) == 0;
}

gboolean
hv_cube_archive_recognise (const guint8 *head, gsize size)
{
  if (!hv_cube_archive_is_tar (head, size))
    return FALSE;

  g_autofree char *name = dup_member_name (head);
  return g_regex_match_simple ("^(anchor\\.xml|remapping\\.spec|(ghost_)?[0-9]+\\.(data|index))$", name, 0,
                               0);
}

/* Octal text, or GNU's big-endian binary when the first bit is set. */
static guint64
parse_size (const guint8 *field)
{
  guint64 size = 0;
  guint i = 0;

  if (field[0] == 0x80) {
    for (i = SIZE_LENGTH - 8; i < SIZE_LENGTH; i++)
      size = size << 8 | field[i];
    return size;
  }
  while (i < SIZE_LENGTH && field[i] == ' ')
    i++;
  for (; i < SIZE_LENGTH && field[i] >= '0' && field[i] <= '7'; i++)
    size = size * 8 + (guint64) (field[i] - '0');
  return i == SIZE_LENGTH || field[i] == 0 || field[i] == ' ' ? size : NO_SIZE;
}

/* A member of 8 GB or more has its size in a record "LENGTH size=BYTES\n" of the pax header before it. */
static gboolean
read_pax_size (const HvFile *file, HvCubeMember pax, guint64 *size, GError **error)
{
  gsize length = MIN (pax.size, MAX_PAX_SIZE);
  g_autofree char *text = g_malloc0 (length + 1);

  if (!hv_file_read (file, pax.offset, text, length, error))
    return FALSE;

  const char *record = strstr (text, " size=");
  if (record != NULL)
    *size = g_ascii_strtoull (record + strlen (" size="), NULL, 10);
  return TRUE;
}

static gboolean
list_members (HvCubeArchive *self, GError **error)
{
  const char *path = hv_file_get_path (self->file);
  guint64 end = hv_file_get_size (self->file);
  guint64 pax_size = NO_SIZE;
  guint8 header[BLOCK_SIZE];

  if (end < BLOCK_SIZE)
    return hv_fail_corrupt (error, path, "truncated, or no Cube report: it has only %u bytes", (guint) end);
  for (guint64 at = 0; at + BLOCK_SIZE <= end;) {
    if (!hv_file_read (self->file, at, header, sizeof header, error))
      return FALSE;
    if (header[0] == 0) {
      self->may_be_cut = FALSE;
      break;
    }

    g_autofree char *name = dup_member_name (header);
    HvCubeMember member = {at + BLOCK_SIZE, pax_size != NO_SIZE ? pax_size : parse_size (header + SIZE_AT)};

    if (member.size == NO_SIZE || !hv_cube_archive_is_tar (header, sizeof header))
      return hv_fail_corrupt (error, path, "damaged Cube report: no tar header at byte %" G_GUINT64_FORMAT,
                              at);
    if (member.size > end - member.offset)
      return hv_fail_corrupt (error, path, "truncated: the file ends inside its member %s", name);

    pax_size = NO_SIZE;
    self->may_be_cut = !g_str_equal (name, HV_CUBE_ANCHOR);
    if (header[TYPE_AT] == 'x' && !read_pax_size (self->file, member, &pax_size, error))
      return FALSE;
    if (header[TYPE_AT] == '0' || header[TYPE_AT] == 0)
      g_hash_table_insert (self->members, g_steal_pointer (&name), g_memdup2 (&member, sizeof member));
    at = member.offset + (member.size + BLOCK_SIZE - 1) / BLOCK_SIZE * BLOCK_SIZE;
  }
  if (hv_cube_archive_find (self, HV_CUBE_ANCHOR) == NULL)
    return hv_fail_corrupt (error, path, "truncated: " HV_CUBE_ANCHOR ", which is written last, is missing");
  return TRUE;
}

HvCubeArchive *
hv_cube_archive_open (const char *path, GError **error)
{
  g_autoptr (HvCubeArchive) self = g_new0 (HvCubeArchive, 1);

  self->members = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->file = hv_file_open (path, error);
  if (self->file == NULL || !list_members (self, error))
    return NULL;
  return g_steal_pointer (&self);
}

void
hv_cube_archive_free (HvCubeArchive *self)
{
  g_clear_pointer (&self->file, hv_file_close);
  g_hash_table_unref (self->members);
  g_free (self);
}

const HvCubeMember *
hv_cube_archive_find (const HvCubeArchive *self, const char *name)
{
  return g_hash_table_lookup (self->members, name);
}
