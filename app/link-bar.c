#include "app/link-bar.h"

#include "views/common/asker.h"

#include <adwaita.h>

#define HV_TYPE_LINK_BAR (hv_link_bar_get_type ())
G_DECLARE_FINAL_TYPE (HvLinkBar, hv_link_bar, HV, LINK_BAR, AdwBin)

struct _HvLinkBar {
  AdwBin parent;
  HvLink *link;
  HvAsker *asker;
  GtkLabel *title;
  GtkLabel *cause;
  GtkLabel *action;
};

G_DEFINE_FINAL_TYPE (HvLinkBar, hv_link_bar, ADW_TYPE_BIN)

static void
show_state (HvLinkBar *self)
{
  g_autofree char *problem = NULL;
  HvLinkState state = hv_link_get_state (self->link, &problem);
  g_autofree char *title =
      g_strdup_printf (state == HV_LINK_RECONNECTING ? "Reconnecting to %s…" : "The connection to %s is lost",
                       hv_link_get_host (self->link));

  gtk_widget_set_visible (GTK_WIDGET (self), state != HV_LINK_UP);
  gtk_label_set_text (self->title, title);
  gtk_label_set_text (self->cause, problem != NULL ? problem : "");
  gtk_label_set_label (self->action, state == HV_LINK_RECONNECTING ? "_Stop" : "_Reconnect");
}

static gpointer
reconnect (gpointer link, GCancellable *cancellable, G_GNUC_UNUSED GError **error)
{
  hv_link_reconnect (link, cancellable);
  return NULL;
}

/* The link's own signal tells how it went. */
static void
deliver (G_GNUC_UNUSED gpointer owner, G_GNUC_UNUSED gpointer nothing, G_GNUC_UNUSED const GError *error)
{
}

static void
on_clicked (HvLinkBar *self)
{
  static const HvQuestionKind kind = {reconnect, deliver, g_object_unref};

  if (hv_asker_is_busy (self->asker))
    hv_asker_cancel (self->asker);
  else
    hv_asker_ask (self->asker, &kind, g_object_ref (self->link));
}

static void
hv_link_bar_dispose (GObject *object)
{
  HvLinkBar *self = HV_LINK_BAR (object);

  if (self->link != NULL) {
    g_signal_handlers_disconnect_by_data (self->link, self);
    hv_link_set_attended (self->link, FALSE);
  }
  g_clear_pointer (&self->asker, hv_asker_free);
  g_clear_object (&self->link);
  G_OBJECT_CLASS (hv_link_bar_parent_class)->dispose (object);
}

static void
hv_link_bar_class_init (HvLinkBarClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->dispose = hv_link_bar_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, "/hpcview/ui/link-bar.ui");
  gtk_widget_class_bind_template_child (widget_class, HvLinkBar, title);
  gtk_widget_class_bind_template_child (widget_class, HvLinkBar, cause);
  gtk_widget_class_bind_template_child (widget_class, HvLinkBar, action);
  gtk_widget_class_bind_template_callback (widget_class, on_clicked);
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_ALERT);
}

static void
hv_link_bar_init (HvLinkBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->asker = hv_asker_new (self);
}

GtkWidget *
hv_link_bar_new (HvLink *link)
{
  HvLinkBar *self = g_object_new (HV_TYPE_LINK_BAR, NULL);

  self->link = g_object_ref (link);
  g_signal_connect_swapped (link, "changed", G_CALLBACK (show_state), self);
  hv_link_set_attended (link, TRUE);
  show_state (self);
  return GTK_WIDGET (self);
}
