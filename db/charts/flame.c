#include "db/charts/flame.h"

#include "db/charts/frames-private.h"
#include "db/charts/stacks-private.h"
#include "db/hosts.h"
#include "db/name-search.h"

#include <math.h>

typedef struct {
  HvFlameBox box;
  double size;
  guint32 first_stack, n_stacks; /* inverted */
  HvContextId guide;             /* of a convoy: how far that has come */
} Node;

typedef struct {
  const HvFlameQuestion *question;
  const HvFrames *frames;
  HvFlame *flame;
  guint8 *function_matches; /* NULL without a search */
  guint8 *subtree_matches;
  double full_size; /* of the zoomed box */

  GArray *children; /* Node: those of the box at hand */
  HvStack *stacks;  /* a node's are a range, within its parent's range */
  HvStack *scratch;
  HvStack *sums; /* of convoys; this and `chains` are NULL until one starts */
  HvChains *chains;
  HvContextId *callers;
  guint32 *child_of_function; /* HV_NONE between uses */
} Builder;

static void
builder_clear (Builder *self)
{
  g_free (self->function_matches);
  g_free (self->subtree_matches);
  g_array_unref (self->children);
  g_free (self->stacks);
  g_free (self->scratch);
  g_free (self->sums);
  g_clear_pointer (&self->chains, hv_chains_free);
  g_free (self->callers);
  g_free (self->child_of_function);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Builder, builder_clear)

static gboolean
matches (const Builder *self, HvFunctionId function)
{
  return self->function_matches != NULL && function != HV_NONE && self->function_matches[function];
}

static void
match_functions (Builder *self, HvDb *db)
{
  const HvFunction *functions = hv_db_get_functions (db, NULL);
  g_auto (HvNameSearch) wanted = hv_name_search_make (self->question->search);

  self->function_matches = g_new (guint8, self->frames->n_functions + 1);
  for (HvFunctionId f = 0; f < self->frames->n_functions; f++)
    self->function_matches[f] =
        hv_name_search_finds_function (&wanted, hv_db_get_string (db, functions[f].name));
}

static void
search (Builder *self, HvDb *db)
{
  const HvTree *tree = self->frames->tree;

  match_functions (self, db);
  for (HvContextId c = 1; c < tree->n;) {
    gboolean found = matches (self, tree->function[c]);

    self->flame->matched += found ? self->frames->inclusive[c] : 0;
    c = found ? tree->end[c] : c + 1;
  }
  self->subtree_matches = g_new0 (guint8, tree->n);
  for (HvContextId c = tree->n - 1; c > HV_ROOT; c--) {
    if (matches (self, tree->function[c]) && self->frames->size[c] > 0) {
      self->subtree_matches[c] = TRUE;
      self->flame->n_matches += hv_context_kind_is_frame (tree->kind[c]);
    }
    self->subtree_matches[tree->parent[c]] |= self->subtree_matches[c];
  }
}

static Node
make_frame_node (const Builder *self, HvContextId frame, guint32 level)
{
  const HvFrames *frames = self->frames;

  return (Node){.box = {.place = {frame, level},
                        .function = frame == HV_ROOT ? HV_NONE : frames->tree->function[frame],
                        .value = frames->inclusive[frame],
                        .own = frames->own[frame],
                        .baseline = frames->baseline != NULL ? frames->baseline[frame] : 0},
                .size = frames->size[frame]};
}

static void
list_callees (Builder *self, const Node *parent)
{
  const HvTree *tree = self->frames->tree;
  HvContextId end = tree->end[parent->box.place.context];

  for (HvContextId c = hv_frames_find (tree, parent->box.place.context + 1, end); c < end;
       c = hv_frames_find (tree, tree->end[c], end)) {
    Node child = make_frame_node (self, c, parent->box.place.level + 1);

    if (child.size > 0)
      g_array_append_val (self->children, child);
  }
}

