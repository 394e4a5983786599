/* Waits and the critical path, laid over the master timeline's calls. */
#pragma once

#include "db/waits/patterns.h"
#include "views/timeline/master-private.h"

/* A bit for each pattern that the metric of that name counts; 0 for other metrics. */
guint32 hv_overlay_find_waits (const char *metric);

gboolean hv_overlay_read (HvMaster *self, GCancellable *cancellable, GError **error);
void hv_overlay_wire (HvMaster *self, HvWire *wire, guint thinning);
/* The canvas is clipped to the plot. */
void hv_overlay_draw (const HvMaster *self, HvCanvas *canvas);
/* Lines for a tooltip. */
void hv_overlay_describe (const HvBand *band, guint column, GString *text);
/* Adds to an array of HvKeyEntry the colours that the run can show. */
void hv_overlay_add_key (GArray *entries, HvDb *db, const HvMasterOptions *options);
