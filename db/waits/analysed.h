/* The analysis of a trace is a step of its own, after the import. Until then its metrics are pending: they
 * are listed, but empty. Its results lie in a second database, unless the import stored them. */
#pragma once

#include "db/writer.h"

/* A smaller trace takes about a second, which a busy machine should not stretch. */
#define HV_LONG_ANALYSIS_CHANGES 4000000

/* The same database, with the same ids and derived metrics, and with the values of its pending metrics. It
 * blocks while the trace is analysed, unless that was done before; with nothing pending it returns a
 * reference to `self`. Any thread. */
HvDb *hv_db_analyse (HvDb *self, HvJob *job, GError **error);
/* The same where there is no progress to show. */
HvDb *hv_db_analyse_quietly (HvDb *self, GCancellable *cancellable, GError **error);
/* The same where nobody waits for it: that of a large trace gives way to all other threads. */
HvDb *hv_db_analyse_in_background (HvDb *self, HvJob *job, GError **error);
/* Whether any metric is pending. */
gboolean hv_db_needs_analysis (HvDb *self);

/* `self` with nothing pending. `analysed` has a metric for each of its own that is, at the same id, of which
 * only the total and the emptiness are used. */
HvDb *hv_db_adopt_analysis (HvDb *self, const HvMetric *analysed, GError **error);

/* Returns the second database, which belongs at `path`. */
typedef HvDb *(*HvAnalyseFunc) (HvDb *db, const char *path, HvJob *job, GError **error);

/* Before other threads see the database. `n_threads` is for hv_db_analyse_quietly(). */
void hv_db_set_analyser (HvDb *self, HvAnalyseFunc func, const char *path, guint n_threads);
/* The same for a database whose trace lies elsewhere: `func` then stands in for hv_db_analyse(). */
void hv_db_delegate_analysis (HvDb *self, HvDb *(*func) (HvDb *db, HvJob *job, GError **error));

/* For the second database, which has the first's ids of contexts, locations and metrics, and nothing else. */
HvWriter *hv_writer_new_for_analysis (const char *path, HvDb *db, HvJob *job, GError **error);
