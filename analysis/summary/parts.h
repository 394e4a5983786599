/* The parts of a summary. Each adds nothing to a run that lacks its data. Private to analysis/summary/. */
#pragma once

#include "analysis/summary/survey.h"

/* overview.c */
void hv_add_headline (HvSurvey *survey);
void hv_add_utilisation (HvSurvey *survey);
void hv_add_hotspots (HvSurvey *survey);
/* efficiency.c */
void hv_add_efficiencies (HvSurvey *survey);
void hv_find_inefficiency (HvSurvey *survey);
/* mpi.c */
void hv_add_mpi_cards (HvSurvey *survey);
/* path.c */
void hv_add_path_cards (HvSurvey *survey);
/* causes.c */
void hv_find_waiting (HvSurvey *survey);
/* threads.c */
void hv_add_thread_cards (HvSurvey *survey);
void hv_find_thread_faults (HvSurvey *survey);
/* gpu.c */
void hv_add_gpu_cards (HvSurvey *survey);
void hv_find_gpu_faults (HvSurvey *survey);
/* counters.c */
void hv_add_counter_cards (HvSurvey *survey);
void hv_find_stalls (HvSurvey *survey);
/* overheads.c */
void hv_find_overheads (HvSurvey *survey);

/* samples.c. A finding blames `function` on the processes with `flags`; if their samples show another
 * function, it is rewritten for that. */
gboolean hv_has_samples_between_calls (const HvSurvey *survey);
void hv_blame_by_samples (HvSurvey *survey, HvFinding *finding, HvFunctionId function, const guint8 *flags);
