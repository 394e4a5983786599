/* Finds the files into which a binary's debug information was moved, on this machine's disks only. */
#pragma once

#include "importers/binary/elf-file.h"

#include <elfutils/libdw.h>

/* By build id, then by .gnu_debuglink. NULL without an error when there is none; with one when the only
 * candidates are damaged or of another build. */
HvElfFile *hv_debug_file_find (HvElfFile *binary, GError **error);

/* The file that dwz made of what `file` has in common with others. NULL without an error if it needs none. */
HvElfFile *hv_debug_file_find_shared (HvElfFile *file, Dwarf *dwarf, GError **error);
