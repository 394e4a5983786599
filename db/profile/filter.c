/* Applies a scope's filters and recursion folding to the tree, in one pass in preorder. */
#include "db/profile/profile-private.h"

#include "db/db-private.h"
#include "db/tree.h"

#define NO_FILTER G_MAXUINT8

/* What one of the database's contexts, while it is open, means for those below it. */
typedef struct {
  HvContextId end;
  HvContextId host;   /* the new context that its children hang from */
  HvContextId holder; /* a folded frame's: the frame itself, whose call site its callees take over */
  gboolean closed;    /* its frame takes the cost of its callees */

  /* To restore the path when it ends. */
  guint32 old_length;
  HvFunctionId pushed; /* or HV_NONE */
  guint32 old_place;
  HvContextId old_frame;
  HvFunctionId old_function;
} Open;

typedef struct {
  const HvTree *tree;
  const HvScope *scope;
  const guint8 *has_cost;
  guint8 *actions; /* for each function */
  HvTreeBuilder *builder;
  HvContextId *target;
  Open *open; /* by depth */

  /* The frames of the new tree above the current context. Folding recursion cuts the path short, and it grows
   * back when the folded call ends. */
  guint32 length;
  HvContextId *path;
  HvFunctionId *path_functions;
  guint32 *place; /* for each function: where it last was on the path */
} Filter;

static guint8 *
match_functions (HvDb *db, const HvScope *scope)
{
  guint32 n;
  const HvFunction *functions = hv_db_get_functions (db, &n);
  guint8 *actions = g_new (guint8, n);

  memset (actions, NO_FILTER, n);
  for (guint k = 0; k < scope->n_filters; k++) {
    g_autofree char *valid = g_utf8_make_valid (scope->filters[k].pattern, -1);
    g_autoptr (GPatternSpec) pattern = g_pattern_spec_new (valid);

    for (HvFunctionId f = 0; f < n; f++)
      if (actions[f] == NO_FILTER &&
          g_pattern_spec_match_string (pattern, hv_db_get_string (db, functions[f].name)))
        actions[f] = (guint8) scope->filters[k].action;
  }
  return actions;
}

/* A copy of `context` under `parent`, standing where `site` stands. */
static HvContextId
copy_context (Filter *self, HvContextId context, HvContextId parent, HvContextId site)
{
  const HvTree *tree = self->tree;
  HvContextSpec spec = {parent,           tree->kind[context], tree->function[context],
                        tree->file[site], tree->line[site],    tree->label[context]};

  return hv_tree_builder_merge (self->builder, &spec, context);
}

/* Who takes the cost of `context`, which lies in the folded frame `holder`: the line of the call if that is
 * known, else the caller. A frame with no caller has to stay for it. */
static HvContextId
find_heir (Filter *self, HvContextId context, const Open *open, HvContextId frame)
{
  const HvTree *tree = self->tree;
  HvContextSpec line = {open->host, HV_CONTEXT_LINE, 0, tree->file[open->holder], tree->line[open->holder],
                        0};

  if (!self->has_cost[context])
    return open->host;
  if (open->host == HV_ROOT)
    return copy_context (self, frame, HV_ROOT, open->holder);
  return line.line != 0 ? hv_tree_builder_merge (self->builder, &line, context) : open->host;
}

static void
push_frame (Filter *self, Open *open, HvFunctionId function)
{
  open->pushed = function;
  open->old_place = self->place[function];
  open->old_frame = self->path[self->length];
  open->old_function = self->path_functions[self->length];
  self->place[function] = self->length;
  self->path[self->length] = open->host;
  self->path_functions[self->length++] = function;
}

static void
end_context (Filter *self, const Open *open)
{
  self->length = open->old_length;
  if (open->pushed == HV_NONE)
    return;
  self->place[open->pushed] = open->old_place;
  self->path[self->length] = open->old_frame;
  self->path_functions[self->length] = open->old_function;
}

static void
keep_frame (Filter *self, HvContextId context, Open *open)
{
  HvFunctionId function = self->tree->function[context];
  guint32 place = self->place[function];

  if (self->scope->fold_recursion && place < self->length && self->path_functions[place] == function) {
    open->host = self->path[place];
    self->length = place + 1;
  } else {
    open->host = copy_context (self, context, open->host, open->holder != HV_NONE ? open->holder : context);
    push_frame (self, open, function);
  }
  open->holder = HV_NONE;
  open->closed = self->actions[function] == HV_FILTER_FOLD_CHILDREN;
  self->target[context] = open->host;
}

