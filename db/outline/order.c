/* Puts siblings in the order of display. Every kind of order comes down to one integer for each row. */
#include "db/outline/outline-private.h"

#include "base/names.h"
#include "db/comparison/comparison.h"
#include "db/items.h"

#include <math.h>
#include <string.h>

typedef struct {
  char *text;
  HvStringId id;
} Name;

static int
compare_names (const void *a, const void *b)
{
  return strcmp (((const Name *) a)->text, ((const Name *) b)->text);
}

static void
add_name (HvOutline *self, GArray *names, HvStringId id, gboolean shorten)
{
  if (self->name_ranks[id] != 0)
    return;

  const char *text = hv_db_get_string (self->db, id);
  Name name = {shorten ? hv_name_shorten (text) : g_strdup (text), id};
  for (char *c = name.text; *c != '\0'; c++)
    *c = g_ascii_tolower (*c);
  g_array_append_val (names, name);
  self->name_ranks[id] = 1;
}

/* Functions rank by the short name that displays show. */
static void
rank_names (HvOutline *self)
{
  g_autoptr (GArray) names = g_array_new (FALSE, FALSE, sizeof (Name));
  guint32 n_functions, rank = 0;
  const HvFunction *functions = hv_db_get_functions (self->db, &n_functions);

  self->name_ranks = g_new0 (guint32, hv_db_get_n_strings (self->db));
  for (HvFunctionId f = 0; f < n_functions; f++) {
    add_name (self, names, functions[f].name, TRUE);
    add_name (self, names, functions[f].file, FALSE);
    add_name (self, names, functions[f].module, FALSE);
  }
  for (HvContextId c = 0; c < self->tree->n; c++)
    if (self->name_ranks[self->tree->file[c]] == 0)
      add_name (self, names, self->tree->file[c], FALSE);

  g_array_sort (names, compare_names);
  for (guint i = 0; i < names->len; i++) {
    const Name *name = &g_array_index (names, Name, i);

    rank += i > 0 && compare_names (name - 1, name) != 0;
    self->name_ranks[name->id] = rank;
  }
  for (guint i = 0; i < names->len; i++)
    g_free (g_array_index (names, Name, i).text);
}

/* Loops and lines come after names, by file and then by number, so that line 9 is before line 10. */
static guint64
get_name_key (HvOutline *self, HvRowId row)
{
  const HvBranch *branch = self->branches != NULL ? hv_branches_get (self->branches, row) : NULL;
  HvContextId context = branch != NULL ? branch->sample : row;
  const HvTree *tree = self->tree;

  if (branch != NULL && (branch->key.kind == HV_ROW_MODULE || branch->key.kind == HV_ROW_FILE))
    return self->name_ranks[branch->key.file];
  if (hv_context_kind_is_frame (tree->kind[context]))
    return self->name_ranks[hv_db_get_functions (self->db, NULL)[tree->function[context]].name];
  return ((guint64) self->name_ranks[tree->file[context]] + 1) << 32 | tree->line[context];
}

/* Integers that are ordered as the values are. A row with no value comes last in both directions. */
static guint64
get_value_key (double value, gboolean descending)
{
  guint64 bits;

  if (isnan (value))
    return G_MAXUINT64;
  value = (descending ? -value : value) + 0.0;
  memcpy (&bits, &value, sizeof bits);
  return bits >> 63 ? ~bits : bits | G_GUINT64_CONSTANT (1) << 63;
}

gboolean
hv_outline_read_weights (HvOutline *self, const HvColumn *column, const HvRowId *rows, guint32 n, double *out,
                         GCancellable *cancellable, GError **error)
{
  if (!hv_outline_read_rows (self, column, rows, n, out, cancellable, error))
    return FALSE;
  if (hv_db_get_change (self->db, column->measure.metric).role == HV_ROLE_DIFFERENCE)
    for (guint32 i = 0; i < n; i++)
      out[i] = fabs (out[i]);
  return TRUE;
}

static gboolean
make_items (HvOutline *self, const HvRowId *rows, guint32 n, HvItem *items, GCancellable *cancellable,
            GError **error)
{
  const HvSort *sort = &self->sort;
  g_autofree double *values = sort->by == HV_SORT_COLUMN ? g_new (double, n) : NULL;

  if (values != NULL && !hv_outline_read_weights (self, &sort->column, rows, n, values, cancellable, error))
    return FALSE;
  if (sort->by == HV_SORT_NAME && self->name_ranks == NULL)
    rank_names (self);
  for (guint32 i = 0; i < n; i++) {
    items[i] = (HvItem){0, rows[i]};
    if (values != NULL)
      items[i].key = get_value_key (values[i], sort->descending);
    else if (sort->by == HV_SORT_NAME)
      items[i].key = sort->descending ? ~get_name_key (self, rows[i]) : get_name_key (self, rows[i]);
  }
  return TRUE;
}

static gboolean
needs_sorting (HvOutline *self, const HvSiblings *siblings)
{
  return siblings->order != self->order && siblings->n > 1;
}

gboolean
hv_outline_arrange (HvOutline *self, const HvRowId *parents, guint32 n, GCancellable *cancellable,
                    GError **error)
{
  g_autoptr (GArray) rows = NULL;

  for (guint32 i = 0; i < n; i++) {
    if (i % 256 == 0 && g_cancellable_set_error_if_cancelled (cancellable, error))
      return FALSE;

    const HvSiblings *siblings = hv_outline_list_children (self, parents[i]);
    if (!needs_sorting (self, siblings))
      continue;
    if (rows == NULL)
      rows = hv_row_ids_new ();
    g_array_append_vals (rows, hv_outline_get_ids (self, *siblings), siblings->n);
  }
  if (rows == NULL)
    return TRUE;

  g_autofree HvItem *items = g_new (HvItem, rows->len);
  if (!make_items (self, &g_array_index (rows, HvRowId, 0), rows->len, items, cancellable, error))
    return FALSE;

  HvItem *next = items;
  for (guint32 i = 0; i < n; i++) {
    HvSiblings *siblings = hv_outline_list_children (self, parents[i]);
    HvRowId *ids = hv_outline_get_ids (self, *siblings);

    if (!needs_sorting (self, siblings))
      continue;
    hv_items_sort (next, siblings->n);
    for (guint32 k = 0; k < siblings->n; k++)
      ids[k] = next++->id;
    siblings->order = self->order;
  }
  return TRUE;
}
