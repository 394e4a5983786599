/* Changes that keep an input well-formed, and so get past the syntax to the code that trusts its meaning. */
#pragma once

#include <glib.h>

/* Returns the new size, which is at most `room`, or 0 when it has changed nothing. */
gsize fuzz_mutate (guint8 *data, gsize size, gsize room, guint32 seed);
