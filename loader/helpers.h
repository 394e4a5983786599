/* An import by a team. The lead does what hv_import() always does; where the importer can share its work, the
 * other ranks help with it. */
#pragma once

#include "importers/importer.h"
#include "loader/loader.h"

/* On the lead, just before the importer runs: has the others run it too, and gives the writer the team. Their
 * scratch files go beside the database, or into the folder that the options name. */
gboolean hv_summon_helpers (const HvImporter *importer, const HvImportRequest *request,
                            const HvLoadOptions *options, HvWriter *writer, GError **error);
/* On the lead, when all went well. */
gboolean hv_dismiss_helpers (HvTeam *team, GError **error);
/* All that the other ranks do. It returns when they are dismissed. */
gboolean hv_help (HvTeam *team, GCancellable *cancellable, GError **error);
