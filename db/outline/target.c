/* A target names its contexts by the database's own ids, so it outlives the profile that it came from. */
#include "db/outline/outline-private.h"

#include "base/order.h"
#include "db/hosts.h"
#include "db/outline/parts.h"

#include <math.h>

/* Comparing each context with a longer path would be quadratic in a recursion. */
#define MAX_COMPARED_PATH 64

typedef enum {
  TARGET_CONTEXT,
  TARGET_FLAT,    /* a row of the flat view; a function is one, whichever view it came from */
  TARGET_CALLERS, /* a function and a chain of its callers */
} TargetType;

struct _HvTarget {
  TargetType type;
  HvContextId db_context;
  GArray *path; /* of HvKey */
  HvRow row;
  HvDb *db;
  GStringChunk *names;
};

static HvTarget *
target_new (HvDb *db, TargetType type)
{
  HvTarget *self = g_atomic_rc_box_new0 (HvTarget);

  self->type = type;
  self->path = g_array_new (FALSE, FALSE, sizeof (HvKey));
  self->db = hv_db_ref (db);
  self->names = g_string_chunk_new (64);
  return self;
}

static void
target_clear (gpointer data)
{
  HvTarget *self = data;

  g_array_unref (self->path);
  g_string_chunk_free (self->names);
  hv_db_unref (self->db);
}

