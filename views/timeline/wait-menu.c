#include "views/timeline/wait-menu.h"

#include "analysis/trace/plan.h"
#include "db/waits/analysed.h"
#include "views/common/asker.h"
#include "views/common/widgets.h"
#include "views/timeline/overlay.h"
#include "views/timeline/worst.h"

struct _HvWaitMenu {
  GObject parent;
  HvBoard *board;
  HvStripArea *master;
  HvAsker *asker;
  GSimpleAction *waits, *path;
  GMenu *patterns;

  guint32 listed; /* the patterns that `index` is among the longest of */
  int index;
};

G_DEFINE_FINAL_TYPE (HvWaitMenu, hv_wait_menu, G_TYPE_OBJECT)

typedef struct {
  HvDb *db;
  guint32 patterns;
} Question;

static void
question_free (gpointer data)
{
  hv_db_unref (((Question *) data)->db);
  g_free (data);
}

static gpointer
find_worst (gpointer data, GCancellable *cancellable, GError **error)
{
  return hv_fetch_worst_waits (((Question *) data)->db, ((Question *) data)->patterns, cancellable, error);
}

static void
go_to_wait (gpointer owner, gpointer answer, const GError *error)
{
  HvWaitMenu *self = owner;
  HvRun *run = self->board->run;
  g_autoptr (GArray) waits = answer;

  if (waits == NULL) {
    hv_run_report_error (run, error);
    return;
  }
  if (waits->len == 0) {
    hv_run_toast (run, "The run has no such waits");
    return;
  }
  self->index = (self->index % (int) waits->len + (int) waits->len) % (int) waits->len;

  const HvWaitInstance *wait = &g_array_index (waits, HvWaitInstance, self->index);
  g_autofree char *text = hv_worst_waits_describe (waits, (guint) self->index, hv_run_get_db (run));
  hv_board_frame (self->board, (HvTimeRange){wait->start, wait->end});
  hv_timeline_set_pick (self->board->timeline,
                        &(HvPick){HV_PICK_CALL, wait->location, wait->start, wait->context});
  hv_strip_area_reveal_location (self->master, wait->location);
  hv_run_toast (run, "%s", text);
}

static void
mark_waits (HvWaitMenu *self, guint32 patterns)
{
  HvMasterOptions options = hv_details_get_event_options (self->board->details);

  options.waits = patterns;
  hv_details_set_event_options (self->board->details, &options);
}

void
hv_wait_menu_step (HvWaitMenu *self, int direction)
{
  static const HvQuestionKind kind = {find_worst, go_to_wait, question_free, (GDestroyNotify) g_array_unref};
  guint32 patterns = hv_details_get_event_options (self->board->details).waits;

  if (patterns == 0)
    mark_waits (self, patterns = hv_overlay_find_waits (HV_METRIC_WAITING));
  self->index = patterns == self->listed ? self->index + direction : 0;
  self->listed = patterns;
  hv_asker_ask (
      self->asker, &kind,
      g_memdup2 (&(Question){hv_db_ref (hv_run_get_db (self->board->run)), patterns}, sizeof (Question)));
}

static void
on_pattern (HvWaitMenu *self, GVariant *name)
{
  mark_waits (self, hv_overlay_find_waits (g_variant_get_string (name, NULL)));
  self->listed = 0;
  hv_wait_menu_step (self, 1);
}

static void
on_waits (HvWaitMenu *self, GVariant *state)
{
  mark_waits (self, g_variant_get_boolean (state) ? hv_overlay_find_waits (HV_METRIC_WAITING) : 0);
}

static void
on_path (HvWaitMenu *self, GVariant *state)
{
  HvMasterOptions options = hv_details_get_event_options (self->board->details);

  options.critical_path = g_variant_get_boolean (state);
  hv_details_set_event_options (self->board->details, &options);
}

static void
follow_options (HvWaitMenu *self)
{
  HvMasterOptions options = hv_details_get_event_options (self->board->details);

  g_simple_action_set_state (self->waits, g_variant_new_boolean (options.waits != 0));
  g_simple_action_set_state (self->path, g_variant_new_boolean (options.critical_path));
}

static void
list_patterns (HvWaitMenu *self)
{
  HvDb *db = hv_run_get_db (self->board->run);

  g_menu_remove_all (self->patterns);
  if (hv_db_needs_analysis (db))
    g_menu_append (self->patterns, "Analysing the Trace…", "timeline.unavailable");
  for (HvWait wait = 0; wait < HV_N_WAITS; wait++) {
    const HvWaitPattern *pattern = hv_wait_get_pattern (wait);
    HvMetricId id = hv_plan_find_metric (db, wait);
    const HvMetric *metric = id != HV_NONE ? &hv_db_get_metrics (db, NULL)[id] : NULL;

    if (metric == NULL || metric->empty || pattern->whole == HV_WAIT_WRONG_ORDER)
      continue;

    g_autofree char *label =
        g_strdup_printf ("%s (%s)", pattern->title, hv_format_value (metric->total, "s").text);
    g_autofree char *action = g_strconcat ("timeline.worst::", pattern->name, NULL);
    g_menu_append (self->patterns, label, action);
  }
}

static void
finalize (GObject *object)
{
  HvWaitMenu *self = HV_WAIT_MENU (object);

  hv_asker_free (self->asker);
  g_object_unref (self->waits);
  g_object_unref (self->path);
  g_object_unref (self->patterns);
  G_OBJECT_CLASS (hv_wait_menu_parent_class)->finalize (object);
}

static void
hv_wait_menu_class_init (HvWaitMenuClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
}

static void
hv_wait_menu_init (HvWaitMenu *self)
{
  self->asker = hv_asker_new (self);
  self->waits = g_simple_action_new_stateful ("waits", NULL, g_variant_new_boolean (FALSE));
  self->path = g_simple_action_new_stateful ("critical-path", NULL, g_variant_new_boolean (FALSE));
  self->patterns = g_menu_new ();
}

HvWaitMenu *
hv_wait_menu_new (HvBoard *board, HvStripArea *master, GtkMenuButton *button, GActionMap *actions)
{
  HvWaitMenu *self = g_object_new (HV_TYPE_WAIT_MENU, NULL);
  g_autoptr (GSimpleAction) worst = g_simple_action_new ("worst", G_VARIANT_TYPE_STRING);

  self->board = board;
  self->master = master;
  hv_watch (self, self->waits, "change-state", G_CALLBACK (on_waits));
  hv_watch (self, self->path, "change-state", G_CALLBACK (on_path));
  hv_watch (self, worst, "activate", G_CALLBACK (on_pattern));
  hv_watch (self, board->timeline, "coloring-changed", G_CALLBACK (follow_options));
  hv_watch (self, board->run, "metrics-changed", G_CALLBACK (list_patterns));
  g_action_map_add_action (actions, G_ACTION (self->waits));
  g_action_map_add_action (actions, G_ACTION (self->path));
  g_action_map_add_action (actions, G_ACTION (worst));
  g_menu_insert_section (G_MENU (gtk_menu_button_get_menu_model (button)), 1, "Go to the Longest",
                         G_MENU_MODEL (self->patterns));
  gtk_widget_set_visible (GTK_WIDGET (button),
                          hv_plan_find_metric (hv_run_get_db (board->run), HV_RESULT_PATH) != HV_NONE);
  follow_options (self);
  list_patterns (self);
  return self;
}
