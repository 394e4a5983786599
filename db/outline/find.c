/* Search. Matches are counted for each subtree in one pass; the one that is wanted is then found by its
 * index, so only the siblings along its path have to be sorted. */
#include "db/outline/outline-private.h"

#include "base/names.h"

#include <string.h>

/* The name of a loop or line is a stem, which its file decides, and a number. */
typedef enum {
  VERDICT_UNKNOWN,
  VERDICT_NO,
  VERDICT_YES,
  VERDICT_BY_NUMBER, /* the stem ends with all of the text but its last digits */
} Verdict;

/* The names that one string can stand for: a function, a line and a loop. */
#define USES_OF_STRING 3

typedef struct {
  HvOutline *outline;
  const HvFunction *functions;
  char *text; /* folded */
  char *head; /* without the digits that it ends with */
  const char *digits;
  gboolean try_short_names;
  guint8 *verdicts; /* USES_OF_STRING for each string */
  guint8 *matches;  /* for each row */
  guint32 *counts;  /* for each row: the matches in its subtree */
} Search;

static void
search_clear (Search *self)
{
  g_free (self->text);
  g_free (self->head);
  g_free (self->verdicts);
  g_free (self->matches);
  g_free (self->counts);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Search, search_clear)

static char *
fold_case (const char *text)
{
  char *folded = g_strdup (text);
  guchar seen = 0;

  for (char *c = folded; *c != '\0'; c++) {
    seen |= *c;
    *c += *c >= 'A' && *c <= 'Z' ? 'a' - 'A' : 0;
  }
  if (seen < 0x80 || !g_utf8_validate (text, -1, NULL))
    return folded;
  g_free (folded);
  return g_utf8_casefold (text, -1);
}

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
  self->functions = hv_db_get_functions (outline->db, NULL);
  self->text = fold_case (text);
  self->head = g_strndup (self->text, count_before_digits (self->text));
  self->digits = self->text + strlen (self->head);
  /* Only with these can a short name hold what the whole one does not. */
  self->try_short_names = strpbrk (text, ":(<") != NULL || strstr (text, "…") != NULL;
  self->verdicts = g_malloc0_n (hv_db_get_n_strings (outline->db), USES_OF_STRING);
}

static gboolean
holds_text (const Search *self, const char *name)
{
  g_autofree char *folded = fold_case (name);

  return strstr (folded, self->text) != NULL;
}

static Verdict
judge_function (const Search *self, const char *name)
{
  if (holds_text (self, name))
    return VERDICT_YES;

  g_autofree char *shown = self->try_short_names ? hv_name_shorten (name) : NULL;
  return shown != NULL && holds_text (self, shown) ? VERDICT_YES : VERDICT_NO;
}

static Verdict
judge_stem (const Search *self, HvContextId context)
{
  const HvTree *tree = self->outline->tree;
  g_autofree char *name = hv_db_dup_context_name (self->outline->db, tree, context);
  g_autofree char *stem = fold_case (name);

  stem[count_before_digits (stem)] = '\0';
  if (strstr (stem, self->text) != NULL)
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

static inline gboolean
context_matches (Search *self, HvContextId context)
{
  const HvTree *tree = self->outline->tree;

  if (hv_context_kind_is_frame (tree->kind[context])) {
    HvStringId name = self->functions[tree->function[context]].name;
    guint8 *verdict = &self->verdicts[(gsize) name * USES_OF_STRING];

    if (*verdict == VERDICT_UNKNOWN)
      *verdict = judge_function (self, hv_db_get_string (self->outline->db, name));
    return *verdict == VERDICT_YES;
  }

  guint use = 1 + (tree->kind[context] == HV_CONTEXT_LOOP);
  guint8 *verdict = &self->verdicts[(gsize) tree->file[context] * USES_OF_STRING + use];
  if (*verdict == VERDICT_UNKNOWN)
    *verdict = judge_stem (self, context);
  return *verdict == VERDICT_YES ||
         (*verdict == VERDICT_BY_NUMBER && number_matches (self, tree->line[context]));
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
    return holds_text (self, described.name);
  }
  return context_matches (self, branch != NULL ? branch->sample : row);
}

/* Makes the flat view down to its functions, and further in those with a loop or line that matches. */
static gboolean
make_flat_rows (Search *self, GCancellable *cancellable, GError **error)
{
  HvBranches *branches = self->outline->branches;
  const HvTree *tree = self->outline->tree;
  guint32 n_functions;

  hv_db_get_functions (self->outline->db, &n_functions);
  g_autofree guint8 *wanted = g_new0 (guint8, n_functions);
  for (HvContextId c = 1; c < tree->n; c++)
    if (!hv_context_kind_is_frame (tree->kind[c]) && context_matches (self, c))
      wanted[tree->function[c]] = TRUE;

  for (HvRowId row = 0; row < hv_branches_get_n (branches); row++) {
    const HvBranch *branch = hv_branches_get (branches, row);

    if (row % 256 == 0 && g_cancellable_set_error_if_cancelled (cancellable, error))
      return FALSE;
    if (branch->has_children &&
        (branch->span.level < HV_FLAT_FUNCTION_LEVEL || wanted[tree->function[branch->sample]]))
      hv_branches_make_children (branches, row);
  }
  return TRUE;
}

static gboolean
count_matches (Search *self, GCancellable *cancellable, GError **error)
{
  HvOutline *outline = self->outline;
  guint32 n = hv_outline_count_made (outline);

  self->matches = g_new0 (guint8, n);
  self->counts = g_new0 (guint32, n);
  for (HvRowId row = n; row-- > 0;) {
    if (row % 65536 == 0 && g_cancellable_set_error_if_cancelled (cancellable, error))
      return FALSE;
    self->matches[row] = row_matches (self, row);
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

  *match = (HvMatch){.row = HV_NONE};
  if (*text == '\0')
    return TRUE;

  search_init (&search, self, text);
  hv_outline_list_children (self, self->zoom.top);
  if ((self->view == HV_VIEW_FLAT && !make_flat_rows (&search, cancellable, error)) ||
      !count_matches (&search, cancellable, error))
    return FALSE;

  guint32 n = search.counts[self->zoom.top], before = 0;
  gboolean has_start = hv_outline_can_show (self, from);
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
