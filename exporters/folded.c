#include "exporters/folded.h"

#include "base/numbering.h"
#include "exporters/whole-costs.h"

static HvStringId
get_name (HvProfile *profile, HvContextId frame)
{
  return hv_db_get_functions (hv_profile_get_db (profile),
                              NULL)[hv_profile_get_tree (profile)->function[frame]]
      .name;
}

/* Numbers each context's stack of names: call sites, loops and lines make no difference to it. */
static guint32 *
number_stacks (HvProfile *profile)
{
  const HvTree *tree = hv_profile_get_tree (profile);
  g_autoptr (HvNumbering) numbering = hv_numbering_new ();
  guint32 *stacks = g_new (guint32, tree->n);

  stacks[HV_ROOT] = hv_numbering_add (numbering, (HvTuple){{HV_NONE}});
  for (HvContextId context = 1; context < tree->n; context++) {
    stacks[context] = stacks[tree->parent[context]];
    if (hv_context_kind_is_frame (tree->kind[context]))
      stacks[context] =
          hv_numbering_add (numbering, (HvTuple){{stacks[context], get_name (profile, context)}});
  }
  return stacks;
}

static void
append_frame (GString *path, const char *name)
{
  if (path->len > 0)
    g_string_append_c (path, ';');

  gsize start = path->len;
  hv_append_one_line (path, *name != '\0' ? name : "[unknown]");
  g_strdelimit (path->str + start, ";", ':');
}

gboolean
hv_export_folded (HvProfile *profile, HvMetricId metric, HvOutput *output, GPtrArray *warnings,
                  GCancellable *cancellable, GError **error)
{
  g_autoptr (HvWholeCosts) costs = hv_whole_costs_read (profile, metric, warnings, cancellable, error);
  if (costs == NULL)
    return FALSE;

  const HvTree *tree = hv_profile_get_tree (profile);
  g_autofree guint32 *stacks = number_stacks (profile);
  g_autofree guint64 *unwritten = g_new0 (guint64, tree->n);
  g_autofree gsize *path_ends = g_new0 (gsize, tree->n);
  g_autoptr (GString) path = g_string_new (NULL);

  for (HvContextId context = 0; context < tree->n; context++)
    unwritten[stacks[context]] += costs->self[context];

  for (HvContextId context = 0; context < tree->n; context++) {
    if (context != HV_ROOT) {
      g_string_truncate (path, path_ends[tree->parent[context]]);
      if (hv_context_kind_is_frame (tree->kind[context]))
        append_frame (path, hv_db_get_string (hv_profile_get_db (profile), get_name (profile, context)));
      path_ends[context] = path->len;
    }
    if (unwritten[stacks[context]] > 0)
      g_string_append_printf (hv_output_get_buffer (output), "%s %" G_GUINT64_FORMAT "\n",
                              path->len > 0 ? path->str : "<all>", unwritten[stacks[context]]);
    unwritten[stacks[context]] = 0;
    if (!hv_output_drain (output, error))
      return FALSE;
  }
  return TRUE;
}
