/* The engine's queries, for a run that may be remote. Each is described at the function that it names, and
 * takes one round trip. */
#pragma once

#include "db/charts/butterfly.h"
#include "db/charts/flame.h"
#include "db/charts/spread.h"
#include "db/outline/outline.h"
#include "db/statistics/matrix.h"
#include "db/statistics/messages.h"
#include "db/statistics/processes.h"
#include "db/statistics/stacks.h"
#include "remote/procedures.h"

/* What the answers about a remote run keep within. */
#define HV_MAX_SENT_ROWS 4096
#define HV_MAX_SENT_BARS 512
#define HV_MAX_EXACT_ENTRIES 16384

/* --- costs.c --- */

/* hv_profile_read_contexts() */
gboolean hv_fetch_contexts (HvProfile *profile, HvMeasure measure, const HvContextId *contexts, gsize n,
                            double *out, GCancellable *cancellable, GError **error);
/* hv_profile_read_functions() */
gboolean hv_fetch_functions (HvProfile *profile, HvMeasure measure, double *out, GCancellable *cancellable,
                             GError **error);
/* hv_profile_read_metric_totals(): all of `whole`, and then all of `own`. g_free() it. */
double *hv_fetch_metric_totals (HvProfile *profile, GCancellable *cancellable, GError **error);
/* hv_outline_prepare_statistics(), for an array of HvColumn */
gboolean hv_fetch_ahead (HvProfile *profile, GArray *columns, GCancellable *cancellable, GError **error);

/* --- charts.c --- */

/* hv_flame_read() */
HvFlame *hv_fetch_flame (HvProfile *profile, const HvFlameQuestion *question, GCancellable *cancellable,
                         GError **error);
/* hv_butterfly_read() */
HvButterfly *hv_fetch_butterfly (HvProfile *profile, const HvButterflyQuestion *question,
                                 GCancellable *cancellable, GError **error);
/* hv_spread_read(), for a target's instances. Of a remote run with more than HV_MAX_EXACT_ENTRIES, all but
 * the top have four digits. */
HvSpread *hv_fetch_spread (HvProfile *profile, HvMeasure measure, const HvTarget *target, HvValueMode mode,
                           GCancellable *cancellable, GError **error);

/* --- summaries.c --- */

/* hv_summarise_processes(). Of a remote run, neighbours share a row beyond HV_MAX_SENT_BARS. */
HvProcessSummary *hv_fetch_process_summary (HvProfile *profile, const HvProcessQuestion *question,
                                            GCancellable *cancellable, GError **error);

/* --- stacks.c --- */

/* hv_stacks_new() */
HvStacks *hv_fetch_stacks (HvDb *db, const HvLocationSet *locations, gint64 time, GCancellable *cancellable,
                           GError **error);

/* --- messages.c --- */

/* hv_matrix_new() */
HvMatrix *hv_fetch_matrix (HvDb *db, HvTimeRange range, const HvMatrixSide *senders,
                           const HvMatrixSide *receivers, GCancellable *cancellable, GError **error);
/* hv_list_messages(), or hv_list_slowest_messages() */
GArray *hv_fetch_messages (HvDb *db, const HvMessageFilter *filter, gboolean slowest, guint limit,
                           GCancellable *cancellable, GError **error);
/* hv_list_open_messages() */
GArray *hv_fetch_open_messages (HvDb *db, const HvLocationSet *locations, gint64 time, guint limit,
                                gint64 *n_open, GCancellable *cancellable, GError **error);
/* hv_summarise_messages(), which has `n_keys` classes. Of a remote run, each row is the sum of
 * hv_count_keys_per_row() of them, under the first's key. */
GArray *hv_fetch_message_summary (HvDb *db, const HvMessageFilter *filter, HvMessageKey by, guint32 *n_keys,
                                  GCancellable *cancellable, GError **error);
guint32 hv_count_keys_per_row (guint32 n_keys);
