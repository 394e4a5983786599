/* Search. Matches are counted for each subtree in one pass; the one that is wanted is then found by its
 * index, so only the siblings along its path have to be sorted. */
#include "db/outline/outline-private.h"

#include "db/name-search.h"
#include "db/outline/places.h"

#include <string.h>

/* The name of a loop or line is a stem, which its file decides, and a number. */
typedef enum {
  VERDICT_UNKNOWN,
  VERDICT_NO,
  VERDICT_YES,
  VERDICT_BY_NUMBER, /* the stem ends with all of the text but its last digits */
} Verdict;

typedef struct {
  HvOutline *outline;
  const HvFunction *functions;
  guint32 n_functions;
  HvNameSearch wanted;
  char *head; /* its text without the digits that it ends with */
  const char *digits;
  guint8 *verdicts;     /* for each function; then for each string, as the file of a line and of a loop */
  guint8 *matches;      /* for each row */
  guint32 *counts;      /* for each row: the matches in its subtree */
  guint32 *code_counts; /* flat view, for each function: the matches below its row, made or not */
} Search;

static void
search_clear (Search *self)
{
  hv_name_search_clear (&self->wanted);
  g_free (self->head);
  g_free (self->verdicts);
  g_free (self->matches);
  g_free (self->counts);
  g_free (self->code_counts);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Search, search_clear)

static gsize
count_before_digits (const char *text)
{
  gsize n = strlen (text);

  while (n > 0 && g_ascii_isdigit (text[n - 1]))
    n--;
  return n;
}

static void
search_init (Search *self, HvOutline *outline, const char *text)
{
  self->outline = outline;
  self->functions = hv_db_get_functions (outline->db, &self->n_functions);
  self->wanted = hv_name_search_make (text);
  self->head = g_strndup (self->wanted.text, count_before_digits (self->wanted.text));
  self->digits = self->wanted.text + strlen (self->head);
  self->verdicts = g_malloc0 (self->n_functions + 2 * (gsize) hv_db_get_n_strings (outline->db));
}

static Verdict
judge_stem (const Search *self, HvContextId context)
{
  const HvTree *tree = self->outline->tree;
  g_autofree char *name = hv_db_dup_context_name (self->outline->db, tree, context);
  g_autofree char *stem = hv_fold_case (name);

  stem[count_before_digits (stem)] = '\0';
  if (strstr (stem, self->wanted.text) != NULL)
    return VERDICT_YES;
  return g_str_has_suffix (stem, self->head) ? VERDICT_BY_NUMBER : VERDICT_NO;
}

static gboolean
number_matches (const Search *self, guint32 line)
{
  char buffer[12] = "";
  char *number = buffer + sizeof buffer - 1;

  do
    *--number = (char) ('0' + line % 10);
  while ((line /= 10) > 0);
  return *self->head == '\0' ? strstr (number, self->digits) != NULL
                             : strncmp (number, self->digits, strlen (self->digits)) == 0;
}

static Verdict
judge (const Search *self, HvContextId context)
{
  const HvTree *tree = self->outline->tree;

  if (!hv_context_kind_is_frame (tree->kind[context]))
    return judge_stem (self, context);

  const char *name = hv_db_get_string (self->outline->db, self->functions[tree->function[context]].name);
  return hv_name_search_finds_function (&self->wanted, name) ? VERDICT_YES : VERDICT_NO;
}

static inline gboolean
context_matches (Search *self, HvContextId context)
{
  const HvTree *tree = self->outline->tree;
  /* By a table, since a branch on the kind would be guessed wrongly half a million times. */
  gsize stem = self->n_functions + 2 * (gsize) tree->file[context];
  const gsize places[] = {tree->function[context], stem, stem + 1};
  static const guint8 uses[HV_N_CONTEXT_KINDS] = {[HV_CONTEXT_LINE] = 1, [HV_CONTEXT_LOOP] = 2};
  guint8 *verdict = &self->verdicts[places[uses[tree->kind[context]]]];

  if (*verdict == VERDICT_UNKNOWN)
    *verdict = judge (self, context);
  if (*verdict == VERDICT_BY_NUMBER)
    return number_matches (self, tree->line[context]);
  return *verdict == VERDICT_YES;
}

