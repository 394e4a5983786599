#include "db/outline/branches.h"

#include "base/order.h"
#include "db/hosts.h"
#include "db/outline/trunks.h"

#include <string.h>

#define FIRST_N_SLOTS 64
#define PREFETCH_AHEAD 8

/* A child row in the making. */
typedef struct {
  HvKey key;
  guint32 n;
  guint32 next;        /* where its next member goes */
  HvContextId covered; /* the end of its latest outermost member */
  HvContextId sample;
  gboolean has_children;
} Part;

struct _HvBranches {
  const HvTree *tree;
  const HvFunction *functions;
  HvTreeView view;
  HvContextId *hosts; /* bottom-up only */
  HvTrunks *trunks;   /* NULL until one starts */
  GArray *rows;
  HvMember *members; /* room for every context */
  guint32 n_members;
  guint64 work;

  /* Scratch for dividing one row. */
  HvMember *pending;
  guint32 *part_of;
  GArray *parts;
  GArray *slots; /* an open hash table of indices into `parts` */
};

HvBranches *
hv_branches_new (HvProfile *profile, HvTreeView view)
{
  HvBranches *self = g_new0 (HvBranches, 1);

  self->tree = hv_profile_get_tree (profile);
  self->functions = hv_db_get_functions (hv_profile_get_db (profile), NULL);
  self->view = view;
  self->rows = g_array_new (FALSE, FALSE, sizeof (HvBranch));
  self->members = g_new (HvMember, self->tree->n);
  self->pending = g_new (HvMember, self->tree->n);
  self->part_of = g_new (guint32, self->tree->n);
  self->parts = g_array_new (FALSE, FALSE, sizeof (Part));
  self->slots = g_array_new (FALSE, FALSE, sizeof (guint32));

  HvBranch root = {.parent = HV_NONE, .first_child = HV_NONE, .has_children = self->tree->n > 1};
  g_array_append_val (self->rows, root);
  return self;
}

void
hv_branches_free (HvBranches *self)
{
  g_array_unref (self->rows);
  g_array_unref (self->parts);
  g_array_unref (self->slots);
  g_clear_pointer (&self->trunks, hv_trunks_free);
  g_free (self->hosts);
  g_free (self->members);
  g_free (self->pending);
  g_free (self->part_of);
  g_free (self);
}

guint32
hv_branches_get_n (const HvBranches *self)
{
  return self->rows->len;
}

const HvBranch *
hv_branches_get (const HvBranches *self, HvRowId row)
{
  return &g_array_index (self->rows, HvBranch, row);
}

const HvMember *
hv_branches_get_members (const HvBranches *self)
{
  return self->members;
}

const HvBundles *
hv_branches_get_bundles (const HvBranches *self, HvRowSpan span)
{
  return hv_trunks_get_bundles (self->trunks, span.trunk);
}

guint64
hv_branches_get_work (const HvBranches *self)
{
  return self->work;
}

static inline guint32 *
find_slot (HvBranches *self, const HvKey *key)
{
  guint64 mixed =
      (((guint64) key->function << 32 | key->line) + key->file * G_GUINT64_CONSTANT (0x1f3d5b79a5)) *
      G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
  guint32 mask = self->slots->len - 1;

  for (guint32 i = (mixed >> 32) & mask;; i = (i + 1) & mask) {
    guint32 *slot = &g_array_index (self->slots, guint32, i);

    if (*slot == HV_NONE || hv_key_equal (&g_array_index (self->parts, Part, *slot).key, key))
      return slot;
  }
}

static void
resize_slots (HvBranches *self, guint32 n_slots)
{
  g_array_set_size (self->slots, n_slots);
  memset (self->slots->data, 0xff, n_slots * sizeof (guint32));
  for (guint32 i = 0; i < self->parts->len; i++)
    *find_slot (self, &g_array_index (self->parts, Part, i).key) = i;
}

static inline guint32
find_part (HvBranches *self, const HvKey *key, HvContextId sample)
{
  guint32 *slot = find_slot (self, key);

  if (*slot != HV_NONE)
    return *slot;

  Part part = {.key = *key, .sample = sample};
  *slot = self->parts->len;
  g_array_append_val (self->parts, part);
  if (self->parts->len > self->slots->len / 4)
    resize_slots (self, self->slots->len * 4);
  return self->parts->len - 1;
}

