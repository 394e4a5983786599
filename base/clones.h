/* Packages are built for any x86-64, whose shifts and counts of leading zeros are slow. A function marked
 * HV_BIT_HEAVY is compiled, with all that it calls, for newer processors too, and the loader picks one. */
#pragma once

#include <glib.h>

/* The choice is made before a sanitizer has started. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && __GNUC__ >= 12 &&                    \
    !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define HV_BIT_HEAVY __attribute__ ((target_clones ("arch=x86-64-v3", "default"), flatten))
#else
#define HV_BIT_HEAVY
#endif
