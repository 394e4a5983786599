/* Precompiled, like base/pch/with-gio.h. */
#include <adwaita.h>
