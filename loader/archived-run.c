#include "loader/archived-run.h"

#include "base/error.h"
#include "base/guard.h"
#include "base/scratch.h"
#include "db/path-property.h"
#include "db/scratch.h"
#include "importers/discovery.h"
#include "importers/folder.h"
#include "importers/registry.h"
#include "loader/archive-reader.h"
#include "loader/cache-folder.h"
#include "loader/unpack.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Mail programs put archives into a zip file. */
#define MAX_NESTING 2
/* A property, with a path on each line. */
#define OTHER_RUNS "other_runs"

struct _HvArchive {
  char *given;  /* the archive, as the user named it */
  char *member; /* what followed that: nothing, or a slash and more */
  HvImporter all_importers;
  HvFoundRun identity;

  HvScratch *scratch;
  char *top; /* what stands for the archive in there: a folder, or the file that was compressed */
  HvUnpackTally tally;
  GStrv others;
};

/* The longest start of the path that exists. */
static char *
dup_existing_part (const char *path)
{
  char *part = g_strdup (path);

  for (char *slash; access (part, F_OK) != 0 && (slash = strrchr (part, '/')) != NULL;)
    *slash = '\0';
  return part;
}

static gboolean
needs_unpacking (const char *path)
{
  HvPacking packing = hv_packing_recognise (path);
  g_autoptr (HvFoundRun) run = packing == HV_PACKING_COMPRESSED ? hv_found_run_new_for_member (path) : NULL;

  return packing != HV_PACKING_NONE && run == NULL;
}

static char *
dup_identity_name (const char *member)
{
  GString *name = g_string_new (member);

  for (const HvImporter *const *importer = hv_get_importers (); *importer != NULL; importer++)
    g_string_append_printf (name, " %s %u", (*importer)->name, (*importer)->version);
  return g_string_free (name, FALSE);
}

HvArchive *
hv_archive_find (const char *path)
{
  g_autofree char *file = dup_existing_part (path);
  if (!needs_unpacking (file))
    return NULL;

  HvArchive *self = g_new0 (HvArchive, 1);
  self->member = g_strdup (path + strlen (file));
  self->given = g_steal_pointer (&file);
  self->all_importers.name = dup_identity_name (self->member);
  self->identity = (HvFoundRun){&self->all_importers, hv_path_dup_absolute (self->given)};
  return self;
}

void
hv_archive_free (HvArchive *self)
{
  g_clear_pointer (&self->scratch, hv_scratch_free);
  g_strfreev (self->others);
  g_free (self->tally.first_skipped);
  g_free (self->top);
  g_free (self->identity.main_file);
  g_free ((char *) self->all_importers.name);
  g_free (self->member);
  g_free (self->given);
  g_free (self);
}

const char *
hv_archive_get_path (const HvArchive *self)
{
  return self->identity.main_file;
}

const HvFoundRun *
hv_archive_get_identity (const HvArchive *self)
{
  return &self->identity;
}

GStrv
hv_archive_list_other_runs (const HvArchive *self, HvDb *db)
{
  g_autofree char *paths = hv_db_dup_path_property (db, OTHER_RUNS);

  /* A database that was in the archive may tell of another. */
  return paths != NULL && g_str_has_prefix (paths, hv_archive_get_path (self)) ? g_strsplit (paths, "\n", -1)
                                                                               : NULL;
}

const char *
hv_archive_get_folder (const HvArchive *self)
{
  return hv_scratch_get_path (self->scratch);
}

/* The folder for temporary files is often memory, so it comes second. */
static HvScratch *
make_scratch (GError **error)
{
  g_autofree char *cache = hv_cache_dup_folder ();

  g_mkdir_with_parents (cache, 0700);

  HvScratch *scratch = hv_scratch_new (cache, NULL);
  return scratch != NULL ? scratch : hv_scratch_new (g_get_tmp_dir (), error);
}

/* The only entry of a folder, or NULL. macOS adds a folder of its own to zip files. */
static char *
dup_only_entry (const char *folder)
{
  g_autoptr (GPtrArray) entries = hv_folder_list (folder, NULL);

  for (guint i = entries != NULL ? entries->len : 0; i-- > 0;)
    if (g_str_has_suffix (entries->pdata[i], "/__MACOSX"))
      g_ptr_array_remove_index (entries, i);
  return entries != NULL && entries->len == 1 ? g_strdup (entries->pdata[0]) : NULL;
}

