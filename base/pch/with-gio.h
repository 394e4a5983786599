/* Precompiled, since reading it takes most of the time that a small file needs to compile. */
#include <gio/gio.h>
