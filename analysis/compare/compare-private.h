/* The state that the steps of a comparison share, in the order in which they run. */
#pragma once

#include "analysis/compare/compare.h"
#include "db/profile/given.h"

/* A bit for each run. */
typedef guint32 HvRunSet;

/* Functions of several runs that are taken for one. */
typedef struct {
  guint32 joined; /* the match that it has become part of, or its own index */
  HvRunSet runs;
  HvFunctionId function; /* the writer's */
  guint8 kinds;          /* a bit for each HvContextKind that it appears as */
  /* Its code differs between the runs, or they know it in different detail. Its loops, lines and call sites
   * then cannot be matched, and are folded. */
  gboolean is_coarse;
} HvFunctionMatch;

typedef struct {
  const char *path;
  HvRunSet bit;
  HvProfile *profile;
  HvDb *db;
  const HvTree *tree;
  const HvFunction *functions;
  guint32 n_functions;

  HvStringId *files; /* for each string that names a file or a module: the writer's */
  guint32 *matches;  /* for each function */
  /* For each context: */
  guint8 *fates;       /* HvFate */
  guint32 *hosts;      /* the match of the frame that it will lie in */
  HvContextId *merged; /* the writer's context that has its cost; HV_NONE until that is needed */
} HvSide;

typedef enum {
  HV_FATE_PLAIN,
  HV_FATE_ENTRY,   /* moves to the top, out of its wrappers */
  HV_FATE_WRAPPER, /* stays only if it has more than the entry in it */
} HvFate;

typedef struct {
  HvWriter *writer;
  guint n_sides;
  HvSide sides[HV_MAX_COMPARED_RUNS];
  HvRunSet all;
  guint32 n_matches;
  HvFunctionMatch *matches; /* 0 is the roots' */
  /* The runs that have any of these: */
  HvRunSet with_kind[HV_N_CONTEXT_KINDS];
  HvRunSet with_labels;
  HvCallPaths paths; /* the comparison's */
} HvComparer;

/* files.c */
void hv_comparer_match_files (HvComparer *self);
gboolean hv_comparer_carry_sources (HvComparer *self, GError **error);

/* functions.c */
void hv_comparer_match_functions (HvComparer *self);
/* Takes these matches, one for each run, for one. */
void hv_comparer_join_matches (HvComparer *self, const guint32 *matches);

/* definitions.c */
void hv_comparer_write_functions (HvComparer *self);

/* entries.c: sets the fates. */
void hv_comparer_align_entries (HvComparer *self);

/* contexts.c */
gboolean hv_comparer_merge_contexts (HvComparer *self, GError **error);
/* The writer's context that has the cost of one of a run's; it is made if need be. */
HvContextId hv_comparer_place_context (HvComparer *self, HvSide *side, HvContextId context);

/* pairs.c. A pair is one metric of each run. */
typedef struct {
  HvMetricId metrics[HV_MAX_COMPARED_RUNS];
} HvMetricPair;

/* An array of at least one HvMetricPair. */
GArray *hv_comparer_pair_metrics (HvComparer *self, const HvComparisonSpec *spec, GError **error);

/* given.c */
void hv_comparer_describe_call_paths (HvComparer *self);
/* After the own costs, which decide what contexts there are. */
void hv_comparer_copy_given (const HvComparer *self, const HvSide *side, const HvCosts *costs,
                             HvValueSink *sink, HvMetricId given);

/* metrics.c */
gboolean hv_comparer_write_metrics (HvComparer *self, const GArray *pairs, GError **error);

static inline const HvMetric *
hv_side_get_metric (const HvSide *self, HvMetricId metric)
{
  return &hv_db_get_metrics (self->db, NULL)[metric];
}

static inline const char *
hv_side_get_function_name (const HvSide *self, HvFunctionId function)
{
  return hv_db_get_string (self->db, self->functions[function].name);
}

static inline guint32
hv_side_get_match (const HvSide *self, HvContextId context)
{
  return self->matches[self->tree->function[context]];
}
