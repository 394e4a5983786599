/* No stored figure depends on the taxonomy, so this reads only the YAML that hpcprof writes, one key a line,
 * and passes over the rest:
 *
 *   inputs:
 *     - &ANCHOR
 *       metric: GKER:COUNT
 *   roots:
 *     - name: GKER:BLKS
 *       description: "GPU kernel: block count"
 *       ...
 *           standard: {/: [*OTHER, *ANCHOR]}
 */
#include "importers/hpctoolkit/v4/taxonomy.h"

#include "base/file.h"
#include "db/formula.h"
#include "importers/hpctoolkit/metrics.h"

#include <string.h>

#define MAX_FILE_SIZE ((guint64) 64 * 1024 * 1024)
#define MAX_NESTING 32

typedef struct {
  HvWriter *writer;
  const GPtrArray *names;
  HvMetricId *ids;     /* for each of `names` */
  GHashTable *stored;  /* name to its place in `ids` */
  GHashTable *anchors; /* anchor to the place in `ids` */
  const char *anchor;  /* the input being read */
  const char *name;    /* the entry being read, until its formula was seen */
  const char *description;
} Taxonomy;

typedef struct {
  const char *operator;
  const char *opening, *separator;
} Operator;

static const Operator operators[] = {
    {"+", "(", " + "},     {"-", "(", " - "},       {"*", "(", " * "},     {"\"*\"", "(", " * "},
    {"/", "(", " / "},     {"^", "(", " ^ "},       {"min", "min(", ", "}, {"max", "max(", ", "},
    {"sqrt", "sqrt(", ""}, {"floor", "floor(", ""}, {"ceil", "ceil(", ""},
};

static const Operator *
find_operator (const char *text, gsize length)
{
  for (gsize i = 0; i < G_N_ELEMENTS (operators); i++)
    if (strlen (operators[i].operator) == length && strncmp (operators[i].operator, text, length) == 0)
      return &operators[i];
  return NULL;
}

static gboolean
append_operand (const Taxonomy *self, GString *out, const char *text, gsize length)
{
  g_autofree char *operand = g_strndup (text, length);

  if (operand[0] != '*') {
    g_string_append (out, operand);
    return g_ascii_isdigit (operand[operand[0] == '-']);
  }

  const HvMetricId *id = g_hash_table_lookup (self->anchors, operand + 1);
  if (id == NULL)
    return FALSE;

  g_autofree char *quoted = hv_formula_quote (self->names->pdata[id - self->ids]);
  g_string_append (out, quoted);
  return TRUE;
}

/* {/: [*A, {+: [*B, 1]}]} gives ("a" / ("b" + 1)). NULL when it cannot be said. */
static char *
translate (const Taxonomy *self, const char *text)
{
  g_autoptr (GString) out = g_string_new (NULL);
  const Operator *open[MAX_NESTING];
  guint depth = 0;

  for (gsize length; *text != '\0'; text += length) {
    length = 1;
    if (*text == '{') {
      length = strcspn (text, ":");
      const Operator *operator= find_operator (text + 1, length - 1);

      if (operator== NULL || depth == MAX_NESTING)
        return NULL;
      open[depth++] = operator;
      g_string_append (out, operator->opening);
    } else if (depth > 0 && *text == '}') {
      depth--;
      g_string_append_c (out, ')');
    } else if (depth > 0 && *text == ',') {
      g_string_append (out, open[depth - 1]->separator);
    } else if (strchr (": []", *text) == NULL) {
      length = strcspn (text, ", ]}");
      if (!append_operand (self, out, text, length))
        return NULL;
    }
  }
  return hv_hpctoolkit_formula_is_valid (out->str) ? g_strdup (out->str) : NULL;
}

static void
define_stored (Taxonomy *self, HvMetricId *id, const char *description)
{
  if (id != NULL && *id == HV_NONE)
    *id =
        hv_hpctoolkit_add_metric (self->writer, self->names->pdata[id - self->ids], description, NULL, FALSE);
}

