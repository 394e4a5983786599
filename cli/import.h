/* The `import` subcommand, for hpcview-mpi too. */
#pragma once

#include "base/team.h"
#include "cli/options.h"

/* As an HvCommand's `run`, on the lead of `team`, which may be NULL. */
gboolean hv_run_import (HvParser *parser, HvTeam *team, GCancellable *cancellable, GError **error);
