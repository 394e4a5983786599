#include "views/system/system-view.h"

#include "views/common/access.h"
#include "views/common/chart-area.h"
#include "views/common/widgets.h"
#include "views/system/location-entry.h"
#include "views/system/system-chart.h"
#include "views/system/wide-profile.h"

#define STATE_GROUP "system"
#define OPEN_ROWS 48
#define MAX_TOPOLOGY_NAME 32

static const char *const display_names[] = {"system",    "plot",     "sorted-plot",
                                            "histogram", "box-plot", "topology"};
static const char *const display_titles[] = {"System tree", "Plot",     "Sorted plot", "Histogram",
                                             "Box plot",    "Topology", NULL};
static const char *const mode_titles[] = {"Absolute", "% of root", "% of row", "Peer %", "Peer range", NULL};

struct _HvSystemView {
  GtkBox parent;

  HvRun *run;
  HvChartArea *area;
  GtkDropDown *display;
  GtkDropDown *mode;
  GtkDropDown *topology; /* the run's, and last ranks by threads */
  GtkToggleButton *flavours[2];

  HvFlavour run_flavour;
  HvWideProfile *profile;
  HvSpread *spread; /* NULL until it has been read for the present selection */
  GArray *toggled;  /* HvNodeId */
};

G_DEFINE_FINAL_TYPE (HvSystemView, hv_system_view, GTK_TYPE_BOX)

/* --- The question --- */

typedef struct {
  HvWideProfile *profile;
  HvSpread *spread;
  HvMeasure measure;
  HvValueMode mode;
  HvSystemDisplay display;
  guint32 topology;
  HvTarget *target;
  HvLocationSet *chosen;
  GArray *toggled;
} Question;

static void
question_free (gpointer data)
{
  Question *question = data;

  hv_wide_profile_unref (question->profile);
  g_clear_pointer (&question->spread, hv_spread_unref);
  g_clear_pointer (&question->target, hv_target_unref);
  g_clear_pointer (&question->chosen, hv_location_set_unref);
  g_array_unref (question->toggled);
  g_free (question);
}

static gpointer
ask (gpointer view)
{
  HvSystemView *self = view;
  HvMeasure measure = hv_run_get_measure (self->run);
  HvTarget *target = hv_run_get_target (self->run);
  HvLocationSet *chosen = hv_run_get_scope (self->run).locations;
  guint32 topology = gtk_drop_down_get_selected (self->topology);
  guint32 n_topologies;

  if (measure.metric == HV_NONE)
    return NULL;
  measure.flavour = gtk_toggle_button_get_active (self->flavours[HV_EXCLUSIVE]) ? HV_EXCLUSIVE : HV_INCLUSIVE;
  hv_db_get_topologies (hv_run_get_db (self->run), &n_topologies);

  Question *question = g_new (Question, 1);
  *question = (Question){
      .profile = hv_wide_profile_ref (self->profile),
      .spread = self->spread != NULL ? hv_spread_ref (self->spread) : NULL,
      .measure = measure,
      .mode = gtk_drop_down_get_selected (self->mode),
      .display = gtk_drop_down_get_selected (self->display),
      .topology = topology < n_topologies ? topology : HV_NONE,
      .target = target != NULL ? hv_target_ref (target) : NULL,
      .chosen = chosen != NULL ? hv_location_set_ref (chosen) : NULL,
      .toggled = g_array_copy (self->toggled),
  };
  return question;
}

static HvSpread *
read_spread (const Question *question, GCancellable *cancellable, GError **error)
{
  if (question->spread != NULL)
    return hv_spread_ref (question->spread);

  HvProfile *profile = hv_wide_profile_get (question->profile, error);
  if (profile == NULL)
    return NULL;
  return hv_system_read_spread (profile, question->measure, question->target, question->mode, cancellable,
                                error);
}

static HvChart *
answer (gpointer data, HvViewport viewport, GCancellable *cancellable, GError **error)
{
  const Question *question = data;
  g_autoptr (HvSpread) spread = read_spread (question, cancellable, error);
  HvSystemOptions options = {question->display,
                             question->target,
                             question->chosen,
                             {OPEN_ROWS, question->toggled},
                             question->topology};

  return spread != NULL ? hv_system_chart_new (spread, &options, viewport, error) : NULL;
}

static void
shown (gpointer view, HvChart *chart)
{
  HvSystemView *self = view;

  if (self->spread == NULL)
    self->spread = hv_spread_ref (hv_system_chart_get_spread (chart));
}

static void
reread (HvSystemView *self)
{
  g_clear_pointer (&self->spread, hv_spread_unref);
  hv_chart_area_reload (self->area);
}

/* --- Folding and choosing --- */

static void
toggle_row (HvSystemView *self, HvChart *chart, guint item)
{
  HvNodeId node =
      hv_system_chart_get_spread (chart)->entries[hv_system_chart_get_row (chart, item)->entry].node;
  guint at = 0;

  while (at < self->toggled->len && g_array_index (self->toggled, HvNodeId, at) != node)
    at++;
  if (at < self->toggled->len)
    g_array_remove_index_fast (self->toggled, at);
  else
    g_array_append_val (self->toggled, node);
  hv_chart_area_reload (self->area);
}

