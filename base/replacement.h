/* A file that appears whole or not at all. It is written in its final folder, without a name where the file
 * system allows that, so that even a killed process leaves nothing behind. Elsewhere, the next replacement in
 * that folder removes what it left (base/litter.h). Errors name the file. */
#pragma once

#include <glib.h>

typedef struct _HvReplacement HvReplacement;

/* A link at `path` is followed, and an earlier file passes on its permissions. Refuses to replace anything
 * but a regular file that may be written to. */
HvReplacement *hv_replacement_new (const char *path, GError **error);
/* The same for one of thousands that write into a folder at once: it leaves the search for litter to another.
 */
HvReplacement *hv_replacement_new_in_crowd (const char *path, GError **error);
/* A file beside `path` that cannot be committed. It has no name, on any file system. */
HvReplacement *hv_replacement_new_scratch (const char *path, GError **error);
/* Without a commit, `path` stays as it was. */
void hv_replacement_free (HvReplacement *self);

/* Borrowed; open for reading and writing. */
int hv_replacement_get_fd (const HvReplacement *self);
const char *hv_replacement_get_folder (const HvReplacement *self);

/* Waits until the contents are on disk. A commit does this too; a caller that may be cancelled meanwhile does
 * it first. */
gboolean hv_replacement_sync (HvReplacement *self, GError **error);
/* Gives the file its name. */
gboolean hv_replacement_commit (HvReplacement *self, GError **error);

/* Writes all of `data` to `fd`, waiting while a pipe is full. FALSE with `errno` set. */
gboolean hv_write_all (int fd, const void *data, gsize size);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvReplacement, hv_replacement_free)