static void
define_entry (Taxonomy *self, const char *expression)
{
  HvMetricId *namesake = g_hash_table_lookup (self->stored, self->name);

  if (namesake != NULL || expression[0] == '*') {
    define_stored (self, namesake != NULL ? namesake : g_hash_table_lookup (self->anchors, expression + 1),
                   self->description);
    return;
  }

  g_autofree char *formula = translate (self, expression);
  if (formula != NULL)
    hv_hpctoolkit_add_metric (self->writer, self->name, self->description, formula, FALSE);
  else
    hv_hpctoolkit_note_lost_formula (self->writer, self->name);
}

/* In place. */
static const char *
unquote (char *text)
{
  char *out = text;

  if (text[0] != '"')
    return text;
  for (const char *in = text + 1; *in != '\0' && *in != '"'; in++) {
    if (*in == '\\' && in[1] != '\0')
      in++;
    *out++ = *in;
  }
  *out = '\0';
  return text;
}

static void
read_key (Taxonomy *self, const char *key, char *value)
{
  static const char *const formula_keys[] = {"standard", "custom", "inclusive", "exclusive", NULL};

  if (g_str_equal (key, "metric") && self->anchor != NULL) {
    g_hash_table_insert (self->anchors, (gpointer) self->anchor,
                         g_hash_table_lookup (self->stored, unquote (value)));
  } else if (self->anchor != NULL &&
             ((g_str_equal (key, "combine") && !g_str_equal (value, "sum")) ||
              (g_str_equal (key, "formula") && !g_str_equal (unquote (value), "$$")))) {
    /* A statistic over the threads, not the metric itself. */
    g_hash_table_remove (self->anchors, self->anchor);
  } else if (g_str_equal (key, "name")) {
    self->anchor = self->description = NULL;
    self->name = unquote (value);
  } else if (g_str_equal (key, "description")) {
    self->description = unquote (value);
  } else if (self->name != NULL && g_strv_contains (formula_keys, key)) {
    define_entry (self, value);
    self->name = NULL;
  }
}

static void
read_lines (Taxonomy *self, char *text)
{
  char *rest = NULL;

  for (char *line = strtok_r (text, "\r\n", &rest); line != NULL; line = strtok_r (NULL, "\r\n", &rest)) {
    char *key = g_strchomp (line + strspn (line, " -"));
    char *colon = strstr (key, ": ");

    if (key[0] == '&') {
      self->anchor = key + 1;
    } else if (colon != NULL) {
      *colon = '\0';
      read_key (self, key, colon + 2);
    }
  }
}

static char *
read_text (const char *folder)
{
  g_autofree char *path = g_build_filename (folder, "metrics", "default.yaml", NULL);
  g_autoptr (HvFile) file = hv_file_open (path, NULL);

  if (file == NULL || hv_file_get_size (file) > MAX_FILE_SIZE)
    return NULL;

  g_autofree char *text = g_malloc0 (hv_file_get_size (file) + 1);
  return hv_file_read (file, 0, text, hv_file_get_size (file), NULL) ? g_steal_pointer (&text) : NULL;
}

HvMetricId *
hv_v4_define_metrics (HvWriter *writer, const char *folder, const GPtrArray *names)
{
  g_autofree char *text = read_text (folder);
  g_autoptr (GHashTable) stored = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) anchors = g_hash_table_new (g_str_hash, g_str_equal);
  Taxonomy self = {writer, names, g_new (HvMetricId, names->len), stored, anchors};

  for (guint i = 0; i < names->len; i++) {
    self.ids[i] = HV_NONE;
    g_hash_table_insert (stored, names->pdata[i], &self.ids[i]);
  }
  if (text != NULL)
    read_lines (&self, text);
  for (guint i = 0; i < names->len; i++)
    define_stored (&self, &self.ids[i], NULL);
  return self.ids;
}
