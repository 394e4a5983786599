/* Tools start their call paths differently: "main thread > main", "a.out > main", "_start > ... > main", or
 * with a stand-in such as "Working" and no main at all. This finds where the program itself begins in each
 * run, so that the paths can be matched from there. */
#include "analysis/compare/compare-private.h"

#include "analysis/compare/spelling.h"

#include <string.h>

#define MAX_CANDIDATES 16

/* The frames that may be a run's entry, each called by the one before. */
typedef struct {
  guint n;
  HvContextId frames[MAX_CANDIDATES];
} Candidates;

/* For each function, whether it is C's main or Fortran's MAIN__. */
static guint8 *
find_mains (const HvSide *side)
{
  guint8 *is_main = g_new0 (guint8, side->n_functions);

  for (HvFunctionId f = 0; f < side->n_functions; f++)
    if (strcasestr (hv_side_get_function_name (side, f), "main") != NULL) {
      g_auto (HvSpelling) spelling = hv_spelling_parse (hv_side_get_function_name (side, f));

      is_main[f] = g_str_equal (spelling.bare, "main");
    }
  return is_main;
}

/* The callee of `caller` after `previous`, which starts as `caller`; at the end, HV_NONE. */
static HvContextId
next_callee (const HvTree *tree, HvContextId caller, HvContextId previous)
{
  HvContextId c = previous == caller ? caller + 1 : tree->end[previous];

  while (c < tree->end[caller] && !hv_context_kind_is_frame (tree->kind[c]))
    c++;
  return c < tree->end[caller] ? c : HV_NONE;
}

static HvContextId
choose_larger (const HvTree *tree, HvContextId best, HvContextId other)
{
  return best == HV_NONE || tree->end[other] - other > tree->end[best] - best ? other : best;
}

static HvContextId
find_first_candidate (const HvTree *tree, const guint8 *is_main)
{
  HvContextId best = HV_NONE;

  for (HvContextId c = 1; c < tree->n; c++)
    if (is_main[tree->function[c]])
      best = choose_larger (tree, best, c);
  if (best == HV_NONE)
    for (HvContextId c = 1; c < tree->n; c = tree->end[c])
      best = choose_larger (tree, best, c);
  return best;
}

/* A frame that only passes on to another may be a wrapper too. */
static HvContextId
find_next_candidate (const HvTree *tree, const guint8 *is_main, HvContextId frame)
{
  HvContextId only = HV_NONE;
  guint n_callees = 0;

  for (HvContextId c = frame; (c = next_callee (tree, frame, c)) != HV_NONE; n_callees++) {
    if (is_main[tree->function[c]])
      return c;
    only = c;
  }
  return n_callees == 1 ? only : HV_NONE;
}

static Candidates
list_candidates (const HvSide *side)
{
  g_autofree guint8 *is_main = find_mains (side);
  Candidates list = {0};

  for (HvContextId c = find_first_candidate (side->tree, is_main); c != HV_NONE && list.n < MAX_CANDIDATES;
       c = find_next_candidate (side->tree, is_main, c))
    list.frames[list.n++] = c;
  return list;
}

/* The sum of its places in the lists, and its frames there; G_MAXUINT when a list lacks the match. */
static guint
locate (const HvComparer *self, const Candidates *lists, guint32 match, HvContextId *frames)
{
  guint sum = 0;

  for (guint run = 0; run < self->n_sides; run++) {
    guint i = 0;

    while (i < lists[run].n && hv_side_get_match (&self->sides[run], lists[run].frames[i]) != match)
      i++;
    if (i == lists[run].n)
      return G_MAXUINT;
    frames[run] = lists[run].frames[i];
    sum += i;
  }
  return sum;
}

static gboolean
find_common_entry (const HvComparer *self, const Candidates *lists, HvContextId *entries)
{
  guint best = G_MAXUINT;

  for (guint i = 0; i < lists[0].n; i++) {
    HvContextId frames[HV_MAX_COMPARED_RUNS];
    guint sum = locate (self, lists, hv_side_get_match (&self->sides[0], lists[0].frames[i]), frames);

    if (sum < best) {
      best = sum;
      memcpy (entries, frames, self->n_sides * sizeof *frames);
    }
  }
  return best != G_MAXUINT;
}

