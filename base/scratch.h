/* A private folder that goes, with all that is in it, when it is freed. */
#pragma once

#include <glib.h>

typedef struct _HvScratch HvScratch;

/* Makes a hidden folder in `parent`, and removes those that killed processes left there. */
HvScratch *hv_scratch_new (const char *parent, GError **error);
void hv_scratch_free (HvScratch *self);

/* Absolute, and without links. */
const char *hv_scratch_get_path (const HvScratch *self);
/* Leaves the folder where it is for good, under the name that this returns. */
const char *hv_scratch_keep (HvScratch *self);
/* Whether an absolute path is a scratch folder or lies in one, and so will be gone. */
gboolean hv_scratch_holds (const char *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvScratch, hv_scratch_free)
