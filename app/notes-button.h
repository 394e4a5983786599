#pragma once

#include "db/db.h"

#include <gtk/gtk.h>

/* A button that lists what the import repaired, skipped or doubted. NULL when there is nothing. */
GtkWidget *hv_notes_button_new (HvDb *db);
