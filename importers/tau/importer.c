/* TAU's profiles: a folder with a file for each thread, one such folder for each metric, or one merged or
 * packed file. */
#include "importers/importer.h"

#include "base/error.h"
#include "base/file.h"
#include "importers/common/scan.h"
#include "importers/common/text.h"
#include "importers/folder.h"
#include "importers/tau/run.h"

#include <string.h>

#define METRIC_FOLDER "MULTI__"
#define HEAD_SIZE 512

static gboolean
has_name (const char *path, const char *prefix)
{
  g_autofree char *name = g_path_get_basename (path);

  return g_str_has_prefix (name, prefix);
}

static gboolean
has_profile_name (const char *path)
{
  return has_name (path, "profile.") && hv_tau_parse_file_name (path, &(HvTauThreadId){0});
}

static gboolean
has_profile_head (const guint8 *head, gsize size)
{
  g_autofree char *text = hv_text_dup_head (head, size);
  const char *at = text + strspn (text, "\n");
  guint64 n;

  return hv_scan_uint (&at, &n) && hv_scan_word (&at, "templated_functions");
}

static guint
recognise_plain (const char *path, const guint8 *head, gsize size)
{
  return has_profile_head (head, size) || (size == 0 && has_profile_name (path)) ? HV_RICHNESS_PROFILE : 0;
}

/* Dumps and renamed files count only where no file has the usual name. */
static void
list_profiles (const char *folder, GPtrArray *paths)
{
  g_autoptr (GPtrArray) entries = hv_folder_list (folder, NULL);
  guint n_before = paths->len;
  guint8 head[HEAD_SIZE];

  for (guint i = 0; entries != NULL && i < entries->len; i++)
    if (has_profile_name (entries->pdata[i]))
      g_ptr_array_add (paths, g_strdup (entries->pdata[i]));
  if (entries == NULL || paths->len > n_before)
    return;
  for (guint i = 0; i < entries->len; i++)
    if (has_profile_head (head, hv_file_peek (entries->pdata[i], head, sizeof head)))
      g_ptr_array_add (paths, g_strdup (entries->pdata[i]));
}

/* The folders of all metrics, if this is one of them; otherwise none. */
static void
list_metric_folders (const char *folder, GPtrArray *paths)
{
  g_autofree char *absolute = g_canonicalize_filename (folder, NULL);
  g_autofree char *parent = hv_folder_dup_parent (folder);
  g_autoptr (GPtrArray) entries = has_name (absolute, METRIC_FOLDER) ? hv_folder_list (parent, NULL) : NULL;

  for (guint i = 0; entries != NULL && i < entries->len; i++)
    if (has_name (entries->pdata[i], METRIC_FOLDER))
      g_ptr_array_add (paths, g_strdup (entries->pdata[i]));
}

static void
list_files (const char *folder, GPtrArray *paths)
{
  guint n_before = paths->len;

  list_metric_folders (folder, paths);
  if (paths->len == n_before)
    list_profiles (folder, paths);
}

static gboolean
import_plain (const char *folder, HvWriter *writer, GError **error)
{
  g_autoptr (GPtrArray) folders = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);

  list_metric_folders (folder, folders);
  if (folders->len == 0) {
    g_ptr_array_add (folders, g_strdup (folder));
  } else {
    g_autofree char *absolute = g_canonicalize_filename (folder, NULL);
    g_autofree char *parent = g_path_get_dirname (absolute);

    hv_writer_set_property (writer, "input", parent);
  }
  for (guint i = 0; i < folders->len; i++)
    list_profiles (folders->pdata[i], paths);
  if (paths->len == 0)
    return hv_fail_corrupt (error, folder, "there is no file profile.N.C.T");
  return hv_tau_import (paths, hv_tau_read_plain, writer, error);
}

static guint
recognise_merged (G_GNUC_UNUSED const char *path, const guint8 *head, gsize size)
{
  g_autofree char *text = hv_text_dup_head (head, size);

  return text[strspn (text, " \n")] == '<' && strstr (text, "<profile_xml>") != NULL ? HV_RICHNESS_PROFILE
                                                                                     : 0;
}

static gboolean
import_file (const char *path, HvTauReadFunc read, HvWriter *writer, GError **error)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new ();

  g_ptr_array_add (paths, (gpointer) path);
  return hv_tau_import (paths, read, writer, error);
}

static gboolean
import_merged (const char *path, HvWriter *writer, GError **error)
{
  return import_file (path, hv_tau_read_merged, writer, error);
}

/* It is a copy, so it yields to the files that it was made from. */
static guint
recognise_packed (const char *path, const guint8 *head, gsize size)
{
  g_autofree char *text = hv_text_dup_head (head, size);

  /* Its first byte is a NUL. One that is too damaged to unpack is known by its name. */
  return *text == '\0' && (g_str_has_suffix (path, ".ppk") || hv_tau_is_packed (path))
             ? HV_RICHNESS_PROFILE - 1
             : 0;
}

static gboolean
import_packed (const char *path, HvWriter *writer, GError **error)
{
  return import_file (path, hv_tau_read_packed, writer, error);
}

const HvImporter hv_tau_importer = {
    .name = "TAU",
    .version = 3,
    .recognise = recognise_plain,
    .list_files = list_files,
    .import = import_plain,
    .run_is_folder = TRUE,
};

const HvImporter hv_tau_merged_importer = {
    .name = "tauprofile.xml",
    .version = 3,
    .recognise = recognise_merged,
    .import = import_merged,
};

const HvImporter hv_tau_packed_importer = {
    .name = "TAU .ppk",
    .version = 1,
    .recognise = recognise_packed,
    .import = import_packed,
};
