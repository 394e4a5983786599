/* Shows that the connection to a remote run is lost, and offers to reconnect. It is hidden while all is well.
 */
#pragma once

#include "remote/link.h"

#include <gtk/gtk.h>

GtkWidget *hv_link_bar_new (HvLink *link);
