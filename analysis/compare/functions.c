/* Matches functions in rounds, from the strictest key to the loosest. A round sees only those that still lack
 * a partner in some run, so a loose key never undoes an exact match. No rule depends on the runs' order. */
#include "analysis/compare/compare-private.h"

#include "analysis/compare/spelling.h"
#include "base/names.h"

#include <string.h>

/* One run's function. Its index is that of the match that it starts as. */
typedef struct {
  const HvSide *side; /* NULL when no context has it */
  const HvFunction *function;
  const char *name;
  HvSpelling spelling; /* once it is needed */
} Item;

typedef struct {
  char *key;
  guint32 item;
  gboolean is_vague; /* the key is all that its name says, so it may stand for any with that key */
} Entry;

typedef enum {
  ONE_EACH,     /* only where no run has two with the key */
  IN_ORDER,     /* also where all runs have as many, in the order of their lines */
  ALL_IF_VAGUE, /* also where one is vague: then all become one */
  ONE_IF_VAGUE, /* only where no run has two, and one is vague */
} Rule;

typedef struct {
  HvComparer *comparer;
  Item *items;
  gboolean tools_differ;
} Matcher;

/* Sets the key, or leaves it NULL for a function that the round passes over. */
typedef void (*KeyFunc) (const Matcher *self, Item *item, Entry *entry);

static guint32
find_match (HvComparer *self, guint32 match)
{
  HvFunctionMatch *matches = self->matches;

  while (matches[match].joined != match)
    match = matches[match].joined = matches[matches[match].joined].joined;
  return match;
}

static void
join (HvComparer *self, guint32 one, guint32 other)
{
  guint32 a = find_match (self, one), b = find_match (self, other);

  self->matches[MAX (a, b)].joined = MIN (a, b);
  self->matches[MIN (a, b)].runs |= self->matches[MAX (a, b)].runs;
}

static HvRunSet
get_runs (HvComparer *self, guint32 item)
{
  return self->matches[find_match (self, item)].runs;
}

static void
key_by_place (G_GNUC_UNUSED const Matcher *self, Item *item, Entry *entry)
{
  const HvStringId *files = item->side->files;

  entry->key = g_strdup_printf ("%u %u %u %s", files[item->function->file], files[item->function->module],
                                item->function->line, item->name);
}

/* Score-P has the line in the name of an OpenMP construct: "!$omp for @f.c:12". */
static void
key_by_file (G_GNUC_UNUSED const Matcher *self, Item *item, Entry *entry)
{
  const char *place = g_str_has_prefix (item->name, "!$omp") ? strchr (item->name, '@') : NULL;
  const char *line = place != NULL ? strrchr (place, ':') : NULL;

  entry->key =
      g_strdup_printf ("%u %.*s", item->side->files[item->function->file],
                       (int) (line != NULL ? (gsize) (line - item->name) : strlen (item->name)), item->name);
}

static void
key_by_name (G_GNUC_UNUSED const Matcher *self, Item *item, Entry *entry)
{
  const char *module = hv_name_find_module (item->name);

  entry->key = g_strndup (item->name, module != NULL ? (gsize) (module - item->name) : strlen (item->name));
  entry->is_vague = !hv_name_needs_place (item->name);
}

static void
key_by_link_name (G_GNUC_UNUSED const Matcher *self, Item *item, Entry *entry)
{
  HvStringId link_name = item->function->link_name;

  entry->key = g_strdup (link_name != 0 ? hv_db_get_string (item->side->db, link_name) : item->name);
}

/* NULL for a template where one tool wrote all the names: other arguments then mean another function. */
static const HvSpelling *
get_spelling (const Matcher *self, Item *item)
{
  if (item->spelling.bare == NULL)
    item->spelling = hv_spelling_parse (item->name);
  return self->tools_differ || !item->spelling.is_template ? &item->spelling : NULL;
}

