#include "views/common/state.h"

#define HEADER_GROUP "hpcview"
#define VERSION 1

struct _HvState {
  GObject parent;
  GKeyFile *keys;
};

G_DEFINE_FINAL_TYPE (HvState, hv_state, G_TYPE_OBJECT)

static guint changed_signal;

static void
hv_state_finalize (GObject *object)
{
  g_key_file_unref (HV_STATE (object)->keys);
  G_OBJECT_CLASS (hv_state_parent_class)->finalize (object);
}

static void
hv_state_class_init (HvStateClass *class)
{
  G_OBJECT_CLASS (class)->finalize = hv_state_finalize;
  changed_signal =
      g_signal_new ("changed", HV_TYPE_STATE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
hv_state_init (HvState *self)
{
  self->keys = g_key_file_new ();
}

HvState *
hv_state_new (const char *text, gsize length)
{
  HvState *self = g_object_new (HV_TYPE_STATE, NULL);

  if (text == NULL || !g_utf8_validate_len (text, length, NULL) ||
      !g_key_file_load_from_data (self->keys, text, length, G_KEY_FILE_NONE, NULL) ||
      g_key_file_get_integer (self->keys, HEADER_GROUP, "version", NULL) != VERSION) {
    g_key_file_unref (self->keys);
    self->keys = g_key_file_new ();
    g_key_file_set_integer (self->keys, HEADER_GROUP, "version", VERSION);
  }
  return self;
}

char *
hv_state_to_text (HvState *self)
{
  return g_key_file_to_data (self->keys, NULL, NULL);
}

/* Every value is in GVariant's text form, which has one way to escape and a parser that checks types. */
GVariant *
hv_state_dup_variant (HvState *self, const char *group, const char *key, const char *type)
{
  g_autofree char *text = g_key_file_get_value (self->keys, group, key, NULL);

  return text != NULL ? g_variant_parse (G_VARIANT_TYPE (type), text, NULL, NULL, NULL) : NULL;
}

void
hv_state_set_variant (HvState *self, const char *group, const char *key, GVariant *value)
{
  g_autoptr (GVariant) held = value != NULL ? g_variant_ref_sink (value) : NULL;
  g_autofree char *before = g_key_file_get_value (self->keys, group, key, NULL);
  g_autofree char *text = held != NULL ? g_variant_print (held, FALSE) : NULL;

  if (g_strcmp0 (before, text) == 0)
    return;
  if (text != NULL)
    g_key_file_set_value (self->keys, group, key, text);
  else
    g_key_file_remove_key (self->keys, group, key, NULL);
  g_signal_emit (self, changed_signal, 0);
}

int
hv_state_get_int (HvState *self, const char *group, const char *key, int fallback, int min, int max)
{
  g_autoptr (GVariant) value = hv_state_dup_variant (self, group, key, "i");

  return value != NULL ? CLAMP (g_variant_get_int32 (value), min, max) : fallback;
}

gboolean
hv_state_get_boolean (HvState *self, const char *group, const char *key, gboolean fallback)
{
  g_autoptr (GVariant) value = hv_state_dup_variant (self, group, key, "b");

  return value != NULL ? g_variant_get_boolean (value) : fallback;
}

char *
hv_state_dup_string (HvState *self, const char *group, const char *key)
{
  g_autoptr (GVariant) value = hv_state_dup_variant (self, group, key, "s");

  return value != NULL ? g_variant_dup_string (value, NULL) : NULL;
}

GStrv
hv_state_dup_strings (HvState *self, const char *group, const char *key)
{
  g_autoptr (GVariant) value = hv_state_dup_variant (self, group, key, "as");

  return value != NULL ? g_variant_dup_strv (value, NULL) : NULL;
}

void
hv_state_set_int (HvState *self, const char *group, const char *key, int value)
{
  hv_state_set_variant (self, group, key, g_variant_new_int32 (value));
}

void
hv_state_set_boolean (HvState *self, const char *group, const char *key, gboolean value)
{
  hv_state_set_variant (self, group, key, g_variant_new_boolean (value));
}

void
hv_state_set_string (HvState *self, const char *group, const char *key, const char *value)
{
  hv_state_set_variant (self, group, key, value != NULL ? g_variant_new_string (value) : NULL);
}

void
hv_state_set_strings (HvState *self, const char *group, const char *key, const char *const *values)
{
  hv_state_set_variant (self, group, key, values != NULL ? g_variant_new_strv (values, -1) : NULL);
}
