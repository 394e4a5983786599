/* The source files that hpcprof copied into a database's src folder. */
#pragma once

#include "db/writer.h"

/* Carries those of `files` (HvStringId, as the database names them) that really lie in FOLDER/src. */
gboolean hv_hpctoolkit_add_sources (HvWriter *writer, const char *folder, const GArray *files,
                                    GError **error);
