#include "importers/chrome/json.h"

#include "base/error.h"
#include "importers/common/text.h"

#include <string.h>

#define MAX_DEPTH 1024
/* Longer strings, such as screenshots, are cut. */
#define MAX_TEXT_SIZE (1 << 20)
#define MAX_COPY_SIZE 1000
#define NO_BYTE (-1)
#define REPLACEMENT_CHARACTER 0xfffd

struct _HvJson {
  HvText *file;
  const char *at, *end;
  guint64 n_left;
  guint64 line;
  GError *error;

  GString *text;
  guint depth;
  gboolean in_object[MAX_DEPTH + 1];
  gboolean needs_value; /* after a key */
};

HvJson *
hv_json_open (const char *path, HvJob *job, GError **error)
{
  HvText *file = hv_text_open (path, job, error);
  if (file == NULL)
    return NULL;

  HvJson *self = g_new (HvJson, 1);
  *self = (HvJson){file, .n_left = G_MAXUINT64, .line = 1, .text = g_string_new (NULL)};
  return self;
}

void
hv_json_close (HvJson *self)
{
  hv_text_close (self->file);
  g_string_free (self->text, TRUE);
  g_clear_error (&self->error);
  g_free (self);
}

void
hv_json_limit (HvJson *self, guint64 size)
{
  self->n_left = size;
}

static int
read_block (HvJson *self)
{
  gsize size = 0;
  const char *block = self->n_left > 0 ? hv_text_next_block (self->file, &size) : NULL;

  if (block == NULL)
    return NO_BYTE;
  self->n_left -= MIN (size, self->n_left);
  self->at = block;
  self->end = block + size;
  return (guchar) *block;
}

static inline int
peek (HvJson *self)
{
  return G_LIKELY (self->at < self->end) ? (guchar) *self->at : read_block (self);
}

static int
take (HvJson *self)
{
  int byte = peek (self);

  self->at += byte != NO_BYTE;
  return byte;
}

/* What the end of the file cuts short is no damage: the caller sees what is still open. */
static HvJsonToken
fail (HvJson *self, const char *cause)
{
  if (peek (self) != NO_BYTE)
    hv_fail_corrupt (&self->error, hv_text_get_path (self->file),
                     "line %" G_GUINT64_FORMAT ": damaged JSON: %s", self->line, cause);
  self->at = self->end;
  self->n_left = 0;
  return HV_JSON_END;
}

static inline int
skip_space (HvJson *self, char separator)
{
  int byte;

  for (; (byte = peek (self)) == ' ' || byte == separator || (byte >= '\t' && byte <= '\r'); self->at++)
    self->line += byte == '\n';
  return byte;
}

static gunichar
read_code_unit (HvJson *self)
{
  gunichar unit = 0;

  for (guint i = 0; i < 4; i++) {
    if (!g_ascii_isxdigit (peek (self)))
      return REPLACEMENT_CHARACTER;
    unit = unit << 4 | (gunichar) g_ascii_xdigit_value ((char) take (self));
  }
  return unit;
}

/* `high` is the first half of a surrogate pair that went just before, or 0; so is the result. */
static gunichar
read_escape (HvJson *self, gunichar high)
{
  static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
  int byte = take (self);
  const char *letter = byte > 0 ? strchr (letters, byte) : NULL;

  if (letter != NULL) {
    g_string_append_c (self->text, meanings[letter - letters]);
  } else if (byte != 'u') {
    g_string_append_c (self->text, '\\');
    g_string_append_c (self->text, (char) byte);
  } else {
    gunichar unit = read_code_unit (self);

    if (unit >> 10 == 0xd800 >> 10)
      return unit;
    if (high != 0 && unit >> 10 == 0xdc00 >> 10)
      unit = 0x10000 + ((high & 0x3ff) << 10) + (unit & 0x3ff);
    g_string_append_unichar (self->text,
                             unit != 0 && g_unichar_validate (unit) ? unit : REPLACEMENT_CHARACTER);
  }
  return 0;
}

/* FALSE at the end of the file. */
static gboolean
read_string (HvJson *self)
{
  gunichar high = 0;

  for (self->at++; peek (self) != NO_BYTE;) {
    const char *stop = self->at;

    while (stop < self->end && *stop != '"' && *stop != '\\')
      stop++;
    g_string_append_len (self->text, self->at, stop - self->at);
    if (self->text->len > MAX_TEXT_SIZE)
      g_string_truncate (self->text, MAX_TEXT_SIZE);
    self->at = stop;
    if (stop < self->end && *self->at++ == '"')
      return TRUE;
    if (stop < self->end)
      high = read_escape (self, high);
  }
  return FALSE;
}

