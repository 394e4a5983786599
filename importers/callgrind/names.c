#include "importers/callgrind/names.h"

#include "importers/common/scan.h"

#include <string.h>

#define UNKNOWN "???"
#define FUNCTIONS 2

struct _HvCallgrindNames {
  HvCallgrindProfile *profile;
  gboolean has_suffixes;
  GHashTable *numbered[FUNCTIONS + 1]; /* by HvCallgrindPath, then the functions */
  HvNumbering *unnumbered;             /* functions, by name, object and file */
  GArray *unnumbered_indices;
};

HvCallgrindNames *
hv_callgrind_names_new (HvCallgrindProfile *profile)
{
  HvCallgrindNames *self = g_new0 (HvCallgrindNames, 1);

  self->profile = profile;
  for (guint i = 0; i <= FUNCTIONS; i++)
    self->numbered[i] = g_hash_table_new (NULL, NULL);
  self->unnumbered = hv_numbering_new ();
  self->unnumbered_indices = g_array_new (FALSE, FALSE, sizeof (guint32));
  return self;
}

void
hv_callgrind_names_free (HvCallgrindNames *self)
{
  for (guint i = 0; i <= FUNCTIONS; i++)
    g_hash_table_unref (self->numbered[i]);
  hv_numbering_free (self->unnumbered);
  g_array_unref (self->unnumbered_indices);
  g_free (self);
}

void
hv_callgrind_names_expect_suffixes (HvCallgrindNames *self)
{
  self->has_suffixes = TRUE;
}

/* "(below main)" is a name: a number is all digits. */
static gboolean
scan_number (const char **at, gpointer *key)
{
  const char *text = *at;
  guint64 number;

  if (!hv_scan_word (&text, "(") || !hv_scan_uint (&text, &number) || *text != ')')
    return FALSE;
  *at = hv_skip_blanks (text + 1);
  *key = GSIZE_TO_POINTER (number);
  return TRUE;
}

static gboolean
look_up (HvCallgrindNames *self, guint table, gpointer key, guint32 *value)
{
  gpointer found;

  if (!g_hash_table_lookup_extended (self->numbered[table], key, NULL, &found))
    return FALSE;
  *value = GPOINTER_TO_UINT (found);
  return TRUE;
}

static void
note_undefined (HvCallgrindNames *self, HvSeverity severity)
{
  hv_writer_note (self->profile->writer, severity, "name_undefined", 1,
                  "The file uses numbers for names that it does not define");
}

HvStringId
hv_callgrind_names_read_path (HvCallgrindNames *self, HvCallgrindPath kind, const char *text)
{
  gpointer key = NULL;
  gboolean is_numbered = scan_number (&text, &key);
  HvStringId path = 0;

  if (is_numbered && *text == '\0' && look_up (self, kind, key, &path))
    return path;
  if (is_numbered && *text == '\0')
    note_undefined (self, HV_SEVERITY_INFO);
  if (!g_str_equal (text, UNKNOWN))
    path = hv_writer_intern (self->profile->writer, hv_skip_blanks (text));
  if (is_numbered)
    g_hash_table_insert (self->numbered[kind], key, GUINT_TO_POINTER (path));
  return path;
}

static gboolean
is_recursion_level (const char *suffix)
{
  gsize end = 1 + strspn (suffix + 1, "0123456789");

  return end > 1 && (suffix[end] == '\0' || suffix[end] == '\'');
}

/* An apostrophe may also start a lifetime of Rust, or a quotation. */
static const char *
find_suffix (const HvCallgrindNames *self, const char *name)
{
  for (const char *at = name; (at = strchr (at, '\'')) != NULL; at++)
    if (at > name && strchr (" <&,(", at[-1]) == NULL && (self->has_suffixes || is_recursion_level (at)))
      return at;
  return name + strlen (name);
}

static guint32
add_name (HvCallgrindNames *self, const char *text, HvStringId object, HvStringId file)
{
  HvWriter *writer = self->profile->writer;
  GArray *names = self->profile->names;
  const char *suffix = self->profile->from_hpcview ? text + strlen (text) : find_suffix (self, text);
  g_autofree char *plain = g_strndup (text, (gsize) (suffix - text));
  HvCallgrindName name = {0, file, object, hv_writer_intern (writer, suffix),
                          *suffix != '\0' && is_recursion_level (suffix)};
  const char *at = plain;
  gpointer key;
  guint32 base;

  /* --compress-mangled=yes writes "(7)'2'(5)". */
  if (scan_number (&at, &key) && *at == '\0' && look_up (self, FUNCTIONS, key, &base))
    name.name = g_array_index (names, HvCallgrindName, base).name;
  else
    name.name = hv_writer_intern (writer, *plain != '\0' ? plain : UNKNOWN);
  return g_array_append_val (names, name)->len - 1;
}

static guint32
read_unnumbered (HvCallgrindNames *self, const char *text, HvStringId object, HvStringId file)
{
  HvStringId whole = hv_writer_intern (self->profile->writer, text);
  guint32 number = hv_numbering_add (self->unnumbered, (HvTuple){{whole, object, file}});

  if (number == self->unnumbered_indices->len) {
    guint32 index = add_name (self, text, object, file);

    g_array_append_val (self->unnumbered_indices, index);
  }
  return g_array_index (self->unnumbered_indices, guint32, number);
}

guint32
hv_callgrind_names_read_function (HvCallgrindNames *self, const char *text, HvStringId object,
                                  HvStringId file)
{
  const char *name = text;
  gpointer key;
  guint32 index;

  if (!scan_number (&name, &key))
    return read_unnumbered (self, hv_skip_blanks (text), object, file);
  if (*name == '\0' && look_up (self, FUNCTIONS, key, &index))
    return index;
  if (*name == '\0')
    note_undefined (self, HV_SEVERITY_WARNING);
  /* An undefined number serves as the name, so that such functions stay apart. */
  index = add_name (self, *name != '\0' ? name : text, object, file);
  g_hash_table_insert (self->numbered[FUNCTIONS], key, GUINT_TO_POINTER (index));
  return index;
}
