#include "db/profile/lines.h"

#include <string.h>

typedef struct {
  HvLine place;
  HvContextId context;
  guint32 index; /* of its place */
} Member;

struct _HvLines {
  HvProfile *profile;
  GArray *members; /* by place */
  GArray *places;
};

typedef struct {
  HvLines *lines;
  GCancellable *cancellable;
} Request;

static gint
compare_members (gconstpointer first, gconstpointer second)
{
  const HvLine *a = &((const Member *) first)->place;
  const HvLine *b = &((const Member *) second)->place;

  if (a->file != b->file)
    return a->file < b->file ? -1 : 1;
  return (a->line > b->line) - (a->line < b->line);
}

HvLines *
hv_lines_new (HvProfile *profile)
{
  HvLines *self = g_new (HvLines, 1);
  const HvTree *tree = hv_profile_get_tree (profile);

  self->profile = hv_profile_ref (profile);
  self->members = g_array_new (FALSE, FALSE, sizeof (Member));
  self->places = g_array_new (FALSE, FALSE, sizeof (HvLine));
  for (HvContextId c = 0; c < tree->n; c++)
    if (tree->kind[c] == HV_CONTEXT_LINE) {
      Member member = {{tree->file[c], tree->line[c]}, c, 0};

      g_array_append_val (self->members, member);
    }

  g_array_sort (self->members, compare_members);
  for (guint i = 0; i < self->members->len; i++) {
    Member *member = &g_array_index (self->members, Member, i);

    if (i == 0 || compare_members (member - 1, member) != 0)
      g_array_append_val (self->places, member->place);
    member->index = self->places->len - 1;
  }
  return self;
}

void
hv_lines_free (HvLines *self)
{
  g_array_unref (self->places);
  g_array_unref (self->members);
  hv_profile_unref (self->profile);
  g_free (self);
}

const HvLine *
hv_lines_get_places (HvLines *self, guint32 *n)
{
  *n = self->places->len;
  return (const HvLine *) (gpointer) self->places->data;
}

/* A line's callees hang beside it, so both flavours are its own cost. */
static gboolean
read_stored (HvMetricId metric, HvFlavour flavour G_GNUC_UNUSED, double *out, gpointer data, GError **error)
{
  const Request *request = data;
  const HvLines *self = request->lines;
  g_autoptr (HvCosts) costs = hv_profile_read_costs (self->profile, metric, request->cancellable, error);

  if (costs == NULL)
    return FALSE;
  memset (out, 0, self->places->len * sizeof *out);
  for (guint i = 0; i < self->members->len; i++) {
    const Member *member = &g_array_index (self->members, Member, i);

    out[member->index] = hv_aggregate (costs->aggregation, out[member->index], costs->self[member->context]);
  }
  return TRUE;
}

gboolean
hv_lines_read (HvLines *self, HvMeasure measure, double *out, GCancellable *cancellable, GError **error)
{
  return hv_db_evaluate (hv_profile_get_db (self->profile), measure, self->places->len, read_stored,
                         &(Request){self, cancellable}, out, error);
}
