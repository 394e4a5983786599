#include "importers/stat/dot.h"

#include "base/error.h"
#include "importers/common/scan.h"
#include "importers/common/text.h"

#include <string.h>

#define MAX_RANK ((1 << 24) - 1)

typedef struct {
  HvText *text;
  GArray *nodes;
  GHashTable *indices;    /* from the file's ids, as text */
  GHashTable *attributes; /* of the current line, and pointing into it */
} Reader;

static void
reader_clear (Reader *self)
{
  g_clear_pointer (&self->text, hv_text_close);
  g_clear_pointer (&self->nodes, g_array_unref);
  g_hash_table_unref (self->indices);
  g_hash_table_unref (self->attributes);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reader, reader_clear)

static void
clear_node (gpointer data)
{
  HvStatNode *node = data;

  g_free (node->function);
  g_free (node->file);
  g_free (node->module);
  g_array_unref (node->ranks);
}

static gboolean
scan_node (Reader *self, const char **at, guint32 *index)
{
  const char *start = hv_skip_blanks (*at);
  gsize n_digits = strspn (start + (*start == '-'), G_CSET_DIGITS);
  gpointer found;

  if (n_digits == 0)
    return FALSE;
  *at = start + (*start == '-') + n_digits;

  g_autofree char *id = g_strndup (start, (gsize) (*at - start));
  if (!g_hash_table_lookup_extended (self->indices, id, NULL, &found)) {
    HvStatNode node = {.parent = G_MAXUINT32, .ranks = g_array_new (FALSE, FALSE, sizeof (HvRankRange))};

    found = GUINT_TO_POINTER (self->nodes->len);
    g_array_append_val (self->nodes, node);
    g_hash_table_insert (self->indices, g_steal_pointer (&id), found);
  }
  *index = GPOINTER_TO_UINT (found);
  return TRUE;
}

/* Undoes escapes in place, and returns what follows the closing quote, or NULL. STAT does not escape the
 * quotes in a name, so only one before a separator closes it. `last_sign` is the last "=" of the line. */
static char *
unquote (char *value, const char *last_sign)
{
  char *out = value;

  for (char *at = value; *at != '\0'; at++) {
    if (*at == '"' && strchr (",] ", at[1]) != NULL && (at[1] != ' ' || at < last_sign || at[2] == ']')) {
      *out = '\0';
      return at + 1;
    }
    if (*at == '\\' && at[1] != '\0' && *++at == 'n')
      *at = ' ';
    *out++ = *at;
  }
  return NULL;
}

/* [KEY="VALUE", KEY=VALUE] */
static gboolean
read_attributes (Reader *self, char *at, GError **error)
{
  const char *last_sign = strrchr (at, '=');

  g_hash_table_remove_all (self->attributes);
  at += strspn (at, " \t[");
  while (at != NULL && *at != ']' && *at != ';' && *at != '\0') {
    char *key = strsep (&at, "=");

    if (at != NULL && *at == '"') {
      g_hash_table_insert (self->attributes, key, at + 1);
      at = unquote (at + 1, last_sign);
    } else if (at != NULL) {
      at += strcspn (at, ",]");
    }
    at = at != NULL ? at + strspn (at, ", \t") : NULL;
  }
  return at != NULL || hv_text_fail (self->text, error, "truncated or damaged: an attribute does not end");
}

static const char *
get_attribute (const Reader *self, const char *key)
{
  const char *value = g_hash_table_lookup (self->attributes, key);

  return value != NULL && *value != '\0' && !g_str_equal (value, "(null)") && !g_str_equal (value, "?")
             ? value
             : NULL;
}

static guint32
parse_line_number (const char *text)
{
  guint64 number = 0;

  hv_scan_word (&text, ":");
  hv_scan_uint (&text, &number);
  return (guint32) MIN (number, G_MAXINT32);
}

/* Before version 3: "FUNCTION", "FUNCTION@FILE:LINE" or "FUNCTION@0xADDRESS". */
static void
parse_frame_label (HvStatNode *node, const char *label)
{
  const char *sign = strrchr (label, '@');
  const char *colon = sign != NULL ? strchr (sign, ':') : NULL;

  node->function = colon != NULL ? g_strndup (label, (gsize) (sign - label)) : g_strdup (label);
  if (colon != NULL && sign[1] != '?') {
    node->file = g_strndup (sign + 1, (gsize) (colon - sign - 1));
    node->line = parse_line_number (colon);
  }
}

