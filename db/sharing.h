/* One database from the writers of a team. Each rank runs the importer on a writer of its own. All define the
 * same things in the same order, so that ids agree; then each feeds the streams and values of its own
 * locations, under contexts from hv_writer_merge_context(). The lead's writer ends up with everything. */
#pragma once

#include "base/team.h"
#include "db/writer.h"

/* Before the importer runs. The team is borrowed. */
void hv_writer_set_team (HvWriter *self, HvTeam *team);
/* NULL when it works alone. */
HvTeam *hv_writer_get_team (HvWriter *self);
/* Of the database, which the other ranks name their scratch files after. */
const char *hv_writer_get_path (HvWriter *self);

/* Ends what all ranks do alike. Notes before this count once; those after it are added up over the ranks. */
void hv_writer_begin_share (HvWriter *self);

/* What the other ranks call when the lead calls hv_writer_finish(). They never commit. */
gboolean hv_writer_hand_over (HvWriter *self, GError **error);