static Node *
get_caller_node (Builder *self, HvStack stack, guint32 level)
{
  HvFunctionId function = self->frames->tree->function[stack.frame];

  if (self->child_of_function[function] == HV_NONE) {
    Node child = {.box = {.place = {stack.origin, level}, .function = function}};

    self->child_of_function[function] = self->children->len;
    g_array_append_val (self->children, child);
  }
  return &g_array_index (self->children, Node, self->child_of_function[function]);
}

/* Neighbours that meet in one frame go on as one, so that many siblings do not each climb a deep stack. */
static void
pass_stack_on (Builder *self, HvStack stack, Node *node)
{
  HvStack *end = &self->stacks[node->first_stack + node->n_stacks];

  stack.frame = self->callers[stack.frame];
  if (node->n_stacks > 0 && end[-1].frame == stack.frame) {
    hv_stack_add (end - 1, &stack);
  } else {
    *end = stack;
    node->n_stacks++;
  }
}

/* Groups the parent's stacks from `first` on by their next function, and moves each on by one frame. */
static void
divide_stacks (Builder *self, const Node *parent, guint32 first)
{
  guint32 level = parent->box.place.level + 1;
  guint32 next = parent->first_stack + first;
  guint32 n = 0;

  for (guint32 i = first; i < parent->n_stacks; i++) {
    HvStack stack = self->stacks[parent->first_stack + i];

    if (stack.frame == HV_ROOT)
      continue;

    Node *child = get_caller_node (self, stack, level);

    child->n_stacks++;
    child->size += stack.size;
    child->box.value += stack.cost;
    child->box.baseline += stack.baseline;
    child->box.own += self->callers[stack.frame] == HV_ROOT ? stack.cost : 0;
    self->scratch[n++] = stack;
  }
  for (guint i = 0; i < self->children->len; i++) {
    Node *child = &g_array_index (self->children, Node, i);

    child->first_stack = next;
    next += child->n_stacks;
    child->n_stacks = 0;
  }
  for (guint32 i = 0; i < n; i++)
    pass_stack_on (self, self->scratch[i], get_caller_node (self, self->scratch[i], level));
  for (guint i = 0; i < self->children->len; i++)
    self->child_of_function[g_array_index (self->children, Node, i).box.function] = HV_NONE;
}

/* The child that has the parent's first `n` stacks. */
static Node
follow_convoy (const Builder *self, const Node *parent, guint32 n, HvContextId guide)
{
  const HvStack *stacks = self->stacks + parent->first_stack;
  const HvStack *sum = &self->sums[parent->first_stack + n - 1];
  guint32 level = parent->box.place.level + 1;
  Node child = {{.place = {sum->origin, level},
                 .function = self->frames->tree->function[guide],
                 .value = sum->cost,
                 .baseline = sum->baseline},
                sum->size,
                parent->first_stack,
                n,
                self->callers[guide]};

  for (guint32 i = hv_convoy_count (stacks, n, level); i < n; i++)
    child.box.own += stacks[i].frame == HV_ROOT ? stacks[i].cost : 0;
  return child;
}

static void
list_callers (Builder *self, const Node *parent)
{
  const HvTree *tree = self->frames->tree;
  HvStack *stacks = self->stacks + parent->first_stack;
  guint32 level = parent->box.place.level;
  guint32 n = hv_convoy_count (stacks, parent->n_stacks, level);
  HvContextId guide = parent->guide;

  if (n == 0 && hv_convoy_would_pay (parent->n_stacks, level)) {
    if (self->chains == NULL) {
      self->chains = hv_chains_new (tree, self->callers, FALSE);
      self->sums = g_new (HvStack, tree->n);
    }
    guide = hv_convoy_start (tree, self->chains, stacks, parent->n_stacks, level,
                             self->sums + parent->first_stack);
    n = hv_convoy_count (stacks, parent->n_stacks, level);
  }
  divide_stacks (self, parent, n);
  if (n > 0) {
    Node child = follow_convoy (self, parent, n, guide);

    g_array_append_val (self->children, child);
  }
}

