/* The source lines of a profile that have a cost of their own, over all their contexts. */
#pragma once

#include "db/profile/profile.h"

typedef struct _HvLines HvLines;

typedef struct {
  HvStringId file;
  guint32 line;
} HvLine;

HvLines *hv_lines_new (HvProfile *profile);
void hv_lines_free (HvLines *self);

/* By file id, then line. */
const HvLine *hv_lines_get_places (HvLines *self, guint32 *n);
/* One value for each place. */
gboolean hv_lines_read (HvLines *self, HvMeasure measure, double *out, GCancellable *cancellable,
                        GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvLines, hv_lines_free)
