/* Rows with their values: a page of those in sight, or all of them in turn. */
#include "db/outline/outline-private.h"

#include "base/error.h"
#include "db/outline/parts.h"

#include <math.h>

#define WALK_PAGE_ROWS 4096

typedef struct {
  HvPage page;
  HvDb *db; /* holds most of the names */
  GStringChunk *names;
  GArray *rows;
  GArray *spans;
} Page;

static Page *
page_new (HvDb *db, guint32 first)
{
  Page *self = g_new0 (Page, 1);

  self->page.first = first;
  self->db = hv_db_ref (db);
  self->names = g_string_chunk_new (4096);
  self->rows = g_array_new (FALSE, FALSE, sizeof (HvRow));
  self->spans = g_array_new (FALSE, FALSE, sizeof (HvRowSpan));
  return self;
}

HvRow
hv_row_copy (const HvRow *row, GStringChunk *names)
{
  HvRow copy = *row;

  copy.name = g_string_chunk_insert (names, row->name);
  copy.label = g_string_chunk_insert (names, row->label);
  return copy;
}

HvPage *
hv_page_copy (const HvPage *page, HvDb *db)
{
  Page *self = page_new (db, page->first);

  for (guint32 i = 0; i < page->n_rows; i++) {
    HvRow row = hv_row_copy (&page->rows[i], self->names);

    g_array_append_val (self->rows, row);
  }
  self->page = *page;
  self->page.rows = (HvRow *) self->rows->data;
  self->page.values = g_memdup2 (page->values, (gsize) page->n_rows * page->n_columns * sizeof (double));
  self->page.totals = g_memdup2 (page->totals, page->n_columns * sizeof (double));
  return &self->page;
}

void
hv_page_free (HvPage *self)
{
  Page *page = (Page *) self;

  if (self == NULL)
    return;
  hv_db_unref (page->db);
  g_string_chunk_free (page->names);
  g_array_unref (page->rows);
  g_array_unref (page->spans);
  g_free (self->values);
  g_free (self->totals);
  g_free (page);
}

static HvRow *
page_add (Page *self, HvOutline *outline, HvOutlineLine line)
{
  HvRowSpan span = hv_outline_get_span (outline, line.row);
  const HvRowState *state = hv_outline_get_state (outline, line.row);
  HvRow row;

  hv_outline_describe (outline, line.row, &row, self->names);
  row.parent = hv_outline_get_shown_parent (outline, line.row);
  row.depth = line.depth;
  row.expandable = hv_outline_has_children (outline, line.row);
  row.expanded = row.expandable && state->expanded;
  row.hot = state->hot;
  g_array_append_val (self->rows, row);
  g_array_append_val (self->spans, span);
  return &g_array_index (self->rows, HvRow, self->rows->len - 1);
}

static gboolean
page_fill (Page *self, HvOutline *outline, const HvColumn *columns, guint n_columns,
           GCancellable *cancellable, GError **error)
{
  HvPage *page = &self->page;
  g_autofree double *values = g_new (double, self->rows->len);

  page->n_rows = self->rows->len;
  page->rows = (HvRow *) self->rows->data;
  page->n_columns = n_columns;
  page->values = g_new (double, (gsize) page->n_rows *n_columns);
  page->totals = g_new (double, n_columns);
  for (guint c = 0; c < n_columns; c++) {
    if (!hv_outline_read_spans (outline, &columns[c], (HvRowSpan *) self->spans->data, page->n_rows, values,
                                cancellable, error))
      return FALSE;
    for (gsize i = 0; i < page->n_rows; i++)
      page->values[i * n_columns + c] = values[i];

    page->totals[c] = NAN;
    if (columns[c].statistic == HV_STATISTIC_TOTAL &&
        !hv_profile_read_total (outline->profile, columns[c].measure.metric, &page->totals[c], cancellable,
                                error))
      return FALSE;
  }
  return TRUE;
}

HvPage *
hv_outline_read_page (HvOutline *self, guint32 first, guint32 n_rows, const HvColumn *columns,
                      guint n_columns, GCancellable *cancellable, GError **error)
{
  const GArray *lines = hv_outline_get_lines (self);
  Page *page = page_new (self->db, first);

  for (guint32 i = first; i < lines->len && i - first < n_rows; i++)
    page_add (page, self, g_array_index (lines, HvOutlineLine, i));
  if (page_fill (page, self, columns, n_columns, cancellable, error))
    return &page->page;
  hv_page_free (&page->page);
  return NULL;
}

gboolean
hv_outline_expand_chosen (HvOutline *self, const HvColumn *columns, guint n_columns, HvRowFunc func,
                          gconstpointer data, GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) chosen = hv_row_ids_new ();

  g_array_append_val (chosen, self->zoom.top);
  for (guint next = 0, depth = 1; next < chosen->len; depth++) {
    Page *page = page_new (self->db, 0);
    g_autoptr (HvPage) level = &page->page;

    for (; next < chosen->len; next++) {
      HvSiblings siblings = *hv_outline_list_children (self, g_array_index (chosen, HvRowId, next));

      for (guint32 i = 0; i < siblings.n; i++)
        if (hv_outline_has_children (self, hv_outline_get_ids (self, siblings)[i]))
          page_add (page, self, (HvOutlineLine){hv_outline_get_ids (self, siblings)[i], depth});
    }
    if (!page_fill (page, self, columns, n_columns, cancellable, error))
      return FALSE;
    for (guint32 i = 0; i < level->n_rows; i++)
      if (func (level, i, data))
        g_array_append_val (chosen, level->rows[i].id);
  }
  return hv_outline_unfold (self, self->zoom.top, chosen, cancellable, error);
}