static gboolean
has_caller (const Builder *self, const Node *node, HvFunctionId function)
{
  const HvFunctionId *functions = self->frames->tree->function;
  const HvStack *stacks = self->stacks + node->first_stack;
  guint32 n = hv_convoy_count (stacks, node->n_stacks, node->box.place.level);

  for (guint32 i = n; i < node->n_stacks; i++)
    if (stacks[i].frame != HV_ROOT && functions[stacks[i].frame] == function)
      return TRUE;
  return n > 0 && functions[node->guide] == function;
}

static void
list_children (Builder *self, const Node *parent)
{
  g_array_set_size (self->children, 0);
  if (self->question->inverted)
    list_callers (self, parent);
  else
    list_callees (self, parent);
}

static void
emit (Builder *self, HvFlameBox box)
{
  const HvFlameQuestion *question = self->question;

  box.matched |= matches (self, box.function);
  self->flame->n_levels = box.place.level + 1;
  if (box.place.level >= question->first_level &&
      box.place.level - question->first_level < question->n_levels)
    g_array_append_val (self->flame->boxes, box);
}

static int
compare_nodes (const void *a, const void *b)
{
  const Node *left = a;
  const Node *right = b;

  if (left->size != right->size)
    return left->size > right->size ? -1 : 1;
  return left->box.place.context < right->box.place.context ? -1 : 1;
}

/* Places the children under their parent, and adds those that are wide enough to `next`. */
static void
place_children (Builder *self, const Node *parent, GArray *next)
{
  HvFlameBox rest = {.place = {parent->box.place.context, parent->box.place.level + 1},
                     .function = HV_NONE,
                     .start = parent->box.start};
  guint first = next->len;

  for (guint i = 0; i < self->children->len; i++) {
    Node *child = &g_array_index (self->children, Node, i);

    child->box.width = child->size / self->full_size;
    if (child->box.width >= self->question->min_width) {
      g_array_append_val (next, *child);
      continue;
    }
    rest.n_gathered++;
    rest.width += child->box.width;
    rest.value += child->box.value;
    rest.baseline += child->box.baseline;
    if (self->function_matches != NULL)
      rest.matched |= self->question->inverted ? matches (self, child->box.function)
                                               : self->subtree_matches[child->box.place.context];
  }
  if (next->len > first)
    qsort (&g_array_index (next, Node, first), next->len - first, sizeof (Node), compare_nodes);
  for (guint i = first; i < next->len; i++) {
    HvFlameBox *box = &g_array_index (next, Node, i).box;

    box->start = rest.start;
    rest.start += box->width;
    emit (self, *box);
  }
  if (rest.n_gathered > 0 && (rest.matched || rest.width >= self->question->min_width))
    emit (self, rest);
}

static void
emit_whole_width (Builder *self, Node *node)
{
  node->box.width = 1;
  emit (self, node->box);
}

/* These two emit the boxes from the root to the zoomed one, and return that. A zoom on something that has no
 * cost stops at the last box that has. */

static Node
zoom_upright (Builder *self)
{
  const HvFrames *frames = self->frames;
  g_autoptr (GArray) path = g_array_new (FALSE, FALSE, sizeof (HvContextId));
  Node node = {0};

  for (HvContextId c = self->question->zoom.context; c != HV_NONE; c = frames->tree->parent[c])
    if (hv_context_kind_is_frame (frames->tree->kind[c]) && frames->size[c] > 0)
      g_array_append_val (path, c);
  for (guint level = 0; level < path->len; level++) {
    node = make_frame_node (self, g_array_index (path, HvContextId, path->len - 1 - level), level);
    emit_whole_width (self, &node);
  }
  return node;
}

