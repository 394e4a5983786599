/* The lines that draw a tree to the left of its rows. */
#pragma once

#include <glib.h>

typedef struct _HvGuides HvGuides;

/* `depths` are those of all rows in the order of display; rows of depth 0 get no line. Every `max_levels`
 * levels the drawing starts again at the left, after the number of levels left out. */
HvGuides *hv_guides_new (const guint32 *depths, guint n_rows, guint max_levels);
void hv_guides_free (HvGuides *self);
/* Appends those of the next row. */
void hv_guides_append_next (HvGuides *self, GString *out);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvGuides, hv_guides_free)
