/* Finds a frame's link-time address. perf prints an address in the process or one in the file, by its version
 * and the kind of sample; but a function starts at the same place in a page in all three, and has its name.
 * That also shows whether a binary is the one that ran. */
#pragma once

#include "importers/binary/elf-file.h"
#include "importers/perf/profile.h"

typedef struct _HvPerfSymbols HvPerfSymbols;

/* `debug_file` may be NULL. Both must outlive the result. */
HvPerfSymbols *hv_perf_symbols_new (HvElfFile *binary, HvElfFile *debug_file);
void hv_perf_symbols_free (HvPerfSymbols *self);

/* FALSE when no function fits the frame, which must have a symbol. `start` gets that of the function. */
gboolean hv_perf_symbols_locate (const HvPerfSymbols *self, const HvPerfFrame *frame, guint64 *address,
                                 guint64 *start);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvPerfSymbols, hv_perf_symbols_free)
