/* The costliest functions by thread, with their exclusive values in one or two metrics. Where there are more
 * threads than bins, neighbours share a bin, which has their mean. */
#pragma once

#include "db/profile/profile.h"

#define HV_THREAD_TABLE_MAX_FUNCTIONS 64
#define HV_THREAD_TABLE_MAX_BINS 512

/* Of each function, over all threads in scope. Those where it has no value, as of a ratio, are left out. */
typedef enum {
  HV_THREADS_MEAN,
  HV_THREADS_MIN,
  HV_THREADS_MAX,
  HV_THREADS_STDDEV,
  HV_N_THREAD_SUMMARIES,
} HvThreadSummary;

typedef struct {
  HvMeasure measures[2]; /* the second's metric may be HV_NONE; flavours are ignored */
  guint32 max_bins;      /* from 1 to HV_THREAD_TABLE_MAX_BINS */
} HvThreadQuestion;

typedef struct {
  guint32 n_threads; /* numbered as by hv_parties_new() */
  guint32 per_bin;
  guint32 n_functions;
  HvFunctionId *functions; /* costliest first; a last one of HV_NONE stands for all others */
  /* For each measure: the summaries and then the bins, each with a value for every function, or NaN. The
   * second may be NULL. */
  double *values[2];
} HvThreadTable;

/* HV_ERROR_INVALID says why there is none. */
HvThreadTable *hv_thread_table_read (HvProfile *profile, const HvThreadQuestion *question,
                                     GCancellable *cancellable, GError **error);
HvThreadTable *hv_thread_table_new (void);
HvThreadTable *hv_thread_table_ref (HvThreadTable *self);
void hv_thread_table_unref (HvThreadTable *self);

static inline guint32
hv_thread_table_count_per_bin (const HvThreadTable *self, guint32 max_bins)
{
  return (self->n_threads + max_bins - 1) / max_bins;
}

/* The summaries and the bins. */
static inline guint32
hv_thread_table_count_entries (const HvThreadTable *self)
{
  return HV_N_THREAD_SUMMARIES + (self->n_threads + self->per_bin - 1) / self->per_bin;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvThreadTable, hv_thread_table_unref)