static gboolean
go_sideways (gpointer view, HvChart *chart, guint item, int direction)
{
  const HvSystemRow *row = hv_system_chart_get_row (chart, item);

  if (row != NULL && row->expandable && row->expanded == (direction < 0))
    toggle_row (view, chart, item);
  return row != NULL;
}

/* Adds `part` to `chosen`, or takes it out if it is all there already. */
static HvLocationSet *
toggle_part (const HvLocationSet *chosen, const HvLocationSet *part)
{
  g_autofree HvLocationId *ids = g_new (HvLocationId, (gsize) chosen->n + part->n);
  guint32 n = 0;

  for (guint32 i = 0; i < chosen->n; i++)
    if (!hv_location_set_contains (part, chosen->ids[i]))
      ids[n++] = chosen->ids[i];
  if (chosen->n - n < part->n) {
    memcpy (ids + n, part->ids, part->n * sizeof *ids);
    n += part->n;
  }
  return hv_location_set_new (ids, n);
}

static void
choose (gpointer view, HvChart *chart, HvChartChoice choice)
{
  HvSystemView *self = view;

  if (choice.from == choice.to && hv_system_chart_is_on_expander (chart, choice.to, choice.x)) {
    toggle_row (self, chart, choice.to);
    return;
  }

  HvLocationSet *chosen = hv_run_get_scope (self->run).locations;
  g_autoptr (HvLocationSet) part = hv_system_chart_dup_locations (chart, choice.from, choice.to);
  if (part->n == 0)
    return;

  gboolean toggles = chosen != NULL && (choice.adds || hv_location_set_equal (chosen, part));
  g_autoptr (HvLocationSet) set = toggles ? toggle_part (chosen, part) : hv_location_set_ref (part);
  gboolean is_all = set->n == 0 || set->n == hv_system_chart_get_spread (chart)->locations->n;
  hv_run_set_locations (self->run, is_all ? NULL : set);
}

static gboolean
go_back (gpointer view)
{
  HvSystemView *self = view;

  if (hv_run_get_scope (self->run).locations == NULL)
    return FALSE;
  hv_run_set_locations (self->run, NULL);
  return TRUE;
}

/* --- Following the run and the controls --- */

static void
on_profile_changed (HvSystemView *self)
{
  if (self->profile != NULL && hv_wide_profile_fits (self->profile, hv_run_get_profile (self->run)))
    return;
  g_clear_pointer (&self->profile, hv_wide_profile_unref);
  self->profile = hv_wide_profile_new (hv_run_get_profile (self->run));
  reread (self);
}

/* The pane's own choice of flavour stands until the run's changes. */
static void
on_measure_changed (HvSystemView *self)
{
  HvFlavour flavour = hv_run_get_measure (self->run).flavour;

  if (flavour != self->run_flavour)
    gtk_toggle_button_set_active (self->flavours[flavour], TRUE);
  self->run_flavour = flavour;
  reread (self);
}

static void
on_display_changed (HvSystemView *self)
{
  HvSystemDisplay display = gtk_drop_down_get_selected (self->display);
  gboolean has_choice = g_list_model_get_n_items (gtk_drop_down_get_model (self->topology)) > 1;

  hv_state_set_int (hv_run_get_state (self->run), STATE_GROUP, "display", (int) display);
  gtk_widget_set_visible (GTK_WIDGET (self->topology), display == HV_SYSTEM_TOPOLOGY && has_choice);
  hv_chart_area_set_name (self->area, display_names[display], display_titles[display]);
  hv_chart_area_scroll_to_top (self->area);
  hv_chart_area_reload (self->area);
}

static void
on_mode_changed (HvSystemView *self)
{
  hv_state_set_int (hv_run_get_state (self->run), STATE_GROUP, "mode",
                    (int) gtk_drop_down_get_selected (self->mode));
  reread (self);
}

/* --- The controls --- */

static GtkDropDown *
make_drop_down (const char *const *titles, const char *label, int selected)
{
  GtkDropDown *list = hv_drop_down_new (titles, label, selected);

  gtk_widget_set_hexpand (GTK_WIDGET (list), TRUE);
  return list;
}

static GtkDropDown *
make_topology_drop_down (HvDb *db)
{
  guint32 n;
  const HvTopology *topologies = hv_db_get_topologies (db, &n);
  g_auto (GStrv) titles = g_new0 (char *, (gsize) n + 2);

  for (guint32 i = 0; i < n; i++) {
    const char *name = topologies[i].name;

    titles[i] = *name != '\0' ? g_utf8_substring (name, 0, MIN (g_utf8_strlen (name, -1), MAX_TOPOLOGY_NAME))
                              : g_strdup_printf ("Topology %u", i + 1);
  }
  titles[n] = g_strdup ("Ranks × threads");
  return make_drop_down ((const char *const *) titles, "Which topology", 0);
}

