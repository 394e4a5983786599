/* Events as hpcrun takes them: "NAME", "NAME@PERIOD" or "NAME@fFREQUENCY". */
#pragma once

#include "base/job.h"

#define HV_DEFAULT_EVENT "CPUTIME"

/* The argument of perf's -e. The error is HV_ERROR_INVALID. */
char *hv_event_translate (const char *event, GError **error);
/* FALSE when perf would silently measure something else in the place of a translated event. */
gboolean hv_event_check_available (const char *translated, HvJob *job, GError **error);

/* For people: the events of this machine. */
char *hv_events_describe (HvJob *job, GError **error);
/* Whether their samples would add up in one metric, whatever their spellings and periods. */
gboolean hv_events_are_same (const char *a, const char *b);
