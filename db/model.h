/* The one model that every format is read into: plain values, shared by the writer and the queries. */
#pragma once

#include <glib.h>

/* Ids count from 0 and index arrays. */
typedef guint32 HvContextId;
typedef guint32 HvFunctionId;
typedef guint32 HvMetricId;
typedef guint32 HvLocationId;
typedef guint32 HvNodeId;   /* of the system tree */
typedef guint32 HvStringId; /* 0 is the empty string, which means unknown */

#define HV_NONE G_MAXUINT32
#define HV_ROOT ((HvContextId) 0)

/* The numbers of all enums here are stored in databases: add at the end. */
typedef enum {
  HV_CONTEXT_ROOT,
  HV_CONTEXT_FUNCTION,
  HV_CONTEXT_INLINED,
  HV_CONTEXT_LOOP,
  HV_CONTEXT_LINE,
  HV_CONTEXT_OTHER, /* a frame that is no code, such as "main thread" or "<partial call paths>" */
  HV_N_CONTEXT_KINDS,
} HvContextKind;

/* Loops and lines lie inside frames; everything else is one. */
static inline gboolean
hv_context_kind_is_frame (HvContextKind kind)
{
  return kind != HV_CONTEXT_LOOP && kind != HV_CONTEXT_LINE;
}

typedef enum {
  HV_GROUP_APPLICATION,
  HV_GROUP_MPI, /* and the other ways for processes to talk, such as SHMEM */
  HV_GROUP_OPENMP,
  HV_GROUP_THREADS,
  HV_GROUP_GPU_API,
  HV_GROUP_GPU_KERNEL,
  HV_GROUP_IO,
  HV_GROUP_MEMORY,
  HV_GROUP_SYSTEM,      /* the C library, the kernel */
  HV_GROUP_MEASUREMENT, /* the tool's own work, and placeholders */
  HV_N_GROUPS,
} HvGroup;

typedef struct {
  HvStringId name;
  HvStringId link_name; /* mangled */
  HvStringId file;
  HvStringId module;
  guint32 line; /* the first; 0 is unknown */
  guint32 end_line;
  HvStringId paradigm; /* in Cube's spelling: "mpi", "openmp", "compiler"... */
  HvStringId role;     /* in Cube's spelling: "barrier", "point2point", "implicit barrier"... */
  HvGroup group;
} HvFunction;

/* The calling-context tree, numbered in preorder: the subtree of c is the range c to end[c] - 1, its first
 * child is c + 1, and the next sibling of a child k is end[k]. The root has no cost of its own, and its
 * children are frames. */
typedef struct {
  guint32 n;
  HvContextId *parent; /* HV_NONE for the root */
  HvContextId *end;
  guint32 *depth;
  guint8 *kind;           /* HvContextKind */
  HvFunctionId *function; /* a frame's own; for a loop or line, that of the frame around it */
  HvStringId *file;       /* where it stands in its parent's code: for a frame, the call site */
  guint32 *line;
  HvStringId *label; /* what tells siblings of one function apart, such as the parameters "n=3" */
} HvTree;

/* The context itself if it is a frame, or else the frame around it. */
static inline HvContextId
hv_tree_find_frame (const HvTree *self, HvContextId context)
{
  while (!hv_context_kind_is_frame (self->kind[context]))
    context = self->parent[context];
  return context;
}

typedef enum {
  HV_AGGREGATE_SUM,
  HV_AGGREGATE_MIN, /* in MIN and MAX metrics, 0 means that there is no value */
  HV_AGGREGATE_MAX,
  HV_AGGREGATE_FORMULA, /* a formula whose results do not add up, such as a ratio */
} HvAggregation;

/* Joins two values of a stored metric, over contexts or over locations. */
static inline double
hv_aggregate (HvAggregation how, double a, double b)
{
  if (how == HV_AGGREGATE_SUM || a == 0 || b == 0)
    return a + b;
  return how == HV_AGGREGATE_MIN ? MIN (a, b) : MAX (a, b);
}

