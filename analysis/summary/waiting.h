/* Wait states and delay costs, whether hpcview found them or a report of Scalasca's holds them. Private to
 * analysis/summary/. */
#pragma once

#include "analysis/summary/survey.h"

/* Whether the run has figures for waiting in MPI, and whether those miss nothing. */
gboolean hv_waiting_is_known (const HvSurvey *survey);
gboolean hv_waiting_is_complete (const HvSurvey *survey);
/* Whether the pattern is one of those that make up all waiting for other ranks before MPI_Finalize. */
gboolean hv_waiting_is_in_mpi (HvWait pattern);

/* The run's name for it; that of Scalasca's larger part where it has two. */
const char *hv_waiting_get_metric (const HvSurvey *survey, HvWait pattern);
/* NaN when it is not known. */
double hv_waiting_get_total (const HvSurvey *survey, HvWait pattern);
double hv_waiting_sum_mpi (const HvSurvey *survey);
/* For each context. With HV_N_WAITS, all waiting for other ranks. */
double *hv_waiting_read (HvSurvey *survey, HvWait pattern);
/* NaN when it is not known. */
double hv_waiting_get_delay (const HvSurvey *survey, HvDelay kind, gboolean long_term);
/* For each context, the short- and long-term costs of the kinds `first` to `last`. */
double *hv_waiting_read_delays (HvSurvey *survey, HvDelay first, HvDelay last);

/* The longest wait of a pattern: with a `context`, at its call site, and with `causes`, which has a flag for
 * each process, for one of those. No link when none is known. It marks `work` on the location that was
 * waited for, or with HV_ROOT the call that waits. */
HvSummaryLink hv_waiting_link_worst (HvSurvey *survey, HvWait pattern, HvContextId context,
                                     const guint8 *causes, HvContextId work);
