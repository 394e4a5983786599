/* Carries out a tree's commands on its outline. */
#include "views/common/tree/command-private.h"

#include "views/common/tree/row-text.h"

#define HOT_PATH_THRESHOLD 0.5
#define MAX_COPIED_ROWS 100000
#define PREPARED_ROWS 96
#define COPY_PAGE_ROWS 4096
#define FEW_ROWS 5
#define FLAT_FUNCTION_DEPTH 3

typedef enum {
  SCROLL_NOT,
  SCROLL_LEAST,  /* just so far that the cursor shows */
  SCROLL_MIDDLE, /* the cursor into the middle, unless it shows */
  SCROLL_HOME,   /* as near to the top as the cursor allows */
  SCROLL_TOP,
} Scroll;

/* One command while it runs. */
typedef struct {
  HvTreeWorker *worker;
  const HvTreeCommand *command;
  HvTreeSight *sight;
  Scroll scroll;
  GCancellable *cancellable;
  GError **error;
} Step;

HvTreeWorker *
hv_tree_worker_new (HvTreeView view, gboolean start_on_hot_path, guint flattening)
{
  static gint n_made;
  HvTreeWorker *self = g_atomic_rc_box_new0 (HvTreeWorker);

  self->number = (guint32) g_atomic_int_add (&n_made, 1);
  g_mutex_init (&self->lock);
  self->view = view;
  self->start_on_hot_path = start_on_hot_path;
  self->start_flattening = flattening;
  self->zooms = g_array_new (FALSE, FALSE, sizeof (HvRowId));
  self->cursor = self->target_row = HV_NONE;
  return self;
}

static void
forget_outline (HvTreeWorker *self)
{
  g_clear_pointer (&self->target, hv_target_unref);
  g_clear_pointer (&self->outline, hv_outline_free);
  g_clear_pointer (&self->prepared, hv_outline_free);
  g_clear_pointer (&self->profile, hv_profile_unref);
  g_clear_pointer (&self->zooms, g_array_unref);
  self->target_row = HV_NONE;
}

static void
worker_clear (gpointer data)
{
  HvTreeWorker *self = data;

  forget_outline (self);
  g_clear_pointer (&self->place, hv_bookmarks_free);
  g_mutex_clear (&self->lock);
}

void
hv_tree_worker_unref (HvTreeWorker *self)
{
  g_atomic_rc_box_release_full (self, worker_clear);
}

static gboolean
apply_order (Step *step, HvOutline *outline)
{
  const HvTreeOrder *order = &step->command->order;

  return hv_outline_sort (outline, order->column.measure.metric != HV_NONE ? &order->column : NULL,
                          order->descending, step->cancellable, step->error);
}

static gboolean
open_hot_path (Step *step, HvOutline *outline, HvRowId from, HvRowId *last)
{
  return step->command->measure.metric == HV_NONE ||
         hv_outline_open_hot_path (outline, from, step->command->measure, HOT_PATH_THRESHOLD, last,
                                   step->cancellable, step->error);
}

/* A flat view of so few modules or files says nothing until they are unfolded. */
static gboolean
unfold_few_rows (Step *step, HvOutline *outline)
{
  for (guint levels = 2; levels + step->worker->start_flattening <= FLAT_FUNCTION_DEPTH; levels++)
    if (hv_outline_get_n_rows (outline) <= FEW_ROWS &&
        !hv_outline_expand (outline, 0, levels, step->cancellable, step->error))
      return FALSE;
  return TRUE;
}

static gboolean
start_afresh (Step *step, HvOutline *outline, HvRowId *cursor)
{
  HvTreeWorker *self = step->worker;
  HvRowId last = 0;

  if (!hv_outline_set_flattening (outline, self->start_flattening, step->cancellable, step->error))
    return FALSE;
  if (!self->start_on_hot_path)
    return self->view != HV_VIEW_FLAT || unfold_few_rows (step, outline);
  /* One level more, since what the last row calls is the next thing that anyone asks. */
  if (!open_hot_path (step, outline, 0, &last) ||
      !hv_outline_expand (outline, last, 1, step->cancellable, step->error))
    return FALSE;
  *cursor = last;
  return TRUE;
}

static HvOutline *
take_new_outline (HvTreeWorker *self, HvProfile *profile)
{
  return self->prepared != NULL && self->prepared_profile == profile ? g_steal_pointer (&self->prepared)
                                                                     : hv_outline_new (profile, self->view);
}

