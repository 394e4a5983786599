/* An import in a process of its own, for the window and the server, which must outlive whatever a damaged
 * file does to a library. The child is `hpcview`, under base/guard.h. It reports on its stdout, and stops
 * when its stdin ends: that is how the parent cancels it, and what happens when the parent dies. */
#pragma once

#include "loader/loader.h"

/* The option of `hpcview serve` that makes it such a child. */
#define HV_CHILD_OPTION "import-into"

/* Has the options' `child_program` do hv_import_unchecked(), and waits for it. Whatever ends the child is an
 * error. */
gboolean hv_child_import (const char *path, const char *output, const HvLoadOptions *options, HvJob *job,
                          GPtrArray *consulted, GError **error);
/* The child's side. The import's own failure goes to the parent; FALSE is for when the parent is gone. */
gboolean hv_child_answer (const char *path, const char *output, const HvLoadOptions *options, HvJob *job,
                          GError **error);
