#include "importers/hpcrun/layout.h"

#include "base/file.h"
#include "importers/folder.h"
#include "importers/hpcrun/profile.h"

#include <string.h>

const char *const hv_measurement_parts[] = {"gpubins",        "cubins",  "vdso", "cpubins",
                                            "kernel_symbols", "structs", NULL};

static gboolean
has_magic (const guint8 *head, gsize size)
{
  return size >= strlen (HV_PROFILE_MAGIC) && memcmp (head, HV_PROFILE_MAGIC, strlen (HV_PROFILE_MAGIC)) == 0;
}

gboolean
hv_measurement_is_profile (const char *path, const guint8 *head, gsize size)
{
  return g_str_has_suffix (path, HV_PROFILE_SUFFIX) || has_magic (head, size);
}

/* Only where no profile has its usual name: beside them, "x.hpcrun.bak" would be counted twice. */
static void
add_renamed_profiles (const GPtrArray *entries, GPtrArray *profiles)
{
  guint8 head[sizeof HV_PROFILE_MAGIC];

  for (guint i = 0; i < entries->len; i++)
    if (has_magic (head, hv_file_peek (entries->pdata[i], head, sizeof head)))
      g_ptr_array_add (profiles, g_strdup (entries->pdata[i]));
}

static guint
add_with_suffix (const GPtrArray *entries, const char *suffix, GPtrArray *paths)
{
  guint before = paths->len;

  for (guint i = 0; entries != NULL && i < entries->len; i++)
    if (g_str_has_suffix (entries->pdata[i], suffix))
      g_ptr_array_add (paths, g_strdup (entries->pdata[i]));
  return paths->len - before;
}

void
hv_measurement_list (const char *folder, GPtrArray *profiles, GPtrArray *traces)
{
  g_autoptr (GPtrArray) entries = hv_folder_list (folder, NULL);

  if (entries != NULL && add_with_suffix (entries, HV_PROFILE_SUFFIX, profiles) == 0)
    add_renamed_profiles (entries, profiles);
  if (traces != NULL)
    add_with_suffix (entries, HV_TRACE_SUFFIX, traces);
}

static void
add_structures (const char *folder, GPtrArray *paths)
{
  g_autoptr (GPtrArray) entries = hv_folder_list (folder, NULL);

  add_with_suffix (entries, HV_STRUCTURE_SUFFIX, paths);
}

void
hv_measurement_list_structures (const char *folder, GPtrArray *inside, GPtrArray *beside)
{
  g_autofree char *structs = g_build_filename (folder, "structs", NULL);
  g_autofree char *parent = hv_folder_dup_parent (folder);

  add_structures (structs, inside);
  add_structures (folder, inside);
  add_structures (parent, beside);
}