static void
key_by_signature (const Matcher *self, Item *item, Entry *entry)
{
  const HvSpelling *spelling = get_spelling (self, item);

  if (spelling != NULL && spelling->parameters != NULL)
    entry->key = g_strdup_printf ("%s(%s)", spelling->bare, spelling->parameters);
}

static void
key_by_bare_place (const Matcher *self, Item *item, Entry *entry)
{
  const HvSpelling *spelling = get_spelling (self, item);

  if (spelling != NULL && item->function->line != 0)
    entry->key = g_strdup_printf ("%u %u %s", item->side->files[item->function->file], item->function->line,
                                  spelling->bare);
}

static void
key_by_bare_name (const Matcher *self, Item *item, Entry *entry)
{
  const HvSpelling *spelling = get_spelling (self, item);

  if (spelling == NULL || hv_name_needs_place (item->name))
    return;
  entry->key = g_strdup (spelling->bare);
  entry->is_vague = spelling->parameters == NULL && !spelling->is_template;
}

static void
key_by_last_name (const Matcher *self, Item *item, Entry *entry)
{
  const HvSpelling *spelling = get_spelling (self, item);
  const char *scope_end = spelling != NULL ? g_strrstr (spelling->bare, "::") : NULL;

  if (spelling == NULL || hv_name_needs_place (item->name))
    return;
  entry->key = g_strdup (scope_end != NULL ? scope_end + strlen ("::") : spelling->bare);
  entry->is_vague = scope_end == NULL && spelling->parameters == NULL;
}

/* The entries are by run and then by line. */
static void
join_in_order (const Matcher *self, const Entry *entries, guint n)
{
  guint n_each = 1;

  while (n_each < n && self->items[entries[n_each].item].side == self->items[entries->item].side)
    n_each++;
  for (guint i = 1; i < n; i++)
    if (n % n_each != 0 ||
        (self->items[entries[i].item].side != self->items[entries[i - 1].item].side) != (i % n_each == 0))
      return;
  for (guint i = n_each; i < n; i++)
    if ((get_runs (self->comparer, entries[i % n_each].item) & get_runs (self->comparer, entries[i].item)) ==
        0)
      join (self->comparer, entries[i % n_each].item, entries[i].item);
}

/* Whether their matches can become one that has no more than one of them from each run. */
static gboolean
are_complements (HvComparer *self, const Entry *entries, guint n)
{
  guint32 owners[HV_MAX_COMPARED_RUNS] = {0}; /* no entry has the roots' match */

  for (guint i = 0; i < n; i++) {
    guint32 match = find_match (self, entries[i].item);

    for (guint run = 0; run < self->n_sides; run++) {
      if ((self->matches[match].runs & self->sides[run].bit) == 0)
        continue;
      if (owners[run] != 0 && owners[run] != match)
        return FALSE;
      owners[run] = match;
    }
  }
  return TRUE;
}

/* The entries have one key. */
static void
settle (const Matcher *self, Rule rule, const Entry *entries, guint n)
{
  HvRunSet in_each = self->comparer->all;
  gboolean any_vague = FALSE;

  for (guint i = 0; i < n; i++) {
    in_each &= get_runs (self->comparer, entries[i].item);
    any_vague |= entries[i].is_vague;
  }
  /* A run that has them all tells them apart, and no other needs them to be one. */
  if (in_each != 0 || (rule == ONE_IF_VAGUE && !any_vague))
    return;
  if (are_complements (self->comparer, entries, n) || (rule == ALL_IF_VAGUE && any_vague))
    for (guint i = 1; i < n; i++)
      join (self->comparer, entries->item, entries[i].item);
  else if (rule == IN_ORDER)
    join_in_order (self, entries, n);
}

static int
compare_entries (gconstpointer a, gconstpointer b, gpointer items)
{
  const Item *first = (const Item *) items + ((const Entry *) a)->item;
  const Item *second = (const Item *) items + ((const Entry *) b)->item;
  int order = strcmp (((const Entry *) a)->key, ((const Entry *) b)->key);

  if (order != 0)
    return order;
  if (first->side != second->side)
    return first->side < second->side ? -1 : 1;
  return (first->function->line > second->function->line) - (first->function->line < second->function->line);
}