/* Returns the next context to look at. */
static HvContextId
begin_context (Filter *self, HvContextId context, Open *open)
{
  const HvTree *tree = self->tree;
  gboolean is_frame = hv_context_kind_is_frame (tree->kind[context]);
  guint8 action = is_frame ? self->actions[tree->function[context]] : NO_FILTER;

  if (action == HV_FILTER_DROP) {
    for (HvContextId c = context; c < tree->end[context]; c++)
      self->target[c] = HV_NONE;
    return tree->end[context];
  }
  if (is_frame && (action == HV_FILTER_FOLD || open->closed) && open->holder == HV_NONE)
    open->holder = context;

  if (is_frame && action != HV_FILTER_FOLD && !open->closed)
    keep_frame (self, context, open);
  else if (open->holder != HV_NONE)
    self->target[context] =
        find_heir (self, context, open, open->host == HV_ROOT ? hv_tree_find_frame (tree, context) : 0);
  else
    self->target[context] = open->host = copy_context (self, context, open->host, context);
  return context + 1;
}

static void
walk (Filter *self)
{
  const HvTree *tree = self->tree;
  guint32 depth = 0;

  self->open[0] = (Open){.end = tree->n, .host = HV_ROOT, .holder = HV_NONE};
  self->target[HV_ROOT] = HV_ROOT;
  for (HvContextId c = 1; c < tree->n;) {
    while (self->open[depth].end <= c)
      end_context (self, &self->open[depth--]);

    Open *open = &self->open[++depth];
    *open = open[-1];
    open->end = tree->end[c];
    open->old_length = self->length;
    open->pushed = HV_NONE;
    c = begin_context (self, c, open);
  }
}

static void
list_sources (HvFiltered *self, guint32 n_sources)
{
  guint32 n = self->tree->n;
  guint32 *first = self->first_source = g_new0 (guint32, (gsize) n + 2);

  self->sources = g_new (HvContextId, n_sources);
  for (HvContextId c = 0; c < n_sources; c++)
    if (self->target[c] != HV_NONE)
      first[self->target[c] + 2]++;
  for (HvContextId c = 0; c < n; c++)
    first[c + 2] += first[c + 1];
  for (HvContextId c = 0; c < n_sources; c++)
    if (self->target[c] != HV_NONE)
      self->sources[first[self->target[c] + 1]++] = c;
}

HvFiltered *
hv_filtered_new (HvDb *db, const HvScope *scope, GError **error)
{
  const HvTree *tree = hv_db_get_tree (db);
  g_autofree guint8 *has_cost = hv_db_read_has_cost (db, error);
  guint32 n_functions;
  guint32 max_depth = 0;

  if (has_cost == NULL)
    return NULL;
  hv_db_get_functions (db, &n_functions);
  for (HvContextId c = 0; c < tree->n; c++)
    max_depth = MAX (max_depth, tree->depth[c]);

  HvFiltered *self = g_new0 (HvFiltered, 1);
  g_autoptr (HvTreeBuilder) builder = hv_tree_builder_new ();
  g_autofree guint8 *actions = match_functions (db, scope);
  g_autofree Open *open = g_new (Open, max_depth + 1);
  g_autofree HvContextId *path = g_new0 (HvContextId, max_depth + 1);
  g_autofree HvFunctionId *path_functions = g_new0 (HvFunctionId, max_depth + 1);
  g_autofree guint32 *place = g_new0 (guint32, n_functions);
  g_autofree HvContextId *final_ids = NULL;

  self->target = g_new (HvContextId, tree->n);
  walk (
      &(Filter){tree, scope, has_cost, actions, builder, self->target, open, 0, path, path_functions, place});
  self->tree = hv_tree_builder_build (builder, &final_ids);
  for (HvContextId c = 0; c < tree->n; c++)
    if (self->target[c] != HV_NONE)
      self->target[c] = final_ids[self->target[c]];
  list_sources (self, tree->n);
  return self;
}

void
hv_filtered_free (HvFiltered *self)
{
  hv_tree_free (self->tree);
  g_free (self->target);
  g_free (self->sources);
  g_free (self->first_source);
  g_free (self);
}
