#include "views/timeline/timeline-view-private.h"

#include <math.h>

#define KEY_ZOOM 1.25
#define KEY_PAN 0.1
#define ROW_SCALE 1.5

typedef struct {
  const char *name;
  const char *keys; /* as gtk_shortcut_trigger_parse_string() takes them, or NULL */
  gboolean
      anywhere; /* the keys work wherever on the page the focus is, and not only on the master timeline */
  void (*run) (HvTimelineView *self, int argument);
  int argument;
} Command;

/* Around the pointer; failing that, around the cursor or the middle. */
static void
zoom (HvTimelineView *self, int direction)
{
  HvBoard *board = self->board;
  gint64 cursor = hv_run_get_cursor (board->run);
  double around = board->pointer;

  if (isnan (around))
    around = cursor >= board->range.from && cursor < board->range.to
                 ? (double) (cursor - board->range.from) / (double) (board->range.to - board->range.from)
                 : 0.5;
  hv_board_zoom_by (board, pow (KEY_ZOOM, direction), around);
}

static void
pan (HvTimelineView *self, int direction)
{
  hv_board_pan_by (self->board, direction * KEY_PAN);
}

static void
travel (HvTimelineView *self, int direction)
{
  hv_board_travel (self->board, direction > 0);
}

static void
show_whole (HvTimelineView *self, int argument G_GNUC_UNUSED)
{
  hv_run_clear_range (self->board->run);
}

/* Zeros when nothing with a length is picked. */
static HvTimeRange
get_span (const HvFacts *facts)
{
  return facts != NULL ? facts->span : (HvTimeRange){0};
}

static void
frame_facts (gpointer view, const HvFacts *facts)
{
  HvTimelineView *self = view;
  HvTimeRange span = hv_time_range_is_whole (get_span (facts)) ? self->board->measured : get_span (facts);

  if (span.from < span.to)
    hv_board_frame (self->board, span);
  hv_strip_area_reveal_location (self->master, hv_timeline_get_location (self->board->timeline));
}

static void
frame (HvTimelineView *self, int argument G_GNUC_UNUSED)
{
  hv_details_when_read (self->board->details, frame_facts, self);
}

static void
measure_facts (gpointer board, const HvFacts *facts)
{
  hv_board_set_measured (board, get_span (facts));
}

static void
measure (HvTimelineView *self, int argument G_GNUC_UNUSED)
{
  hv_details_when_read (self->board->details, measure_facts, self->board);
}

/* One thing at a time, the most passing first. */
static void
clear (HvTimelineView *self, int argument G_GNUC_UNUSED)
{
  HvBoard *board = self->board;

  if (!hv_time_range_is_whole (board->dragged))
    hv_board_set_dragged (board, (HvTimeRange){0});
  else if (!hv_time_range_is_whole (board->measured))
    hv_board_set_measured (board, (HvTimeRange){0});
  else if (hv_run_get_cursor (board->run) != HV_NO_CURSOR)
    hv_timeline_set_pick (board->timeline, &(HvPick){.location = HV_NONE, .time = HV_NO_CURSOR});
  else
    hv_run_set_search_text (board->run, "");
}

static void
show_longest (HvTimelineView *self, int argument G_GNUC_UNUSED)
{
  hv_finder_show_longest (self->finder);
}

static void
step_wait (HvTimelineView *self, int direction)
{
  hv_wait_menu_step (self->wait_menu, direction);
}

static void
step_slice (HvTimelineView *self, int direction)
{
  hv_strip_area_step_slice (self->master, direction);
}

/* HV_NONE when the selected location has no row. */
static guint32
get_selected_lane (HvTimelineView *self)
{
  HvLocationId location = hv_timeline_get_location (self->board->timeline);

  return location != HV_NONE ? self->board->lanes->lane_of[location] : HV_NONE;
}

static void
step_row (HvTimelineView *self, int direction)
{
  const HvLanes *lanes = self->board->lanes;
  guint32 lane = get_selected_lane (self) != HV_NONE ? get_selected_lane (self) + (guint32) direction : 0;

  if (lane >= lanes->n)
    return;
  hv_timeline_select_location (self->board->timeline, lanes->lanes[lane].ids[HV_LEVEL_LOCATION]);
  hv_strip_area_reveal_location (self->master, lanes->lanes[lane].ids[HV_LEVEL_LOCATION]);
}

static void
move_row (HvTimelineView *self, int direction)
{
  guint32 lane = get_selected_lane (self);

  if (lane == HV_NONE || lane + (guint32) direction >= self->board->lanes->n)
    return;
  hv_board_move_lanes (self->board, lane, lane + 1, direction > 0 ? lane + 2 : lane - 1);
  hv_strip_area_reveal_location (self->master, hv_timeline_get_location (self->board->timeline));
}

static void
pin (HvTimelineView *self, int argument G_GNUC_UNUSED)
{
  if (get_selected_lane (self) != HV_NONE)
    hv_board_toggle_pin (self->board, hv_timeline_get_location (self->board->timeline));
}