HvTarget *
hv_target_ref (HvTarget *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
hv_target_unref (HvTarget *self)
{
  if (self != NULL)
    g_atomic_rc_box_release_full (self, target_clear);
}

/* Frames that are folded into a context come after it, so the first that maps to it is the context itself. */
static HvContextId
find_db_context (HvProfile *profile, HvContextId context)
{
  const HvTree *db_tree = hv_db_get_tree (hv_profile_get_db (profile));

  if (hv_profile_get_tree (profile) == db_tree)
    return context;
  for (HvContextId c = 0; c < db_tree->n; c++)
    if (hv_profile_map_context (profile, c) == context)
      return c;
  return HV_ROOT;
}

HvTarget *
hv_target_new_context (HvProfile *profile, HvContextId context)
{
  HvTarget *self = target_new (hv_profile_get_db (profile), TARGET_CONTEXT);

  self->db_context = find_db_context (profile, context);
  hv_row_describe_context (&self->row, self->db, hv_profile_get_tree (profile), context, self->names);
  if (context == HV_ROOT)
    self->row.name = hv_profile_get_root_name (profile);
  self->row.id = context;
  return self;
}

static void
append_function_path (GArray *path, HvDb *db, HvFunctionId function)
{
  for (guint level = 1; level <= HV_FLAT_FUNCTION_LEVEL; level++) {
    HvKey key = hv_key_for_function (hv_db_get_functions (db, NULL), function, level);
    g_array_append_val (path, key);
  }
}

HvTarget *
hv_target_new_function (HvProfile *profile, HvFunctionId function)
{
  HvTarget *self = target_new (hv_profile_get_db (profile), TARGET_FLAT);

  append_function_path (self->path, self->db, function);
  hv_row_describe_function (&self->row, self->db, function);
  return self;
}

HvTarget *
hv_outline_dup_target (HvOutline *self, HvRowId row)
{
  if (row >= hv_outline_count_made (self))
    return NULL;
  if (self->branches == NULL || row == 0)
    return hv_target_new_context (self->profile, row);

  const HvBranch *branch = hv_branches_get (self->branches, row);
  HvTarget *target;
  if (self->view == HV_VIEW_BOTTOM_UP && branch->span.level == 1) {
    target = hv_target_new_function (self->profile, branch->key.function);
  } else {
    target = target_new (self->db, self->view == HV_VIEW_FLAT ? TARGET_FLAT : TARGET_CALLERS);
    g_array_unref (target->path);
    target->path = hv_branches_dup_path (self->branches, row);
  }
  hv_outline_describe (self, row, &target->row, target->names);
  return target;
}

HvTargetParts
hv_target_get_parts (const HvTarget *self)
{
  return (HvTargetParts){self->type, self->db_context, self->path, self->row};
}

/* Below its function, a path of the flat view is followed up the tree, and must stop short of the root. */
static gboolean
parts_agree (const HvTargetParts *parts)
{
  for (guint i = HV_FLAT_FUNCTION_LEVEL; parts->type == TARGET_FLAT && i < parts->path->len; i++) {
    HvRowKind kind = g_array_index (parts->path, HvKey, i).kind;

    if (kind != HV_ROW_LOOP && kind != HV_ROW_LINE)
      return FALSE;
  }
  return parts->type <= TARGET_CALLERS && (parts->type != TARGET_CALLERS || parts->path->len > 0);
}

HvTarget *
hv_target_new_from_parts (HvDb *db, const HvTargetParts *parts)
{
  if (!parts_agree (parts))
    return NULL;

  HvTarget *self = target_new (db, parts->type);
  self->db_context = parts->db_context;
  g_array_append_vals (self->path, parts->path->data, parts->path->len);
  self->row = hv_row_copy (&parts->row, self->names);
  return self;
}

const HvRow *
hv_target_get_row (const HvTarget *self)
{
  return &self->row;
}

gboolean
hv_target_equal (const HvTarget *a, const HvTarget *b)
{
  if (a == NULL || b == NULL)
    return a == b;
  if (a->type != b->type || a->db_context != b->db_context || a->path->len != b->path->len)
    return FALSE;
  for (guint i = 0; i < a->path->len; i++)
    if (!hv_key_equal (&g_array_index (a->path, HvKey, i), &g_array_index (b->path, HvKey, i)))
      return FALSE;
  return TRUE;
}

static gboolean
has_key (const HvTarget *self, guint index, HvKey key)
{
  return hv_key_equal (&g_array_index (self->path, HvKey, index), &key);
}

static gboolean
is_in_flat_row (const HvTarget *self, const HvTree *tree, const HvFunction *functions, HvContextId context)
{
  guint level = self->path->len;

  if (level >= HV_FLAT_FUNCTION_LEVEL && tree->function[context] != self->row.function)
    return FALSE;
  for (; level > HV_FLAT_FUNCTION_LEVEL; level--, context = tree->parent[context])
    if (!has_key (self, level - 1, hv_key_for_code (tree, context)))
      return FALSE;
  if (!hv_context_kind_is_frame (tree->kind[context]))
    return FALSE;
  for (; level > 0; level--)
    if (!has_key (self, level - 1, hv_key_for_function (functions, tree->function[context], level)))
      return FALSE;
  return TRUE;
}

static gboolean
has_callers (const HvTarget *self, const HvTree *tree, const HvContextId *hosts, HvContextId context)
{
  if (tree->function[context] != g_array_index (self->path, HvKey, 0).function ||
      !hv_context_kind_is_frame (tree->kind[context]))
    return FALSE;
  for (guint i = 1; i < self->path->len; i++, context = hosts[context])
    if (hosts[context] == HV_ROOT || !has_key (self, i, hv_key_for_caller (tree, hosts[context], context)))
      return FALSE;
  return TRUE;
}

static GArray *
list_members (const HvTarget *self, HvProfile *profile)
{
  HvBranches *branches =
      hv_branches_new (profile, self->type == TARGET_FLAT ? HV_VIEW_FLAT : HV_VIEW_BOTTOM_UP);
  HvRowSpan span = hv_branches_get (branches, hv_branches_follow (branches, self->path))->span;
  GArray *contexts = hv_row_ids_new ();

  for (guint32 i = 0; span.level == self->path->len && i < span.n; i++)
    g_array_append_val (contexts, hv_branches_get_members (branches)[span.first + i].context);
  hv_branches_free (branches);
  g_array_sort (contexts, hv_compare_u32);
  return contexts;
}

static GArray *
list_contexts (const HvTarget *self, HvProfile *profile)
{
  if (self->type != TARGET_CONTEXT && self->path->len > MAX_COMPARED_PATH)
    return list_members (self, profile);

  const HvTree *tree = hv_profile_get_tree (profile);
  const HvFunction *functions = hv_db_get_functions (self->db, NULL);
  g_autofree HvContextId *hosts = self->type == TARGET_CALLERS ? hv_tree_dup_hosts (tree) : NULL;
  GArray *contexts = hv_row_ids_new ();

  if (self->type == TARGET_CONTEXT) {
    HvContextId context = hv_profile_map_context (profile, self->db_context);

    return context != HV_NONE ? g_array_append_val (contexts, context) : contexts;
  }
  for (HvContextId c = 1; c < tree->n; c++)
    if (self->type == TARGET_FLAT ? is_in_flat_row (self, tree, functions, c)
                                  : has_callers (self, tree, hosts, c))
      g_array_append_val (contexts, c);
  return contexts;
}

/* `all` ascends. */
static HvInstances *
instances_new (const HvTree *tree, const HvContextId *all, gsize n)
{
  HvInstances *self = g_malloc (sizeof (HvInstances) + 2 * n * sizeof (HvContextId));
  HvContextId *copy = (HvContextId *) (self + 1), *outermost = copy + n;
  HvContextId covered = 0;

  *self = (HvInstances){outermost, 0, copy, n};
  for (gsize i = 0; i < n; i++) {
    copy[i] = all[i];
    if (copy[i] >= covered) {
      outermost[self->n_outermost++] = copy[i];
      covered = tree->end[copy[i]];
    }
  }
  return self;
}

HvInstances *
hv_target_dup_instances (const HvTarget *self, HvProfile *profile)
{
  const HvTree *tree = hv_profile_get_tree (profile);
  g_autoptr (GArray) contexts = list_contexts (self, profile);
  HvInstances *instances = instances_new (tree, (HvContextId *) contexts->data, contexts->len);

  instances->are_calls = self->type == TARGET_CALLERS ||
                         (self->type == TARGET_FLAT && self->path->len == HV_FLAT_FUNCTION_LEVEL);
  return instances;
}

static gboolean
find_costliest_context (const HvTarget *self, HvProfile *profile, HvMeasure measure, HvContextId *context,
                        GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) contexts = list_contexts (self, profile);
  g_autofree double *costs = g_new (double, contexts->len);
  guint best = 0;

  if (contexts->len > 1 && measure.metric != HV_NONE) {
    if (!hv_profile_read_contexts (profile, measure, (HvContextId *) contexts->data, contexts->len, costs,
                                   cancellable, error))
      return FALSE;
    for (guint i = 1; i < contexts->len; i++)
      if (costs[i] > costs[best] || (isnan (costs[best]) && !isnan (costs[i])))
        best = i;
  }
  *context = contexts->len > 0 ? g_array_index (contexts, HvContextId, best) : HV_NONE;
  return TRUE;
}

