/* The functions that the ELF symbol tables name, and the stubs through which a binary calls other binaries.
 */
#pragma once

#include "importers/binary/elf-file.h"

typedef struct {
  guint64 low;
  guint64 high;
  const char *name; /* as linked, without a version */
  gboolean is_stub;
  gboolean is_sized; /* otherwise it is taken to reach the next symbol */
  guint binding;
} HvSymbol;

typedef struct _HvSymbolTable HvSymbolTable;

/* `debug_file` may be NULL. Both files must outlive the result. */
HvSymbolTable *hv_symbol_table_new (HvElfFile *binary, HvElfFile *debug_file, GError **error);
void hv_symbol_table_free (HvSymbolTable *self);

const HvSymbol *hv_symbol_table_find (HvSymbolTable *self, guint64 address);

/* The symbol whose address the dynamic linker stores at `slot`, or NULL. */
const char *hv_symbol_table_find_import (HvSymbolTable *self, guint64 slot);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvSymbolTable, hv_symbol_table_free)
