/* Frames that stand for no code. hpcrun writes them as eight characters in place of an address. */
#pragma once

#include <glib.h>

#define HV_PLACEHOLDER_ROOT G_GUINT64_CONSTANT (0x5e5072696d617279)        /* "^Primary" */
#define HV_PLACEHOLDER_PARTIAL G_GUINT64_CONSTANT (0x5e5061727469616c)     /* "^Partial" */
#define HV_PLACEHOLDER_MAIN G_GUINT64_CONSTANT (0x7c204d61696e2020)        /* "| Main  " */
#define HV_PLACEHOLDER_THREAD G_GUINT64_CONSTANT (0x7c20546872656164)      /* "| Thread" */
#define HV_PLACEHOLDER_NO_ACTIVITY G_GUINT64_CONSTANT (0x4e6f416374767479) /* "NoActvty" */
#define HV_PLACEHOLDER_GPU_KERNEL G_GUINT64_CONSTANT (0x4750554b65726e6c)  /* "GPUKernl" */
/* What the dense formats have for "^Partial". */
#define HV_PLACEHOLDER_OLD_PARTIAL 1

/* Whether it is eight printable characters, which no address is. */
gboolean hv_placeholder_is_text (guint64 address);
/* Whether a call path may begin with it. */
gboolean hv_placeholder_is_entry (guint64 address);
/* The name that hpcprof shows. */
char *hv_placeholder_dup_name (guint64 address);

/* Older versions call real functions for the same purpose: the name to show for one, or NULL for any other.
 */
const char *hv_placeholder_name_function (const char *function);
