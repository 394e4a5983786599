/* Small things that all views need from GTK. */
#pragma once

#include "views/chart/color.h"

#include <adwaita.h>

/* Gives a page or a tab a row of buttons, which the window shows at the end of the bar above it for as long
 * as the view is the current one. They lie outside the view, so its action groups must be inserted in both.
 */
void hv_view_set_toolbar (GtkWidget *view, GtkWidget *toolbar);
/* NULL when it has none. */
GtkWidget *hv_view_get_toolbar (GtkWidget *view);

/* Calls `handler` with `watcher` at each `signal` of `object`, for as long as both live. */
void hv_watch (gpointer watcher, gpointer object, const char *signal, GCallback handler);

/* What screen readers and the tests know a widget by. */
void hv_widget_set_label (gpointer widget, const char *label);
/* For a page of a stack, which screen readers would otherwise find even when another page shows. */
void hv_widget_hide_from_readers_while_unmapped (GtkWidget *widget);
/* A flat button whose tooltip is also its label. */
GtkWidget *hv_icon_button_new (const char *icon, const char *label);
/* A flat button that shows `content` in a popover, which scrolls when it is long. */
GtkWidget *hv_popover_button_new (const char *label, GtkWidget *content);
/* Closes the popover that `widget` is in, if any. */
void hv_widget_close_popover (GtkWidget *widget);
/* Shows a modal chooser of any number of files or folders. Keep it until its "response". */
GtkFileChooserNative *hv_chooser_show (GtkWindow *parent, const char *title, const char *accept,
                                       gboolean of_folders);
void hv_box_clear (GtkBox *box);
/* For dispose, in a widget that parents its children itself. */
void hv_widget_unparent_children (GtkWidget *widget);

GdkRGBA hv_widget_get_foreground (GtkWidget *widget);
/* A named colour of the theme, such as "accent_bg_color"; the foreground when there is none. */
GdkRGBA hv_widget_get_theme_color (GtkWidget *widget, const char *name);
gboolean hv_theme_is_dark (void);
GdkRGBA hv_color_to_rgba (HvColor color, float alpha);
/* With its top left corner at `x`, `y`. */
void hv_snapshot_append_text (GtkSnapshot *snapshot, PangoLayout *text, int x, int y, GdkRGBA color);

/* Any bytes as markup that shows just them. */
char *hv_markup_from_text (const char *text);
