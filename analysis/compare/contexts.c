/* Merges the runs' trees. A frame is matched by its function and its callers. Loops, lines and call sites
 * take part only in functions where all runs agree on them: one line added to a file must not part all the
 * calls below it. */
#include "analysis/compare/compare-private.h"

#include <stdlib.h>
#include <string.h>

#define CHECK_INTERVAL 65536

/* A call or a loop in a function's code. */
typedef struct {
  guint32 host;
  guint32 callee; /* HV_NONE for a loop */
  HvStringId file;
  guint32 line;
  guint32 loop; /* the line of the loop around it */
  guint32 kind;
} Place;

typedef struct {
  Place place;
  HvRunSet runs;
} Sighting;

/* What a run cannot have is not missing from it, so it is folded in the others. A tool that knows no inlining
 * may still have the function, by instrumenting it. */
static gboolean
is_comparable (const HvComparer *self, const HvSide *side, HvContextId c)
{
  HvContextKind kind = side->tree->kind[c];

  if (kind == HV_CONTEXT_INLINED)
    return (self->with_kind[kind] | self->matches[hv_side_get_match (side, c)].runs) == self->all;
  return hv_context_kind_is_frame (kind) || self->with_kind[kind] == self->all;
}

static void
find_hosts (HvComparer *self, HvSide *side)
{
  const HvTree *tree = side->tree;

  side->hosts = g_new0 (guint32, tree->n);
  for (HvContextId c = 1; c < tree->n; c++) {
    HvContextId parent = tree->parent[c];
    gboolean in_frame = hv_context_kind_is_frame (tree->kind[parent]) && is_comparable (self, side, parent);

    if (side->fates[c] != HV_FATE_ENTRY)
      side->hosts[c] = in_frame ? hv_side_get_match (side, parent) : side->hosts[parent];
    if (hv_context_kind_is_frame (tree->kind[c]))
      self->matches[hv_side_get_match (side, c)].kinds |= 1U << tree->kind[c];
  }
}

static guint
hash_place (gconstpointer data)
{
  const Place *place = data;

  return (((place->host * 1000003 + place->callee) * 8191 + place->line) * 127 + place->loop) * 31 +
         place->file;
}

static gboolean
equal_places (gconstpointer a, gconstpointer b)
{
  return memcmp (a, b, sizeof (Place)) == 0;
}

static int
compare_places (const void *a, const void *b)
{
  const Place *first = a, *second = b;

  if (first->host != second->host)
    return first->host < second->host ? -1 : 1;
  return (first->callee > second->callee) - (first->callee < second->callee);
}

static Place
get_place (const HvComparer *self, const HvSide *side, HvContextId c)
{
  const HvTree *tree = side->tree;
  HvContextId parent = tree->parent[c];
  gboolean in_loop = tree->kind[parent] == HV_CONTEXT_LOOP && is_comparable (self, side, parent);

  return (Place){side->hosts[c],
                 tree->kind[c] == HV_CONTEXT_LOOP ? HV_NONE : hv_side_get_match (side, c),
                 side->files[tree->file[c]],
                 tree->line[c],
                 in_loop ? tree->line[parent] : 0,
                 tree->kind[c]};
}

/* `sightings` has room for all contexts. Returns how many places there are. */
static gsize
list_places (const HvComparer *self, Sighting *sightings)
{
  g_autoptr (GHashTable) known = g_hash_table_new (hash_place, equal_places);
  gsize n = 0;

  for (const HvSide *side = self->sides; side < self->sides + self->n_sides; side++)
    for (HvContextId c = 1; c < side->tree->n; c++) {
      if (side->tree->kind[c] == HV_CONTEXT_LINE || !is_comparable (self, side, c))
        continue;

      Place place = get_place (self, side, c);
      Sighting *sighting = g_hash_table_lookup (known, &place);
      if (sighting == NULL) {
        sighting = &sightings[n++];
        *sighting = (Sighting){place};
        g_hash_table_add (known, sighting);
      }
      sighting->runs |= side->bit;
    }
  return n;
}

/* A sampled run misses places by chance. But when each run has a place for some callee, or for a loop, that
 * another lacks, the code has moved. */