/* A row whose children a walk is going through. */
typedef struct {
  HvRowId number; /* its id in the pages */
  HvSiblings rest;
  guint32 n_made; /* how many rows and listed children there were before its own */
  guint32 n_listed;
} Visit;

typedef struct {
  HvOutline *outline;
  gboolean disposable; /* rows are numbered as they come, and freed once they are passed */
  GArray *stack;
  guint max_depth;
  const HvColumn *columns;
  guint n_columns;
  GCancellable *cancellable;
} Walk;

static void
leave (Walk *walk)
{
  HvOutline *outline = walk->outline;
  const Visit *visit = &g_array_index (walk->stack, Visit, walk->stack->len - 1);

  if (walk->disposable) {
    for (HvRowId row = visit->n_made; row < hv_outline_count_made (outline); row++)
      *hv_outline_get_state (outline, row) = (HvRowState){0};
    hv_branches_truncate (outline->branches, visit->n_made);
    g_array_set_size (outline->children, visit->n_listed);
  }
  g_array_set_size (walk->stack, walk->stack->len - 1);
}

/* HV_NONE at the end. */
static HvRowId
take_next_row (Walk *walk)
{
  for (; walk->stack->len > 0; leave (walk)) {
    HvSiblings *rest = &g_array_index (walk->stack, Visit, walk->stack->len - 1).rest;

    if (rest->n > 0) {
      rest->n--;
      return g_array_index (walk->outline->children, HvRowId, rest->first++);
    }
  }
  return HV_NONE;
}

static gboolean
enter (Walk *walk, HvRowId id, Page *page, GError **error)
{
  HvOutline *outline = walk->outline;
  guint32 depth = walk->stack->len;
  guint32 position = page->page.first + page->rows->len;
  HvRow *row = page_add (page, outline, (HvOutlineLine){id, depth});

  if (position == HV_NONE)
    return hv_fail (error, HV_ERROR_UNSUPPORTED, "%s: the bottom-up tree has too many rows; limit its depth",
                    hv_db_get_path (outline->db));
  if (walk->disposable) {
    row->id = position;
    row->parent = depth > 0 ? g_array_index (walk->stack, Visit, depth - 1).number : HV_NONE;
  }
  row->expanded = row->expandable && depth < walk->max_depth;
  if (!row->expanded)
    return TRUE;

  Visit visit = {
      .number = row->id, .n_made = hv_outline_count_made (outline), .n_listed = outline->children->len};
  if (!hv_outline_arrange (outline, &id, 1, walk->cancellable, error))
    return FALSE;
  visit.rest = *hv_outline_list_children (outline, id);
  g_array_append_val (walk->stack, visit);
  return TRUE;
}

static gboolean
walk_pages (Walk *walk, HvPageFunc func, gpointer data, GError **error)
{
  HvRowId row = walk->outline->zoom.top;

  for (guint32 first = 0; row != HV_NONE; first += WALK_PAGE_ROWS) {
    Page *page = page_new (walk->outline->db, first);
    g_autoptr (HvPage) done = &page->page;

    for (; row != HV_NONE && page->rows->len < WALK_PAGE_ROWS; row = take_next_row (walk))
      if (!enter (walk, row, page, error))
        return FALSE;
    if (!page_fill (page, walk->outline, walk->columns, walk->n_columns, walk->cancellable, error) ||
        !func (done, data, error))
      return FALSE;
  }
  return TRUE;
}

/* An outline with the same top row and order, and nothing made below. */
static HvOutline *
copy_bottom_up (HvOutline *self)
{
  HvOutline *copy = hv_outline_new (self->profile, HV_VIEW_BOTTOM_UP);
  g_autoptr (GArray) path = hv_branches_dup_path (self->branches, self->zoom.top);

  copy->zoom.top = hv_branches_follow (copy->branches, path);
  copy->sort = self->sort;
  copy->order = self->order;
  return copy;
}

gboolean
hv_outline_walk (HvOutline *self, guint max_depth, const HvColumn *columns, guint n_columns, HvPageFunc func,
                 gpointer data, GCancellable *cancellable, GError **error)
{
  g_autoptr (HvOutline) copy = self->view == HV_VIEW_BOTTOM_UP ? copy_bottom_up (self) : NULL;
  g_autoptr (GArray) stack = g_array_new (FALSE, FALSE, sizeof (Visit));
  Walk walk = {copy != NULL ? copy : self, copy != NULL, stack, max_depth, columns, n_columns, cancellable};

  return walk_pages (&walk, func, data, error);
}