static void
fold (HvTimelineView *self, int argument G_GNUC_UNUSED)
{
  const HvLanes *lanes = self->board->lanes;
  guint32 lane = get_selected_lane (self);
  HvLaneLevel level = lanes->widths[HV_LEVEL_LOCATION] > 0 ? HV_LEVEL_PROCESS : HV_LEVEL_HOST;

  if (lane != HV_NONE && lanes->widths[level] > 0)
    hv_board_toggle_fold (self->board, lanes->lanes[lane].ids[MIN (level, lanes->lanes[lane].level)]);
}

static void
fold_all (HvTimelineView *self, int level)
{
  hv_board_fold_all (self->board, level);
}

static void
scale_rows (HvTimelineView *self, int direction)
{
  if (direction == 0)
    hv_board_set_row_height (self->board, 0);
  else
    hv_strip_area_scale_rows (self->master, pow (ROW_SCALE, direction), 0);
  hv_strip_area_reveal_location (self->master, hv_timeline_get_location (self->board->timeline));
}

static void
reset_rows (HvTimelineView *self, int argument G_GNUC_UNUSED)
{
  hv_board_reset_rows (self->board);
}

static const Command commands[] = {
    {"zoom-in", "w", TRUE, zoom, 1},
    {"zoom-out", "s", TRUE, zoom, -1},
    {"pan-left", "a", TRUE, pan, -1},
    {"pan-right", "d", TRUE, pan, 1},
    {"undo", "<Control>z|BackSpace", TRUE, travel, -1},
    {"redo", "<Control><Shift>z|<Control>y", TRUE, travel, 1},
    {"whole", "0|Home", TRUE, show_whole},
    {"frame", "f", TRUE, frame},
    {"measure", "m", TRUE, measure},
    {"clear", "Escape", TRUE, clear},
    {"longest", "l", TRUE, show_longest},
    {"next-wait", "n", TRUE, step_wait, 1},
    {"previous-wait", "<Shift>n", TRUE, step_wait, -1},
    {"pin", "p", TRUE, pin},
    {"taller", "plus|equal", TRUE, scale_rows, 1},
    {"shorter", "minus", TRUE, scale_rows, -1},
    {"fit", NULL, FALSE, scale_rows, 0},
    {"previous-slice", "Left", FALSE, step_slice, -1},
    {"next-slice", "Right", FALSE, step_slice, 1},
    {"previous-row", "Up", FALSE, step_row, -1},
    {"next-row", "Down", FALSE, step_row, 1},
    {"move-up", "<Alt>Up", FALSE, move_row, -1},
    {"move-down", "<Alt>Down", FALSE, move_row, 1},
    {"fold", "Return", FALSE, fold},
    {"fold-nodes", NULL, FALSE, fold_all, HV_LEVEL_HOST},
    {"fold-ranks", NULL, FALSE, fold_all, HV_LEVEL_PROCESS},
    {"unfold", NULL, FALSE, fold_all, HV_LEVEL_LOCATION},
    {"reset-rows", NULL, FALSE, reset_rows},
};

static void
on_activate (GAction *action, GVariant *parameter G_GNUC_UNUSED, HvTimelineView *self)
{
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    if (g_str_equal (commands[i].name, g_action_get_name (action)))
      commands[i].run (self, commands[i].argument);
}

static void
enable (HvTimelineView *self, const char *name, gboolean enabled)
{
  g_simple_action_set_enabled (
      G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self->actions), name)), enabled);
}

static void
update (HvTimelineView *self)
{
  const int *widths = self->board->lanes->widths;

  enable (self, "undo", self->board->done->len > 0);
  enable (self, "redo", self->board->undone->len > 0);
  enable (self, "whole", hv_run_has_range (self->board->run));
  enable (self, "fold-nodes", widths[HV_LEVEL_HOST] > 0);
  enable (self, "fold-ranks", widths[HV_LEVEL_LOCATION] > 0);
  enable (self, "unfold", widths[HV_LEVEL_HOST] > 0 || widths[HV_LEVEL_LOCATION] > 0);
}

void
hv_timeline_view_add_actions (HvTimelineView *self)
{
  GtkEventController *near = gtk_shortcut_controller_new (), *far = gtk_shortcut_controller_new ();

  gtk_shortcut_controller_set_scope (GTK_SHORTCUT_CONTROLLER (far), GTK_SHORTCUT_SCOPE_MANAGED);
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++) {
    g_autoptr (GSimpleAction) action = g_simple_action_new (commands[i].name, NULL);
    g_autofree char *name = g_strconcat (HV_TIMELINE_ACTIONS ".", commands[i].name, NULL);

    g_signal_connect_object (action, "activate", G_CALLBACK (on_activate), self, 0);
    g_action_map_add_action (G_ACTION_MAP (self->actions), G_ACTION (action));
    if (commands[i].keys != NULL)
      gtk_shortcut_controller_add_shortcut (
          GTK_SHORTCUT_CONTROLLER (commands[i].anywhere ? far : near),
          gtk_shortcut_new (gtk_shortcut_trigger_parse_string (commands[i].keys),
                            gtk_named_action_new (name)));
  }
  gtk_widget_add_controller (GTK_WIDGET (self->master), near);
  gtk_widget_add_controller (GTK_WIDGET (self), far);
  g_signal_connect_object (self->board, "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  update (self);
}
