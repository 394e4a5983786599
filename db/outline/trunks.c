#include "db/outline/trunks.h"

#include "db/items.h"
#include "db/outline/chains.h"

/* Sorting a member costs about as much as taking it through some levels, so that is done first. */
#define LEVELS_BETWEEN_STARTS 32
#define MIN_MEMBERS 32
#define MAX_PATTERNS_TRIED 16
#define CACHE_BUDGET ((gsize) 256 << 20)

/* A member. Steps count from the level at which the trunk starts. */
typedef struct {
  HvContextId context;
  HvContextId cursor;
  guint32 steps; /* that it goes with the guide */
  /* Of it and those before it: */
  guint32 first;   /* the index of the one with the lowest context */
  guint32 longest; /* the most steps that a chain has */
} Entry;

typedef struct {
  guint32 level;
  Entry *entries;
  /* Indices of entries, ascending. Each of the others has the kinds of callers that one before it has. */
  GArray *patterns;
  HvBundles *bundles;
} Trunk;

struct _HvTrunks {
  const HvTree *tree;
  HvChains *chains;
  GArray *trunks; /* number 1 is the first */
  HvCache *sums;
  guint32 n_bundles;
};

static void
clear_trunk (gpointer data)
{
  Trunk *trunk = data;

  g_free (trunk->entries);
  g_array_unref (trunk->patterns);
  hv_bundles_free (trunk->bundles);
}

HvTrunks *
hv_trunks_new (const HvTree *tree, const HvContextId *hosts)
{
  HvTrunks *self = g_new (HvTrunks, 1);

  *self = (HvTrunks){tree, hv_chains_new (tree, hosts, TRUE), g_array_new (FALSE, FALSE, sizeof (Trunk)),
                     hv_cache_new (CACHE_BUDGET)};
  g_array_set_clear_func (self->trunks, clear_trunk);
  return self;
}

void
hv_trunks_free (HvTrunks *self)
{
  g_array_unref (self->trunks);
  hv_cache_free (self->sums);
  hv_chains_free (self->chains);
  g_free (self);
}

gboolean
hv_trunks_would_pay (HvRowSpan span)
{
  return span.n >= MIN_MEMBERS && span.level % LEVELS_BETWEEN_STARTS == 0;
}

/* As if at random, but the same each time, and with it the order in which costs are added. */
static HvContextId
choose_guide (HvRowSpan span, const HvMember *members)
{
  guint64 mixed = ((guint64) span.level << 32 | members[0].context) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);

  return members[(mixed >> 32) % span.n].cursor;
}

/* Fills `entries`, and returns each member's index there. */
static guint32 *
sort_members (const HvTrunks *self, HvRowSpan span, const HvMember *members, Entry *entries)
{
  g_autofree HvItem *items = g_new (HvItem, span.n);
  guint32 *places = g_new (guint32, span.n);
  HvContextId guide = choose_guide (span, members);

  for (guint32 i = 0; i < span.n; i++)
    items[i] = (HvItem){G_MAXUINT32 - hv_chains_count_shared (self->chains, members[i].cursor, guide), i};
  hv_items_sort (items, span.n);
  for (guint32 i = 0; i < span.n; i++) {
    const HvMember *member = &members[items[i].id];
    Entry *entry = &entries[i];

    *entry = (Entry){member->context, member->cursor, G_MAXUINT32 - items[i].key, i,
                     hv_chains_get_length (self->chains, member->cursor)};
    if (i > 0 && entries[entry[-1].first].context < entry->context)
      entry->first = entry[-1].first;
    if (i > 0)
      entry->longest = MAX (entry->longest, entry[-1].longest);
    places[items[i].id] = i;
  }
  return places;
}