static void
play_round (const Matcher *self, KeyFunc make_key, Rule rule)
{
  HvComparer *comparer = self->comparer;
  g_autofree Entry *entries = g_new (Entry, comparer->n_matches);
  guint n = 0;

  for (guint32 item = 0; item < comparer->n_matches; item++)
    if (self->items[item].side != NULL && get_runs (comparer, item) != comparer->all) {
      entries[n] = (Entry){.item = item};
      make_key (self, &self->items[item], &entries[n]);
      n += entries[n].key != NULL;
    }
  g_qsort_with_data (entries, (gint) n, sizeof *entries, compare_entries, self->items);
  for (guint first = 0, end = 0; first < n; first = end) {
    while (end < n && g_str_equal (entries[end].key, entries[first].key))
      end++;
    settle (self, rule, entries + first, end - first);
  }
  for (guint i = 0; i < n; i++)
    g_free (entries[i].key);
}

static gboolean
do_tools_differ (const HvComparer *self)
{
  const char *first = hv_db_get_property (self->sides[0].db, "format");

  for (guint run = 1; run < self->n_sides; run++)
    if (g_strcmp0 (first, hv_db_get_property (self->sides[run].db, "format")) != 0)
      return TRUE;
  return FALSE;
}

static Item *
list_items (HvComparer *self)
{
  for (HvSide *side = self->sides; side < self->sides + self->n_sides; side++) {
    side->matches = g_new (guint32, side->n_functions);
    for (HvFunctionId f = 0; f < side->n_functions; f++)
      side->matches[f] = self->n_matches++;
  }

  Item *items = g_new0 (Item, self->n_matches);
  self->matches = g_new0 (HvFunctionMatch, self->n_matches);
  for (guint32 match = 0; match < self->n_matches; match++)
    self->matches[match].joined = match;
  for (const HvSide *side = self->sides; side < self->sides + self->n_sides; side++) {
    for (HvContextId c = 0; c < side->tree->n; c++)
      self->matches[hv_side_get_match (side, c)].runs = side->bit;
    for (HvFunctionId f = 1; f < side->n_functions; f++)
      if (self->matches[side->matches[f]].runs != 0)
        items[side->matches[f]] = (Item){side, &side->functions[f], hv_side_get_function_name (side, f)};
    join (self, 0, side->matches[0]);
  }
  return items;
}

static void
update_sides (HvComparer *self)
{
  for (HvSide *side = self->sides; side < self->sides + self->n_sides; side++)
    for (HvFunctionId f = 0; f < side->n_functions; f++)
      side->matches[f] = find_match (self, side->matches[f]);
}

void
hv_comparer_match_functions (HvComparer *self)
{
  static const struct {
    KeyFunc make_key;
    Rule rule;
  } rounds[] = {
      {key_by_place, ONE_EACH},         {key_by_file, IN_ORDER},          {key_by_name, ALL_IF_VAGUE},
      {key_by_link_name, ONE_EACH},     {key_by_signature, ONE_EACH},     {key_by_bare_place, ONE_EACH},
      {key_by_bare_name, ALL_IF_VAGUE}, {key_by_last_name, ONE_IF_VAGUE},
  };
  g_autofree Item *items = list_items (self);
  Matcher matcher = {self, items, do_tools_differ (self)};

  for (gsize i = 0; i < G_N_ELEMENTS (rounds) && hv_writer_check (self->writer, NULL); i++)
    play_round (&matcher, rounds[i].make_key, rounds[i].rule);
  for (guint32 item = 0; item < self->n_matches; item++)
    hv_spelling_clear (&items[item].spelling);
  update_sides (self);
}

void
hv_comparer_join_matches (HvComparer *self, const guint32 *matches)
{
  for (guint run = 1; run < self->n_sides; run++)
    join (self, matches[0], matches[run]);
  update_sides (self);
}
