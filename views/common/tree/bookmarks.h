/* A user's place in an outline, carried over to the outline of another profile of the same run, so that a new
 * filter, metric or choice of ranks does not fold up the tree. */
#pragma once

#include "remote/wire-outline.h"

typedef struct _HvBookmarks HvBookmarks;

/* `zooms` are the ids of the rows zoomed into. `cursor` may be HV_NONE. */
HvBookmarks *hv_bookmarks_new (HvOutline *outline, const GArray *zooms, HvRowId cursor);
void hv_bookmarks_free (HvBookmarks *self);

/* Unfolds and zooms a new outline, and says what the zooms and the cursor have become. */
gboolean hv_bookmarks_restore (const HvBookmarks *self, HvOutline *outline, HvMeasure measure, GArray *zooms,
                               HvRowId *cursor, GCancellable *cancellable, GError **error);

/* It may be NULL. */
void hv_wire_bookmarks (HvWire *wire, HvBookmarks **bookmarks);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvBookmarks, hv_bookmarks_free)
