/* The Messages page: the communication matrix, and beside it the summary and the list of the messages of its
 * selected cell, or else of all that it shows. */
#pragma once

#include "views/common/run.h"

#include <adwaita.h>

#define HV_TYPE_MESSAGES_PAGE (hv_messages_page_get_type ())
G_DECLARE_FINAL_TYPE (HvMessagesPage, hv_messages_page, HV, MESSAGES_PAGE, AdwBin)

GtkWidget *hv_messages_page_new (HvRun *run);
/* A panel of the Timeline page. */
GtkWidget *hv_open_message_panel_new (HvRun *run);
