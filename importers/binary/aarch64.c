/* The jump tables of AArch64:
 *   adrp x1, T; add x1, x1, :lo12:T; ldrb w0, [x1, w0, uxtw]; adr x2, BASE; add x0, x2, w0, sxtb #2; br x0
 * Entries have 1, 2 or 4 bytes, and the sum may extend their sign and shift them. */
#include "importers/binary/disassembler-private.h"

static HvRegister *
get_register (HvSweep *sweep, arm64_reg name)
{
  if (name >= ARM64_REG_X0 && name <= ARM64_REG_X28)
    return &sweep->registers[name - ARM64_REG_X0];
  if (name >= ARM64_REG_W0 && name <= ARM64_REG_W30)
    return &sweep->registers[name - ARM64_REG_W0];
  if (name == ARM64_REG_X29 || name == ARM64_REG_X30)
    return &sweep->registers[name == ARM64_REG_X29 ? 29 : 30];
  return &sweep->registers[HV_N_REGISTERS];
}

/* 0 unless it loads an integer. */
static guint8
get_load_size (const cs_insn *decoded)
{
  arm64_reg target = decoded->detail->arm64.operands[0].reg;

  switch (decoded->id) {
  case ARM64_INS_LDRB:
    return 1;
  case ARM64_INS_LDRH:
    return 2;
  case ARM64_INS_LDRSW:
    return 4;
  case ARM64_INS_LDR:
    return target >= ARM64_REG_W0 && target <= ARM64_REG_W30 ? 4 : 8;
  default:
    return 0;
  }
}

static void
follow_add (HvSweep *sweep, const cs_insn *decoded, HvRegister *target)
{
  const cs_arm64_op *right = &decoded->detail->arm64.operands[2];
  HvRegister left = *get_register (sweep, decoded->detail->arm64.operands[1].reg);

  if (right->type == ARM64_OP_IMM) {
    target->table.entry_size = 0;
    /* Only a page from "adrp" is completed so; any other sum is arithmetic. */
    if (left.constant_set_at != 0 && left.constant % 4096 == 0)
      *target = (HvRegister){left.constant + (guint64) right->imm, decoded->address};
    return;
  }
  target->table = get_register (sweep, right->reg)->table;
  target->table.base = left.constant;
  target->table.shift = right->shift.value & 7;
  target->table.is_signed |= right->ext >= ARM64_EXT_SXTB;
}

static void
follow_registers (HvSweep *sweep, const cs_insn *decoded)
{
  const cs_arm64 *arm = &decoded->detail->arm64;
  const cs_arm64_op *source = &arm->operands[1];

  if (arm->op_count < 2 || arm->operands[0].type != ARM64_OP_REG)
    return;

  HvRegister *target = get_register (sweep, arm->operands[0].reg);
  const cs_arm64_op *last = &arm->operands[arm->op_count - 1];

  if (decoded->id == ARM64_INS_CMP || strcmp (decoded->mnemonic, "subs") == 0)
    sweep->checked = last->type == ARM64_OP_IMM ? (guint64) last->imm + 1 : 0;
  else if (decoded->id == ARM64_INS_ADR || decoded->id == ARM64_INS_ADRP)
    *target = (HvRegister){(guint64) source->imm, decoded->address};
  else if (decoded->id == ARM64_INS_ADD && arm->op_count == 3)
    follow_add (sweep, decoded, target);
  else if (source->type == ARM64_OP_MEM && source->mem.index != ARM64_REG_INVALID)
    hv_sweep_load (sweep, target,
                   (HvJumpTable){.address = get_register (sweep, source->mem.base)->constant,
                                 .n_entries = sweep->bound,
                                 .entry_size = get_load_size (decoded),
                                 .is_signed = decoded->id == ARM64_INS_LDRSW});
  else
    target->table.entry_size = 0;
}

void
hv_aarch64_classify (HvSweep *sweep, const cs_insn *decoded, HvInstruction *instruction)
{
  const cs_arm64 *arm = &decoded->detail->arm64;

  if (arm->op_count > 0 && arm->operands[arm->op_count - 1].type == ARM64_OP_IMM)
    instruction->target = (guint64) arm->operands[arm->op_count - 1].imm;
  switch (decoded->id) {
  case ARM64_INS_NOP:
    instruction->kind = HV_INSTRUCTION_NOP;
    break;
  case ARM64_INS_BRK:
    instruction->kind = HV_INSTRUCTION_STOP;
    break;
  case ARM64_INS_BL:
  case ARM64_INS_BLR:
    instruction->kind = HV_INSTRUCTION_CALL;
    break;
  case ARM64_INS_BR:
    hv_sweep_jump_through (sweep, &get_register (sweep, arm->operands[0].reg)->table, instruction);
    break;
  case ARM64_INS_B:
    instruction->kind =
        arm->cc == ARM64_CC_INVALID || arm->cc >= ARM64_CC_AL ? HV_INSTRUCTION_JUMP : HV_INSTRUCTION_BRANCH;
    sweep->bound = arm->cc == ARM64_CC_HI ? sweep->checked : 0;
    break;
  case ARM64_INS_CBZ:
  case ARM64_INS_CBNZ:
  case ARM64_INS_TBZ:
  case ARM64_INS_TBNZ:
    instruction->kind = HV_INSTRUCTION_BRANCH;
    break;
  default:
    /* By name, since the returns that check their address have ids only from Capstone 5 on. */
    if (g_str_has_prefix (decoded->mnemonic, "ret"))
      instruction->kind = HV_INSTRUCTION_LEAVE;
    else
      follow_registers (sweep, decoded);
  }
}
