/* Source files that the user points to with -I and -R. */
#pragma once

#include "db/writer.h"
#include "loader/loader.h"

/* Where the options lead for the path that a run recorded, or NULL. Replacements come first; then each folder
 * is tried with ever shorter tails of the path; then all that is below those given as DIR/+. */
char *hv_find_source (const char *recorded, const HvLoadOptions *options);

/* The regular file that a path with names from a run stands for, or NULL. Those names are UTF-8 by now, and
 * the file's may be Latin-1; see hv_name_mend(). */
char *hv_locate_source (const char *path);

/* How many characters two paths have in common at their ends. */
gsize hv_measure_common_tail (const char *a, const char *b);

/* Finishes the writer and stores in it the sources that the options lead to and that it lacks; with
 * `from_recorded`, also those that are where the run says. */
gboolean hv_carry_sources (HvWriter *writer, const HvLoadOptions *options, gboolean from_recorded,
                           GError **error);
