/* Finds the run that a user's path means. */
#pragma once

#include "importers/found-run.h"

/* `path` is any file of a run, or a folder, which is searched a few levels down. Of several runs the richest
 * is taken, then the nearest, then the first by name; `others`, which may be NULL, gets the main files of the
 * rest. */
HvFoundRun *hv_discover_run (const char *path, GStrv *others, GCancellable *cancellable, GError **error);
