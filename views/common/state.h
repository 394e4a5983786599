/* What is remembered from one day to the next, as keys in groups. Each view has the group of its own name.
 * A value that is missing or damaged reads as the fallback; one that names something, such as a metric, may
 * name what is no longer there. Whoever keeps it in a file watches the signal "changed". */
#pragma once

#include <glib-object.h>

#define HV_TYPE_STATE (hv_state_get_type ())
G_DECLARE_FINAL_TYPE (HvState, hv_state, HV, STATE, GObject)

/* Empty when `text` is NULL, damaged or of another version. */
HvState *hv_state_new (const char *text, gsize length);
char *hv_state_to_text (HvState *self);

/* Brought into the range `min` to `max`. */
int hv_state_get_int (HvState *self, const char *group, const char *key, int fallback, int min, int max);
gboolean hv_state_get_boolean (HvState *self, const char *group, const char *key, gboolean fallback);
/* NULL when not set. */
char *hv_state_dup_string (HvState *self, const char *group, const char *key);
GStrv hv_state_dup_strings (HvState *self, const char *group, const char *key);
/* For records and file names; `type` is like "a(si)". NULL when not set. */
GVariant *hv_state_dup_variant (HvState *self, const char *group, const char *key, const char *type);

void hv_state_set_int (HvState *self, const char *group, const char *key, int value);
void hv_state_set_boolean (HvState *self, const char *group, const char *key, gboolean value);
/* In these three, NULL removes the key. Text is UTF-8. A floating variant is consumed. */
void hv_state_set_string (HvState *self, const char *group, const char *key, const char *value);
void hv_state_set_strings (HvState *self, const char *group, const char *key, const char *const *values);
void hv_state_set_variant (HvState *self, const char *group, const char *key, GVariant *value);
