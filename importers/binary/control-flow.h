/* A function's basic blocks, and the ways from one to another. A jump out of the function is no edge. */
#pragma once

#include "importers/binary/disassembler.h"

typedef struct {
  guint32 from;
  guint32 to;
} HvBlockEdge;

typedef struct {
  guint32 n_blocks;
  guint32 entry;
  guint32 *block_of; /* each instruction */
  GArray *edges;     /* ascending by `from` */
} HvControlFlow;

/* `code` has at least one instruction. `file` holds its jump tables. */
HvControlFlow *hv_control_flow_new (const HvMachineCode *code, guint64 entry, HvElfFile *file);
void hv_control_flow_free (HvControlFlow *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvControlFlow, hv_control_flow_free)