/* The context that shows what the target's row does: for a chain of callers that is the last caller. */
static gboolean
find_context (const HvTarget *self, HvOutline *outline, HvMeasure measure, HvContextId *context,
              GCancellable *cancellable, GError **error)
{
  const HvTree *tree = outline->tree;

  if (!find_costliest_context (self, outline->profile, measure, context, cancellable, error))
    return FALSE;
  if (*context == HV_NONE)
    return TRUE;

  for (guint i = 1; self->type == TARGET_CALLERS && i < self->path->len; i++)
    *context = hv_tree_find_frame (tree, tree->parent[*context]);
  return TRUE;
}

static GArray *
dup_context_path (HvOutline *outline, HvContextId context)
{
  const HvTree *tree = outline->tree;
  GArray *path = g_array_new (FALSE, FALSE, sizeof (HvKey));
  HvContextId frame = hv_tree_find_frame (tree, context);

  if (context == HV_ROOT)
    return path;
  append_function_path (path, outline->db, tree->function[context]);
  if (outline->view == HV_VIEW_BOTTOM_UP)
    return g_array_remove_range (path, 0, HV_FLAT_FUNCTION_LEVEL - 1);

  g_array_set_size (path, HV_FLAT_FUNCTION_LEVEL + tree->depth[context] - tree->depth[frame]);
  for (guint i = path->len; context != frame; context = tree->parent[context])
    g_array_index (path, HvKey, --i) = hv_key_for_code (tree, context);
  return path;
}

gboolean
hv_target_find_row (const HvTarget *self, HvOutline *outline, HvMeasure measure, HvRowId *row,
                    GCancellable *cancellable, GError **error)
{
  if ((self->type == TARGET_FLAT && outline->view == HV_VIEW_FLAT) ||
      (self->type == TARGET_CALLERS && outline->view == HV_VIEW_BOTTOM_UP)) {
    *row = hv_branches_follow (outline->branches, self->path);

    guint32 level = hv_outline_get_span (outline, *row).level;
    if (level < (self->type == TARGET_FLAT ? MIN (self->path->len, HV_FLAT_FUNCTION_LEVEL) : 1))
      *row = HV_NONE;
    return TRUE;
  }

  if (!find_context (self, outline, measure, row, cancellable, error))
    return FALSE;
  if (*row != HV_NONE && outline->branches != NULL) {
    g_autoptr (GArray) path = dup_context_path (outline, *row);
    *row = hv_branches_follow (outline->branches, path);
  }
  return TRUE;
}
