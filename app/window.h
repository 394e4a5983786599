/* The window: a welcome page, or a tab for each open run, and all the ways to open one. */
#pragma once

#include "app/opening.h"

#include <adwaita.h>

#define HV_TYPE_WINDOW (hv_window_get_type ())
G_DECLARE_FINAL_TYPE (HvWindow, hv_window, HV, WINDOW, AdwApplicationWindow)

HvWindow *hv_window_new (GtkApplication *application);
/* In a new tab, or goes to the tab that has it. */
void hv_window_open (HvWindow *self, const char *path);
/* Gives a new tab to a run that has none yet. */
void hv_window_take (HvWindow *self, HvOpening *opening);