/* Frames of different names are one entry if no run has another's, and if all call one same function. */
static gboolean
join_stand_ins (HvComparer *self, const Candidates *lists, HvContextId *entries)
{
  g_autofree HvRunSet *callers = g_new0 (HvRunSet, self->n_matches);
  guint32 matches[HV_MAX_COMPARED_RUNS] = {0};
  gboolean share_callee = FALSE;

  for (guint run = 0; run < self->n_sides; run++) {
    const HvSide *side = &self->sides[run];

    if (lists[run].n == 0)
      return FALSE;
    entries[run] = lists[run].frames[lists[run].n - 1];
    matches[run] = hv_side_get_match (side, entries[run]);
    for (HvContextId c = entries[run]; (c = next_callee (side->tree, entries[run], c)) != HV_NONE;)
      share_callee |= (callers[hv_side_get_match (side, c)] |= side->bit) == self->all;
    for (guint other = 0; other < run; other++)
      if (matches[other] != matches[run] &&
          (self->matches[matches[other]].runs & self->matches[matches[run]].runs))
        return FALSE;
  }
  if (share_callee)
    hv_comparer_join_matches (self, matches);
  return share_callee;
}

static HvContextId
get_caller (const HvTree *tree, HvContextId c)
{
  return hv_tree_find_frame (tree, tree->parent[c]);
}

static gboolean
have_same_callers (const HvSide *one, HvContextId a, const HvSide *other, HvContextId b)
{
  while (a != HV_ROOT && hv_side_get_match (one, a) == hv_side_get_match (other, b)) {
    a = get_caller (one->tree, a);
    b = get_caller (other->tree, b);
  }
  return a == HV_ROOT && b == HV_ROOT;
}

/* Returns how many frames were above an entry. */
static guint32
lift_entries (HvSide *side, guint32 match)
{
  const HvTree *tree = side->tree;
  guint32 n_wrappers = 0;

  for (HvContextId c = 1; c < tree->n; c = side->fates[c] == HV_FATE_ENTRY ? tree->end[c] : c + 1) {
    if (hv_side_get_match (side, c) != match)
      continue;
    side->fates[c] = HV_FATE_ENTRY;
    for (HvContextId above = tree->parent[c]; above != HV_ROOT && side->fates[above] != HV_FATE_WRAPPER;
         above = tree->parent[above]) {
      side->fates[above] = HV_FATE_WRAPPER;
      n_wrappers += hv_context_kind_is_frame (tree->kind[above]);
    }
  }
  return n_wrappers;
}

void
hv_comparer_align_entries (HvComparer *self)
{
  Candidates lists[HV_MAX_COMPARED_RUNS] = {0};
  HvContextId entries[HV_MAX_COMPARED_RUNS] = {0};
  gboolean are_aligned = TRUE;

  for (guint run = 0; run < self->n_sides; run++) {
    self->sides[run].fates = g_new0 (guint8, self->sides[run].tree->n);
    lists[run] = list_candidates (&self->sides[run]);
  }
  if (!find_common_entry (self, lists, entries) && !join_stand_ins (self, lists, entries))
    return;
  for (guint run = 1; run < self->n_sides; run++)
    are_aligned &= have_same_callers (&self->sides[0], entries[0], &self->sides[run], entries[run]);

  for (guint run = 0; !are_aligned && run < self->n_sides; run++) {
    HvSide *side = &self->sides[run];

    hv_writer_note (self->writer, HV_SEVERITY_INFO, "wrappers_set_aside",
                    lift_entries (side, hv_side_get_match (side, entries[run])),
                    "The runs have different frames above '%s', so it was moved out of them, to the top",
                    hv_side_get_function_name (side, side->tree->function[entries[run]]));
  }
}
