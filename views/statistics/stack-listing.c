/* The call stacks of all locations at the cursor, as one tree. It is indented only where stacks part, so that
 * deep ones fit a narrow panel. */
#include "views/statistics/listings.h"

#include "base/names.h"
#include "db/statistics/stacks.h"
#include "remote/queries.h"

#include <string.h>

/* A branch is odd when it has at most this part of the locations of its largest sibling. */
#define ODD_RATIO 4
#define MAX_DESCRIBED_RANKS 300

typedef struct {
  HvStackBranch branch;
  gboolean
      is_rest; /* it has those of the row above that are in none of its callees; at the root, the idle ones */
  guint indent;
  gboolean parts; /* it has fewer locations than its parent */
  gboolean is_odd;
} Row;

typedef struct {
  HvListing listing;
  HvStacks *stacks;
  Row *rows;
} Stacks;

/* The most locations that go one way from a branch. */
static guint32
count_majority (const HvStackBranch *branch)
{
  return branch->n_here < branch->n_locations ? MAX (branch->n_here, branch[1].n_locations) : branch->n_here;
}

static guint
add_row (Stacks *self, HvStackBranch branch, const HvStackBranch *parent, guint indent, gboolean is_rest)
{
  gboolean parts = branch.n_locations < parent->n_locations;

  self->rows[self->listing.n_rows++] =
      (Row){branch, is_rest, indent + parts, parts,
            (guint64) branch.n_locations * ODD_RATIO <= count_majority (parent)};
  return indent + parts;
}

static void
make_rows (Stacks *self)
{
  const HvStacks *stacks = self->stacks;
  g_autofree guint *indents = g_new0 (guint, stacks->n_branches);

  self->rows = g_new (Row, (gsize) 2 * stacks->n_branches);
  for (guint32 i = 0; i < stacks->n_branches; i++) {
    const HvStackBranch *branch = &stacks->branches[i];
    HvStackBranch rest = *branch;

    if (i > 0) {
      indents[i] = add_row (self, *branch, &stacks->branches[branch->parent], indents[branch->parent], FALSE);
      if (branch->n_here == branch->n_locations)
        continue;
    }
    rest.n_locations = rest.n_here;
    if (rest.n_locations > 0)
      add_row (self, rest, branch, indents[i], TRUE);
  }
}

static gboolean
read_stacks (HvListing *listing, GCancellable *cancellable, GError **error)
{
  Stacks *self = (Stacks *) listing;
  const HvListingQuestion *question = &listing->question;
  guint n_distinct = 0;
  glong longest = 8;

  if (!hv_listing_require_cursor (listing, error))
    return FALSE;
  self->stacks = hv_fetch_stacks (listing->db, hv_profile_get_locations (question->profile), question->cursor,
                                  cancellable, error);
  if (self->stacks == NULL)
    return FALSE;
  make_rows (self);
  for (guint i = 0; i < listing->n_rows; i++) {
    n_distinct += self->rows[i].branch.n_here == self->rows[i].branch.n_locations;
    if (i == 0 || self->rows[i].parts) {
      g_autofree char *label = hv_stack_branch_dup_label (&self->rows[i].branch, listing->db);

      longest = MAX (longest, g_utf8_strlen (label, -1));
    }
  }

  g_string_printf (listing->heading, "Call stacks at %s", hv_format_instant (question->cursor).text);
  hv_append_count (listing->subheading, self->stacks->branches[0].n_locations, "location");
  g_string_append (listing->subheading, " in ");
  hv_append_count (listing->subheading, n_distinct, "place");
  listing->name_title = "Function";
  listing->name_width = 300;
  hv_listing_add_column (listing, "Count: [ranks]", CLAMP (6.4 * (double) longest + 8, 90, 140));
  listing->columns[0].is_text = TRUE;
  return TRUE;
}

static HvFunctionId
get_function (const HvListing *listing, const HvStackBranch *branch)
{
  return branch->context != HV_ROOT ? hv_db_get_tree (listing->db)->function[branch->context] : HV_NONE;
}

static const char *
get_name (const HvListing *listing, const HvStackBranch *branch)
{
  return branch->context != HV_ROOT ? hv_listing_get_name (listing, FALSE, get_function (listing, branch))
                                    : "Idle";
}

static void
fill_row (const HvListing *listing, guint index, const HvTheme *theme, HvListingMarks marks,
          HvListingRow *row)
{
  const Row *own = &((const Stacks *) listing)->rows[index];
  HvFunctionId function = get_function (listing, &own->branch);

  row->name = own->is_rest && function != HV_NONE ? g_strdup ("(its own code)")
                                                  : hv_name_shorten (get_name (listing, &own->branch));
  row->cells[0] = hv_stack_branch_dup_label (&own->branch, listing->db);
  row->has_swatch = TRUE;
  row->swatch = function != HV_NONE ? hv_listing_get_color (listing, theme, FALSE, function) : theme->grid;
  row->indent = own->indent;
  row->starts_branch = own->parts;
  row->is_notable = own->is_odd;
  row->is_minor = index > 0 && !own->parts;
  for (guint32 i = 0; own->branch.n_here == own->branch.n_locations && i < own->branch.n_here; i++)
    row->is_selected |= own->branch.locations[i] == marks.location;
}

static void
describe (const HvListing *listing, guint index, GString *text)
{
  const Row *row = &((const Stacks *) listing)->rows[index];
  g_autofree char *ranks =
      hv_dup_rank_list (listing->db, row->branch.locations, row->branch.n_locations, MAX_DESCRIBED_RANKS);

  hv_chart_append_name (text, get_name (listing, &row->branch));
  g_string_append (text, row->is_rest && row->branch.context != HV_ROOT ? ", in its own code\n" : "\n");
  hv_append_count (text, row->branch.n_locations, "location");
  g_string_append_printf (text, ", of rank%s %s", strpbrk (ranks, ",-") != NULL ? "s" : "", ranks);
}

static void
get_subject (const HvListing *listing, guint index, HvListingSubject *subject)
{
  const HvStackBranch *branch = &((const Stacks *) listing)->rows[index].branch;

  subject->context = branch->context != HV_ROOT ? branch->context : HV_NONE;
  subject->locations = hv_location_set_new (branch->locations, branch->n_locations);
}

static void
clear (HvListing *listing)
{
  Stacks *self = (Stacks *) listing;

  g_clear_pointer (&self->stacks, hv_stacks_free);
  g_free (self->rows);
}

const HvListingKind hv_stack_listing = {
    .name = "stacks",
    .title = "Call stacks",
    .colored = TRUE,
    .at_cursor = TRUE,
    .size = sizeof (Stacks),
    .read = read_stacks,
    .fill_row = fill_row,
    .describe = describe,
    .get_subject = get_subject,
    .clear = clear,
};
