/* Finds single calls in a timeline. Any thread may ask.
 *
 * A call of a frame is an unbroken stretch in which the frame is on the location's stack. In an instrumented
 * trace that is from its enter to its leave; in a sampled one, a run of samples. Whatever holds nothing of
 * interest is passed over by its summary. */
#pragma once

#include "db/trace/stream.h"
#include "db/trace/trace.h"

typedef struct {
  HvLocationId location;
  HvContextId frame; /* HV_NONE when there is no such call */
  gint64 begin, end;
} HvCall;

/* The call of `frame` that holds `time`; failing that the nearest, if it is within `slack`. */
gboolean hv_trace_find_call (HvDb *db, HvLocationId location, HvContextId frame, gint64 time, gint64 slack,
                             HvCall *call, GError **error);

/* Where the location is at `time`, once `tie` of the changes of that nanosecond have happened. */
gboolean hv_trace_find_context (HvDb *db, HvLocationId location, gint64 time, guint tie, HvContextId *context,
                                GError **error);

typedef struct {
  HvStringId name;
  HvAttributeType type;
  guint64 value;
} HvAttribute;

/* The call's first `limit` HvAttribute. */
GArray *hv_trace_list_attributes (HvDb *db, const HvCall *call, guint limit, GError **error);

/* In the rest, `found` gives for each context the innermost wanted frame on its stack, or HV_ROOT. */

/* Sets `frames` for each pixel that a wanted call touches, however short, and leaves the others alone. */
gboolean hv_trace_sample_found (HvDb *db, HvLocationId location, const HvContextId *found,
                                const HvPixels *pixels, HvContextId *frames, GCancellable *cancellable,
                                GError **error);

/* The wanted call that begins next after `time` on `location`, or last before. Calls that begin together are
 * in the order of their locations, and HV_NONE comes after all of those. */
gboolean hv_trace_find_next_call (HvDb *db, const HvLocationSet *locations, const HvContextId *found,
                                  gint64 time, HvLocationId location, gboolean backwards, HvCall *call,
                                  GCancellable *cancellable, GError **error);
/* Of equally long ones, the first of the first location. This reads every chunk that has a wanted call. */
gboolean hv_trace_find_longest_call (HvDb *db, const HvLocationSet *locations, const HvContextId *found,
                                     HvCall *call, GCancellable *cancellable, GError **error);
