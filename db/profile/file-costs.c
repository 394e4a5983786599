#include "db/profile/file-costs.h"

#include <math.h>
#include <string.h>

typedef struct {
  HvContextId context;
  guint32 index;      /* of its line */
  gboolean outermost; /* not inside another member of that line */
  gboolean own;       /* its own cost lies on that line, which a callee's does not */
} Member;

typedef struct {
  HvProfile *profile;
  GCancellable *cancellable;
  GArray *lines;
  GArray *members;     /* in preorder */
  GArray *covered;     /* for each line: the end of its latest outermost member */
  GHashTable *indexes; /* from a line's number to its index + 1 */
} Request;

static void
add_member (Request *request, HvContextId context, guint32 line, gboolean own)
{
  guint32 index = GPOINTER_TO_UINT (g_hash_table_lookup (request->indexes, GUINT_TO_POINTER (line)));

  if (index-- == 0) {
    HvLineCost cost = {line, 0, context};

    index = request->lines->len;
    g_array_append_val (request->lines, cost);
    g_array_set_size (request->covered, index + 1);
    g_hash_table_insert (request->indexes, GUINT_TO_POINTER (line), GUINT_TO_POINTER (index + 1));
  }

  HvContextId *covered = &g_array_index (request->covered, HvContextId, index);
  Member member = {context, index, context >= *covered, own};

  if (member.outermost)
    *covered = hv_profile_get_tree (request->profile)->end[context];
  g_array_append_val (request->members, member);
}

static void
list_members (Request *request, HvStringId file)
{
  const HvTree *tree = hv_profile_get_tree (request->profile);
  const HvFunction *functions = hv_db_get_functions (hv_profile_get_db (request->profile), NULL);

  for (HvContextId c = 1; c < tree->n; c++) {
    gboolean is_frame = hv_context_kind_is_frame (tree->kind[c]);
    const HvFunction *function = &functions[tree->function[c]];

    if (tree->file[c] == file && tree->line[c] != 0)
      add_member (request, c, tree->line[c], !is_frame);
    if (is_frame && function->file == file && function->line != 0)
      add_member (request, c, function->line, TRUE);
  }
}

static gboolean
read_stored (HvMetricId metric, HvFlavour flavour, double *out, gpointer data, GError **error)
{
  const Request *request = data;
  g_autoptr (HvCosts) costs = hv_profile_read_costs (request->profile, metric, request->cancellable, error);

  if (costs == NULL)
    return FALSE;

  const double *column = flavour == HV_INCLUSIVE ? costs->inclusive : costs->self;
  const guint8 *kinds = hv_profile_get_tree (request->profile)->kind;

  memset (out, 0, request->lines->len * sizeof *out);
  for (guint i = 0; i < request->members->len; i++) {
    const Member *member = &g_array_index (request->members, Member, i);
    gboolean is_given =
        flavour == HV_INCLUSIVE && costs->calls != NULL && hv_context_kind_is_frame (kinds[member->context]);

    if (flavour == HV_INCLUSIVE ? member->outermost : member->own)
      out[member->index] = hv_aggregate (costs->aggregation, out[member->index],
                                         (is_given ? costs->calls : column)[member->context]);
  }
  return TRUE;
}

static gboolean
choose_contexts (Request *request, HvMeasure measure, GError **error)
{
  guint n = request->members->len;
  g_autofree HvContextId *contexts = g_new (HvContextId, n);
  g_autofree double *values = g_new (double, n);
  g_autofree double *highest = g_new0 (double, request->lines->len);

  for (guint i = 0; i < n; i++)
    contexts[i] = g_array_index (request->members, Member, i).context;
  if (!hv_profile_read_contexts (request->profile, measure, contexts, n, values, request->cancellable, error))
    return FALSE;
  for (guint i = 0; i < n; i++) {
    guint32 index = g_array_index (request->members, Member, i).index;

    if (fabs (values[i]) > highest[index]) {
      highest[index] = fabs (values[i]);
      g_array_index (request->lines, HvLineCost, index).context = contexts[i];
    }
  }
  return TRUE;
}

static gint
compare_lines (gconstpointer first, gconstpointer second)
{
  const HvLineCost *a = first;
  const HvLineCost *b = second;

  return (a->line > b->line) - (a->line < b->line);
}

GArray *
hv_profile_read_file_costs (HvProfile *self, HvStringId file, HvMeasure measure, GCancellable *cancellable,
                            GError **error)
{
  g_autoptr (GArray) lines = g_array_new (FALSE, FALSE, sizeof (HvLineCost));
  g_autoptr (GArray) members = g_array_new (FALSE, FALSE, sizeof (Member));
  g_autoptr (GArray) covered = g_array_new (FALSE, TRUE, sizeof (HvContextId));
  g_autoptr (GHashTable) indexes = g_hash_table_new (NULL, NULL);
  Request request = {self, cancellable, lines, members, covered, indexes};

  list_members (&request, file);

  g_autofree double *values = g_new (double, lines->len);
  if (!hv_db_evaluate (hv_profile_get_db (self), measure, lines->len, read_stored, &request, values, error) ||
      !choose_contexts (&request, measure, error))
    return NULL;
  for (guint i = 0; i < lines->len; i++)
    g_array_index (lines, HvLineCost, i).value = values[i];
  g_array_sort (lines, compare_lines);
  return g_steal_pointer (&lines);
}
