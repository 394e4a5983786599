/* What the streams of one import share. */
#pragma once

#include "db/store/stash.h"
#include "db/trace/changes-private.h"
#include "db/trace/clock-private.h"
#include "db/trace/map.h"

/* Figures for the table `trace`, and for notes. */
typedef struct {
  gint64 first, last; /* G_MAXINT64 and 0 before any record */
  gint64 n_records[HV_N_TRACK_KINDS];
  gint64 n_calls, n_samples;
  gint64 n_matched;
  gint64 n_early;      /* matched messages that were received before they were sent */
  gint64 n_incomplete; /* receives that were posted and never ended */
  gint64 n_unposted;   /* and the reverse */
} HvCensus;

void hv_census_add (HvCensus *self, const HvCensus *other);

/* The locations of each rank. */
typedef struct {
  guint32 n, n_locations;
  guint32 n_plain; /* the first so many processes have their number as their rank */
  HvMap by_rank;
  HvLocationId *first; /* n, and HV_NONE for the ranks that do not exist, which all count as process n */
  HvLocationId *last;  /* the same, with 0 for process n */
  guint32 *of_location;
} HvProcesses;

typedef struct _HvSenders HvSenders;

typedef struct {
  HvWriter *writer;
  HvStore *store;
  HvSpill *spill;
  HvStash *stash; /* for the ends of messages */
  HvTraceSpec spec;
  HvClock clock;
  guint32 n_communicators;
  guint32 n_counters;

  GMutex lock;
  HvProcesses processes; /* made for the first stream */
  HvSenders *senders;    /* with them */
  GPtrArray *benches;
  GPtrArray *idle_benches;
} HvTraceWriter;

/* The contexts of a location's paths, which wait in the spill for their final numbers. */
typedef struct {
  HvLocationId location;
  guint32 n;
  guint64 offset;
} HvParkedPaths;

/* A thread's tools, and what it has made with them. They pass from stream to stream, since they cost more to
 * set up than a short stream does to write. */
typedef struct {
  HvTraceWriter *trace;
  HvEncoder encoder;
  HvSymbols *symbols;
  HvValueSink *sink;
  guint32 *per_process; /* scratch for a number for each and one more; all 0 between uses */

  HvCensus tally;
  GArray *tracks; /* HvTrack */
  GArray *paths;  /* HvParkedPaths */
  GArray *runs;   /* HvEntryRun, of the stream that it serves */
} HvBench;

HvTraceWriter *hv_trace_writer_get (HvWriter *writer);
HvBench *hv_trace_writer_take_bench (HvTraceWriter *self);
void hv_bench_release (HvBench *self);

static inline guint32
hv_processes_find (const HvProcesses *self, gint32 rank)
{
  if (G_LIKELY ((guint32) rank < self->n_plain))
    return (guint32) rank;
  return MIN (hv_map_lookup (&self->by_rank, (guint32) rank), self->n);
}

/* Pairs the sends and receives that are still in the stash, and writes their tracks. */
gboolean hv_trace_writer_match (HvTraceWriter *self, GError **error);

/* In a team: replaces `runs` by all ranks' runs of the senders that this one is to match. */
gboolean hv_trace_writer_deal_runs (HvTraceWriter *trace, GArray *runs, GError **error);
/* Adds the other ranks' tracks and tallies, if there is a team, to the lead's. */
gboolean hv_trace_writer_gather_tracks (HvTraceWriter *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvBench, hv_bench_release)
