/* The flat tree: costs by the program's structure, from modules down to lines, whoever called. */
#pragma once

#include "views/common/run.h"

#include <gtk/gtk.h>

GtkWidget *hv_flat_view_new (HvRun *run);