static void
find_coarse_functions (HvComparer *self)
{
  gsize room = 0;

  for (guint run = 0; run < self->n_sides; run++)
    room += self->sides[run].tree->n;

  g_autofree Sighting *sightings = g_new (Sighting, room + 1);
  gsize n = list_places (self, sightings);
  HvRunSet with_all = 0;

  qsort (sightings, n, sizeof *sightings, compare_places);
  for (gsize i = 0; i < n; i++) {
    with_all = i > 0 && compare_places (&sightings[i - 1], &sightings[i]) == 0 ? with_all : self->all;
    with_all &= sightings[i].runs;
    self->matches[sightings[i].place.host].is_coarse |= with_all == 0;
  }
}

static gboolean
is_kept (const HvComparer *self, const HvSide *side, HvContextId c)
{
  return is_comparable (self, side, c) &&
         (hv_context_kind_is_frame (side->tree->kind[c]) || !self->matches[side->hosts[c]].is_coarse);
}

/* `parent` is the writer's. */
static HvContextId
merge_context (HvComparer *self, const HvSide *side, HvContextId c, HvContextId parent)
{
  const HvTree *tree = side->tree;
  const HvFunctionMatch *match = &self->matches[hv_side_get_match (side, c)];
  HvContextSpec spec = {parent, tree->kind[c], match->function};

  if (!is_kept (self, side, c))
    return parent;
  if (!self->matches[side->hosts[c]].is_coarse) {
    spec.file = side->files[tree->file[c]];
    spec.line = tree->line[c];
  } else if (match->kinds != 1U << spec.kind) {
    spec.kind = HV_CONTEXT_FUNCTION;
  }
  if (self->with_labels == self->all)
    spec.label = hv_writer_intern (self->writer, hv_db_get_string (side->db, tree->label[c]));
  return hv_writer_merge_context (self->writer, &spec, (guint64) side->bit << 32 | c);
}

static HvContextId
get_parent (const HvSide *side, HvContextId c)
{
  return side->fates[c] == HV_FATE_ENTRY ? HV_ROOT : side->tree->parent[c];
}

HvContextId
hv_comparer_place_context (HvComparer *self, HvSide *side, HvContextId context)
{
  g_autoptr (GArray) path = NULL;
  HvContextId top = context;

  if (side->merged[context] != HV_NONE)
    return side->merged[context];
  for (; side->merged[get_parent (side, top)] == HV_NONE; top = get_parent (side, top))
    path = g_array_append_val (path != NULL ? path : g_array_new (FALSE, FALSE, sizeof top), top);
  side->merged[top] = merge_context (self, side, top, side->merged[get_parent (side, top)]);
  for (guint i = path != NULL ? path->len : 0; i-- > 0;) {
    HvContextId c = g_array_index (path, HvContextId, i);

    side->merged[c] = merge_context (self, side, c, side->merged[get_parent (side, c)]);
  }
  return side->merged[context];
}

/* Wrappers and lines wait until they turn out to have a cost. */
static gboolean
merge_side (HvComparer *self, HvSide *side, GError **error)
{
  const HvTree *tree = side->tree;
  guint64 n_foreign = 0, n_moved = 0;

  side->merged = g_new (HvContextId, tree->n);
  memset (side->merged, 0xff, tree->n * sizeof *side->merged);
  side->merged[HV_ROOT] = HV_ROOT;
  for (HvContextId c = 1; c < tree->n; c++) {
    if (c % CHECK_INTERVAL == 0 && !hv_writer_check (self->writer, error))
      return FALSE;
    if (side->fates[c] != HV_FATE_WRAPPER && tree->kind[c] != HV_CONTEXT_LINE)
      hv_comparer_place_context (self, side, c);
    if (!is_comparable (self, side, c))
      n_foreign++;
    else
      n_moved += !is_kept (self, side, c);
  }
  hv_writer_note (
      self->writer, HV_SEVERITY_INFO, "detail_folded", n_foreign,
      "Loops, lines or inlined calls count to the function around them, since not all runs have such");
  hv_writer_note (
      self->writer, HV_SEVERITY_INFO, "moved_code_folded", n_moved,
      "Loops and lines count to the function around them where its code differs between the runs");
  return TRUE;
}

gboolean
hv_comparer_merge_contexts (HvComparer *self, GError **error)
{
  for (guint run = 0; run < self->n_sides; run++)
    find_hosts (self, &self->sides[run]);
  /* Nothing calls the frames at the top. */
  self->matches[0].is_coarse = TRUE;
  find_coarse_functions (self);
  for (guint run = 0; run < self->n_sides; run++)
    if (!merge_side (self, &self->sides[run], error))
      return FALSE;
  return TRUE;
}
