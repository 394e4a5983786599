/* The table of all displays. A new one is a folder in views/ and a line in panes.c. */
#pragma once

#include "views/common/run.h"

#include <gtk/gtk.h>

typedef enum {
  HV_PLACE_PAGE,  /* fills the window; chosen in the header bar */
  HV_PLACE_TAB,   /* in the middle of the Profile page, one at a time */
  HV_PLACE_ABOVE, /* the three panes round the tabs, which fold away */
  HV_PLACE_RIGHT,
  HV_PLACE_LEFT,
  HV_PLACE_TOOL,           /* a button at the end of the selection bar, on every page */
  HV_PLACE_TIMELINE_PANEL, /* right of the timeline, over its context pane, one at a time */
  HV_PLACE_TIMELINE_ABOVE, /* a pane over the timeline, which folds away */
} HvPlace;

/* Which databases have a page or a tab. */
typedef enum {
  HV_FOR_ALL,
  HV_FOR_RUNS,
  HV_FOR_COMPARISONS,
} HvAudience;

typedef struct {
  const char *name; /* for hv_run_show_view() and saved state */
  const char *title;
  const char *icon; /* of a page, or of a pane's button; from data/icons/ or the theme */
  HvPlace place;
  /* Called when the display is first shown, or for a tab some time before. The widget takes its own reference
   * to the run. */
  GtkWidget *(*create) (HvRun *run);
  /* May be NULL. A pane starts folded when this says that the run has nothing for it. */
  gboolean (*has_data) (HvRun *run);
  HvAudience audience;
} HvPane;

gboolean hv_pane_is_for (const HvPane *self, HvRun *run);

/* In the order of display; ends with an entry whose name is NULL. */
extern const HvPane hv_panes[];
