#include "app/timeline-page.h"

#include "app/fold-pane.h"
#include "app/view-stack.h"
#include "views/common/access.h"
#include "views/common/widgets.h"
#include "views/timeline/context-pane.h"
#include "views/timeline/timeline-view.h"

struct _HvTimelinePage {
  AdwBin parent;
  GtkWidget *view; /* NULL for a run with no trace */
};

G_DEFINE_FINAL_TYPE (HvTimelinePage, hv_timeline_page, ADW_TYPE_BIN)

/* --- The side: one of the table's panels, over the context pane --- */

/* NULL after the last. */
static const HvPane *
get_panel (guint index)
{
  for (const HvPane *pane = hv_panes; pane->name != NULL; pane++)
    if (pane->place == HV_PLACE_TIMELINE_PANEL && index-- == 0)
      return pane;
  return NULL;
}

static void
show_chosen_panel (AdwViewStack *panels, GParamSpec *spec G_GNUC_UNUSED, GtkDropDown *chooser)
{
  const HvPane *panel = get_panel (gtk_drop_down_get_selected (chooser));

  if (panel != NULL)
    adw_view_stack_set_visible_child_name (panels, panel->name);
}

static void
name_shown_panel (GtkDropDown *chooser, GParamSpec *spec G_GNUC_UNUSED, AdwViewStack *panels)
{
  for (guint i = 0; get_panel (i) != NULL; i++)
    if (g_strcmp0 (get_panel (i)->name, adw_view_stack_get_visible_child_name (panels)) == 0)
      gtk_drop_down_set_selected (chooser, i);
}

static GtkWidget *
make_panels (HvRun *run)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  GtkWidget *bar = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 4);
  GtkWidget *slot = g_object_new (ADW_TYPE_BIN, "hexpand", TRUE, "halign", GTK_ALIGN_END, NULL);
  AdwViewStack *panels = hv_view_stack_new (run, HV_PLACE_TIMELINE_PANEL, "timeline-panel", ADW_BIN (slot));
  GtkStringList *titles = gtk_string_list_new (NULL);

  for (guint i = 0; get_panel (i) != NULL; i++)
    gtk_string_list_append (titles, get_panel (i)->title);

  GtkWidget *chooser = gtk_drop_down_new (G_LIST_MODEL (titles), NULL);
  hv_drop_down_set_label (chooser, "Panel");
  name_shown_panel (GTK_DROP_DOWN (chooser), NULL, panels);
  g_signal_connect_object (chooser, "notify::selected", G_CALLBACK (show_chosen_panel), panels,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (panels, "notify::visible-child", G_CALLBACK (name_shown_panel), chooser,
                           G_CONNECT_SWAPPED);

  gtk_widget_add_css_class (bar, "bar");
  gtk_box_append (GTK_BOX (bar), chooser);
  gtk_box_append (GTK_BOX (bar), slot);
  gtk_box_append (GTK_BOX (box), bar);
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (panels));
  return box;
}

static GtkWidget *
make_side (HvRun *run)
{
  GtkWidget *panels = make_panels (run), *context = hv_context_pane_new (run);

  /* The paned shares its height out as these ask for it. */
  gtk_widget_set_size_request (panels, -1, 200);
  gtk_widget_set_size_request (context, -1, 200);
  return g_object_new (GTK_TYPE_PANED, "orientation", GTK_ORIENTATION_VERTICAL, "start-child", panels,
                       "end-child", context, "hexpand", FALSE, NULL);
}

/* --- The page --- */

static gboolean
starts_folded (HvRun *run G_GNUC_UNUSED)
{
  return FALSE;
}

static GtkWidget *
make_advice (void)
{
  return g_object_new (
      ADW_TYPE_STATUS_PAGE, "icon-name", "hv-timeline-symbolic", "title", "This Run Has No Trace",
      "description",
      "A profile sums costs up; a timeline needs to know when they arose. To record that:\n\n"
      "with Score-P, set <tt>SCOREP_ENABLE_TRACING=true</tt>\n"
      "with HPCToolkit, run <tt>hpcrun -t</tt>\n"
      "with TAU, set <tt>TAU_TRACE=1 TAU_TRACE_FORMAT=otf2</tt>\n"
      "with no other tool, run <tt>hpcview record</tt>",
      NULL);
}

static gboolean
hv_timeline_page_grab_focus (GtkWidget *widget)
{
  HvTimelinePage *self = HV_TIMELINE_PAGE (widget);

  return self->view != NULL && gtk_widget_grab_focus (self->view);
}

static void
hv_timeline_page_class_init (HvTimelinePageClass *class)
{
  GTK_WIDGET_CLASS (class)->focus = hv_container_focus;
  GTK_WIDGET_CLASS (class)->grab_focus = hv_timeline_page_grab_focus;
}

static void
hv_timeline_page_init (HvTimelinePage *self G_GNUC_UNUSED)
{
}

GtkWidget *
hv_timeline_page_new (HvRun *run)
{
  static const HvPane side = {"timeline-side", "Side", NULL, HV_PLACE_RIGHT, make_side};
  HvTimelinePage *self = g_object_new (HV_TYPE_TIMELINE_PAGE, NULL);

  if (!hv_run_get_trace_info (run)->present) {
    adw_bin_set_child (ADW_BIN (self), make_advice ());
    return GTK_WIDGET (self);
  }

  GtkWidget *content = self->view = hv_timeline_view_new (run);
  GtkWidget *toolbar = hv_view_get_toolbar (self->view);
  hv_view_set_toolbar (GTK_WIDGET (self), toolbar);
  for (const HvPane *pane = hv_panes; pane->name != NULL; pane++)
    if (pane->place == HV_PLACE_TIMELINE_ABOVE)
      content = hv_fold_pane_new (
          run, &(HvPane){pane->name, pane->title, NULL, HV_PLACE_ABOVE, pane->create, starts_folded}, content,
          toolbar);
  adw_bin_set_child (ADW_BIN (self), hv_fold_pane_new (run, &side, content, toolbar));
  return GTK_WIDGET (self);
}
