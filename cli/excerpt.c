#include "cli/excerpt.h"

#include <math.h>

#define MAX_PAGE_ROWS 4096
#define HOT_SHARE 0.5

typedef struct {
  HvOutline *outline;
  guint max_depth;
  gboolean only_hot;
  const HvColumn *columns;
  guint n_columns;
  double share;
} Rule;

void
hv_excerpt_free (HvExcerpt *self)
{
  g_array_unref (self->positions);
  g_array_unref (self->depths);
  g_free (self);
}

static gboolean
stays (const Rule *rule, const HvPage *page, gsize row)
{
  if (page->rows[row].depth == 0)
    return TRUE;
  if (rule->only_hot)
    return page->rows[row].hot;
  for (guint i = 0; i < page->n_columns; i++) {
    double value = fabs (page->values[row * page->n_columns + i]);

    if (value > 0 && value >= rule->share * fabs (page->totals[i]))
      return TRUE;
  }
  return page->n_columns == 0;
}

static gboolean
shows_children (const HvPage *page, gsize row, gconstpointer data)
{
  const Rule *rule = data;

  return page->rows[row].depth < rule->max_depth && stays (rule, page, row);
}

static void
scan_page (HvExcerpt *self, const Rule *rule, const HvPage *page)
{
  for (guint32 i = 0; i < page->n_rows; i++) {
    guint32 position = page->first + i;

    if (page->rows[i].depth > rule->max_depth)
      continue;
    if (!stays (rule, page, i)) {
      self->has_left_out = TRUE;
      continue;
    }
    g_array_append_val (self->positions, position);
    g_array_append_val (self->depths, page->rows[i].depth);
  }
}

static HvExcerpt *
excerpt_new (const Rule *rule, GCancellable *cancellable, GError **error)
{
  g_autoptr (HvExcerpt) self = g_new0 (HvExcerpt, 1);

  self->positions = g_array_new (FALSE, FALSE, sizeof (guint32));
  self->depths = g_array_new (FALSE, FALSE, sizeof (guint32));
  for (guint32 first = 0; first < hv_outline_get_n_rows (rule->outline); first += MAX_PAGE_ROWS) {
    g_autoptr (HvPage) page = hv_outline_read_page (rule->outline, first, MAX_PAGE_ROWS, rule->columns,
                                                    rule->n_columns, cancellable, error);
    if (page == NULL)
      return NULL;
    scan_page (self, rule, page);
  }
  return g_steal_pointer (&self);
}

HvExcerpt *
hv_excerpt_new_by_share (HvOutline *outline, guint max_depth, const HvColumn *columns, guint n_columns,
                         double share, GCancellable *cancellable, GError **error)
{
  Rule rule = {outline, max_depth, FALSE, columns, n_columns, share};

  if (!hv_outline_expand_chosen (outline, columns, n_columns, shows_children, &rule, cancellable, error))
    return NULL;
  return excerpt_new (&rule, cancellable, error);
}

HvExcerpt *
hv_excerpt_new_hot_path (HvOutline *outline, guint max_depth, HvMeasure measure, GCancellable *cancellable,
                         GError **error)
{
  Rule rule = {outline, max_depth, TRUE};
  HvRowId last;

  if (!hv_outline_open_hot_path (outline, 0, measure, HOT_SHARE, &last, cancellable, error))
    return NULL;
  return excerpt_new (&rule, cancellable, error);
}

gboolean
hv_excerpt_walk (const HvExcerpt *self, HvOutline *outline, const HvColumn *columns, guint n_columns,
                 HvPageFunc func, gpointer data, GCancellable *cancellable, GError **error)
{
  const guint32 *positions = (const guint32 *) self->positions->data;

  for (guint first = 0, n; first < self->positions->len; first += n) {
    for (n = 1; n < MAX_PAGE_ROWS && first + n < self->positions->len; n++)
      if (positions[first + n] != positions[first] + n)
        break;

    g_autoptr (HvPage) page =
        hv_outline_read_page (outline, positions[first], n, columns, n_columns, cancellable, error);
    if (page == NULL || !func (page, data, error))
      return FALSE;
  }
  return TRUE;
}