/* A search goes a few levels down, and an archive may begin with a long path. Takes `path`. */
static char *
descend (char *path)
{
  for (char *inner; (inner = dup_only_entry (path)) != NULL; path = inner)
    g_free (path);
  return path;
}

static gboolean
unpack (HvArchive *self, HvJob *job, GError **error)
{
  self->scratch = make_scratch (error);
  if (self->scratch == NULL)
    return FALSE;

  /* A level down, so that an importer that looks beside its run finds nothing of others. */
  self->top = g_build_filename (hv_archive_get_folder (self), "archive", NULL);
  if (mkdir (self->top, 0700) != 0)
    return hv_fail_errno (error, self->top, "create");
  if (!hv_unpack (self->given, self->top, &self->tally, job, error))
    return FALSE;
  if (hv_packing_recognise (self->given) == HV_PACKING_COMPRESSED)
    self->top = descend (self->top);
  hv_guard_rename_folder (self->top, self->given);
  return TRUE;
}

/* Replaces an archive among the unpacked files by a folder of its name. */
static gboolean
unpack_in_place (HvArchive *self, const char *path, HvJob *job, GError **error)
{
  g_autofree char *folder = g_build_filename (hv_archive_get_folder (self), "inner", NULL);

  if (mkdir (folder, 0700) != 0)
    return hv_fail_errno (error, path, "unpack");
  return hv_unpack (path, folder, &self->tally, job, error) &&
         ((unlink (path) == 0 && rename (folder, path) == 0) || hv_fail_errno (error, path, "unpack"));
}

/* Where the search for the run starts. */
static char *
find_start (HvArchive *self, HvJob *job, GError **error)
{
  g_autofree char *wanted = hv_path_join_below (self->top, self->member);

  for (guint level = 0; wanted != NULL; level++) {
    g_autofree char *part = dup_existing_part (wanted);
    gboolean exists = g_str_equal (part, wanted);
    g_autofree char *start = exists ? descend (g_strdup (part)) : g_strdup (part);

    if (level < MAX_NESTING && needs_unpacking (start)) {
      if (!unpack_in_place (self, start, job, error))
        return NULL;
    } else if (exists) {
      return g_steal_pointer (&start);
    } else {
      break;
    }
  }
  hv_fail (error, HV_ERROR_IO, "%s: has no member %s", self->given, self->member + 1);
  return NULL;
}

HvFoundRun *
hv_archive_discover_run (HvArchive *self, HvJob *job, GStrv *others, GError **error)
{
  g_autofree char *start = unpack (self, job, error) ? find_start (self, job, error) : NULL;
  HvFoundRun *run =
      start != NULL ? hv_discover_run (start, &self->others, hv_job_get_cancellable (job), error) : NULL;

  for (GStrv other = self->others; other != NULL && *other != NULL; other++) {
    g_autofree char *unpacked = *other;

    *other = g_strconcat (hv_archive_get_path (self), unpacked + strlen (self->top), NULL);
  }
  if (others != NULL)
    *others = g_strdupv (self->others);
  hv_archive_rename_in_error (self, error);
  return run;
}

void
hv_archive_describe (const HvArchive *self, HvWriter *writer)
{
  g_autofree char *others = self->others != NULL ? g_strjoinv ("\n", self->others) : NULL;

  hv_writer_rename_folder (writer, self->top, hv_archive_get_path (self));
  hv_writer_set_property (writer, OTHER_RUNS, others);
  hv_writer_note (writer, HV_SEVERITY_WARNING, "archive_member_skipped", self->tally.n_skipped,
                  "members of the archive that lead outside it or are no files were left out, such as %s",
                  self->tally.first_skipped != NULL ? self->tally.first_skipped : "");
}

void
hv_archive_rename_in_error (const HvArchive *self, GError **error)
{
  if (error == NULL || *error == NULL || self->top == NULL)
    return;

  GString *message = g_string_new ((*error)->message);
  g_string_replace (message, self->top, self->given, 0);
  g_free ((*error)->message);
  (*error)->message = g_string_free (message, FALSE);
}
