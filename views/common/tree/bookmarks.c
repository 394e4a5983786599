#include "views/common/tree/bookmarks.h"

/* Finding a row again may take a pass over the tree, so only the cursor's neighbourhood is kept. */
#define ROWS_AROUND_CURSOR 200
#define MAX_UNFOLDED 24
#define MAX_WIRED 16384

struct _HvBookmarks {
  GPtrArray *zooms;    /* HvTarget */
  GPtrArray *unfolded; /* HvTarget: the innermost only, since revealing a row unfolds those above it */
  HvTarget *cursor;
  guint flattening;
};

static void
mark_unfolded (HvBookmarks *self, HvOutline *outline, guint32 middle)
{
  guint32 first = middle - MIN (middle, ROWS_AROUND_CURSOR);
  guint32 n = MIN (2 * ROWS_AROUND_CURSOR, hv_outline_get_n_rows (outline) - first);
  g_autoptr (HvPage) page = hv_outline_read_page (outline, first, n, NULL, 0, NULL, NULL);
  const HvRow *last = NULL;

  for (guint32 i = 0; page != NULL && i <= page->n_rows && self->unfolded->len < MAX_UNFOLDED; i++) {
    const HvRow *row = i < page->n_rows ? &page->rows[i] : NULL;

    if (row != NULL && !row->expanded)
      continue;
    if (last != NULL && (row == NULL || row->parent != last->id))
      g_ptr_array_add (self->unfolded, hv_outline_dup_target (outline, last->id));
    last = row;
  }
}

static HvBookmarks *
bookmarks_new_empty (void)
{
  HvBookmarks *self = g_new0 (HvBookmarks, 1);

  self->zooms = g_ptr_array_new_with_free_func ((GDestroyNotify) hv_target_unref);
  self->unfolded = g_ptr_array_new_with_free_func ((GDestroyNotify) hv_target_unref);
  return self;
}

HvBookmarks *
hv_bookmarks_new (HvOutline *outline, const GArray *zooms, HvRowId cursor)
{
  HvBookmarks *self = bookmarks_new_empty ();
  guint32 position = cursor != HV_NONE ? hv_outline_get_position (outline, cursor) : HV_NONE;

  self->flattening = hv_outline_get_flattening (outline);
  for (guint i = 0; i < zooms->len; i++)
    g_ptr_array_add (self->zooms, hv_outline_dup_target (outline, g_array_index (zooms, HvRowId, i)));
  if (position != HV_NONE)
    self->cursor = hv_outline_dup_target (outline, cursor);
  mark_unfolded (self, outline, position != HV_NONE ? position : 0);
  return self;
}

void
hv_bookmarks_free (HvBookmarks *self)
{
  g_ptr_array_unref (self->zooms);
  g_ptr_array_unref (self->unfolded);
  g_clear_pointer (&self->cursor, hv_target_unref);
  g_free (self);
}

gboolean
hv_bookmarks_restore (const HvBookmarks *self, HvOutline *outline, HvMeasure measure, GArray *zooms,
                      HvRowId *cursor, GCancellable *cancellable, GError **error)
{
  HvRowId row;

  for (guint i = 0; i < self->unfolded->len; i++)
    if (!hv_outline_reveal (outline, self->unfolded->pdata[i], measure, &row, cancellable, error) ||
        (row != HV_NONE && !hv_outline_expand (outline, row, 1, cancellable, error)))
      return FALSE;

  for (guint i = 0; i < self->zooms->len; i++) {
    if (!hv_outline_reveal (outline, self->zooms->pdata[i], measure, &row, cancellable, error))
      return FALSE;
    g_array_set_size (zooms, hv_outline_get_zoom_depth (outline));
    if (row != HV_NONE && !hv_outline_zoom_in (outline, row, cancellable, error))
      return FALSE;
    if (hv_outline_get_zoom_depth (outline) > zooms->len)
      g_array_append_val (zooms, row);
  }

  *cursor = HV_NONE;
  return hv_outline_set_flattening (outline, self->flattening, cancellable, error) &&
         (self->cursor == NULL ||
          hv_outline_reveal (outline, self->cursor, measure, cursor, cancellable, error));
}

/* The bookmarks get a reference of their own. */
static void
wire_mark (HvWire *wire, HvTarget **mark)
{
  HvTarget *target = *mark;

  hv_wire_target (wire, &target);
  if (hv_wire_is_reading (wire) && target != NULL)
    *mark = hv_target_ref (target);
  hv_wire_drop (wire, target, (GDestroyNotify) hv_target_unref);
}

static void
wire_marks (HvWire *wire, GPtrArray *marks)
{
  guint32 n = marks->len;

  hv_wire_below (wire, &n, MAX_WIRED);
  if (hv_wire_is_reading (wire))
    g_ptr_array_set_size (marks, (gint) n);
  for (guint32 i = 0; i < n; i++) {
    wire_mark (wire, (HvTarget **) &marks->pdata[i]);
    hv_wire_require (wire, marks->pdata[i] != NULL);
  }
}

void
hv_wire_bookmarks (HvWire *wire, HvBookmarks **bookmarks)
{
  gboolean is_set = *bookmarks != NULL;

  hv_wire_boolean (wire, &is_set);
  if (!is_set)
    return;
  if (hv_wire_is_reading (wire))
    *bookmarks = hv_wire_keep (wire, bookmarks_new_empty (), (GDestroyNotify) hv_bookmarks_free);
  wire_marks (wire, (*bookmarks)->zooms);
  wire_marks (wire, (*bookmarks)->unfolded);
  wire_mark (wire, &(*bookmarks)->cursor);
  hv_wire_uint (wire, &(*bookmarks)->flattening);
}
