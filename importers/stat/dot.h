/* The Graphviz file of STAT: a tree of stack frames, with one node or edge on each line. */
#pragma once

#include "base/job.h"

/* Ranks `first` to `last`. */
typedef struct {
  guint32 first;
  guint32 last;
} HvRankRange;

typedef struct {
  char *function; /* NULL for a node that only edges name */
  char *file;     /* these may be NULL */
  char *module;
  guint32 line;

  /* Of the edge that leads to it: */
  guint32 parent; /* an index; G_MAXUINT32 when there is none */
  guint64 n_tasks;
  GArray *ranks;     /* HvRankRange, ascending */
  gboolean is_whole; /* otherwise `ranks` has only some of the tasks */
} HvStatNode;

/* An array of HvStatNode, which frees them. */
GArray *hv_stat_read_dot (const char *path, HvJob *job, GError **error);
