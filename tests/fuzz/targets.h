/* What the fuzzers do with an input. A target returns whatever the input was: only a crash, a warning, a hang
 * or a sanitizer's report is a fault. */
#pragma once

#include <glib.h>

typedef void (*FuzzTarget) (const guint8 *data, gsize size);

/* The targets of the formats all get fuzz_import(), and differ in their seeds and dictionaries. */
FuzzTarget fuzz_find_target (const char *name);

void fuzz_import (const guint8 *data, gsize size);
void fuzz_database (const guint8 *data, gsize size);
void fuzz_heap_pages (const guint8 *data, gsize size);
void fuzz_remote (const guint8 *data, gsize size);
void fuzz_write_remote_seeds (const char *prefix);
