#include "app/profile-page.h"

#include "app/fold-pane.h"
#include "app/page-shortcut.h"
#include "app/view-stack.h"
#include "views/common/access.h"
#include "views/common/widgets.h"
#include "views/metrics/derive-dialog.h"

struct _HvProfilePage {
  AdwBin parent;
  GtkWidget *middle;
  GtkBox *tab_buttons;
  AdwBin *toolbar_slot;
  AdwViewStack *tabs;
};

G_DEFINE_FINAL_TYPE (HvProfilePage, hv_profile_page, ADW_TYPE_BIN)

static gboolean
derive_metric (GtkWidget *page, G_GNUC_UNUSED GVariant *arguments, gpointer run)
{
  hv_derive_dialog_present (page, run, HV_NONE);
  return TRUE;
}

static void
on_tab_clicked (GtkWidget *button, HvProfilePage *self)
{
  adw_view_stack_set_visible_child_name (self->tabs, gtk_widget_get_name (button));
  hv_view_stack_focus (self->tabs);
}

static void
mark_current_tab (HvProfilePage *self)
{
  const char *name = adw_view_stack_get_visible_child_name (self->tabs);

  for (GtkWidget *button = gtk_widget_get_first_child (GTK_WIDGET (self->tab_buttons)); button != NULL;
       button = gtk_widget_get_next_sibling (button))
    if (g_strcmp0 (gtk_widget_get_name (button), name) == 0)
      gtk_toggle_button_set_active (GTK_TOGGLE_BUTTON (button), TRUE);
}

static void
add_tab_buttons (HvProfilePage *self)
{
  GtkWidget *first = NULL;
  guint number = 0;

  for (const HvPane *pane = hv_panes; pane->name != NULL; pane++) {
    if (pane->place != HV_PLACE_TAB || adw_view_stack_get_child_by_name (self->tabs, pane->name) == NULL)
      continue;

    GtkWidget *button = g_object_new (GTK_TYPE_TOGGLE_BUTTON, "label", pane->title, "name", pane->name,
                                      "group", first, "focus-on-click", FALSE, NULL);
    g_autofree char *keys = g_strdup_printf ("<Control>%u", ++number);

    first = first != NULL ? first : button;
    gtk_widget_add_css_class (button, "flat");
    gtk_box_append (self->tab_buttons, button);
    g_signal_connect (button, "clicked", G_CALLBACK (on_tab_clicked), self);
    if (number <= 9)
      hv_add_page_shortcut (button, keys, gtk_signal_action_new ("clicked"));
  }
}

static gboolean
hv_profile_page_grab_focus (GtkWidget *widget)
{
  hv_view_stack_focus (HV_PROFILE_PAGE (widget)->tabs);
  return TRUE;
}

static void
hv_profile_page_class_init (HvProfilePageClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  widget_class->focus = hv_container_focus;
  widget_class->grab_focus = hv_profile_page_grab_focus;
  gtk_widget_class_set_template_from_resource (widget_class, "/hpcview/ui/profile-page.ui");
  gtk_widget_class_bind_template_child (widget_class, HvProfilePage, middle);
  gtk_widget_class_bind_template_child (widget_class, HvProfilePage, tab_buttons);
  gtk_widget_class_bind_template_child (widget_class, HvProfilePage, toolbar_slot);
}

static void
hv_profile_page_init (HvProfilePage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  hv_view_set_toolbar (GTK_WIDGET (self), gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 2));
}

GtkWidget *
hv_profile_page_new (HvRun *run)
{
  HvProfilePage *self = g_object_new (HV_TYPE_PROFILE_PAGE, NULL);
  GtkWidget *content = self->middle;

  self->tabs = hv_view_stack_new (run, HV_PLACE_TAB, "tab", self->toolbar_slot);
  gtk_box_append (GTK_BOX (self->middle), GTK_WIDGET (self->tabs));
  hv_add_page_shortcut (GTK_WIDGET (self), "<Control>d", gtk_callback_action_new (derive_metric, run, NULL));
  add_tab_buttons (self);
  mark_current_tab (self);
  g_signal_connect_object (self->tabs, "notify::visible-child", G_CALLBACK (mark_current_tab), self,
                           G_CONNECT_SWAPPED);

  /* From the inside out. */
  for (HvPlace place = HV_PLACE_ABOVE; place <= HV_PLACE_LEFT; place++)
    for (const HvPane *pane = hv_panes; pane->name != NULL; pane++)
      if (pane->place == place)
        content = hv_fold_pane_new (run, pane, content, hv_view_get_toolbar (GTK_WIDGET (self)));
  adw_bin_set_child (ADW_BIN (self), content);
  return GTK_WIDGET (self);
}
