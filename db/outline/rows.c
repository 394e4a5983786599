/* The three views behind one face: which rows there are, and what each is called. */
#include "db/outline/outline-private.h"

#include <string.h>

const char *
hv_row_kind_name (HvRowKind kind)
{
  if (kind == HV_ROW_MODULE)
    return "module";
  return kind == HV_ROW_FILE ? "file" : hv_context_kind_name ((HvContextKind) kind);
}

guint32
hv_outline_count_made (HvOutline *self)
{
  return self->branches != NULL ? hv_branches_get_n (self->branches) : self->tree->n;
}

HvRowState *
hv_outline_get_state (HvOutline *self, HvRowId row)
{
  if (row >= self->n_states) {
    guint32 n = MIN (2 * (guint64) hv_outline_count_made (self), G_MAXUINT32);

    self->states = g_renew (HvRowState, self->states, n);
    memset (self->states + self->n_states, 0, (n - self->n_states) * sizeof (HvRowState));
    self->n_states = n;
  }
  return &self->states[row];
}

HvRowSpan
hv_outline_get_span (HvOutline *self, HvRowId row)
{
  return self->branches != NULL ? hv_branches_get (self->branches, row)->span : (HvRowSpan){row, 1, row != 0};
}

HvRowId
hv_outline_get_parent (HvOutline *self, HvRowId row)
{
  return self->branches != NULL ? hv_branches_get (self->branches, row)->parent : self->tree->parent[row];
}

gboolean
hv_outline_has_children (HvOutline *self, HvRowId row)
{
  return self->branches != NULL ? hv_branches_get (self->branches, row)->has_children
                                : self->tree->end[row] > row + 1;
}

/* Flat view: how far below the top row it is. */
static guint32
get_levels_down (HvOutline *self, HvRowId row)
{
  return hv_outline_get_span (self, row).level - hv_outline_get_span (self, self->zoom.top).level;
}

HvRowId
hv_outline_get_shown_parent (HvOutline *self, HvRowId row)
{
  if (row == self->zoom.top)
    return HV_NONE;
  if (self->zoom.flattening > 0 && get_levels_down (self, row) <= self->zoom.flattening + 1)
    return self->zoom.top;
  return hv_outline_get_parent (self, row);
}

static gboolean
is_flattened_away (HvOutline *self, HvRowId row)
{
  return row != self->zoom.top && self->zoom.flattening > 0 &&
         get_levels_down (self, row) <= self->zoom.flattening && hv_outline_has_children (self, row);
}

gboolean
hv_outline_can_show (HvOutline *self, HvRowId row)
{
  HvRowId above = row;

  if (row >= hv_outline_count_made (self))
    return FALSE;
  while (above > self->zoom.top)
    above = hv_outline_get_parent (self, above);
  return above == self->zoom.top && !is_flattened_away (self, row);
}

static void
append_children (HvOutline *self, HvRowId row, GArray *ids)
{
  if (self->branches == NULL) {
    for (HvContextId child = row + 1; child < self->tree->end[row]; child = self->tree->end[child])
      g_array_append_val (ids, child);
    return;
  }

  hv_branches_make_children (self->branches, row);
  const HvBranch *branch = hv_branches_get (self->branches, row);
  for (HvRowId child = branch->first_child; child < branch->first_child + branch->n_children; child++)
    g_array_append_val (ids, child);
}

static void
append_flattened (HvOutline *self, GArray *ids)
{
  g_autoptr (GArray) queue = hv_row_ids_new ();

  append_children (self, self->zoom.top, queue);
  for (guint i = 0; i < queue->len; i++) {
    HvRowId row = g_array_index (queue, HvRowId, i);

    if (is_flattened_away (self, row))
      append_children (self, row, queue);
    else
      g_array_append_val (ids, row);
  }
}

HvSiblings *
hv_outline_list_children (HvOutline *self, HvRowId row)
{
  gboolean flattened = row == self->zoom.top && self->zoom.flattening > 0;
  HvSiblings *siblings = flattened ? &self->zoom.flattened : &hv_outline_get_state (self, row)->children;

  if (siblings->order != 0)
    return siblings;

  siblings->first = self->children->len;
  if (flattened)
    append_flattened (self, self->children);
  else if (hv_outline_has_children (self, row))
    append_children (self, row, self->children);
  siblings->n = self->children->len - siblings->first;
  siblings->order = 1;
  return siblings;
}

guint64
hv_outline_start_budget (HvOutline *self)
{
  if (self->view != HV_VIEW_BOTTOM_UP)
    return G_MAXUINT64;
  hv_branches_make_children (self->branches, 0);
  return hv_branches_get_work (self->branches) + HV_BOTTOM_UP_BUDGET;
}

gboolean
hv_outline_is_within_budget (HvOutline *self, guint64 budget)
{
  return self->branches == NULL || hv_branches_get_work (self->branches) < budget;
}

static HvRow
make_blank_row (HvRowKind kind, const char *name)
{
  return (HvRow){.parent = HV_NONE, .kind = kind, .name = name, .label = "", .function = HV_NONE};
}

void
hv_row_describe_function (HvRow *out, HvDb *db, HvFunctionId function)
{
  const HvFunction *definition = &hv_db_get_functions (db, NULL)[function];

  *out = make_blank_row (HV_ROW_FUNCTION, hv_db_get_string (db, definition->name));
  out->function = function;
  out->group = definition->group;
  out->module = definition->module;
  out->file = definition->file;
  out->line = definition->line;
}

void
hv_row_describe_context (HvRow *out, HvDb *db, const HvTree *tree, HvContextId context, GStringChunk *names)
{
  if (context == HV_ROOT) {
    *out = make_blank_row (HV_ROW_ROOT, "Whole run");
    return;
  }

  hv_row_describe_function (out, db, tree->function[context]);
  out->kind = tree->kind[context];
  out->label = hv_db_get_string (db, tree->label[context]);
  if (hv_context_kind_is_frame (tree->kind[context])) {
    out->call_file = tree->file[context];
    out->call_line = tree->line[context];
    return;
  }

  g_autofree char *name = hv_db_dup_context_name (db, tree, context);
  out->name = g_string_chunk_insert (names, name);
  out->file = tree->file[context];
  out->line = tree->line[context];
}

static void
describe_container (HvOutline *self, const HvBranch *branch, HvRow *out)
{
  gboolean is_file = branch->key.kind == HV_ROW_FILE;
  const char *unknown = is_file ? "<unknown file>" : "<unknown module>";

  *out = make_blank_row (branch->key.kind,
                         branch->key.file != 0 ? hv_db_get_string (self->db, branch->key.file) : unknown);
  out->module = hv_db_get_functions (self->db, NULL)[self->tree->function[branch->sample]].module;
  out->file = is_file ? branch->key.file : 0;
}

void
hv_outline_describe (HvOutline *self, HvRowId row, HvRow *out, GStringChunk *names)
{
  const HvBranch *branch = self->branches != NULL ? hv_branches_get (self->branches, row) : NULL;

  if (branch == NULL) {
    hv_row_describe_context (out, self->db, self->tree, row, names);
  } else if (branch->key.kind == HV_ROW_MODULE || branch->key.kind == HV_ROW_FILE) {
    describe_container (self, branch, out);
  } else {
    hv_row_describe_context (out, self->db, self->tree, branch->sample, names);
    out->label = "";
    if (branch->key.kind == HV_ROW_FUNCTION) {
      out->call_file = branch->key.file;
      out->call_line = branch->key.line;
    }
  }
  if (row == 0)
    out->name = hv_profile_get_root_name (self->profile);
  out->id = row;
}
