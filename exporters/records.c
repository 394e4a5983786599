#include "exporters/records.h"

#include "base/units.h"

#include <math.h>
#include <string.h>

struct _HvRecords {
  HvOutput *output;
  HvRecordFormat format;
  guint n_columns;
  GStrv keys; /* JSON's, quoted and with their colons */
  gboolean has_rows;
};

/* A spreadsheet takes what starts like this for a formula, even in quotes or after blanks. */
static gboolean
looks_like_formula (const char *text)
{
  char first = text[strspn (text, " \t\r\n")];

  return *text == '\t' || *text == '\r' || (first != '\0' && strchr ("=+-@", first) != NULL);
}

static void
append_csv_text (GString *out, const char *text)
{
  /* Where the decimal sign is a comma, spreadsheets split at semicolons. */
  gboolean quoted = *text == '\0' || strpbrk (text, ",;\"\t\r\n") != NULL;

  if (quoted)
    g_string_append_c (out, '"');
  if (looks_like_formula (text))
    g_string_append_c (out, '\'');
  for (const char *quote; (quote = strchr (text, '"')) != NULL; text = quote + 1)
    g_string_append_c (g_string_append_len (out, text, quote + 1 - text), '"');
  g_string_append (out, text);
  if (quoted)
    g_string_append_c (out, '"');
}

static void
append_integer (GString *out, gint64 integer)
{
  char digits[24];

  g_string_append_len (out, digits, g_snprintf (digits, sizeof digits, "%" G_GINT64_FORMAT, integer));
}

static void
append_csv_value (GString *out, HvValue value)
{
  if (value.type == HV_VALUE_TEXT)
    append_csv_text (out, value.text);
  else if (value.type == HV_VALUE_INTEGER)
    append_integer (out, value.integer);
  else if (value.type == HV_VALUE_REAL)
    g_string_append (out, hv_format_exact (value.real).text);
}

void
hv_append_json_string (GString *out, const char *text)
{
  g_autofree char *repaired = g_utf8_validate (text, -1, NULL) ? NULL : g_utf8_make_valid (text, -1);

  g_string_append_c (out, '"');
  for (const char *c = repaired != NULL ? repaired : text; *c != '\0'; c++) {
    if (*c == '"' || *c == '\\')
      g_string_append_c (out, '\\');
    if (g_ascii_iscntrl (*c))
      g_string_append_printf (out, "\\u%04x", (guint) *c);
    else
      g_string_append_c (out, *c);
  }
  g_string_append_c (out, '"');
}

void
hv_append_json_value (GString *out, HvValue value)
{
  if (value.type == HV_VALUE_TEXT)
    hv_append_json_string (out, value.text);
  else if (value.type == HV_VALUE_NULL || (value.type == HV_VALUE_REAL && !isfinite (value.real)))
    g_string_append (out, "null");
  else
    append_csv_value (out, value);
}

static GStrv
make_keys (const char *const *names, guint n)
{
  g_autoptr (GHashTable) taken = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GStrv keys = g_new0 (char *, n + 1);

  for (guint i = 0; i < n; i++) {
    GString *key = g_string_new (i > 0 ? ", " : "");
    char *name = g_strdup (names[i]);

    for (guint copy = 2; g_hash_table_contains (taken, name); copy++) {
      g_free (name);
      name = g_strdup_printf ("%s:%u", names[i], copy);
    }
    g_hash_table_add (taken, name);
    hv_append_json_string (key, name);
    keys[i] = g_string_free (g_string_append (key, ": "), FALSE);
  }
  return keys;
}

HvRecords *
hv_records_new (HvOutput *output, HvRecordFormat format, const char *const *names, guint n_columns)
{
  HvRecords *self = g_new (HvRecords, 1);
  GString *out = hv_output_get_buffer (output);

  *self = (HvRecords){.output = output, .format = format, .n_columns = n_columns};
  if (format == HV_RECORDS_JSON) {
    self->keys = make_keys (names, n_columns);
    g_string_append_c (out, '[');
    return self;
  }
  for (guint i = 0; i < n_columns; i++) {
    append_csv_text (out, names[i]);
    g_string_append_c (out, i + 1 < n_columns ? ',' : '\n');
  }
  return self;
}

void
hv_records_free (HvRecords *self)
{
  g_strfreev (self->keys);
  g_free (self);
}

static void
append_csv_row (GString *out, const HvValue *row, guint n)
{
  gsize start = out->len;

  for (guint i = 0; i < n; i++) {
    if (i > 0)
      g_string_append_c (out, ',');
    append_csv_value (out, row[i]);
  }
  /* Readers pass over an empty line. */
  g_string_append (out, out->len == start ? "\"\"\n" : "\n");
}

gboolean
hv_records_add (HvRecords *self, const HvValue *row, GError **error)
{
  GString *out = hv_output_get_buffer (self->output);

  if (self->format == HV_RECORDS_CSV) {
    append_csv_row (out, row, self->n_columns);
  } else {
    g_string_append (out, self->has_rows ? ",\n  {" : "\n  {");
    for (guint i = 0; i < self->n_columns; i++)
      hv_append_json_value (g_string_append (out, self->keys[i]), row[i]);
    g_string_append_c (out, '}');
  }
  self->has_rows = TRUE;
  return hv_output_drain (self->output, error);
}

void
hv_records_end (HvRecords *self)
{
  if (self->format == HV_RECORDS_JSON)
    g_string_append (hv_output_get_buffer (self->output), self->has_rows ? "\n]\n" : "]\n");
}

gboolean
hv_export_query (HvQuery *query, HvRecordFormat format, HvOutput *output, GError **error)
{
  guint n_columns = hv_query_get_n_columns (query);
  g_autofree const char **names = g_new (const char *, n_columns);

  for (guint i = 0; i < n_columns; i++)
    names[i] = hv_query_get_column_name (query, i);

  g_autoptr (HvRecords) records = hv_records_new (output, format, names, n_columns);
  for (const HvValue *row; hv_query_next (query, &row, error);) {
    if (row == NULL) {
      hv_records_end (records);
      return TRUE;
    }
    if (!hv_records_add (records, row, error))
      break;
  }
  return FALSE;
}
