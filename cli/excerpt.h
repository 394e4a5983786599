/* The rows of an outline that are worth a reader's time. Only those are unfolded, so the work does not grow
 * with what is left out. */
#pragma once

#include "db/outline/outline.h"

typedef struct {
  GArray *positions; /* guint32, ascending */
  GArray *depths;    /* guint32 */
  gboolean has_left_out;
} HvExcerpt;

/* A row stays if its parent does and it has `share` of the total in any of the columns. With no columns,
 * every row stays. */
HvExcerpt *hv_excerpt_new_by_share (HvOutline *outline, guint max_depth, const HvColumn *columns,
                                    guint n_columns, double share, GCancellable *cancellable, GError **error);
HvExcerpt *hv_excerpt_new_hot_path (HvOutline *outline, guint max_depth, HvMeasure measure,
                                    GCancellable *cancellable, GError **error);
void hv_excerpt_free (HvExcerpt *self);

/* Like hv_outline_walk(), over the rows that stayed. */
gboolean hv_excerpt_walk (const HvExcerpt *self, HvOutline *outline, const HvColumn *columns, guint n_columns,
                          HvPageFunc func, gpointer data, GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvExcerpt, hv_excerpt_free)
