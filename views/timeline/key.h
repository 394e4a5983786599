/* The signs for events, and the key to them and to the colours of the groups. */
#pragma once

#include "views/timeline/pixels.h"
#include "views/timeline/strip.h"

HvColor hv_sign_get_color (const HvEvent *event, HvArrowColors by);
/* `line` goes from its beginning to its end; `size` is about that of an arrow's head. Only arrows
 * heed `alpha`. */
void hv_sign_draw (HvCanvas *canvas, const HvEvent *event, HvArrowColors by, HvSegment line, double size,
                   double alpha);

#define HV_SWATCH_WIDTH 22

typedef struct {
  const char *title; /* borrowed from the colouring, or static */
  guint32 group;     /* HV_NONE for a sign */
  HvColor color;     /* of a group */
  HvEvent example;   /* of a sign */
  HvArrowColors arrow_colors;
  gboolean is_burst;
  gboolean is_overlay; /* it has a colour and no example */
} HvKeyEntry;

/* An array of HvKeyEntry for the groups that the run's call tree has. */
GArray *hv_key_list_groups (HvDb *db, HvColoring *coloring);
/* Those for the events that the trace has and the master timeline shows. */
void hv_key_add_signs (GArray *entries, const HvTraceInfo *trace, const HvMasterOptions *options);
void hv_key_draw_swatch (HvCanvas *canvas, const HvKeyEntry *entry, double x, double middle);
