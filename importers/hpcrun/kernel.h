/* The copies of /proc/kallsyms that hpcrun puts in a measurement folder, one for each host. */
#pragma once

#include "importers/binary/attribution.h"

#define HV_KERNEL_MODULE "<vmlinux>"

/* Whether the module is a host's kernel, "<vmlinux.a8c00296>" or "kernel_symbols/vmlinux.a8c00296". */
gboolean hv_kernel_is_module (const char *module);
/* Where its symbols are in `folder`. */
char *hv_kernel_dup_path (const char *folder, const char *module);
gboolean hv_kernel_attribute (const char *path, HvAttribution *attribution, GError **error);