static gboolean
row_matches (Search *self, HvRowId row)
{
  HvOutline *outline = self->outline;
  const HvBranch *branch = outline->branches != NULL ? hv_branches_get (outline->branches, row) : NULL;

  if (row == 0 ||
      (branch != NULL && (branch->key.kind == HV_ROW_MODULE || branch->key.kind == HV_ROW_FILE))) {
    HvRow described;

    hv_outline_describe (outline, row, &described, NULL);
    return hv_name_search_finds (&self->wanted, described.name);
  }
  return context_matches (self, branch != NULL ? branch->sample : row);
}

/* Flat view: how many rows of loops and lines match within each function. */
static gboolean
count_code_matches (Search *self, GCancellable *cancellable, GError **error)
{
  const HvTree *tree = self->outline->tree;
  g_autoptr (HvPlaces) places = hv_places_new (self->n_functions + 1);
  g_autofree guint32 *owners =
      g_new (guint32, tree->n); /* for each depth: the function or place open there */

  self->code_counts = g_new0 (guint32, self->n_functions);
  for (HvContextId c = 1; c < tree->n; c++) {
    guint32 depth = tree->depth[c];
    gboolean is_new = FALSE;

    if (c % 65536 == 0 && g_cancellable_set_error_if_cancelled (cancellable, error))
      return FALSE;
    owners[depth] = tree->function[c];
    if (hv_context_kind_is_frame (tree->kind[c]))
      continue;

    gboolean matches = context_matches (self, c);
    if (matches || tree->end[c] > c + 1)
      owners[depth] = hv_places_intern (places, tree, c, owners[depth - 1], &is_new);
    self->code_counts[tree->function[c]] += matches && is_new;
  }
  return TRUE;
}

static gboolean
is_flat_function (const Search *self, HvRowId row)
{
  return self->code_counts != NULL &&
         hv_outline_get_span (self->outline, row).level == HV_FLAT_FUNCTION_LEVEL;
}

/* Flat view: makes all loops and lines of the function that `row` is or lies in. */
static void
make_code_rows (Search *self, HvRowId row)
{
  HvBranches *branches = self->outline->branches;
  g_autoptr (GArray) queue = hv_row_ids_new ();

  while (hv_branches_get (branches, row)->span.level > HV_FLAT_FUNCTION_LEVEL)
    row = hv_branches_get (branches, row)->parent;
  if (is_flat_function (self, row))
    g_array_append_val (queue, row);
  for (guint i = 0; i < queue->len; i++) {
    row = g_array_index (queue, HvRowId, i);
    hv_branches_make_children (branches, row);

    const HvBranch *branch = hv_branches_get (branches, row);
    for (HvRowId child = branch->first_child; child < branch->first_child + branch->n_children; child++)
      if (hv_branches_get (branches, child)->has_children)
        g_array_append_val (queue, child);
  }
}

/* Makes the flat view down to its functions, and further where the search starts or no function is shown. */
static gboolean
make_flat_rows (Search *self, HvRowId from, GCancellable *cancellable, GError **error)
{
  HvOutline *outline = self->outline;
  guint32 top_level = hv_outline_get_span (outline, outline->zoom.top).level;
  gboolean shows_functions =
      top_level >= HV_FLAT_FUNCTION_LEVEL || top_level + outline->zoom.flattening < HV_FLAT_FUNCTION_LEVEL;

  if (!count_code_matches (self, cancellable, error))
    return FALSE;
  for (HvRowId row = 0; row < hv_outline_count_made (outline); row++) {
    const HvBranch *branch = hv_branches_get (outline->branches, row);

    if (row % 256 == 0 && g_cancellable_set_error_if_cancelled (cancellable, error))
      return FALSE;
    if (branch->span.level < HV_FLAT_FUNCTION_LEVEL)
      hv_branches_make_children (outline->branches, row);
    else if (!shows_functions && is_flat_function (self, row) && self->code_counts[branch->key.function] > 0)
      make_code_rows (self, row);
  }
  make_code_rows (self, from != HV_NONE ? from : outline->zoom.top);
  return TRUE;
}

