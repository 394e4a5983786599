/* One trace event, as the file has it. */
#pragma once

#include "importers/chrome/json.h"

typedef enum {
  HV_FIELD_PHASE,
  HV_FIELD_TIME,
  HV_FIELD_PROCESS,
  HV_FIELD_THREAD,
  HV_FIELD_NAME,
  HV_FIELD_CATEGORY,
  HV_FIELD_DURATION,
  HV_FIELD_ID,
  HV_FIELD_SCOPE,
  HV_FIELD_BIND_ID,
  HV_FIELD_FLOW_IN,
  HV_FIELD_FLOW_OUT,
  HV_N_FIELDS,
} HvEventField;

/* Its texts are offsets into the event's. */
typedef struct {
  gsize name;
  gsize value;
  gboolean is_number;
} HvEventArgument;

typedef struct {
  GString *texts; /* each ended by a NUL; the first is empty */
  gsize fields[HV_N_FIELDS];
  gboolean has_local_id; /* which means something within its process only */
  GArray *arguments;
} HvChromeEvent;

void hv_chrome_event_init (HvChromeEvent *self);
void hv_chrome_event_clear (HvChromeEvent *self);

/* Reads the members of the object that has just begun. FALSE when the tokens end before it does. */
gboolean hv_chrome_event_read (HvChromeEvent *self, HvJson *json);

/* Empty when it is absent. */
static inline const char *
hv_chrome_event_get (const HvChromeEvent *self, HvEventField field)
{
  return self->texts->str + self->fields[field];
}

/* The value of an argument, or NULL. */
const char *hv_chrome_event_find_argument (const HvChromeEvent *self, const char *name);
/* The file's microseconds as nanoseconds, exactly even when they count from 1970. */
gboolean hv_chrome_event_get_time (const HvChromeEvent *self, HvEventField field, gint64 *ns);
