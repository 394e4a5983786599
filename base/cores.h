#pragma once

#include <glib.h>

/* Those that this process may use. A batch system grants only some of a node's, which g_get_num_processors()
 * ignores before GLib 2.80. */
guint hv_count_cores (void);
