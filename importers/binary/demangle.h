/* The name that a programmer gave to what the linker calls something else. */
#pragma once

#include <glib.h>

/* For C++, Rust and gfortran's module procedures; other names stay. Suffixes that mark a part or a
 * specialised copy of a function (".cold", ".isra.0") go, and those of OpenMP bodies ("._omp_fn.0") stay. */
char *hv_demangle (const char *link_name);
