#include "base/order.h"
#include "importers/binary/disassembler-private.h"

struct _HvDisassembler {
  HvElfFile *file;
  csh capstone;
  cs_insn *decoded;
};

/* Capstone 4 sets up its global tables on first use, without a lock. */
static gboolean
open_capstone (HvDisassembler *self)
{
  static GMutex lock;
  static const guint8 add[] = {0x48, 0x83, 0xc0, 0x01};
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  gboolean is_x86 = self->file->machine == EM_X86_64;
  const guint8 *bytes = add;
  size_t size = sizeof add;
  guint64 address = 0;

  (void) locker;
  if (cs_open (is_x86 ? CS_ARCH_X86 : CS_ARCH_ARM64, is_x86 ? CS_MODE_64 : CS_MODE_ARM, &self->capstone) !=
      CS_ERR_OK)
    return FALSE;
  cs_option (self->capstone, CS_OPT_DETAIL, CS_OPT_ON);
  self->decoded = cs_malloc (self->capstone);
  if (is_x86)
    cs_disasm_iter (self->capstone, &bytes, &size, &address, self->decoded);
  return TRUE;
}

HvDisassembler *
hv_disassembler_new (HvElfFile *file)
{
  HvDisassembler self = {.file = file};

  if ((file->machine != EM_X86_64 && file->machine != EM_AARCH64) || !open_capstone (&self))
    return NULL;
  return g_memdup2 (&self, sizeof self);
}

void
hv_disassembler_free (HvDisassembler *self)
{
  if (self == NULL)
    return;
  cs_free (self->decoded, 1);
  cs_close (&self->capstone);
  g_free (self);
}

void
hv_sweep_load (HvSweep *self, HvRegister *target, HvJumpTable table)
{
  target->table = table;
  if (table.entry_size == 8 && table.address != 0) {
    self->last_loaded = table;
    self->last_loaded.is_doubtful = TRUE;
  }
}

void
hv_sweep_jump_through (HvSweep *self, const HvJumpTable *table, HvInstruction *instruction)
{
  /* The address of a computed goto may have gone through the stack. */
  if (table->entry_size == 0)
    table = &self->last_loaded;
  instruction->kind = table->entry_size > 0 ? HV_INSTRUCTION_TABLE_JUMP : HV_INSTRUCTION_LEAVE;
  if (table->entry_size > 0) {
    instruction->target = self->tables->len;
    g_array_append_vals (self->tables, table, 1);
  }
}

/* What Capstone does not know is data or a recent extension, and is stepped over. */
static HvInstruction
read_instruction (HvDisassembler *self, HvSweep *sweep, const guint8 *bytes, size_t size, guint64 address)
{
  gboolean is_x86 = self->file->machine == EM_X86_64;
  HvInstruction instruction = {address,
                               .size = is_x86 ? hv_x86_measure_vector (hv_cursor_le (bytes, size)) : 0};

  if (instruction.size > 0)
    return instruction;
  if (!cs_disasm_iter (self->capstone, &bytes, &size, &address, self->decoded)) {
    instruction.size = is_x86 ? 1 : 4;
    /* "retaa" and "retab", which check the return address */
    if (!is_x86 && size >= 4 && bytes[3] == 0xd6 && bytes[2] == 0x5f)
      instruction.kind = HV_INSTRUCTION_LEAVE;
    return instruction;
  }
  instruction.size = self->decoded->size;
  (is_x86 ? hv_x86_classify : hv_aarch64_classify) (sweep, self->decoded, &instruction);
  sweep->registers[HV_N_REGISTERS] = (HvRegister){0};
  if (instruction.kind > HV_INSTRUCTION_NOP)
    sweep->checked = 0;
  if (instruction.kind > HV_INSTRUCTION_BRANCH)
    sweep->bound = 0;
  return instruction;
}

HvMachineCode *
hv_disassembler_read (HvDisassembler *self, const HvAddressRange *ranges, guint n_ranges)
{
  HvMachineCode *code = g_new (HvMachineCode, 1);
  g_autoptr (GArray) sorted = g_array_new (FALSE, FALSE, sizeof (HvAddressRange));
  HvSweep sweep = {.tables = g_array_new (FALSE, FALSE, sizeof (HvJumpTable))};
  guint64 done = 0;

  code->instructions = g_array_new (FALSE, FALSE, sizeof (HvInstruction));
  code->tables = sweep.tables;
  g_array_append_vals (sorted, ranges, n_ranges);
  g_array_sort (sorted, hv_compare_u64);
  for (guint i = 0; i < sorted->len; i++) {
    const HvAddressRange *range = &g_array_index (sorted, HvAddressRange, i);
    guint64 low = MAX (range->low, done);
    HvCursor memory = hv_elf_file_get_memory (self->file, low);
    gsize size = low < range->high ? MIN (memory.size, range->high - low) : 0;

    for (gsize offset = 0; offset < size;) {
      HvInstruction instruction =
          read_instruction (self, &sweep, memory.data + offset, size - offset, low + offset);

      g_array_append_val (code->instructions, instruction);
      offset += instruction.size;
    }
    done = MAX (done, range->high);
  }
  return code;
}

void
hv_machine_code_free (HvMachineCode *self)
{
  g_array_unref (self->instructions);
  g_array_unref (self->tables);
  g_free (self);
}
