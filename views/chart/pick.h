/* A call, an event or a moment that the user points at in a trace. */
#pragma once

#include "db/trace/events.h"

typedef enum {
  HV_PICK_NOTHING,
  HV_PICK_CALL,
  HV_PICK_EVENT,
  HV_PICK_BURST,
} HvPickKind;

/* What a click hits. It comes filled with the time and slack of the click, and no location. */
typedef struct {
  HvPickKind kind;
  HvLocationId location; /* which becomes the selected one, whatever the kind; or HV_NONE */
  gint64 time;
  /* HV_PICK_CALL means the call of this frame of the database's tree that is nearest to `time`, and no
   * further from it than `slack`. */
  HvContextId context;
  gint64 slack;
  HvEvent event; /* of a burst, only the kind */
  HvBurst burst;
} HvPick;