/* Nothing changes unless all of it works. */
static gboolean
change_profile (Step *step)
{
  HvTreeWorker *self = step->worker;
  g_autoptr (HvOutline) outline = take_new_outline (self, step->command->profile);
  g_autoptr (GArray) zooms = g_array_new (FALSE, FALSE, sizeof (HvRowId));
  g_autoptr (HvBookmarks) own =
      self->touched ? hv_bookmarks_new (self->outline, self->zooms, self->cursor) : NULL;
  const HvBookmarks *bookmarks = self->outline != NULL ? own : step->command->place;
  HvRowId cursor = HV_NONE;

  if (!apply_order (step, outline))
    return FALSE;
  if (bookmarks != NULL ? !hv_bookmarks_restore (bookmarks, outline, step->command->measure, zooms, &cursor,
                                                 step->cancellable, step->error)
                        : !start_afresh (step, outline, &cursor))
    return FALSE;

  forget_outline (self);
  self->profile = hv_profile_ref (step->command->profile);
  self->outline = g_steal_pointer (&outline);
  self->zooms = g_steal_pointer (&zooms);
  self->cursor = cursor;
  self->touched = bookmarks != NULL;
  step->scroll = own != NULL ? SCROLL_MIDDLE : bookmarks != NULL ? SCROLL_NOT : SCROLL_HOME;
  return TRUE;
}

static gboolean
catch_up (Step *step)
{
  HvTreeWorker *self = step->worker;
  const HvTreeOrder *order = &step->command->order;

  if (self->profile != step->command->profile) {
    if (!change_profile (step))
      return FALSE;
  } else if (!hv_tree_order_equal (&self->order, order)) {
    if (!apply_order (step, self->outline))
      return FALSE;
    /* The other two views are rankings, whose new leaders are what the user wants to see. */
    step->scroll = self->view == HV_VIEW_TOP_DOWN ? SCROLL_HOME : SCROLL_TOP;
  }
  self->order = *order;
  return TRUE;
}

/* Copies the row at `position`, without its strings. */
static gboolean
peek_row (Step *step, guint32 position, HvRow *row)
{
  g_autoptr (HvPage) page =
      hv_outline_read_page (step->worker->outline, position, 1, NULL, 0, step->cancellable, step->error);

  if (page == NULL)
    return FALSE;
  *row = page->rows[0];
  row->name = row->label = NULL;
  return TRUE;
}

static guint32
get_cursor_position (HvTreeWorker *self)
{
  return self->cursor != HV_NONE ? hv_outline_get_position (self->outline, self->cursor) : HV_NONE;
}

static gboolean
move_cursor (Step *step, gint64 distance)
{
  HvTreeWorker *self = step->worker;
  guint32 from = get_cursor_position (self);
  gint64 last = (gint64) hv_outline_get_n_rows (self->outline) - 1;
  gint64 to = from != HV_NONE ? from + distance : self->top + distance - (distance > 0);
  HvRow row;

  if (!peek_row (step, CLAMP (to, 0, last), &row))
    return FALSE;
  self->cursor = row.id;
  return TRUE;
}

static gboolean
fold_or_unfold (Step *step, const HvRow *row)
{
  if (!row->expanded)
    return hv_outline_expand (step->worker->outline, row->id, 1, step->cancellable, step->error);
  hv_outline_collapse (step->worker->outline, row->id);
  return TRUE;
}

/* With no cursor, these act on the top row. */
static gboolean
act_on_cursor (Step *step)
{
  HvTreeWorker *self = step->worker;
  guint32 position = get_cursor_position (self);
  guint levels = step->command->argument;
  HvRow row;

  if (!peek_row (step, position != HV_NONE ? position : 0, &row))
    return FALSE;
  self->cursor = row.id;

  switch (step->command->verb) {
  case HV_VERB_STEP_IN:
    return row.expanded ? move_cursor (step, 1) : fold_or_unfold (step, &row);
  case HV_VERB_STEP_OUT:
    if (row.expanded)
      return fold_or_unfold (step, &row);
    self->cursor = row.parent != HV_NONE ? row.parent : row.id;
    return TRUE;
  case HV_VERB_EXPAND:
    return levels > 0 ? hv_outline_expand (self->outline, row.id, levels, step->cancellable, step->error)
                      : fold_or_unfold (step, &row);
  case HV_VERB_COLLAPSE:
    hv_outline_collapse (self->outline, row.id);
    return TRUE;
  case HV_VERB_HOT_PATH:
    return open_hot_path (step, self->outline, row.id, &self->cursor);
  case HV_VERB_ZOOM_IN:
    if (!row.expandable || row.depth == 0)
      return TRUE;
    if (!hv_outline_zoom_in (self->outline, row.id, step->cancellable, step->error))
      return FALSE;
    g_array_append_val (self->zooms, row.id);
    step->scroll = SCROLL_TOP;
    return TRUE;
  default:
    return fold_or_unfold (step, &row);
  }
}

