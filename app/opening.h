/* A run that is being imported or read by a worker. It needs no window, so a run on the command line is
 * read while that is built. */
#pragma once

#include "views/common/run.h"

typedef struct _HvOpening HvOpening;

typedef struct {
  HvRun *run;
  GStrv others;     /* runs that were found beside it */
  char *state_name; /* of the file that keeps its state */
} HvOpened;

/* Gets one of the two, borrowed. */
typedef void (*HvOpenedFunc) (gpointer data, const HvOpened *opened, const GError *error);

HvOpening *hv_opening_new (const char *path);
/* Cancels, and does not wait. */
void hv_opening_free (HvOpening *self);
/* To be called before the main loop runs again. */
void hv_opening_listen (HvOpening *self, HvOpenedFunc func, gpointer data);

/* Absolute. */
const char *hv_opening_get_path (HvOpening *self);
/* For its progress. */
HvJob *hv_opening_get_job (HvOpening *self);