static GtkWidget *
make_flavour_buttons (HvSystemView *self)
{
  static const char *const labels[] = {"Incl.", "Excl."};
  static const char *const tooltips[] = {"Inclusive: with all that the row calls",
                                         "Exclusive: the row's own cost"};
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);

  gtk_widget_add_css_class (box, "linked");
  for (gsize i = 0; i < G_N_ELEMENTS (labels); i++) {
    self->flavours[i] =
        g_object_new (GTK_TYPE_TOGGLE_BUTTON, "label", labels[i], "tooltip-text", tooltips[i], NULL);
    gtk_box_append (GTK_BOX (box), GTK_WIDGET (self->flavours[i]));
  }
  gtk_toggle_button_set_group (self->flavours[HV_EXCLUSIVE], self->flavours[HV_INCLUSIVE]);
  gtk_toggle_button_set_active (self->flavours[self->run_flavour], TRUE);
  return box;
}

static GtkWidget *
make_row (GtkWidget *first, GtkWidget *second)
{
  GtkWidget *row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);

  gtk_box_append (GTK_BOX (row), first);
  gtk_box_append (GTK_BOX (row), second);
  return row;
}

static GtkWidget *
make_controls (HvSystemView *self)
{
  HvState *state = hv_run_get_state (self->run);
  GtkBox *box = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 6,
                              "margin-start", 6, "margin-end", 6, "margin-top", 6, "margin-bottom", 6, NULL);

  self->display =
      make_drop_down (display_titles, "Display",
                      hv_state_get_int (state, STATE_GROUP, "display", 0, 0, HV_N_SYSTEM_DISPLAYS - 1));
  self->mode = make_drop_down (mode_titles, "Value mode",
                               hv_state_get_int (state, STATE_GROUP, "mode", 0, 0, HV_N_MODES - 1));
  self->topology = make_topology_drop_down (hv_run_get_db (self->run));
  gtk_box_append (box, make_row (GTK_WIDGET (self->display), GTK_WIDGET (self->mode)));
  gtk_box_append (box, make_row (make_flavour_buttons (self), hv_location_entry_new (self->run)));
  gtk_box_append (box, GTK_WIDGET (self->topology));
  return GTK_WIDGET (box);
}

static void
follow (HvSystemView *self, gpointer object, const char *signal, void (*handler) (HvSystemView *self))
{
  g_signal_connect_object (object, signal, G_CALLBACK (handler), self, G_CONNECT_SWAPPED);
}

static void
redraw (HvSystemView *self)
{
  hv_chart_area_reload (self->area);
}

static void
finalize (GObject *object)
{
  HvSystemView *self = HV_SYSTEM_VIEW (object);

  g_clear_pointer (&self->spread, hv_spread_unref);
  hv_wide_profile_unref (self->profile);
  g_array_unref (self->toggled);
  g_object_unref (self->run);
  G_OBJECT_CLASS (hv_system_view_parent_class)->finalize (object);
}

static void
hv_system_view_class_init (HvSystemViewClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
}

static void
hv_system_view_init (HvSystemView *self)
{
  static const HvChartSource source = {ask, answer, question_free, shown, choose, TRUE, go_back, go_sideways};

  self->toggled = g_array_new (FALSE, FALSE, sizeof (HvNodeId));
  self->area = hv_chart_area_new (&source, GTK_WIDGET (self));
}

GtkWidget *
hv_system_view_new (HvRun *run)
{
  HvSystemView *self =
      g_object_new (HV_TYPE_SYSTEM_VIEW, "orientation", GTK_ORIENTATION_VERTICAL, "hexpand", FALSE, NULL);

  self->run = g_object_ref (run);
  self->run_flavour = hv_run_get_measure (run).flavour;
  gtk_box_append (GTK_BOX (self), make_controls (self));
  gtk_box_append (GTK_BOX (self), gtk_separator_new (GTK_ORIENTATION_HORIZONTAL));
  gtk_box_append (GTK_BOX (self), hv_chart_area_wrap (self->area));
  on_profile_changed (self);
  on_display_changed (self);

  follow (self, run, "scope-changed", redraw);
  follow (self, run, "profile-changed", on_profile_changed);
  follow (self, run, "measure-changed", on_measure_changed);
  follow (self, run, "target-changed", reread);
  follow (self, self->display, "notify::selected", on_display_changed);
  follow (self, self->mode, "notify::selected", on_mode_changed);
  follow (self, self->topology, "notify::selected", redraw);
  follow (self, self->flavours[HV_EXCLUSIVE], "toggled", reread);
  return GTK_WIDGET (self);
}

gboolean
hv_system_view_has_data (HvRun *run)
{
  guint32 n_metrics;
  guint32 n_locations;
  const HvMetric *metrics = hv_db_get_metrics (hv_run_get_db (run), &n_metrics);

  hv_db_get_locations (hv_run_get_db (run), &n_locations);
  for (guint32 i = 0; i < n_metrics && n_locations > 1; i++)
    if (metrics[i].by_location && !metrics[i].empty)
      return TRUE;
  return FALSE;
}