static gboolean
flatten (Step *step)
{
  HvTreeWorker *self = step->worker;
  gint64 levels = hv_outline_get_flattening (self->outline) + step->command->argument;

  step->scroll = SCROLL_TOP;
  return hv_outline_set_flattening (self->outline, MAX (levels, 0), step->cancellable, step->error);
}

static gboolean
find (Step *step)
{
  HvTreeWorker *self = step->worker;
  const HvTreeCommand *command = step->command;
  HvMatch *match = &step->sight->match;

  if (!hv_outline_find (self->outline, command->text, command->argument != 0 ? self->cursor : HV_NONE,
                        command->argument < 0, match, step->cancellable, step->error))
    return FALSE;
  if (match->row != HV_NONE) {
    self->cursor = match->row;
    step->scroll = SCROLL_MIDDLE;
  }
  return TRUE;
}

static gboolean
reveal (Step *step)
{
  HvRowId row;

  if (!hv_outline_reveal (step->worker->outline, step->command->target, step->command->measure, &row,
                          step->cancellable, step->error))
    return FALSE;
  step->sight->found = row != HV_NONE;
  if (row != HV_NONE) {
    step->worker->cursor = row;
    step->scroll = SCROLL_MIDDLE;
  }
  return TRUE;
}

static gboolean
copy (Step *step)
{
  HvTreeWorker *self = step->worker;
  const GArray *all = step->command->all_columns;
  const HvColumn *columns = (const HvColumn *) all->data;
  HvDb *db = hv_profile_get_db (self->profile);
  gboolean whole = step->command->argument != 0;
  guint32 position = get_cursor_position (self);
  guint32 first = whole || position == HV_NONE ? 0 : position;
  guint32 n = whole ? MIN (hv_outline_get_n_rows (self->outline), MAX_COPIED_ROWS) : 1;
  g_autoptr (GString) text = g_string_new (NULL);

  hv_row_text_append_heading (text, db, columns, all->len);
  for (guint32 done = 0; done < n; done += COPY_PAGE_ROWS) {
    g_autoptr (HvPage) page =
        hv_outline_read_page (self->outline, first + done, MIN (n - done, COPY_PAGE_ROWS), columns, all->len,
                              step->cancellable, step->error);
    if (page == NULL)
      return FALSE;
    hv_row_text_append_page (text, page, whole);
  }
  step->sight->copied = g_string_free (g_steal_pointer (&text), FALSE);
  step->sight->n_copied = n;
  return TRUE;
}

/* `before` is the profile that the worker had. The row may have gone since it was clicked. A worker that
 * takes over from another has other ids, but the same rows. */
static gboolean
click (Step *step, const HvProfile *before)
{
  HvTreeWorker *self = step->worker;
  const HvTreeCommand *command = step->command;
  HvRow row = {.id = (HvRowId) command->argument};

  if (before == NULL && command->position < hv_outline_get_n_rows (self->outline)) {
    if (!peek_row (step, command->position, &row))
      return FALSE;
  } else if (before != command->profile || hv_outline_get_position (self->outline, row.id) == HV_NONE) {
    return TRUE;
  }
  self->cursor = row.id;
  return command->verb == HV_VERB_SELECT || act_on_cursor (step);
}