static Node
start_stacks (Builder *self)
{
  const HvFrames *frames = self->frames;
  Node root = make_frame_node (self, HV_ROOT, 0);

  self->callers = hv_tree_dup_hosts (frames->tree);
  self->stacks = g_new (HvStack, frames->tree->n);
  self->scratch = g_new (HvStack, frames->tree->n);
  self->child_of_function = g_new (guint32, frames->n_functions + 1);
  for (HvFunctionId f = 0; f < frames->n_functions; f++)
    self->child_of_function[f] = HV_NONE;
  for (HvContextId c = 1; c < frames->tree->n; c++) {
    HvStack stack = frames->baseline != NULL
                        ? (HvStack){c, c, frames->own[c], frames->own_size[c], frames->own_baseline[c]}
                        : (HvStack){c, c, frames->own[c], fabs (frames->own[c])};

    if (stack.size != 0 && hv_context_kind_is_frame (frames->tree->kind[c]))
      self->stacks[root.n_stacks++] = stack;
  }
  return root;
}

static Node
zoom_inverted (Builder *self, GCancellable *cancellable)
{
  const HvFrames *frames = self->frames;
  HvFlamePlace zoom = self->question->zoom;
  Node node = start_stacks (self);

  emit_whole_width (self, &node);
  for (HvContextId c = zoom.context; c != HV_ROOT && node.box.place.level < zoom.level;
       c = self->callers[c]) {
    HvFunctionId function = frames->tree->function[c];

    /* Listing uses up the node's stacks, so look first. */
    if (!has_caller (self, &node, function) || g_cancellable_is_cancelled (cancellable))
      break;
    list_children (self, &node);
    for (guint i = 0; i < self->children->len; i++)
      if (g_array_index (self->children, Node, i).box.function == function)
        node = g_array_index (self->children, Node, i);
    emit_whole_width (self, &node);
  }
  return node;
}

static gboolean
descend (Builder *self, Node top, GCancellable *cancellable, GError **error)
{
  const HvFlameQuestion *question = self->question;
  g_autoptr (GArray) level = g_array_new (FALSE, FALSE, sizeof (Node));
  g_autoptr (GArray) next = g_array_new (FALSE, FALSE, sizeof (Node));
  /* Each inverted level may take a pass over the whole tree. */
  guint64 end = question->inverted ? question->first_level + 2 * (guint64) question->n_levels : G_MAXUINT64;

  self->full_size = top.size;
  g_array_append_val (level, top);
  for (guint64 depth = top.box.place.level + 1; level->len > 0 && depth < end; depth++) {
    GArray *done = level;

    if (g_cancellable_set_error_if_cancelled (cancellable, error))
      return FALSE;
    for (guint i = 0; i < level->len; i++) {
      list_children (self, &g_array_index (level, Node, i));
      place_children (self, &g_array_index (level, Node, i), next);
    }
    level = next;
    next = g_array_set_size (done, 0);
  }
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

HvFlame *
hv_flame_read (HvProfile *profile, const HvFlameQuestion *question, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (question->zoom.context < hv_profile_get_tree (profile)->n, NULL);

  HvChange change = hv_db_get_change (hv_profile_get_db (profile), question->measure.metric);
  g_autoptr (HvFrames) frames =
      hv_role_is_change (change.role)
          ? hv_frames_read_change (profile, &change, question->measure.own, "flame graph", cancellable, error)
          : hv_frames_read (profile, question->measure, "flame graph", cancellable, error);
  if (frames == NULL)
    return NULL;

  g_autoptr (HvFlame) flame = g_new0 (HvFlame, 1);
  g_auto (Builder) builder = {question, frames, flame, .children = g_array_new (FALSE, FALSE, sizeof (Node))};

  flame->boxes = g_array_new (FALSE, FALSE, sizeof (HvFlameBox));
  flame->total = frames->inclusive[HV_ROOT];
  flame->baseline = frames->baseline != NULL ? frames->baseline[HV_ROOT] : 0;
  flame->has_negative = frames->has_negative;
  if (question->search != NULL && *question->search != '\0')
    search (&builder, hv_profile_get_db (profile));

  Node top = question->inverted ? zoom_inverted (&builder, cancellable) : zoom_upright (&builder);
  flame->zoom = top.box.place;
  return descend (&builder, top, cancellable, error) ? g_steal_pointer (&flame) : NULL;
}

void
hv_flame_free (HvFlame *self)
{
  g_array_unref (self->boxes);
  g_free (self);
}
