/* An open database and its definitions. It never changes, and any thread may use it. What a `get` returns is
 * borrowed for as long as the database lives; strings are UTF-8 and, but for a formula, never NULL. */
#pragma once

#include "db/model.h"

#include <gio/gio.h>

typedef struct _HvDb HvDb;

/* Whether the file's header says that it is a database of ours, of any version. */
gboolean hv_db_recognise (const char *path);
/* The format version that this program writes. */
guint hv_db_format_version (void);

HvDb *hv_db_open (const char *path, GError **error);
HvDb *hv_db_ref (HvDb *self);
void hv_db_unref (HvDb *self);

/* The same database with one more metric, at the end; the file is shared and not written to. `unit` may be
 * NULL: a sum then has its parts' unit. The error is HV_ERROR_INVALID and says what is wrong where. */
HvDb *hv_db_derive (HvDb *self, const char *name, const char *formula, const char *unit, GError **error);

const char *hv_db_get_path (HvDb *self);
/* NULL when it is not set. */
const char *hv_db_get_property (HvDb *self, const char *key);
/* Sorted and NULL-ended. */
const char *const *hv_db_get_property_keys (HvDb *self);

const char *hv_db_get_string (HvDb *self, HvStringId id);
const char *hv_db_get_function_name (HvDb *self, HvFunctionId function);
guint32 hv_db_get_n_strings (HvDb *self);
const HvTree *hv_db_get_tree (HvDb *self);

/* Each returns an array, never NULL, and its length; `n` may be NULL. */
const HvFunction *hv_db_get_functions (HvDb *self, guint32 *n);
const HvMetric *hv_db_get_metrics (HvDb *self, guint32 *n);
const HvNode *hv_db_get_nodes (HvDb *self, guint32 *n);
const HvLocation *hv_db_get_locations (HvDb *self, guint32 *n);
const HvTopology *hv_db_get_topologies (HvDb *self, guint32 *n);
const HvNote *hv_db_get_notes (HvDb *self, guint32 *n);

/* By exact name; failing that, by title or ignoring case, if only one fits. Otherwise HV_NONE, and an error
 * that lists the names. */
HvMetricId hv_db_find_metric (HvDb *self, const char *name, GError **error);
/* The metric that a run opens with, or HV_NONE when there is no metric. */
HvMetricId hv_db_get_default_metric (HvDb *self);

/* A function's name, "loop at FILE:LINE" or "FILE:LINE": the `name` of SQL's `contexts`. `tree` is the
 * database's or a profile's. */
char *hv_db_dup_context_name (HvDb *self, const HvTree *tree, HvContextId context);

/* A source file that the database carries. NULL with no error when it does not. */
GBytes *hv_db_read_source (HvDb *self, HvStringId file, GError **error);

/* Fills `out` with the values of a stored metric for whatever things the caller has in mind. */
typedef gboolean (*HvStoredFunc) (HvMetricId metric, HvFlavour flavour, double *out, gpointer data,
                                  GError **error);

/* The values of any measure for `n` things (rows, functions, locations...), given those of stored metrics.
 * This is the one place where formulas are applied, so a ratio is always formed from summed parts. A value
 * that is not defined, as after a division by zero, is NaN. */
gboolean hv_db_evaluate (HvDb *self, HvMeasure measure, gsize n, HvStoredFunc func, gpointer data,
                         double *out, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvDb, hv_db_unref)
