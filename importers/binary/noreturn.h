/* Finds the calls that do not return. Whatever follows one in the file is unrelated, and taking it for the
 * next step would close loops that do not exist. */
#pragma once

#include "importers/binary/debug-info.h"
#include "importers/binary/disassembler.h"
#include "importers/binary/symbol-table.h"

typedef struct _HvNoreturn HvNoreturn;

/* The arguments must outlive it. */
HvNoreturn *hv_noreturn_new (HvDisassembler *disassembler, HvSymbolTable *symbols, HvDebugInfo *info);
void hv_noreturn_free (HvNoreturn *self);

/* Turns such calls into HV_INSTRUCTION_STOP. */
void hv_noreturn_mark_calls (HvNoreturn *self, HvMachineCode *code);
