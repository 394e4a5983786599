/* Builds a database. An importer defines things, feeds values and timelines, and returns; the loader then
 * calls hv_writer_finish() and hv_writer_commit().
 *
 * Definitions come from one thread, so that ids do not depend on timing; what may be called from any thread
 * says so. Strings are copied, and bytes that are not UTF-8 are replaced. A failure to write is kept and
 * comes back from the next call that has a GError. */
#pragma once

#include "base/job.h"
#include "db/db.h"

typedef struct _HvWriter HvWriter;

/* Writes beside `path`, as base/replacement.h does. Freeing it without a commit leaves nothing behind. */
HvWriter *hv_writer_new (const char *path, HvJob *job, GError **error);
void hv_writer_free (HvWriter *self);
HvJob *hv_writer_get_job (HvWriter *self);

/* Facts about the run, for `hpcview info`. Known keys: "format" (like "Cube 4.5"), "title", "creator" and
 * "input", which the loader sets; an importer may add its own. */
void hv_writer_set_property (HvWriter *self, const char *key, const char *value);

/* Any thread. Notes of one name add up their counts and keep the message that sorts first. */
void hv_writer_note (HvWriter *self, HvSeverity severity, const char *name, guint64 count, const char *format,
                     ...) G_GNUC_PRINTF (5, 6);

/* Equal texts give equal ids; NULL and "" give 0. */
HvStringId hv_writer_intern (HvWriter *self, const char *text);
const char *hv_writer_get_string (HvWriter *self, HvStringId id);

/* Functions of equal name, file, line and module are one. */
HvFunctionId hv_writer_add_function (HvWriter *self, const HvFunction *function);

typedef struct {
  HvContextId parent;
  HvContextKind kind;
  HvFunctionId function; /* ignored for loops and lines */
  HvStringId file;       /* as in HvTree: the call site of a frame, the place of a loop or line */
  guint32 line;
  HvStringId label;
} HvContextSpec;

/* The ids that these return are the writer's own; the database numbers contexts in preorder. */

/* Always a new context, after its earlier siblings. */
HvContextId hv_writer_add_context (HvWriter *self, const HvContextSpec *spec);
/* Any thread. Equal specs are one context. Siblings are arranged by the lowest `order` given for each, which
 * must not depend on timing. It never finds a context made by hv_writer_add_context(). */
HvContextId hv_writer_merge_context (HvWriter *self, const HvContextSpec *spec, guint64 order);

HvNodeId hv_writer_add_node (HvWriter *self, HvNodeId parent, HvNodeKind kind, const char *name);
/* Add locations by rank, then thread: ids are the order of display. `has_data` turns TRUE by itself with a
 * location's first value, call or sample. */
HvLocationId hv_writer_add_location (HvWriter *self, const HvLocation *location);
void hv_writer_add_topology (HvWriter *self, const HvTopology *topology);

/* A name that is taken gets " #2", " #3"... A formula may name any other metric, but not in a circle. The
 * first metric that is neither hidden nor empty is the one a run opens with, unless one is named "time". */
HvMetricId hv_writer_add_metric (HvWriter *self, const HvMetric *metric);

/* Carries a source file in the database, under the path that functions and contexts name it by. */
void hv_writer_add_source (HvWriter *self, HvStringId file, GBytes *text);

/* Values are a context's own cost, without its children. There are two ways to give them, and a metric uses
 * only one. Zeros cost nothing; values that are not finite are dropped, with a note. */

/* 1. In any order. A sink is one thread's, and all values of one location go through one sink. Values of one
 * cell are joined by the metric's aggregation. What does not fit in memory waits in a scratch file. */
typedef struct _HvValueSink HvValueSink;

/* As a location: the input's own sum over all locations. Once a metric has one, its sums are made of these
 * alone, and its per-location values may be partial or missing. */
#define HV_ALL_LOCATIONS HV_NONE

HvValueSink *hv_value_sink_new (HvWriter *writer);
void hv_value_sink_add (HvValueSink *self, HvMetricId metric, HvContextId context, HvLocationId location,
                        double value);
/* Hands over what it holds, and frees it. */
void hv_value_sink_close (HvValueSink *self);

/* 2. Row by row, which is faster. Seal the contexts and add all locations and metrics first. Rows then come
 * in the database's preorder and are named by the database's ids. Each metric may be on a thread of its own.
 */
typedef struct _HvRowWriter HvRowWriter;

/* Ends the adding of contexts. Borrowed until the writer is freed. */
const HvTree *hv_writer_seal_contexts (HvWriter *self);
/* After sealing: the database's id for one of the writer's. */
HvContextId hv_writer_get_final_context (HvWriter *self, HvContextId context);

HvRowWriter *hv_row_writer_new (HvWriter *writer, HvMetricId metric);
/* `values` has one for each location. */
void hv_row_writer_add_dense (HvRowWriter *self, HvContextId final_context, const double *values);
/* `locations` ascend. */
void hv_row_writer_add (HvRowWriter *self, HvContextId final_context, guint32 n,
                        const HvLocationId *locations, const double *values);
/* Stores the metric, and frees it. */
void hv_row_writer_close (HvRowWriter *self);

/* FALSE when the job was cancelled or a write failed. Any thread. */
gboolean hv_writer_check (HvWriter *self, GError **error);

/* Stores all that was given and opens it for reading. An analysis may then add notes and metrics (by formula
 * or by HvRowWriter) and call this again. Drop the database before the commit. */
HvDb *hv_writer_finish (HvWriter *self, GError **error);
/* Finishes, syncs the file and gives it its name, replacing what had that name. */
gboolean hv_writer_commit (HvWriter *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvWriter, hv_writer_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvValueSink, hv_value_sink_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvRowWriter, hv_row_writer_close)
