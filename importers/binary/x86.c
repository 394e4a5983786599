/* The jump tables of x86-64:
 *   lea T(%rip),%rdx; movslq (%rdx,%rax,4),%rax; add %rdx,%rax; jmp *%rax     offsets from the table
 *   jmp *T(,%rax,8)                                                           addresses */
#include "importers/binary/disassembler-private.h"

static HvRegister *
get_register (HvSweep *sweep, x86_reg name)
{
  static const x86_reg wide[] = {X86_REG_RAX, X86_REG_RCX, X86_REG_RDX, X86_REG_RBX,
                                 X86_REG_RBP, X86_REG_RSI, X86_REG_RDI};
  static const x86_reg narrow[] = {X86_REG_EAX, X86_REG_ECX, X86_REG_EDX, X86_REG_EBX,
                                   X86_REG_EBP, X86_REG_ESI, X86_REG_EDI};

  if (name >= X86_REG_R8 && name <= X86_REG_R15)
    return &sweep->registers[8 + name - X86_REG_R8];
  if (name >= X86_REG_R8D && name <= X86_REG_R15D)
    return &sweep->registers[8 + name - X86_REG_R8D];
  for (guint i = 0; i < G_N_ELEMENTS (wide); i++)
    if (name == wide[i] || name == narrow[i])
      return &sweep->registers[i];
  return &sweep->registers[HV_N_REGISTERS];
}

static gboolean
is_relative (const cs_x86_op *operand)
{
  return operand->type == X86_OP_MEM && operand->mem.base == X86_REG_RIP;
}

static guint64
resolve_relative (const cs_insn *decoded, const cs_x86_op *operand)
{
  return decoded->address + decoded->size + (guint64) operand->mem.disp;
}

/* The table that the operand's value comes from, if any. */
static HvJumpTable
get_table (HvSweep *sweep, const cs_x86_op *operand)
{
  if (operand->type == X86_OP_REG)
    return get_register (sweep, operand->reg)->table;
  if (operand->type != X86_OP_MEM || operand->mem.index == X86_REG_INVALID ||
      (operand->size != 4 && operand->size != 8))
    return (HvJumpTable){0};

  const HvRegister *base = get_register (sweep, operand->mem.base);
  const HvRegister *index = get_register (sweep, operand->mem.index);

  /* Unoptimised code scales the index beforehand, and may swap the two. */
  if (operand->mem.scale == 1 && index->constant_set_at > base->constant_set_at)
    base = index;

  guint64 address = base->constant + (guint64) operand->mem.disp;

  return (HvJumpTable){.address = address,
                       .base = operand->size == 4 ? address : 0,
                       .n_entries = sweep->bound,
                       .entry_size = operand->size,
                       .is_signed = TRUE};
}

static void
follow_registers (HvSweep *sweep, const cs_insn *decoded)
{
  const cs_x86 *x86 = &decoded->detail->x86;
  const cs_x86_op *source = &x86->operands[1];

  if (x86->op_count == 2 && (decoded->id == X86_INS_CMP || decoded->id == X86_INS_SUB)) {
    sweep->checked = source->type == X86_OP_IMM ? (guint64) source->imm + 1 : 0;
    return;
  }
  if (x86->op_count == 0 || x86->operands[0].type != X86_OP_REG)
    return;

  HvRegister *target = get_register (sweep, x86->operands[0].reg);

  if (decoded->id == X86_INS_MOV || decoded->id == X86_INS_MOVSXD) {
    hv_sweep_load (sweep, target, get_table (sweep, source));
  } else if (decoded->id == X86_INS_ADD && source->type == X86_OP_REG) {
    if (target->table.entry_size == 0)
      target->table = get_table (sweep, source);
  } else if (decoded->id == X86_INS_LEA && is_relative (source)) {
    *target = (HvRegister){resolve_relative (decoded, source), decoded->address};
  } else {
    target->table.entry_size = 0;
  }
}

static gboolean
is_branch (const cs_insn *decoded)
{
  if (decoded->id == X86_INS_LOOP || decoded->id == X86_INS_LOOPE || decoded->id == X86_INS_LOOPNE)
    return TRUE;
  for (guint i = 0; i < decoded->detail->groups_count; i++)
    if (decoded->detail->groups[i] == X86_GRP_JUMP)
      return decoded->detail->x86.operands[0].type == X86_OP_IMM;
  return FALSE;
}

void
hv_x86_classify (HvSweep *sweep, const cs_insn *decoded, HvInstruction *instruction)
{
  const cs_x86_op *operand = &decoded->detail->x86.operands[0];

  if (operand->type == X86_OP_IMM)
    instruction->target = (guint64) operand->imm;
  switch (decoded->id) {
  case X86_INS_NOP:
    instruction->kind = HV_INSTRUCTION_NOP;
    break;
  case X86_INS_RET:
    instruction->kind = HV_INSTRUCTION_LEAVE;
    break;
  case X86_INS_UD2:
  case X86_INS_INT3:
    instruction->kind = HV_INSTRUCTION_STOP;
    break;
  case X86_INS_CALL:
    instruction->kind = is_relative (operand) ? HV_INSTRUCTION_CALL_SLOT : HV_INSTRUCTION_CALL;
    if (is_relative (operand))
      instruction->target = resolve_relative (decoded, operand);
    break;
  case X86_INS_JMP:
    if (operand->type == X86_OP_IMM) {
      instruction->kind = HV_INSTRUCTION_JUMP;
    } else {
      HvJumpTable table = get_table (sweep, operand);

      hv_sweep_jump_through (sweep, &table, instruction);
    }
    break;
  default:
    if (is_branch (decoded)) {
      instruction->kind = HV_INSTRUCTION_BRANCH;
      sweep->bound = decoded->id == X86_INS_JA ? sweep->checked : 0;
    } else {
      follow_registers (sweep, decoded);
    }
  }
}

static void
skip_operands (HvCursor *code)
{
  guint8 modrm = hv_cursor_read_u8 (code);
  guint mode = modrm >> 6;
  guint base = modrm & 7;

  if (mode != 3 && base == 4)
    base = hv_cursor_read_u8 (code) & 7;
  if (mode == 1)
    hv_cursor_take (code, 1);
  else if (mode == 2 || (mode == 0 && base == 5))
    hv_cursor_take (code, 4);
}

guint
hv_x86_measure_vector (HvCursor code)
{
  guint8 prefix = hv_cursor_read_u8 (&code);

  /* FS, GS and 32-bit addresses */
  if (prefix == 0x64 || prefix == 0x65 || prefix == 0x67)
    prefix = hv_cursor_read_u8 (&code);
  if (prefix != 0xc5 && prefix != 0xc4 && prefix != 0x62)
    return 0;

  guint8 first = hv_cursor_read_u8 (&code);
  guint map = prefix == 0xc5 ? 1 : first & 7;

  if (prefix != 0xc5)
    hv_cursor_take (&code, prefix == 0x62 ? 2 : 1);

  guint8 opcode = hv_cursor_read_u8 (&code);

  /* "vzeroupper" alone has no operands. */
  if (map != 1 || opcode != 0x77)
    skip_operands (&code);
  if (map == 3 ||
      (map == 1 && ((opcode & 0xfc) == 0x70 || opcode == 0xc2 || (opcode >= 0xc4 && opcode <= 0xc6))))
    hv_cursor_take (&code, 1);
  return code.overrun ? 0 : code.pos;
}
