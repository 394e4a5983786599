#include "exporters/call-graph.h"

/* Readers cannot tell functions apart by their lines, so neither does this. */
static guint32
add_function (HvCallGraph *self, const HvFunction *function)
{
  guint32 number =
      hv_numbering_add (self->functions, (HvTuple){{function->module, function->file, function->name}});

  if (number == self->first_lines->len)
    g_array_append_val (self->first_lines, function->line);
  return number;
}

static guint32
add_entry (HvCallGraph *self, guint32 function, HvStringId file, guint32 line, guint32 callee)
{
  if (file == 0 || function == 0)
    file = hv_numbering_get_key (self->functions, function)->parts[HV_FUNCTION_FILE];
  return hv_numbering_add (self->entries, (HvTuple){{function, file, function != 0 ? line : 0, callee}});
}

static guint32
get_function (const HvCallGraph *self, HvContextId context)
{
  return hv_numbering_get_key (self->entries, self->own_entry[context])->parts[HV_ENTRY_FUNCTION];
}

HvCallGraph *
hv_call_graph_new (HvProfile *profile)
{
  const HvTree *tree = hv_profile_get_tree (profile);
  guint32 n_functions;
  const HvFunction *functions = hv_db_get_functions (hv_profile_get_db (profile), &n_functions);
  /* Where the subtree of each function's latest outermost frame ends. */
  g_autofree HvContextId *active_until = g_new0 (HvContextId, n_functions + 1);
  HvCallGraph *self = g_new (HvCallGraph, 1);

  *self = (HvCallGraph){
      .tree = tree,
      .functions = hv_numbering_new (),
      .first_lines = g_array_new (FALSE, FALSE, sizeof (guint32)),
      .entries = hv_numbering_new (),
      .own_entry = g_new (guint32, tree->n),
      .call_entry = g_new (guint32, tree->n),
      .recursive = g_new0 (guint8, tree->n),
  };
  self->own_entry[HV_ROOT] =
      add_entry (self, add_function (self, &(HvFunction){.name = HV_NONE}), 0, 0, HV_NONE);
  self->call_entry[HV_ROOT] = HV_NONE;

  for (HvContextId context = 1; context < tree->n; context++) {
    guint32 around = get_function (self, tree->parent[context]);

    if (!hv_context_kind_is_frame (tree->kind[context])) {
      self->own_entry[context] = add_entry (self, around, tree->file[context], tree->line[context], HV_NONE);
      self->call_entry[context] = HV_NONE;
      continue;
    }

    const HvFunction *function = &functions[tree->function[context]];
    guint32 callee = add_function (self, function);

    self->own_entry[context] = add_entry (self, callee, function->file, function->line, HV_NONE);
    self->call_entry[context] = add_entry (self, around, tree->file[context], tree->line[context], callee);
    self->recursive[context] = context < active_until[callee];
    active_until[callee] = MAX (active_until[callee], tree->end[context]);
  }
  return self;
}

void
hv_call_graph_free (HvCallGraph *self)
{
  hv_numbering_free (self->functions);
  g_array_unref (self->first_lines);
  hv_numbering_free (self->entries);
  g_free (self->own_entry);
  g_free (self->call_entry);
  g_free (self->recursive);
  g_free (self);
}

guint64 *
hv_call_graph_sum_costs (const HvCallGraph *self, const guint64 *own_costs, const guint64 *call_costs)
{
  guint64 *sums = g_new0 (guint64, hv_numbering_get_size (self->entries));
  g_autofree guint64 *inclusive = g_memdup2 (own_costs, self->tree->n * sizeof *own_costs);

  for (HvContextId context = self->tree->n; context-- > 0;) {
    sums[self->own_entry[context]] += own_costs[context];
    if (self->call_entry[context] != HV_NONE && call_costs != NULL)
      sums[self->call_entry[context]] += call_costs[context];
    else if (self->call_entry[context] != HV_NONE && !self->recursive[context])
      sums[self->call_entry[context]] += inclusive[context];
    if (context != HV_ROOT)
      inclusive[self->tree->parent[context]] += inclusive[context];
  }
  return sums;
}