/* The top-down view below its root. It has no branch on what matches, which would be guessed wrongly. */
static void
count_context_matches (Search *self)
{
  const HvTree *tree = self->outline->tree;

  for (HvContextId c = tree->n - 1; c > HV_ROOT; c--) {
    self->matches[c] = context_matches (self, c);
    self->counts[c] += self->matches[c];
    self->counts[tree->parent[c]] += self->counts[c];
  }
}

static gboolean
count_matches (Search *self, GCancellable *cancellable, GError **error)
{
  HvOutline *outline = self->outline;
  guint32 n = hv_outline_count_made (outline);

  g_free (self->matches);
  g_free (self->counts);
  self->matches = g_new0 (guint8, n);
  self->counts = g_new0 (guint32, n);
  if (outline->branches == NULL)
    count_context_matches (self);
  for (HvRowId row = outline->branches != NULL ? n : 1; row-- > 0;) {
    if (row % 65536 == 0 && g_cancellable_set_error_if_cancelled (cancellable, error))
      return FALSE;
    self->matches[row] = row_matches (self, row);
    if (is_flat_function (self, row))
      self->counts[row] = self->code_counts[hv_branches_get (outline->branches, row)->key.function];
    self->counts[row] += self->matches[row];
    if (row > 0 && self->counts[row] > 0)
      self->counts[hv_outline_get_parent (outline, row)] += self->counts[row];
  }

  /* Rows that flattening leaves out do not count. */
  HvRowId top = outline->zoom.top;
  HvSiblings siblings = *hv_outline_list_children (outline, top);
  self->counts[top] = self->matches[top];
  for (guint32 i = 0; i < siblings.n; i++)
    self->counts[top] += self->counts[hv_outline_get_ids (outline, siblings)[i]];
  return TRUE;
}

static gboolean
count_before (Search *self, HvRowId row, guint32 *count, GCancellable *cancellable, GError **error)
{
  HvOutline *outline = self->outline;

  *count = 0;
  for (HvRowId parent; (parent = hv_outline_get_shown_parent (outline, row)) != HV_NONE; row = parent) {
    if (!hv_outline_arrange (outline, &parent, 1, cancellable, error))
      return FALSE;
    *count += self->matches[parent];
    for (const HvRowId *id = hv_outline_get_ids (outline, *hv_outline_list_children (outline, parent));
         *id != row; id++)
      *count += self->counts[*id];
  }
  return TRUE;
}

static gboolean
find_by_index (Search *self, guint32 index, HvRowId *found, GCancellable *cancellable, GError **error)
{
  HvOutline *outline = self->outline;
  HvRowId row = outline->zoom.top;

  while (index > 0 || !self->matches[row]) {
    if (is_flat_function (self, row)) {
      make_code_rows (self, row);
      if (!count_matches (self, cancellable, error))
        return FALSE;
    }
    if (!hv_outline_arrange (outline, &row, 1, cancellable, error))
      return FALSE;

    const HvRowId *id = hv_outline_get_ids (outline, *hv_outline_list_children (outline, row));
    for (index -= self->matches[row]; index >= self->counts[*id]; id++)
      index -= self->counts[*id];
    row = *id;
  }
  *found = row;
  return TRUE;
}

gboolean
hv_outline_find (HvOutline *self, const char *text, HvRowId from, gboolean backwards, HvMatch *match,
                 GCancellable *cancellable, GError **error)
{
  g_auto (Search) search = {0};
  gboolean has_start = hv_outline_can_show (self, from);

  *match = (HvMatch){.row = HV_NONE};
  if (*text == '\0')
    return TRUE;

  search_init (&search, self, text);
  hv_outline_list_children (self, self->zoom.top);
  if ((self->view == HV_VIEW_FLAT &&
       !make_flat_rows (&search, has_start ? from : HV_NONE, cancellable, error)) ||
      !count_matches (&search, cancellable, error))
    return FALSE;

  guint32 n = search.counts[self->zoom.top], before = 0;
  if (n == 0)
    return TRUE;
  if (has_start && !count_before (&search, from, &before, cancellable, error))
    return FALSE;

  guint32 index = (backwards ? (guint64) before + n - 1 : before + (has_start && search.matches[from])) % n;
  HvRowId row;
  if (!find_by_index (&search, index, &row, cancellable, error) ||
      !hv_outline_unfold (self, row, NULL, cancellable, error))
    return FALSE;
  *match = (HvMatch){row, index, n};
  return TRUE;
}
