/* Reads x86-64 and AArch64 machine code, keeping only where each instruction can go next. */
#pragma once

#include "importers/binary/elf-file.h"

/* Those up to BRANCH can go on to the next instruction. */
typedef enum {
  HV_INSTRUCTION_PLAIN,
  HV_INSTRUCTION_NOP,
  HV_INSTRUCTION_CALL,       /* of `target`; 0 if it is indirect */
  HV_INSTRUCTION_CALL_SLOT,  /* of the address stored at `target` */
  HV_INSTRUCTION_BRANCH,     /* to `target`, or on */
  HV_INSTRUCTION_JUMP,       /* to `target` */
  HV_INSTRUCTION_TABLE_JUMP, /* `target` is an index into the tables */
  HV_INSTRUCTION_LEAVE,      /* a return, or an indirect tail call */
  HV_INSTRUCTION_STOP,       /* a trap, or a call that does not return */
} HvInstructionKind;

typedef struct {
  guint64 address;
  guint64 target;
  guint32 size;
  HvInstructionKind kind;
} HvInstruction;

/* An entry leads to base + (entry << shift). All but `entry_size` is a guess from the instructions before. */
typedef struct {
  guint64 address;
  guint64 base;
  guint64 n_entries; /* 0 if unknown */
  guint8 entry_size;
  guint8 shift;
  gboolean is_signed;
  gboolean is_doubtful; /* the jump may have nothing to do with it, and be a tail call */
} HvJumpTable;

typedef struct {
  GArray *instructions; /* ascending */
  GArray *tables;
} HvMachineCode;

typedef struct _HvDisassembler HvDisassembler;

/* NULL for any other architecture. `file` must outlive it. */
HvDisassembler *hv_disassembler_new (HvElfFile *file);
void hv_disassembler_free (HvDisassembler *self);

HvMachineCode *hv_disassembler_read (HvDisassembler *self, const HvAddressRange *ranges, guint n_ranges);
void hv_machine_code_free (HvMachineCode *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvMachineCode, hv_machine_code_free)
