/* Timers as functions, calls and samples.
 *
 * A timer has a flat row, and with call paths also a row "a => b => c" for each path to it, cut to its last
 * TAU_CALLPATH_DEPTH steps. Those rows are the calls of a graph, which is a tree when none was cut. What they
 * leave of the flat row was called from the root. */
#pragma once

#include "db/writer.h"
#include "importers/tau/sheet.h"

typedef struct _HvTauTimers HvTauTimers;

/* Where the values of one of TAU's metrics go. HV_NONE leaves them out. */
typedef struct {
  HvMetricId cost; /* with given values */
  HvMetricId sampled_cost;
  HvMetricId visits;
  HvMetricId samples;
} HvTauMetrics;

HvTauTimers *hv_tau_timers_new (HvWriter *writer, const HvTauCatalogue *catalogue);
void hv_tau_timers_free (HvTauTimers *self);

/* First, for all sheets. Those that `weigh` say which paths matter. */
void hv_tau_timers_survey (HvTauTimers *self, const GArray *rows, gboolean weigh);
/* Then once, to add the contexts. `depth` is TAU_CALLPATH_DEPTH, or 0 when it is not known. */
void hv_tau_timers_unfold (HvTauTimers *self, guint64 depth, guint64 n_sheets);
gboolean hv_tau_timers_have_samples (const HvTauTimers *self);
/* And for all sheets again. FALSE when the rows are not those that were surveyed. */
gboolean hv_tau_timers_add_values (HvTauTimers *self, HvValueSink *sink, const HvTauMetrics *metrics,
                                   HvLocationId location, const GArray *rows);
