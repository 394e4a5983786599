/* What the files of an outline share. In every view a row's id is greater than its parent's. */
#pragma once

#include "db/outline/branches.h"

/* The bottom-up tree can be as large as the square of the run's. One call unfolds no more of it than takes
 * this many steps; the next call goes on from there. */
#define HV_BOTTOM_UP_BUDGET 2000000

/* A stretch of the outline's `children`. */
typedef struct {
  guint32 first;
  guint32 n;
  guint32 order; /* the outline's `order` when they were last arranged; 0 until they are listed */
} HvSiblings;

typedef struct {
  HvSiblings children;
  guint8 expanded;
  guint8 hot;
} HvRowState;

typedef struct {
  HvRowId row;
  guint32 depth;
} HvOutlineLine;

typedef struct {
  HvRowId top;
  guint flattening;
  HvSiblings flattened; /* the top row's children as displayed, when `flattening` is not 0 */
} HvZoom;

typedef enum {
  HV_SORT_RUN,
  HV_SORT_NAME,
  HV_SORT_COLUMN,
} HvSortBy;

typedef struct {
  HvSortBy by;
  HvColumn column;
  gboolean descending;
} HvSort;

struct _HvOutline {
  HvProfile *profile;
  HvDb *db;
  const HvTree *tree;
  HvTreeView view;
  HvBranches *branches; /* NULL in the top-down view */

  HvRowState *states;
  guint32 n_states;
  GArray *children; /* of HvRowId */
  GArray *lines;    /* of HvOutlineLine: the rows in sight; empty until they are first needed */
  GArray *hot_path; /* of HvRowId */
  HvZoom zoom;
  GArray *outer_zooms;

  HvSort sort;
  guint32 order;       /* changes with `sort` */
  guint32 *name_ranks; /* by string; made for the first sort by name */
  GHashTable *kept;    /* figures that were slow to work out */
};

static inline GArray *
hv_row_ids_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (HvRowId));
}

static inline HvRowId *
hv_outline_get_ids (HvOutline *self, HvSiblings siblings)
{
  return &g_array_index (self->children, HvRowId, siblings.first);
}

/* rows.c: the view's tree, whatever is unfolded. */

guint32 hv_outline_count_made (HvOutline *self);
/* Valid until more rows are made. */
HvRowState *hv_outline_get_state (HvOutline *self, HvRowId row);
HvRowSpan hv_outline_get_span (HvOutline *self, HvRowId row);
HvRowId hv_outline_get_parent (HvOutline *self, HvRowId row);
gboolean hv_outline_has_children (HvOutline *self, HvRowId row);
/* These two follow the zoom and the flattening. The children are made if need be, but not arranged; the
 * pointer is valid until more rows are made. */
HvRowId hv_outline_get_shown_parent (HvOutline *self, HvRowId row);
HvSiblings *hv_outline_list_children (HvOutline *self, HvRowId row);
/* Whether it is the top row or below it, and not left out by flattening. */
gboolean hv_outline_can_show (HvOutline *self, HvRowId row);
/* The count of steps at which a call that starts now has used up HV_BOTTOM_UP_BUDGET. */
guint64 hv_outline_start_budget (HvOutline *self);
gboolean hv_outline_is_within_budget (HvOutline *self, guint64 budget);

/* These fill in the kind, name and places. A name that the database does not hold goes into `names`. */
void hv_row_describe_function (HvRow *out, HvDb *db, HvFunctionId function);
void hv_row_describe_context (HvRow *out, HvDb *db, const HvTree *tree, HvContextId context,
                              GStringChunk *names);
void hv_outline_describe (HvOutline *self, HvRowId row, HvRow *out, GStringChunk *names);

/* outline.c */

/* Unfolds `rows`, which are `row` or below it, and all above `row`. Changes nothing when it fails. */
gboolean hv_outline_unfold (HvOutline *self, HvRowId row, const GArray *rows, GCancellable *cancellable,
                            GError **error);
GArray *hv_outline_get_lines (HvOutline *self);

/* order.c */

/* The values by which rows rank. A change ranks by its size, whichever way it goes. */
gboolean hv_outline_read_weights (HvOutline *self, const HvColumn *column, const HvRowId *rows, guint32 n,
                                  double *out, GCancellable *cancellable, GError **error);
/* Lists the children of each of `parents` and puts them in the order of display. */
gboolean hv_outline_arrange (HvOutline *self, const HvRowId *parents, guint32 n, GCancellable *cancellable,
                             GError **error);

/* values.c */

gboolean hv_outline_read_spans (HvOutline *self, const HvColumn *column, const HvRowSpan *spans, guint32 n,
                                double *out, GCancellable *cancellable, GError **error);
gboolean hv_outline_read_rows (HvOutline *self, const HvColumn *column, const HvRowId *rows, guint32 n,
                               double *out, GCancellable *cancellable, GError **error);

/* target.c */

/* The row of `outline` that fits best, in sight or not; HV_NONE when there is none. */
gboolean hv_target_find_row (const HvTarget *self, HvOutline *outline, HvMeasure measure, HvRowId *row,
                             GCancellable *cancellable, GError **error);
