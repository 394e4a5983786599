/* What the timeline's own widgets share beyond the HvTimeline: which events they show, and what is known of
 * the pick, whose call becomes the run's selected context. This belongs to the main thread.
 *
 *   "facts-changed"   those of a new pick have been read */
#pragma once

#include "views/common/timeline.h"
#include "views/timeline/facts.h"

#define HV_TYPE_DETAILS (hv_details_get_type ())
G_DECLARE_FINAL_TYPE (HvDetails, hv_details, HV, DETAILS, GObject)

/* The run owns it. */
HvDetails *hv_details_get (HvRun *run);

/* The lanes and their height do not count. The rest is part of the colouring. Selecting a metric of waits or
 * of the critical path turns its overlay on. */
HvMasterOptions hv_details_get_event_options (HvDetails *self);
void hv_details_set_event_options (HvDetails *self, const HvMasterOptions *options);

/* NULL when nothing is picked. Until they are read, they are those of the pick before. */
const HvFacts *hv_details_get_facts (HvDetails *self);

typedef void (*HvFactsFunc) (gpointer object, const HvFacts *facts);

/* Calls `func` as soon as the facts are those of the pick, unless a new pick, or another such call, comes
 * first. */
void hv_details_when_read (HvDetails *self, HvFactsFunc func, gpointer object);
