/* A run inside an archive or a compressed file. To the user an archive is a folder:
 * "runs.tar.gz/a/traces.otf2" names a member, in paths and in messages. Private to loader/. */
#pragma once

#include "importers/found-run.h"

typedef struct _HvArchive HvArchive;

/* NULL when `path` is neither an archive nor leads into one, or when an importer reads it as it is. */
HvArchive *hv_archive_find (const char *path);
/* Removes what was unpacked. */
void hv_archive_free (HvArchive *self);

/* Of the archive's own file; absolute. */
const char *hv_archive_get_path (const HvArchive *self);
/* What the cache knows the run by, without unpacking it. */
const HvFoundRun *hv_archive_get_identity (const HvArchive *self);
/* The runs that were not taken when `db` was made of it, or NULL. */
GStrv hv_archive_list_other_runs (const HvArchive *self, HvDb *db);

/* Unpacks it, and does what hv_discover_run() does. */
HvFoundRun *hv_archive_discover_run (HvArchive *self, HvJob *job, GStrv *others, GError **error);

/* The rest is for after that. */

const char *hv_archive_get_folder (const HvArchive *self);
/* Tells the writer what was skipped or not taken, and renames the files that it has heard of. */
void hv_archive_describe (const HvArchive *self, HvWriter *writer);
/* Makes the error, if there is one, name members. */
void hv_archive_rename_in_error (const HvArchive *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvArchive, hv_archive_free)
