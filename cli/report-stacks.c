/* `report --view stacks`. */
#include "cli/statistics.h"

#include "base/names.h"
#include "cli/guides.h"
#include "db/statistics/stacks.h"

#define MAX_GUIDE_LEVELS 20

static gboolean
add_branch (const HvStatistics *self, HvReportRows *out, HvGuides *guides, const HvStacks *stacks,
            guint32 index, GError **error)
{
  const HvStackBranch *branch = &stacks->branches[index];
  g_autofree char *name = hv_db_dup_context_name (self->db, hv_db_get_tree (self->db), branch->context);
  g_autofree char *short_name = hv_name_shorten (index > 0 ? name : "All");
  g_autofree char *ranks = self->format == HV_FORMAT_TABLE
                               ? hv_stack_branch_dup_label (branch, self->db)
                               : hv_dup_rank_list (self->db, branch->locations, branch->n_locations, 0);
  g_autoptr (GString) scope = g_string_new (NULL);

  hv_guides_append_next (guides, scope);
  g_string_append (scope, short_name);

  const HvValue row[] = {
      hv_value_id (index),
      hv_value_id (branch->parent),
      hv_value_id (branch->depth),
      hv_value_id (branch->context),
      hv_value_text (name),
      hv_value_text (scope->str),
      hv_value_integer (branch->n_locations),
      hv_value_integer (branch->n_here),
      hv_value_text (ranks),
  };
  return hv_report_rows_add (out, row, error);
}

gboolean
hv_report_stacks (const HvStatistics *self, GError **error)
{
  static const HvReportColumn columns[] = {
      {"id"},         {"parent_id"}, {"depth"},
      {"context_id"}, {"name"},      {NULL, "call", HV_CELL_TEXT},
      {"count"},      {"innermost"}, {"ranks", "count: [ranks]", HV_CELL_TEXT},
  };
  g_autoptr (HvStacks) stacks =
      hv_stacks_new (self->db, hv_profile_get_locations (self->profile), self->at, self->cancellable, error);

  if (stacks == NULL)
    return FALSE;
  hv_statistics_print_heading (self, "Call stacks at %s", hv_format_instant (self->at).text);

  g_autofree guint32 *depths = g_new (guint32, stacks->n_branches);
  for (guint32 i = 0; i < stacks->n_branches; i++)
    depths[i] = stacks->branches[i].depth;

  g_autoptr (HvGuides) guides = hv_guides_new (depths, stacks->n_branches, MAX_GUIDE_LEVELS);
  g_autoptr (HvReportRows) out =
      hv_report_rows_new (self->output, self->format, columns, G_N_ELEMENTS (columns));
  for (guint32 i = 0; i < stacks->n_branches; i++)
    if (!add_branch (self, out, guides, stacks, i, error))
      return FALSE;
  return hv_report_rows_end (out, error);
}