/* The members, by the `places` that they have among the entries. */
static HvListed *
list_members (const HvTree *tree, const HvMember *members, const guint32 *places, guint32 n)
{
  HvListed *list = g_new0 (HvListed, n);
  g_autofree guint32 *open = g_new (guint32, n); /* the places of the members around the latest */
  guint32 n_open = 0;

  for (guint32 i = 0; i < n; i++) {
    while (n_open > 0 && tree->end[list[open[n_open - 1]].frame] <= members[i].context)
      n_open--;

    guint32 covered_at = n_open > 0 ? MIN (open[n_open - 1], list[open[n_open - 1]].covered_at) : n;
    list[places[i]] = (HvListed){members[i].context, covered_at};
    open[n_open++] = places[i];
  }
  return list;
}

/* A recursion that is inlined into itself has a few patterns. With many, any soon shows a real call. */
static GArray *
find_patterns (const HvChains *chains, const Entry *entries, guint32 n)
{
  GArray *patterns = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint32 i = 0; i < n; i++) {
    gboolean is_known = FALSE;

    for (guint k = 0; k < MIN (patterns->len, MAX_PATTERNS_TRIED) && !is_known; k++)
      is_known = hv_chains_match_kinds (chains, entries[g_array_index (patterns, guint32, k)].cursor,
                                        entries[i].cursor, entries[i].steps);
    if (!is_known)
      g_array_append_val (patterns, i);
  }
  return patterns;
}

guint32
hv_trunks_start (HvTrunks *self, HvRowSpan span, HvMember *members)
{
  g_autofree HvMember *before = g_memdup2 (members + span.first, span.n * sizeof (HvMember));
  Entry *entries = g_new0 (Entry, span.n);
  g_autofree guint32 *places = sort_members (self, span, before, entries);
  g_autofree HvListed *list = list_members (self->tree, before, places, span.n);

  for (guint32 i = 0; i < span.n; i++) {
    const Entry *entry = &entries[places[i]];
    guint32 cover = list[places[i]].covered_at;
    HvMember member = before[i];

    member.cursor = hv_chains_follow (self->chains, entry->cursor, entry->steps);
    if (cover < span.n && entries[cover].steps < entry->steps)
      member.outermost_from = span.level + entries[cover].steps + 1;
    members[span.first + places[i]] = member;
  }

  Trunk trunk = {span.level, entries, find_patterns (self->chains, entries, span.n),
                 hv_bundles_new (list, span.n, self->sums, &self->n_bundles)};
  return g_array_append_val (self->trunks, trunk)->len;
}

/* As for any row: a real call if one of the first `n` has reached one, and otherwise the first member's. */
static HvContextId
find_sample (const HvTrunks *self, const Trunk *trunk, guint32 n, guint32 steps)
{
  for (guint k = 0; k < trunk->patterns->len && g_array_index (trunk->patterns, guint32, k) < n; k++) {
    const Entry *entry = &trunk->entries[g_array_index (trunk->patterns, guint32, k)];
    HvContextId caller = hv_chains_follow (self->chains, entry->cursor, steps);

    if (self->tree->kind[caller] == HV_CONTEXT_FUNCTION)
      return caller;
  }
  return hv_chains_follow (self->chains, trunk->entries[trunk->entries[n - 1].first].cursor, steps);
}

HvBranch
hv_trunks_make_child (const HvTrunks *self, HvRowSpan span, HvContextId *first)
{
  const Trunk *trunk = &g_array_index (self->trunks, Trunk, span.trunk - 1);
  HvBranch child = {.span = {span.first, span.n, span.level + 1, span.trunk}, .first_child = HV_NONE};
  guint32 steps = child.span.level - trunk->level;

  while (child.span.n > 0 && trunk->entries[child.span.n - 1].steps < steps)
    child.span.n--;
  if (child.span.n == 0)
    return child;

  const Entry *last = &trunk->entries[child.span.n - 1];
  child.sample = find_sample (self, trunk, child.span.n, steps);
  child.key =
      hv_key_for_caller (self->tree, child.sample, hv_chains_follow (self->chains, last->cursor, steps - 1));
  child.has_children = last->longest > steps;
  *first = trunk->entries[last->first].context;
  return child;
}

const HvBundles *
hv_trunks_get_bundles (const HvTrunks *self, guint32 trunk)
{
  return g_array_index (self->trunks, Trunk, trunk - 1).bundles;
}