/* Moves a member on to `level` and gives its key there. FALSE when its chain of callers has ended. */
static inline gboolean
advance (HvBranches *self, HvMember *member, guint32 level, HvKey *key)
{
  const HvTree *tree = self->tree;
  HvContextId cursor = member->cursor;

  if (self->view == HV_VIEW_FLAT) {
    *key = level > HV_FLAT_FUNCTION_LEVEL
               ? hv_key_for_code (tree, cursor)
               : hv_key_for_function (self->functions, tree->function[cursor], level);
  } else if (level == 1) {
    *key = hv_key_for_function (self->functions, tree->function[cursor], HV_FLAT_FUNCTION_LEVEL);
  } else {
    if (self->hosts[cursor] == HV_ROOT)
      return FALSE;
    member->cursor = self->hosts[cursor];
    *key = hv_key_for_caller (tree, member->cursor, cursor);
  }
  return TRUE;
}

static gboolean
goes_deeper (const HvBranches *self, HvContextId cursor, guint32 level)
{
  const HvTree *tree = self->tree;

  if (self->view == HV_VIEW_BOTTOM_UP)
    return tree->parent[cursor] != HV_ROOT;
  if (level < HV_FLAT_FUNCTION_LEVEL)
    return TRUE;
  for (HvContextId child = cursor + 1; child < tree->end[cursor]; child = tree->end[child])
    if (!hv_context_kind_is_frame (tree->kind[child]))
      return TRUE;
  return FALSE;
}

static void
assign_parts (HvBranches *self, guint32 n, guint32 level)
{
  const guint8 *kinds = self->tree->kind;

  g_array_set_size (self->parts, 0);
  resize_slots (self, FIRST_N_SLOTS);
  for (guint32 i = 0; i < n; i++) {
    HvMember *member = &self->pending[i];
    HvKey key;

    HvContextId ahead = self->pending[MIN (i + PREFETCH_AHEAD, n - 1)].cursor;
    __builtin_prefetch (&self->tree->function[ahead]);
    __builtin_prefetch (&self->tree->end[ahead]);
    __builtin_prefetch (&kinds[ahead]);

    self->part_of[i] = advance (self, member, level, &key) ? find_part (self, &key, member->cursor) : HV_NONE;
    if (self->part_of[i] == HV_NONE)
      continue;

    Part *part = &g_array_index (self->parts, Part, self->part_of[i]);
    part->n++;
    if (!part->has_children)
      part->has_children = goes_deeper (self, member->cursor, level);
    /* A function shows as inlined only when it is never called. */
    part->sample = kinds[member->cursor] == HV_CONTEXT_FUNCTION ? member->cursor : part->sample;
  }
}

/* Makes children of `row` from the `n` pending members, which ascend, and stores those from `first` on. */
static void
divide (HvBranches *self, HvRowId row, guint32 n, guint32 first)
{
  guint32 level = hv_branches_get (self, row)->span.level + 1;
  HvRowId first_child = self->rows->len;

  assign_parts (self, n, level);
  g_array_set_size (self->rows, first_child + self->parts->len);
  for (guint32 i = 0; i < self->parts->len; i++) {
    Part *part = &g_array_index (self->parts, Part, i);

    g_array_index (self->rows, HvBranch, first_child + i) =
        (HvBranch){part->key, {first, part->n, level}, row, HV_NONE, 0, part->sample, part->has_children};
    part->next = first;
    first += part->n;
  }

  for (guint32 i = 0; i < n; i++) {
    HvMember member = self->pending[i];

    if (self->part_of[i] == HV_NONE) {
      self->members[first++] = member;
      continue;
    }

    Part *part = &g_array_index (self->parts, Part, self->part_of[i]);
    if (member.context >= part->covered) {
      member.outermost_from = MIN (member.outermost_from, level);
      part->covered = self->tree->end[member.context];
    }
    self->members[part->next++] = member;
  }

  g_array_index (self->rows, HvBranch, row).first_child = first_child;
  g_array_index (self->rows, HvBranch, row).n_children = self->parts->len;
  self->work += n;
}

static void
divide_members (HvBranches *self, HvRowId row, guint32 first, guint32 n)
{
  memcpy (self->pending, self->members + first, n * sizeof (HvMember));
  divide (self, row, n, first);
}

static guint32
gather_frames (HvBranches *self)
{
  guint32 n = 0;

  for (HvContextId c = 1; c < self->tree->n; c++) {
    self->pending[n] = (HvMember){c, c, G_MAXUINT32};
    n += hv_context_kind_is_frame (self->tree->kind[c]);
  }
  return n;
}

