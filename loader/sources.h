/* Source files that the user points to with -I and -R. */
#pragma once

#include "db/writer.h"
#include "loader/loader.h"

/* Where the options lead for the path that a run recorded, or NULL. Replacements come first; then each folder
 * is tried with ever shorter tails of the path. */
char *hv_find_source (const char *recorded, const HvLoadOptions *options);

/* Finishes the writer and stores in it the sources that the options lead to and that it lacks. */
gboolean hv_carry_sources (HvWriter *writer, const HvLoadOptions *options, GError **error);
