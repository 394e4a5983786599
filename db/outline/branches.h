/* The rows of the bottom-up and flat views. Each is a set of contexts, and its children divide that set.
 *
 * All rows share one array of members. A row is a span of it, and making its children only rearranges that
 * span, so the members take no more room however many rows there are. Private to db/outline/. */
#pragma once

#include "db/outline/bundles.h"
#include "db/outline/outline.h"

/* What tells a row from its siblings. Fields that do not apply are 0. */
typedef struct {
  HvRowKind kind; /* HV_ROW_FUNCTION for any frame */
  HvFunctionId function;
  HvStringId file; /* the module's or file's name, the place of a loop or line, or a caller's call site */
  guint32 line;
} HvKey;

static inline gboolean
hv_key_equal (const HvKey *a, const HvKey *b)
{
  return a->function == b->function && a->line == b->line && a->file == b->file && a->kind == b->kind;
}

typedef struct {
  HvContextId context;
  HvContextId cursor; /* bottom-up: the caller that its deepest row so far, or its trunk, has reached */
  /* The first level at which it lies inside no other member of its row. Deeper rows are subsets, so it stays
   * outermost in them. */
  guint32 outermost_from;
} HvMember;

/* The contexts of one row. At level 0 it is the whole run; in the top-down view, the one context `first`. */
typedef struct {
  guint32 first;
  guint32 n;
  guint32 level;
  guint32 trunk; /* 0 for most rows; see trunks.h */
} HvRowSpan;

typedef struct {
  HvKey key;
  HvRowSpan span;
  HvRowId parent;
  HvRowId first_child; /* HV_NONE until they are made; their ids are consecutive, in the order of the run */
  guint32 n_children;
  HvContextId sample; /* a context of the kind and name that the row shows */
  gboolean has_children;
} HvBranch;

typedef struct _HvBranches HvBranches;

/* Starts with row 0. `profile` must outlive it. */
HvBranches *hv_branches_new (HvProfile *profile, HvTreeView view);
void hv_branches_free (HvBranches *self);

guint32 hv_branches_get_n (const HvBranches *self);
/* Valid until more rows are made. */
const HvBranch *hv_branches_get (const HvBranches *self, HvRowId row);
const HvMember *hv_branches_get_members (const HvBranches *self);
/* For a row on a trunk: the fast way to the costs of its `span.n` members. */
const HvBundles *hv_branches_get_bundles (const HvBranches *self, HvRowSpan span);
/* How many members have been divided so far. */
guint64 hv_branches_get_work (const HvBranches *self);

void hv_branches_make_children (HvBranches *self, HvRowId row);
/* Frees the rows from `n` on, for a walk that never returns to their parents. Their spans stay valid. */
void hv_branches_truncate (HvBranches *self, guint32 n);

/* The HvKeys from below row 0 down to `row`. */
GArray *hv_branches_dup_path (const HvBranches *self, HvRowId row);
/* The deepest row along `path`. */
HvRowId hv_branches_follow (HvBranches *self, const GArray *path);

/* A function's key at one of the flat view's levels: 1 is its module, 2 its file and 3 itself. */
#define HV_FLAT_FUNCTION_LEVEL 3

/* As HvInstances.are_calls. */
static inline gboolean
hv_row_span_has_calls (HvRowSpan span, HvTreeView view)
{
  return view == HV_VIEW_FLAT ? span.level == HV_FLAT_FUNCTION_LEVEL
                              : view == HV_VIEW_BOTTOM_UP && span.level > 0;
}

static inline HvKey
hv_key_for_function (const HvFunction *functions, HvFunctionId function, guint level)
{
  if (level == 1)
    return (HvKey){.kind = HV_ROW_MODULE, .file = functions[function].module};
  if (level == 2)
    return (HvKey){.kind = HV_ROW_FILE, .file = functions[function].file};
  return (HvKey){.kind = HV_ROW_FUNCTION, .function = function};
}

static inline HvKey
hv_key_for_code (const HvTree *tree, HvContextId loop_or_line)
{
  return (HvKey){tree->kind[loop_or_line], 0, tree->file[loop_or_line], tree->line[loop_or_line]};
}

static inline HvKey
hv_key_for_caller (const HvTree *tree, HvContextId caller, HvContextId callee)
{
  return (HvKey){HV_ROW_FUNCTION, tree->function[caller], tree->file[callee], tree->line[callee]};
}