typedef enum {
  HV_ORIGIN_INPUT,    /* the input holds or defines it */
  HV_ORIGIN_ANALYSIS, /* hpcview added it at import */
  HV_ORIGIN_GIVEN,    /* the inclusive costs of the metric before it; see db/given.h */
  HV_ORIGIN_USER,     /* hv_db_derive() */
  HV_ORIGIN_TRACE,    /* the analysis of the trace, which is a later step; see db/waits/analysed.h */
} HvOrigin;

typedef struct {
  const char *name;  /* unique; the name in SQL and on the command line */
  const char *title; /* for display; NULL when adding means the name */
  const char *unit;  /* as the input spells it; see hv_unit_parse() */
  const char *description;
  const char *formula;       /* NULL for a stored metric; see db/formula.h */
  HvMetricId parent;         /* HV_NONE, or a metric of a lower id whose values contain this one's */
  HvAggregation aggregation; /* for a formula it is worked out: SUM when that is linear in summed metrics */
  HvOrigin origin;
  gboolean hidden; /* a helper that displays leave out */

  /* Known once the values are: */
  double total;         /* the root's inclusive value */
  gboolean empty;       /* no value anywhere */
  gboolean by_location; /* FALSE when only the sums over all locations are known */
  gboolean pending;     /* it is empty only because the trace is not analysed yet */
} HvMetric;

typedef enum {
  HV_INCLUSIVE, /* the whole subtree */
  HV_EXCLUSIVE, /* of a frame: with its loops and lines; of a loop: its own lines; of a line: itself */
} HvFlavour;

/* What to show of a metric. */
typedef struct {
  HvMetricId metric;
  HvFlavour flavour;
  gboolean own; /* less its children in the metric tree, as an expanded metric shows */
} HvMeasure;

typedef enum {
  HV_NODE_MACHINE,
  HV_NODE_GROUP, /* a rack, a board, a socket, a device... */
  HV_NODE_HOST,
  HV_NODE_PROCESS,
} HvNodeKind;

typedef struct {
  HvNodeId parent; /* HV_NONE, or a lower id */
  HvNodeKind kind;
  const char *name;
} HvNode;

typedef enum {
  HV_LOCATION_THREAD,
  HV_LOCATION_GPU,
  HV_LOCATION_SENSOR, /* records counters only */
} HvLocationKind;

typedef struct {
  HvNodeId parent; /* its process; for a sensor, any node */
  HvLocationKind kind;
  const char *name;
  gint32 rank;
  gint32 thread;     /* -1 when it has no number, as a GPU stream may not */
  gboolean has_data; /* the others are in no profile, statistic or `locations` row */
} HvLocation;

typedef struct {
  const char *name;
  guint32 size;
  gboolean periodic;
} HvDimension;

/* A Cartesian grid of locations. */
typedef struct {
  const char *name;
  guint32 n_dimensions;
  const HvDimension *dimensions;
  guint32 n_points;
  const HvLocationId *locations; /* n_points */
  const guint32 *coordinates;    /* n_points x n_dimensions, each below its dimension's size */
} HvTopology;

typedef enum {
  HV_SEVERITY_INFO,
  HV_SEVERITY_WARNING, /* figures may be affected */
} HvSeverity;

/* Something that the import repaired, skipped or doubted. */
typedef struct {
  HvSeverity severity;
  const char *name; /* like "unbalanced_leave" */
  guint64 count;
  const char *message;
} HvNote;

/* The names that SQL and the command line use. */
const char *hv_context_kind_name (HvContextKind kind);
const char *hv_group_name (HvGroup group);
const char *hv_aggregation_name (HvAggregation aggregation);
const char *hv_origin_name (HvOrigin origin);
const char *hv_node_kind_name (HvNodeKind kind);
const char *hv_location_kind_name (HvLocationKind kind);
const char *hv_severity_name (HvSeverity severity);

/* The group of a function, from whichever of these the format knows; any may be NULL. */
HvGroup hv_group_guess (const char *name, const char *module, const char *paradigm, const char *role);