/* The instances of a function lie all over the tree, so that waiting for memory is most of the work. */
static inline void
prefetch_code (const HvTree *tree, HvContextId host)
{
  __builtin_prefetch (&tree->end[host]);
  __builtin_prefetch (&tree->kind[host]);
  __builtin_prefetch (&tree->file[host]);
  __builtin_prefetch (&tree->line[host]);
}

/* The loops and lines directly inside the members of `span`. */
static guint32
gather_code (HvBranches *self, HvRowSpan span)
{
  const HvTree *tree = self->tree;
  gboolean ascending = TRUE;
  guint32 n = 0;

  for (guint32 i = span.first; i < span.first + span.n; i++) {
    HvContextId host = self->members[i].context;

    prefetch_code (tree, self->members[MIN (i + PREFETCH_AHEAD, self->n_members - 1)].context);
    for (HvContextId c = host + 1; c < tree->end[host]; c = tree->end[c])
      if (!hv_context_kind_is_frame (tree->kind[c])) {
        ascending &= n == 0 || self->pending[n - 1].context < c;
        self->pending[n++] = (HvMember){c, c, G_MAXUINT32};
      }
  }
  /* Under recursion, the code of an outer instance lies on both sides of an inner one. */
  if (!ascending)
    qsort (self->pending, n, sizeof (HvMember), hv_compare_u32);
  return n;
}

/* Divides the members that leave the trunk, and puts the row of the others among theirs. */
static void
divide_on_trunk (HvBranches *self, HvRowId row, HvRowSpan span)
{
  HvContextId first = 0;
  HvBranch next = hv_trunks_make_child (self->trunks, span, &first);
  HvRowId place = self->rows->len;

  divide_members (self, row, span.first + next.span.n, span.n - next.span.n);
  if (next.span.n == 0)
    return;

  while (place < self->rows->len && self->members[hv_branches_get (self, place)->span.first].context < first)
    place++;
  next.parent = row;
  g_array_insert_val (self->rows, place, next);
  g_array_index (self->rows, HvBranch, row).n_children++;
  self->work++;
}

static void
make_callers (HvBranches *self, HvRowId row, HvRowSpan span)
{
  if (self->hosts == NULL)
    self->hosts = hv_tree_dup_hosts (self->tree);
  if (span.trunk == 0 && hv_trunks_would_pay (span)) {
    if (self->trunks == NULL)
      self->trunks = hv_trunks_new (self->tree, self->hosts);
    span.trunk = hv_trunks_start (self->trunks, span, self->members);
    self->work += span.n;
  }
  if (span.trunk != 0)
    divide_on_trunk (self, row, span);
  else
    divide_members (self, row, span.first, span.n);
}

void
hv_branches_make_children (HvBranches *self, HvRowId row)
{
  HvRowSpan span = hv_branches_get (self, row)->span;

  if (hv_branches_get (self, row)->first_child != HV_NONE)
    return;

  if (row == 0 || (self->view == HV_VIEW_FLAT && span.level >= HV_FLAT_FUNCTION_LEVEL)) {
    guint32 n = row == 0 ? gather_frames (self) : gather_code (self, span);

    divide (self, row, n, self->n_members);
    self->n_members += n;
  } else if (self->view == HV_VIEW_BOTTOM_UP) {
    make_callers (self, row, span);
  } else {
    divide_members (self, row, span.first, span.n);
  }
}

void
hv_branches_truncate (HvBranches *self, guint32 n)
{
  g_array_set_size (self->rows, n);
}

GArray *
hv_branches_dup_path (const HvBranches *self, HvRowId row)
{
  GArray *path = g_array_new (FALSE, FALSE, sizeof (HvKey));

  g_array_set_size (path, hv_branches_get (self, row)->span.level);
  for (guint i = path->len; i-- > 0; row = hv_branches_get (self, row)->parent)
    g_array_index (path, HvKey, i) = hv_branches_get (self, row)->key;
  return path;
}

static HvRowId
find_child (HvBranches *self, HvRowId row, const HvKey *key)
{
  hv_branches_make_children (self, row);

  const HvBranch *branch = hv_branches_get (self, row);
  for (HvRowId child = branch->first_child; child < branch->first_child + branch->n_children; child++)
    if (hv_key_equal (&hv_branches_get (self, child)->key, key))
      return child;
  return HV_NONE;
}

HvRowId
hv_branches_follow (HvBranches *self, const GArray *path)
{
  HvRowId row = 0;

  for (guint i = 0; i < path->len; i++) {
    HvRowId child = find_child (self, row, &g_array_index (path, HvKey, i));

    if (child == HV_NONE)
      break;
    row = child;
  }
  return row;
}