static gboolean
act (Step *step, const HvProfile *before)
{
  HvTreeWorker *self = step->worker;
  const HvTreeCommand *command = step->command;

  switch (command->verb) {
  case HV_VERB_REFRESH:
    return TRUE;
  case HV_VERB_SELECT:
  case HV_VERB_TOGGLE:
    return click (step, before);
  case HV_VERB_MOVE:
    step->scroll = SCROLL_LEAST;
    return move_cursor (step, command->argument);
  case HV_VERB_ZOOM_OUT:
    hv_outline_zoom_out (self->outline);
    step->scroll = SCROLL_MIDDLE;
    return TRUE;
  case HV_VERB_FLATTEN:
    return flatten (step);
  case HV_VERB_FIND:
    return find (step);
  case HV_VERB_REVEAL:
    return reveal (step);
  case HV_VERB_COPY:
    return copy (step);
  default:
    step->scroll = command->verb == HV_VERB_HOT_PATH ? SCROLL_MIDDLE : SCROLL_LEAST;
    return act_on_cursor (step);
  }
}

/* HV_NONE: stay. */
static guint32
choose_top (Scroll scroll, guint32 top, guint32 n_on_screen, guint32 cursor)
{
  gboolean above = cursor < top, below = cursor >= top + n_on_screen;

  if (scroll == SCROLL_TOP || (scroll == SCROLL_HOME && (cursor == HV_NONE || cursor + 2 < n_on_screen)))
    return 0;
  if (scroll == SCROLL_NOT || cursor == HV_NONE)
    return HV_NONE;
  if (scroll == SCROLL_LEAST)
    return cursor <= top ? cursor : below ? cursor + 1 - n_on_screen : HV_NONE;
  if (scroll == SCROLL_MIDDLE && !above && !below)
    return HV_NONE;
  return cursor - MIN (cursor, n_on_screen / 2);
}

static gboolean
look (Step *step)
{
  HvTreeWorker *self = step->worker;
  HvTreeSight *sight = step->sight;
  guint32 screen = MAX (step->command->n_on_screen, 1);

  sight->n_rows = hv_outline_get_n_rows (self->outline);
  sight->cursor = get_cursor_position (self);
  sight->zoom_depth = hv_outline_get_zoom_depth (self->outline);
  sight->flattening = hv_outline_get_flattening (self->outline);
  g_array_set_size (self->zooms, MIN (self->zooms->len, sight->zoom_depth));
  if (sight->cursor == HV_NONE)
    self->cursor = HV_NONE;
  if (self->target_row != self->cursor) {
    g_clear_pointer (&self->target, hv_target_unref);
    self->target = self->cursor != HV_NONE ? hv_outline_dup_target (self->outline, self->cursor) : NULL;
    self->target_row = self->cursor;
  }
  sight->target = self->target != NULL ? hv_target_ref (self->target) : NULL;

  sight->top = choose_top (step->scroll, self->top, screen, sight->cursor);
  self->top =
      MIN (sight->top != HV_NONE ? sight->top : self->top, sight->n_rows - MIN (sight->n_rows, screen));

  guint32 first = self->top - MIN (self->top, screen);
  sight->page = hv_outline_read_page (self->outline, first, MIN (3 * screen + 2, sight->n_rows - first),
                                      (const HvColumn *) sight->columns->data, sight->columns->len,
                                      step->cancellable, step->error);
  return sight->page != NULL;
}

HvTreeSight *
hv_tree_worker_obey (const HvTreeCommand *command, GCancellable *cancellable, GError **error)
{
  HvTreeWorker *self = command->worker;
  const HvProfile *before = self->profile;
  g_autoptr (HvTreeSight) sight = hv_tree_sight_new (command);
  Step step = {self, command, sight, SCROLL_NOT, cancellable, error};

  if (command->top != HV_NONE)
    self->top = command->top;
  if (!catch_up (&step))
    return NULL;
  self->touched |= command->verb != HV_VERB_REFRESH && command->verb != HV_VERB_COPY;
  return act (&step, before) && look (&step) ? g_steal_pointer (&sight) : NULL;
}

void
hv_tree_worker_prepare (const HvTreeCommand *command, GCancellable *cancellable)
{
  HvTreeWorker *self = command->worker;
  HvOutline *outline = take_new_outline (self, command->profile);
  G_GNUC_UNUSED g_autoptr (HvPage) page = NULL;

  if (apply_order (&(Step){self, command, .cancellable = cancellable}, outline))
    page = hv_outline_read_page (outline, 0, MIN (hv_outline_get_n_rows (outline), PREPARED_ROWS),
                                 (const HvColumn *) command->columns->data, command->columns->len,
                                 cancellable, NULL);
  g_clear_pointer (&self->prepared, hv_outline_free);
  self->prepared = outline;
  self->prepared_profile = command->profile;
}
