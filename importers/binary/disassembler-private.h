/* What the disassembler shares with the code for each architecture. */
#pragma once

#include "importers/binary/disassembler.h"

#include <capstone.h>

#define HV_N_REGISTERS 32

typedef struct {
  /* The last address put in it. Other writes leave this: a table's address is often set far from its use,
   * and what lies between in the file need not run between. */
  guint64 constant;
  guint64 constant_set_at;
  HvJumpTable table; /* which it holds an entry of, unless `entry_size` is 0 */
} HvRegister;

/* The state of one pass over a function, in the order of addresses. */
typedef struct {
  HvRegister registers[HV_N_REGISTERS + 1]; /* the last stands for all others, and is kept empty */
  guint64 checked;         /* 1 more than the constant of this block's last comparison, or 0 */
  guint64 bound;           /* on a table's index, if the last branch checked one */
  HvJumpTable last_loaded; /* of addresses */
  GArray *tables;
} HvSweep;

/* Notes that a register was loaded from what may be a table. */
void hv_sweep_load (HvSweep *self, HvRegister *target, HvJumpTable table);

/* Makes `instruction` a jump through `table`, or a tail call if there is none. */
void hv_sweep_jump_through (HvSweep *self, const HvJumpTable *table, HvInstruction *instruction);

/* These set `kind` and `target`. */
void hv_x86_classify (HvSweep *sweep, const cs_insn *decoded, HvInstruction *instruction);
void hv_aarch64_classify (HvSweep *sweep, const cs_insn *decoded, HvInstruction *instruction);

/* The size of an instruction in VEX or EVEX form, or 0 for any other. Capstone 4 lacks much of AVX-512. */
guint hv_x86_measure_vector (HvCursor code);
