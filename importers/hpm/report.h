/* The text that IBM's libhpm writes for one task. */
#pragma once

#include "base/job.h"

/* A line like "PM_CYC (Cycles) : 1234" or "Utilization rate : 98.7 %". */
typedef struct {
  char *name;
  char *description;
  char *unit;
  gboolean adds_up; /* a counter or a time, and no rate */
  double inclusive;
  double exclusive; /* NaN when it is not given */
} HvHpmFigure;

typedef struct {
  char *label;
  char *file;
  guint64 lines[2];
  gint64 process; /* these two are -1 when they are not given */
  gint64 thread;
  GArray *figures; /* the wall clock time is "time", and the count "visits" */
} HvHpmSection;

/* An array of HvHpmSection, which frees them. */
GArray *hv_hpm_read_report (const char *path, HvJob *job, GError **error);
