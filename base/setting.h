#pragma once

#include <glib.h>

/* The number in an environment variable, or `fallback` when it holds none or a negative one. */
double hv_get_setting (const char *variable, double fallback);
