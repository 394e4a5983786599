/* A run's costs within a scope: some locations, with some frames filtered out. Every tree, chart and export
 * reads one of these, so they agree. It never changes, and any thread may use it. Its functions may read the
 * file, so they do not belong on a window's main thread. */
#pragma once

#include "db/db.h"
#include "db/location-set.h"
#include "db/time-range.h"

typedef enum {
  HV_FILTER_FOLD,          /* the frame goes; its own cost and its callees become its caller's */
  HV_FILTER_FOLD_CHILDREN, /* the frame stays and takes the cost of all that it calls */
  HV_FILTER_DROP,          /* the frame and all below it go, with their cost */
} HvFilterAction;

typedef struct {
  HvFilterAction action;
  const char *pattern; /* matches a whole function name; `*` is any text and `?` one character */
} HvFilter;

typedef struct {
  HvLocationSet *locations; /* NULL: all */
  const HvFilter *filters;  /* the first that matches a frame applies */
  guint n_filters;
  gboolean fold_recursion; /* a call of a function that is already on the path joins that frame */
  HvTimeRange range;       /* of the trace; zeros: the whole run */
} HvScope;

typedef struct _HvProfile HvProfile;

/* `scope` may be NULL, and need not outlive the call. */
HvProfile *hv_profile_new (HvDb *db, const HvScope *scope, GError **error);
HvProfile *hv_profile_ref (HvProfile *self);
void hv_profile_unref (HvProfile *self);

HvDb *hv_profile_get_db (HvProfile *self);
/* Never NULL: the locations with data that are in scope. */
HvLocationSet *hv_profile_get_locations (HvProfile *self);
/* The database's tree, or the filtered one. All context ids below are this tree's. */
const HvTree *hv_profile_get_tree (HvProfile *self);
/* What became of one of the database's contexts: the context that has its cost, or HV_NONE when dropped. */
HvContextId hv_profile_map_context (HvProfile *self, HvContextId db_context);
/* For each context: 1 for a frame with no frame of the same function above it, otherwise 0. */
const guint8 *hv_profile_get_outermost (HvProfile *self);

/* Borrowed. Its locations are NULL when it has all. */
HvScope hv_profile_get_scope (HvProfile *self);
/* The scope's; zeros for the whole run. */
HvTimeRange hv_profile_get_range (HvProfile *self);
/* What displays call the root: the whole run, or the chosen range. */
const char *hv_profile_get_root_name (HvProfile *self);
/* FALSE for a metric of which the trace does not say when it arose, in a profile of a range. All its values
 * are NaN there. */
gboolean hv_profile_resolves (HvProfile *self, HvMetricId metric);
/* FALSE, with an error that says why, for such a metric and for HV_NONE. */
gboolean hv_profile_check_metric (HvProfile *self, HvMetricId metric, GError **error);
/* The one to open with: the database's default metric, unless that is not resolved. */
HvMetricId hv_profile_get_default_metric (HvProfile *self);
/* The seconds that the trace's locations spent in each context; without a trace, the default metric. */
HvMetricId hv_profile_get_time_metric (HvProfile *self);

/* One stored metric at every context. The most recently used are cached. */
typedef struct {
  HvAggregation aggregation;
  const double *self; /* without any child */
  const double *inclusive;
  const double *exclusive;
  /* NULL, unless the input gives inclusive costs (db/given.h). That of a function or a call is then the sum
   * of these over all its frames. */
  const double *calls;
  gboolean overlap; /* the inclusive costs are given ones, and those of siblings may overlap */
} HvCosts;

/* A sum of the inclusive costs of several contexts, cut to what the run has. */
static inline double
hv_costs_limit (const HvCosts *self, double sum)
{
  return self->overlap ? MIN (sum, self->inclusive[HV_ROOT]) : sum;
}

HvCosts *hv_profile_read_costs (HvProfile *self, HvMetricId stored, GCancellable *cancellable,
                                GError **error);
void hv_costs_unref (HvCosts *self);

/* The rest take any measure, derived ones too, and fill `out`. */

/* out[i] for contexts[i]; with `contexts` NULL, for the first `n` of the tree. */
gboolean hv_profile_read_contexts (HvProfile *self, HvMeasure measure, const HvContextId *contexts, gsize n,
                                   double *out, GCancellable *cancellable, GError **error);
/* One for each of the database's functions. Inclusive cost counts recursion once. */
gboolean hv_profile_read_functions (HvProfile *self, HvMeasure measure, double *out,
                                    GCancellable *cancellable, GError **error);
/* What 100% is: the root's inclusive value of the whole metric. NaN for a metric that is not a sum. */
gboolean hv_profile_read_total (HvProfile *self, HvMetricId metric, double *out, GCancellable *cancellable,
                                GError **error);

/* The contexts that one row of any view stands for. */
typedef struct {
  const HvContextId *outermost; /* ascending, none inside another: their inclusive costs add up */
  gsize n_outermost;
  const HvContextId *all; /* their exclusive costs add up */
  gsize n_all;
  gboolean are_calls; /* all frames of one function, or those with certain callers */
} HvInstances;

/* The row's value on each location in scope, in the order of hv_profile_get_locations(). */
gboolean hv_profile_read_distribution (HvProfile *self, HvMeasure measure, const HvInstances *instances,
                                       double *out, GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvProfile, hv_profile_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvCosts, hv_costs_unref)
