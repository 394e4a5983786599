/* Writes the file that importers/perf/recording.h describes. Private to record/. */
#pragma once

#include "importers/common/text.h"
#include "record/record.h"

typedef struct _HvRankFile HvRankFile;

/* Before the program runs: makes sure that the file can be written, and removes what an earlier recording
 * left. */
HvRankFile *hv_rank_file_new (const HvRecording *recording, GError **error);
void hv_rank_file_free (HvRankFile *self);

/* An HvPerfTextFunc, whose data is the file. */
gboolean hv_rank_file_write (HvText *text, gpointer data, GError **error);
/* Adds the ids of the binaries, and gives the file its name. */
gboolean hv_rank_file_commit (HvRankFile *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvRankFile, hv_rank_file_free)
