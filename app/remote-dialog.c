#include "app/remote-dialog.h"

#include "app/remote-settings.h"
#include "remote/address.h"

#include <adwaita.h>

#define HV_TYPE_REMOTE_DIALOG (hv_remote_dialog_get_type ())
G_DECLARE_FINAL_TYPE (HvRemoteDialog, hv_remote_dialog, HV, REMOTE_DIALOG, AdwWindow)

struct _HvRemoteDialog {
  AdwWindow parent;
  GtkEditable *host;
  GtkEditable *path;
  GtkEditable *ssh;
  GtkEditable *program;
  GtkWidget *accept_button;
};

G_DEFINE_FINAL_TYPE (HvRemoteDialog, hv_remote_dialog, ADW_TYPE_WINDOW)

static char *
dup_entered (GtkEditable *entry)
{
  return g_strstrip (g_strdup (gtk_editable_get_text (entry)));
}

/* NULL unless the host is well written. */
static HvAddress *
parse_host (HvRemoteDialog *self)
{
  g_autofree char *host = dup_entered (self->host);
  g_autofree char *text = g_strconcat ("ssh://", host, "/", NULL);

  return strchr (host, '/') == NULL ? hv_address_parse (text, NULL) : NULL;
}

static void
check (HvRemoteDialog *self)
{
  g_autoptr (HvAddress) address = parse_host (self);
  g_autofree char *path = dup_entered (self->path);
  gboolean is_wrong = address == NULL && *gtk_editable_get_text (self->host) != '\0';

  (is_wrong ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (GTK_WIDGET (self->host), "error");
  gtk_widget_set_sensitive (self->accept_button, address != NULL && *path != '\0');
}

static void
on_host_changed (HvRemoteDialog *self)
{
  g_autoptr (HvAddress) address = parse_host (self);

  if (address != NULL) {
    g_auto (HvHostSettings) settings = hv_host_settings_read (address->host);

    if (settings.ssh != NULL)
      gtk_editable_set_text (self->ssh, settings.ssh);
    if (settings.program != NULL)
      gtk_editable_set_text (self->program, settings.program);
  }
  check (self);
}

static void
accept (HvRemoteDialog *self)
{
  g_autoptr (HvAddress) address = parse_host (self);
  g_autofree char *path = dup_entered (self->path);
  g_autofree char *ssh = dup_entered (self->ssh);
  g_autofree char *program = dup_entered (self->program);
  g_autofree char *whole = hv_address_dup_sibling (address, path);

  hv_host_settings_write (address->host, ssh, program);
  gtk_widget_activate_action (GTK_WIDGET (gtk_window_get_transient_for (GTK_WINDOW (self))), "win.open-path",
                              "^ay", whole);
  gtk_window_destroy (GTK_WINDOW (self));
}

static void
hv_remote_dialog_class_init (HvRemoteDialogClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  gtk_widget_class_set_template_from_resource (widget_class, "/hpcview/ui/remote-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, HvRemoteDialog, host);
  gtk_widget_class_bind_template_child (widget_class, HvRemoteDialog, path);
  gtk_widget_class_bind_template_child (widget_class, HvRemoteDialog, ssh);
  gtk_widget_class_bind_template_child (widget_class, HvRemoteDialog, program);
  gtk_widget_class_bind_template_child (widget_class, HvRemoteDialog, accept_button);
  gtk_widget_class_bind_template_callback (widget_class, on_host_changed);
  gtk_widget_class_bind_template_callback (widget_class, check);
  gtk_widget_class_bind_template_callback (widget_class, accept);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
hv_remote_dialog_init (HvRemoteDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

void
hv_remote_dialog_show (GtkWindow *window, const char *path)
{
  HvRemoteDialog *self = g_object_new (HV_TYPE_REMOTE_DIALOG, "transient-for", window, NULL);
  g_autofree char *valid = g_utf8_make_valid (path != NULL ? path : "", -1);
  g_autoptr (HvAddress) address = hv_address_parse (valid, NULL);

  if (address != NULL) {
    g_autofree char *login = hv_address_dup_login (address);

    gtk_editable_set_text (self->host, login);
    gtk_editable_set_text (self->path, address->path);
  }
  gtk_widget_grab_focus (GTK_WIDGET (address != NULL ? self->path : self->host));
  gtk_window_present (GTK_WINDOW (self));
}
