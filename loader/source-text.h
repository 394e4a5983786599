/* The text of a source file that a run names, from wherever it can be found. */
#pragma once

#include "loader/loader.h"

/* Looks in the database, where `options` lead, at the recorded path, anywhere below `folders` (NULL-ended or
 * NULL), and beside the input and the database. The text is UTF-8 and its lines end in \n, whatever the
 * file's encoding. `origin` gets the path that it came from, or NULL for the database. The error is
 * G_IO_ERROR_NOT_FOUND when the file is nowhere. */
char *hv_read_source_text (HvDb *db, HvStringId file, const HvLoadOptions *options,
                           const char *const *folders, char **origin, GCancellable *cancellable,
                           GError **error);
