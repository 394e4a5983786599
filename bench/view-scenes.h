/* What each view asks when the user looks at it, without a window: for measuring a remote run, and for
 * testing that it shows what a local one does. */
#pragma once

#include "db/profile/profile.h"

typedef struct _HvStage HvStage;

typedef struct {
  const char *name; /* NULL ends the table */
  gboolean needs_trace;
  gboolean (*play) (HvStage *stage, gconstpointer data, GError **error);
  gconstpointer data;
} HvViewScene;

extern const HvViewScene hv_view_scenes[];

/* `search` is a part of some functions' names. */
HvStage *hv_stage_new (HvProfile *profile, int width, int height, const char *search);
void hv_stage_free (HvStage *self);
/* A checksum of all that the view draws, and says in tooltips. */
char *hv_stage_play (HvStage *self, const HvViewScene *scene, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvStage, hv_stage_free)
