#include "importers/binary/debug-file.h"

#include "base/error.h"

#include <elfutils/libdwelf.h>
#include <stdlib.h>
#include <zlib.h>

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

typedef struct {
  HvElfFile *owner;
  const guint8 *build_id;
  gssize build_id_size;
  GElf_Word crc;
  HvElfFile *found;
  GError *refusal; /* of the first candidate that exists */
} Search;

static GStrv
list_debug_folders (void)
{
  const char *own = g_getenv ("HPCVIEW_DEBUG_PATH");
  g_autofree char *all = own != NULL && *own != '\0' ? g_strconcat (own, ":" SYSTEM_DEBUG_FOLDER, NULL)
                                                     : g_strdup (SYSTEM_DEBUG_FOLDER);

  return g_strsplit (all, ":", -1);
}

/* Links are followed, since what a file names is relative to where it really is. */
static char *
get_real_folder (const char *path)
{
  g_autofree char *real = realpath (path, NULL);

  return g_path_get_dirname (real != NULL ? real : path);
}

static gboolean
has_build_id (const Search *search, HvElfFile *file)
{
  const void *id;
  gssize size = dwelf_elf_gnu_build_id (file->elf, &id);

  return size > 0 && size == search->build_id_size && memcmp (id, search->build_id, size) == 0;
}

/* Equal build ids settle it too: dwz and compression change a debug file after its checksum was taken. */
static gboolean
has_checksum (const Search *search, HvElfFile *file)
{
  size_t size = 0;
  const char *bytes = elf_rawfile (file->elf, &size);

  return has_build_id (search, file) || crc32_z (0, (const Bytef *) bytes, size) == search->crc;
}

/* Takes `path`. */
static void
try_path (Search *search, char *path, gboolean (*matches) (const Search *, HvElfFile *))
{
  g_autofree char *owned = path;
  g_autofree char *real = search->found == NULL ? realpath (path, NULL) : NULL;
  g_autofree char *real_owner = real != NULL ? realpath (search->owner->path, NULL) : NULL;

  /* A debug file may have the very name of its binary, in another folder. */
  if (real == NULL || g_strcmp0 (real, real_owner) == 0)
    return;

  GError **error = search->refusal == NULL ? &search->refusal : NULL;
  g_autoptr (HvElfFile) file = hv_elf_file_open (owned, error);

  if (file != NULL && matches (search, file))
    search->found = g_steal_pointer (&file);
  else if (file != NULL)
    hv_fail_corrupt (error, path, "not the debug file of this build of %s", search->owner->path);
}

static void
try_build_id (Search *search, GStrv folders)
{
  g_autoptr (GString) name = g_string_new (".build-id/");

  if (search->build_id_size < 2)
    return;
  for (gssize i = 0; i < search->build_id_size; i++)
    g_string_append_printf (name, "%02x%s", search->build_id[i], i == 0 ? "/" : "");
  g_string_append (name, ".debug");
  for (guint i = 0; folders[i] != NULL; i++)
    try_path (search, g_build_filename (folders[i], name->str, NULL), has_build_id);
}

static void
try_link (Search *search, GStrv folders, const char *folder, const char *name)
{
  try_path (search, g_build_filename (folder, name, NULL), has_checksum);
  try_path (search, g_build_filename (folder, ".debug", name, NULL), has_checksum);
  for (guint i = 0; folders[i] != NULL; i++) {
    try_path (search, g_build_filename (folders[i], folder, name, NULL), has_checksum);
    try_path (search, g_build_filename (folders[i], name, NULL), has_checksum);
  }
}

static HvElfFile *
finish (Search *search, GError **error)
{
  if (search->found == NULL && search->refusal != NULL)
    g_propagate_error (error, g_steal_pointer (&search->refusal));
  g_clear_error (&search->refusal);
  return search->found;
}

HvElfFile *
hv_debug_file_find (HvElfFile *binary, GError **error)
{
  g_auto (GStrv) folders = list_debug_folders ();
  const void *id = NULL;
  Search search = {.owner = binary, .build_id_size = dwelf_elf_gnu_build_id (binary->elf, &id)};
  const char *link = dwelf_elf_gnu_debuglink (binary->elf, &search.crc);

  search.build_id = id;
  try_build_id (&search, folders);
  if (link != NULL && *link != '\0') {
    g_autofree char *real_folder = get_real_folder (binary->path);
    g_autofree char *absolute = g_canonicalize_filename (binary->path, NULL);
    g_autofree char *folder = g_path_get_dirname (absolute);

    try_link (&search, folders, real_folder, link);
    if (strcmp (folder, real_folder) != 0)
      try_link (&search, folders, folder, link);
  }
  return finish (&search, error);
}

HvElfFile *
hv_debug_file_find_shared (HvElfFile *file, Dwarf *dwarf, GError **error)
{
  const char *name = NULL;
  const void *id = NULL;
  Search search = {.owner = file, .build_id_size = dwelf_dwarf_gnu_debugaltlink (dwarf, &name, &id)};

  if (search.build_id_size == 0)
    return NULL;
  if (search.build_id_size < 0) {
    hv_fail_corrupt (error, file->path, "its .gnu_debugaltlink is damaged");
    return NULL;
  }

  g_auto (GStrv) folders = list_debug_folders ();
  g_autofree char *folder = get_real_folder (file->path);

  search.build_id = id;
  try_path (&search, g_path_is_absolute (name) ? g_strdup (name) : g_build_filename (folder, name, NULL),
            has_build_id);
  try_build_id (&search, folders);
  /* A package of debug files may have been unpacked somewhere else. */
  if (g_str_has_prefix (name, SYSTEM_DEBUG_FOLDER "/"))
    for (guint i = 0; folders[i] != NULL; i++)
      try_path (&search, g_build_filename (folders[i], name + strlen (SYSTEM_DEBUG_FOLDER), NULL),
                has_build_id);
  if (search.found == NULL && search.refusal == NULL)
    hv_fail (error, HV_ERROR_IO, "%s: part of its debug information is in %s, which is missing", file->path,
             name);
  return finish (&search, error);
}
