#pragma once

#include <adwaita.h>

/* Shows a window with a tab for each of `paths`, until it is closed. Returns the exit status. */
int hv_application_run (const char *const *paths);
