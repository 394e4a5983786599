#include "importers/chrome/event.h"

#include "importers/common/scan.h"

#include <math.h>
#include <string.h>

#define MAX_ARGUMENTS 255
/* So that a time and a duration can be added, and two times subtracted. */
#define MAX_MICROSECONDS (G_MAXINT64 / 3000)

static const char *const field_names[HV_N_FIELDS] = {
    "ph", "ts", "pid", "tid", "name", "cat", "dur", "id", "scope", "bind_id", "flow_in", "flow_out",
};

void
hv_chrome_event_init (HvChromeEvent *self)
{
  *self = (HvChromeEvent){.texts = g_string_new_len ("", 1),
                          .arguments = g_array_new (FALSE, FALSE, sizeof (HvEventArgument))};
}

void
hv_chrome_event_clear (HvChromeEvent *self)
{
  g_string_free (self->texts, TRUE);
  g_array_unref (self->arguments);
}

static gsize
keep (HvChromeEvent *self, const char *text)
{
  gsize offset = self->texts->len;

  g_string_append_len (self->texts, text, (gssize) strlen (text) + 1);
  return offset;
}

static gsize
keep_value (HvChromeEvent *self, HvJson *json, HvJsonToken token)
{
  if (token != HV_JSON_OBJECT && token != HV_JSON_ARRAY)
    return keep (self, hv_json_get_text (json));

  g_autoptr (GString) copy = g_string_new (NULL);
  hv_json_skip (json, token, copy);
  return keep (self, copy->str);
}

static void
read_arguments (HvChromeEvent *self, HvJson *json)
{
  HvJsonToken token = hv_json_next (json);

  if (token != HV_JSON_OBJECT) {
    hv_json_skip (json, token, NULL);
    return;
  }
  while (hv_json_next (json) == HV_JSON_KEY) {
    HvEventArgument argument = {.name = keep (self, hv_json_get_text (json))};

    token = hv_json_next (json);
    argument.is_number = token == HV_JSON_NUMBER;
    argument.value = keep_value (self, json, token);
    if (self->arguments->len < MAX_ARGUMENTS)
      g_array_append_val (self->arguments, argument);
    else
      g_string_truncate (self->texts, argument.name);
  }
}

/* {"local": ID} or {"global": ID} */
static void
read_scoped_id (HvChromeEvent *self, HvJson *json)
{
  self->fields[HV_FIELD_ID] = keep_value (self, json, hv_json_next (json));
  self->has_local_id = g_str_has_prefix (hv_chrome_event_get (self, HV_FIELD_ID), "{\"local\"");
}

static void
read_member (HvChromeEvent *self, HvJson *json)
{
  const char *key = hv_json_get_text (json);

  for (HvEventField field = 0; field < HV_N_FIELDS; field++)
    if (key[0] == field_names[field][0] && g_str_equal (key, field_names[field])) {
      self->fields[field] = keep_value (self, json, hv_json_next (json));
      return;
    }
  if (g_str_equal (key, "args"))
    read_arguments (self, json);
  else if (g_str_equal (key, "id2"))
    read_scoped_id (self, json);
  else
    hv_json_skip (json, hv_json_next (json), NULL);
}

gboolean
hv_chrome_event_read (HvChromeEvent *self, HvJson *json)
{
  HvJsonToken token;

  *self = (HvChromeEvent){.texts = g_string_truncate (self->texts, 1),
                          .arguments = g_array_set_size (self->arguments, 0)};
  while ((token = hv_json_next (json)) == HV_JSON_KEY)
    read_member (self, json);
  return token == HV_JSON_CLOSE;
}

const char *
hv_chrome_event_find_argument (const HvChromeEvent *self, const char *name)
{
  for (guint i = 0; i < self->arguments->len; i++) {
    const HvEventArgument *argument = &g_array_index (self->arguments, HvEventArgument, i);

    if (g_str_equal (self->texts->str + argument->name, name))
      return self->texts->str + argument->value;
  }
  return NULL;
}

gboolean
hv_chrome_event_get_time (const HvChromeEvent *self, HvEventField field, gint64 *ns)
{
  const char *text = hv_chrome_event_get (self, field);
  const char *at = text;
  guint64 whole = 0;
  double rest = 0;

  if (!hv_scan_uint (&at, &whole) || strpbrk (at, "eE") != NULL) {
    whole = 0;
    at = text;
  }
  if ((at == text || *at != '\0') && (!hv_scan_double (&at, &rest) || *at != '\0'))
    return FALSE;
  if (!(fabs ((double) whole + rest) < (double) MAX_MICROSECONDS))
    return FALSE;
  *ns = ((gint64) whole + (gint64) rest) * 1000 + llround ((rest - trunc (rest)) * 1000);
  return TRUE;
}