static void
read_bare_text (HvJson *self)
{
  for (int byte; (g_ascii_isalnum (byte = peek (self)) || byte == '.' || byte == '-' || byte == '+') &&
                 self->text->len < MAX_TEXT_SIZE;
       self->at++)
    g_string_append_c (self->text, (char) byte);
}

static HvJsonToken
read_bare_value (HvJson *self)
{
  static const char *const words[] = {"true", "false", "null", NULL};

  read_bare_text (self);
  /* Only a key may follow a comma in an object. */
  if (self->in_object[self->depth] && peek (self) == ',') {
    self->at++;
    if (g_ascii_isdigit (peek (self))) {
      g_string_append_c (self->text, '.');
      read_bare_text (self);
    }
  }

  const char *text = self->text->str + (self->text->str[0] == '-');
  if (g_ascii_isdigit (*text) || g_ascii_strcasecmp (text, "nan") == 0 ||
      g_ascii_strncasecmp (text, "inf", 3) == 0)
    return HV_JSON_NUMBER;
  return g_strv_contains (words, text) ? HV_JSON_WORD : fail (self, "a value is expected");
}

static HvJsonToken
read_key (HvJson *self)
{
  if (peek (self) != '"' || !read_string (self))
    return fail (self, "a name in quotes is expected");
  if (skip_space (self, ' ') != ':')
    return fail (self, "a colon is expected");
  self->at++;
  self->needs_value = TRUE;
  return HV_JSON_KEY;
}

HvJsonToken
hv_json_next (HvJson *self)
{
  gboolean needs_value = self->needs_value;
  gboolean in_object = self->in_object[self->depth];
  int byte = skip_space (self, needs_value ? ' ' : ',');

  self->needs_value = FALSE;
  g_string_truncate (self->text, 0);
  if (byte == NO_BYTE)
    return HV_JSON_END;
  if (!needs_value && self->depth > 0 && byte == (in_object ? '}' : ']')) {
    self->at++;
    self->depth--;
    return HV_JSON_CLOSE;
  }
  if (in_object && !needs_value)
    return read_key (self);
  if (byte == '"')
    return read_string (self) ? HV_JSON_STRING : HV_JSON_END;
  if (byte != '{' && byte != '[')
    return read_bare_value (self);
  if (self->depth == MAX_DEPTH)
    return fail (self, "it is nested too deeply");
  self->at++;
  self->in_object[++self->depth] = byte == '{';
  return byte == '{' ? HV_JSON_OBJECT : HV_JSON_ARRAY;
}

const char *
hv_json_get_text (const HvJson *self)
{
  return self->text->str;
}

static void
copy_string (const char *text, GString *copy)
{
  g_string_append_c (copy, '"');
  for (gsize i = 0; text[i] != '\0' && i < MAX_COPY_SIZE; i++)
    if (text[i] == '"' || text[i] == '\\')
      g_string_append_c (g_string_append_c (copy, '\\'), text[i]);
    else if ((guchar) text[i] < ' ')
      g_string_append_printf (copy, "\\u%04x", (guint) text[i]);
    else
      g_string_append_c (copy, text[i]);
  g_string_append_c (copy, '"');
}

static void
copy_token (const HvJson *self, HvJsonToken token, HvJsonToken previous, GString *copy)
{
  if (token != HV_JSON_CLOSE && (previous == HV_JSON_CLOSE || previous > HV_JSON_KEY))
    g_string_append_c (copy, ',');
  if (token == HV_JSON_CLOSE)
    g_string_append_c (copy, self->in_object[self->depth + 1] ? '}' : ']');
  else if (token == HV_JSON_OBJECT || token == HV_JSON_ARRAY)
    g_string_append_c (copy, token == HV_JSON_OBJECT ? '{' : '[');
  else if (token == HV_JSON_KEY || token == HV_JSON_STRING)
    copy_string (self->text->str, copy);
  else
    g_string_append (copy, self->text->str);
  if (token == HV_JSON_KEY)
    g_string_append_c (copy, ':');
}

void
hv_json_skip (HvJson *self, HvJsonToken first, GString *copy)
{
  guint depth = self->depth - (first == HV_JSON_OBJECT || first == HV_JSON_ARRAY);

  for (HvJsonToken token = first, previous = HV_JSON_END; token != HV_JSON_END; token = hv_json_next (self)) {
    if (copy != NULL && copy->len < MAX_COPY_SIZE)
      copy_token (self, token, previous, copy);
    if (self->depth <= depth)
      break;
    previous = token;
  }
}

guint
hv_json_get_depth (const HvJson *self)
{
  return self->depth;
}

gboolean
hv_json_finish (HvJson *self, GError **error)
{
  return hv_check_kept (self->error, error) && hv_text_finish (self->file, error);
}
