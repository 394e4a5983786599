/* Streams a JSON file token by token, in memory that depends only on the longest string. It forgives what
 * tracers commonly write: a comma too many or too few between values, NaN, and a decimal comma in an object.
 */
#pragma once

#include "base/job.h"

typedef enum {
  HV_JSON_END, /* of the file, or a failure */
  HV_JSON_CLOSE,
  HV_JSON_OBJECT,
  HV_JSON_ARRAY,
  HV_JSON_KEY,
  HV_JSON_STRING,
  HV_JSON_NUMBER,
  HV_JSON_WORD, /* true, false or null */
} HvJsonToken;

typedef struct _HvJson HvJson;

/* As hv_text_open(). */
HvJson *hv_json_open (const char *path, HvJob *job, GError **error);
void hv_json_close (HvJson *self);
/* Takes the file to end after about so many bytes. */
void hv_json_limit (HvJson *self, guint64 size);

HvJsonToken hv_json_next (HvJson *self);
/* Of the last key, string, number or word. It lives until the next token. */
const char *hv_json_get_text (const HvJson *self);
/* Passes over the rest of the value that began with `first`. With `copy`, the start of the value is appended
 * to that, as compact text. */
void hv_json_skip (HvJson *self, HvJsonToken first, GString *copy);

/* How many arrays and objects are open. */
guint hv_json_get_depth (const HvJson *self);
/* FALSE when the tokens ended for a failure; the message has the line. */
gboolean hv_json_finish (HvJson *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvJson, hv_json_close)