static void
describe_node (Reader *self, HvStatNode *node)
{
  const char *function = get_attribute (self, "function");
  const char *module = get_attribute (self, "module");
  const char *offset = get_attribute (self, "offset");
  const char *label = get_attribute (self, "originallabel");

  if (node->function != NULL)
    return;
  label = label != NULL ? label : get_attribute (self, "label");
  node->module = g_strdup (module);
  if (function != NULL) {
    node->function = g_strdup (function);
    node->file = g_strdup (get_attribute (self, "source"));
    if (node->file != NULL && get_attribute (self, "line") != NULL)
      node->line = parse_line_number (get_attribute (self, "line"));
  } else if (module != NULL && offset != NULL) {
    g_autofree char *name = g_path_get_basename (module);

    node->function = g_strconcat (name, *offset != '+' ? "+" : "", offset, NULL);
  } else {
    parse_frame_label (node, label != NULL ? label : "?");
  }
}

/* "[0-3,8]". It may be cut short, as "[0-3,..." or "[0-3,8...]"; the number before the dots is then not
 * whole. */
static gboolean
scan_ranks (const char *at, HvStatNode *node, guint64 *count)
{
  guint64 next = 0;
  guint64 first;

  if (!hv_scan_word (&at, "["))
    return FALSE;
  for (*count = 0; hv_scan_uint (&at, &first); hv_scan_word (&at, ",")) {
    guint64 last = first;

    if ((hv_scan_word (&at, "-") && !hv_scan_uint (&at, &last)) || *at == '.')
      break;
    if (first < next || last < first || last > MAX_RANK)
      return FALSE;

    HvRankRange range = {(guint32) first, (guint32) last};
    g_array_append_val (node->ranks, range);
    *count += last - first + 1;
    next = last + 1;
  }
  return *at == ']' || *at == '.';
}

/* "[RANKS]" or "COUNT:[SOME RANKS]". */
static gboolean
parse_tasks (const char *text, HvStatNode *node)
{
  gboolean is_counted = hv_scan_uint (&text, &node->n_tasks);
  guint64 n_listed;

  text += strcspn (text, "[");
  if (!scan_ranks (text, node, &n_listed) || (!is_counted && strstr (text, "..") != NULL))
    return FALSE;
  node->n_tasks = is_counted ? node->n_tasks : n_listed;
  node->is_whole = node->n_tasks == n_listed;
  return TRUE;
}

static char *
dup_tasks (const Reader *self)
{
  static const char *const keys[] = {"bv", "originallabel", "label"};
  const char *count = get_attribute (self, "count");
  const char *representative = get_attribute (self, "rep");

  if (get_attribute (self, "bv") == NULL && count != NULL)
    return g_strdup_printf ("%s:[%s]", count, representative != NULL ? representative : "");
  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
    if (get_attribute (self, keys[i]) != NULL)
      return g_strdup (get_attribute (self, keys[i]));
  return g_strdup ("");
}

static gboolean
add_edge (Reader *self, guint32 parent, guint32 child, GError **error)
{
  HvStatNode *node = &g_array_index (self->nodes, HvStatNode, child);
  g_autofree char *tasks = dup_tasks (self);

  if (node->parent != G_MAXUINT32)
    return hv_text_fail (self->text, error, "a frame has two callers, so this is no tree of stacks");
  node->parent = parent;
  return parse_tasks (tasks, node) ||
         hv_text_fail (self->text, error, "expected ascending ranks up to %d, like [0-3,8], not \"%.40s\"",
                       MAX_RANK, tasks);
}

static gboolean
read_statement (Reader *self, char *line, GError **error)
{
  const char *at = line;
  guint32 node;
  guint32 child = 0;

  if (!scan_node (self, &at, &node))
    return TRUE; /* it is about the drawing */

  gboolean is_edge = hv_scan_word (&at, "->");
  if (is_edge && !scan_node (self, &at, &child))
    return hv_text_fail (self->text, error, "truncated or damaged: an edge has no end");
  if (!read_attributes (self, line + (at - line), error))
    return FALSE;
  if (is_edge)
    return add_edge (self, node, child, error);
  describe_node (self, &g_array_index (self->nodes, HvStatNode, node));
  return TRUE;
}

GArray *
hv_stat_read_dot (const char *path, HvJob *job, GError **error)
{
  g_auto (Reader) self = {hv_text_open (path, job, error), g_array_new (FALSE, FALSE, sizeof (HvStatNode)),
                          g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
                          g_hash_table_new (g_str_hash, g_str_equal)};
  char *line;

  g_array_set_clear_func (self.nodes, clear_node);
  while (self.text != NULL && (line = hv_text_next (self.text)) != NULL) {
    if (*hv_skip_blanks (line) == '}')
      return g_steal_pointer (&self.nodes);
    if (!read_statement (&self, line, error))
      return NULL;
  }
  if (self.text != NULL && hv_text_finish (self.text, error))
    hv_fail_corrupt (error, path, "truncated: it ends before its closing brace");
  return NULL;
}
