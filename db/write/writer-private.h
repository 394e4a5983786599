/* The writer's state, shared by the files of db/write/. */
#pragma once

#include "base/replacement.h"
#include "base/team.h"
#include "db/metric-set.h"
#include "db/trace/hooks-private.h"
#include "db/tree.h"

#include <stdatomic.h>

/* One value that waits to be put in order. */
typedef struct {
  HvContextId context;
  HvLocationId location;
  double value;
} HvCell;

/* Some of them, in the spill. */
typedef struct {
  guint64 offset;
  gsize n;
  gboolean has_final_ids; /* as those of another rank have */
} HvCellRun;

typedef struct {
  GArray *runs; /* HvCellRun: what sinks gave */
  HvBlob sums;
  HvBlob cells;

  /* In a team, or NULL: */
  GArray *range_ends; /* of a large metric, as from hv_split_contexts() for all ranks' values */
  GByteArray *parts;  /* from hv_row_writer_close_part(); on the lead, at last those of all ranks */
} HvMetricData;

struct _HvWriter {
  char *path;
  HvReplacement *file;
  HvJob *job;
  HvTeam *team; /* or NULL */
  HvStore *store;
  HvSpill *spill;
  HvWriterPart trace;

  GMutex lock; /* for what any thread may add: contexts, notes, cell runs */
  GStringChunk *text;
  GPtrArray *strings;
  GHashTable *string_ids;
  GArray *functions;
  GHashTable *function_ids;
  GArray *nodes;
  GArray *locations;
  GArray *metrics;
  GArray *metric_data;
  GHashTable *metric_names;
  GHashTable *properties;
  GHashTable *notes; /* by name */
  guint32 n_topologies;

  HvTreeBuilder *builder; /* until the contexts are sealed; then: */
  HvTree *tree;
  HvContextId *final_ids;
  atomic_uchar *has_cost; /* for each context */

  gboolean definitions_stored;
};

/* Of a context that was added or merged. Any thread. */
HvFunctionId hv_writer_get_context_function (HvWriter *self, HvContextId context);

static inline HvMetricData *
hv_writer_get_metric_data (HvWriter *self, HvMetricId metric)
{
  return &g_array_index (self->metric_data, HvMetricData, metric);
}

/* These three do nothing without a team. Before the sealing: gives all ranks the same contexts. */
gboolean hv_writer_unite_trees (HvWriter *self, GError **error);
/* Moves what the sinks gave to the rank that stores its range. */
gboolean hv_writer_deal_values (HvWriter *self, GError **error);
/* Gives the lead all that the others have stored and noted. */
gboolean hv_writer_gather (HvWriter *self, GError **error);

/* The most values that are sorted at a time. */
#define HV_MAX_SORTED ((gsize) 1 << 21)

/* From the number of values of each context: where each range of contexts ends that is sorted by itself. */
GArray *hv_split_contexts (const guint32 *counts, guint32 n);
/* Puts what the sinks gave in order, and stores it. */
gboolean hv_writer_store_sunk_values (HvWriter *self, GError **error);
/* Makes these the metric's own cost at each context, in place of its rows' sums. */
void hv_row_writer_set_sums (HvRowWriter *self, const double *sums);
/* The next row starts a chunk. */
void hv_row_writer_end_chunk (HvRowWriter *self);
/* Frees a writer that got only some ranges of contexts, and returns what hv_row_writer_add_parts() needs. */
GByteArray *hv_row_writer_close_part (HvRowWriter *self);
/* Takes the chunks and sums of any number of parts, laid end to end. */
void hv_row_writer_add_parts (HvRowWriter *self, const GByteArray *parts);
void hv_writer_note_dropped_values (HvWriter *self, guint64 count);

gboolean hv_writer_create_tables (HvWriter *self, GError **error);
/* Once: strings, functions and contexts. */
gboolean hv_writer_store_definitions (HvWriter *self, GError **error);
/* At each finish: what an analysis may add to. */
gboolean hv_writer_store_state (HvWriter *self, GError **error);
/* The tree as rows. Only SQL reads them, and so only after the commit. */
gboolean hv_writer_store_plain_contexts (HvWriter *self, GError **error);
/* Copies `db`'s summed values into plain tables, for SQLite programs that are not hpcview. */
gboolean hv_writer_store_plain_totals (HvWriter *self, HvDb *db, GError **error);
