#include "importers/binary/control-flow.h"

/* Bounds the reading of tables. Threaded interpreters need most: each case has a jump to every other. */
#define TABLE_ENTRIES_PER_INSTRUCTION 32
#define MIN_TABLE_ENTRIES 65536

typedef struct {
  const HvMachineCode *code;
  const HvInstruction *instructions;
  guint32 n;
  HvElfFile *file;
  gboolean *is_entered; /* without a table: by running on, or by a jump from before it */
  GArray *jumps;        /* HvBlockEdge, but between instructions */
  guint64 entries_left;
} Builder;

static gboolean
find_instruction (const Builder *self, guint64 address, guint32 *index)
{
  guint n = hv_address_count_up_to (self->code->instructions, address);

  if (n == 0 || self->instructions[n - 1].address != address)
    return FALSE;
  *index = n - 1;
  return TRUE;
}

static gboolean
runs_on (const Builder *self, guint32 index)
{
  const HvInstruction *instruction = &self->instructions[index];

  return instruction->kind <= HV_INSTRUCTION_BRANCH && index + 1 < self->n &&
         instruction->address + instruction->size == instruction[1].address;
}

static void
add_edge (GArray *edges, guint32 from, guint32 to)
{
  HvBlockEdge edge = {from, to};

  g_array_append_val (edges, edge);
}

static void
add_direct_jumps (Builder *self)
{
  for (guint32 i = 0; i < self->n; i++) {
    const HvInstruction *instruction = &self->instructions[i];
    guint32 target;

    if ((instruction->kind == HV_INSTRUCTION_BRANCH || instruction->kind == HV_INSTRUCTION_JUMP) &&
        find_instruction (self, instruction->target, &target)) {
      add_edge (self->jumps, i, target);
      self->is_entered[target] |= target > i;
    }
    /* Padding that nothing enters leads nowhere. */
    if (runs_on (self, i) && (instruction->kind != HV_INSTRUCTION_NOP || self->is_entered[i]))
      self->is_entered[i + 1] = TRUE;
  }
}

static guint64
read_target (HvElfFile *file, const HvJumpTable *table, guint64 index)
{
  guint64 slot = table->address + index * table->entry_size;
  HvCursor entry = hv_elf_file_get_memory (file, slot);
  guint64 sign = (guint64) 1 << (table->entry_size * 8 - 1);
  guint64 value;

  if (table->entry_size == 1)
    value = hv_cursor_read_u8 (&entry);
  else if (table->entry_size == 2)
    value = hv_cursor_read_u16 (&entry);
  else
    value = table->entry_size == 4 ? hv_cursor_read_u32 (&entry) : hv_cursor_read_u64 (&entry);
  if (entry.overrun)
    return 0;
  if (table->entry_size == 8 && value == 0)
    value = hv_elf_file_find_code_pointer (file, slot);
  return table->base + ((table->is_signed ? (value ^ sign) - sign : value) << table->shift);
}

/* A table of unknown length may be read past its end, so it only explains code that has no other way in.
 * FALSE if the jump's targets are still to be guessed. */
static gboolean
add_table (Builder *self, guint32 jump)
{
  const HvJumpTable *table =
      &g_array_index (self->code->tables, HvJumpTable, self->instructions[jump].target);
  guint64 n_read = 0;
  guint32 target;

  while ((table->n_entries == 0 || n_read < table->n_entries) && self->entries_left > 0 &&
         find_instruction (self, read_target (self->file, table, n_read), &target)) {
    if (table->n_entries > 0 || !self->is_entered[target])
      add_edge (self->jumps, jump, target);
    self->entries_left--;
    n_read++;
  }
  if (table->is_doubtful)
    return TRUE;
  /* With a table of other functions, the jump is a tail call. */
  if (n_read == 0)
    return table->entry_size == 8 &&
           hv_range_map_find (self->file->code, read_target (self->file, table, 0), NULL);
  return n_read >= table->n_entries;
}

/* For a table that cannot be read: compilers put the cases after the jump, and nothing else leads to them. */
static void
guess_table (Builder *self, guint32 jump)
{
  for (guint32 i = jump + 1; i < self->n; i++) {
    if (!self->is_entered[i] && self->instructions[i].kind != HV_INSTRUCTION_NOP)
      add_edge (self->jumps, jump, i);
    if (self->instructions[i].kind == HV_INSTRUCTION_TABLE_JUMP)
      break;
  }
}

static int
compare_sources (const void *a, const void *b)
{
  guint32 left = ((const HvBlockEdge *) a)->from;
  guint32 right = ((const HvBlockEdge *) b)->from;

  return (left > right) - (left < right);
}

static HvControlFlow *
make_blocks (Builder *self, guint32 entry)
{
  HvControlFlow *flow = g_new0 (HvControlFlow, 1);
  g_autofree gboolean *is_target = g_new0 (gboolean, self->n);

  flow->block_of = g_new (guint32, self->n);
  flow->edges = g_array_new (FALSE, FALSE, sizeof (HvBlockEdge));
  is_target[entry] = TRUE;
  for (guint i = 0; i < self->jumps->len; i++)
    is_target[g_array_index (self->jumps, HvBlockEdge, i).to] = TRUE;
  for (guint32 i = 0; i < self->n; i++) {
    flow->block_of[i] = flow->n_blocks;
    if (!runs_on (self, i)) {
      flow->n_blocks++;
    } else if (is_target[i + 1] || self->instructions[i].kind == HV_INSTRUCTION_BRANCH) {
      add_edge (flow->edges, flow->n_blocks, flow->n_blocks + 1);
      flow->n_blocks++;
    }
  }
  for (guint i = 0; i < self->jumps->len; i++) {
    const HvBlockEdge *jump = &g_array_index (self->jumps, HvBlockEdge, i);

    add_edge (flow->edges, flow->block_of[jump->from], flow->block_of[jump->to]);
  }
  g_array_sort (flow->edges, compare_sources);
  flow->entry = flow->block_of[entry];
  return flow;
}

HvControlFlow *
hv_control_flow_new (const HvMachineCode *code, guint64 entry, HvElfFile *file)
{
  guint32 n = code->instructions->len;
  g_autofree gboolean *is_entered = g_new0 (gboolean, n);
  g_autoptr (GArray) jumps = g_array_new (FALSE, FALSE, sizeof (HvBlockEdge));
  Builder builder = {.code = code,
                     .instructions = (const HvInstruction *) code->instructions->data,
                     .n = n,
                     .file = file,
                     .is_entered = is_entered,
                     .jumps = jumps,
                     .entries_left = MIN_TABLE_ENTRIES + (guint64) n * TABLE_ENTRIES_PER_INSTRUCTION};
  guint32 first = 0;

  find_instruction (&builder, entry, &first);
  is_entered[first] = TRUE;
  add_direct_jumps (&builder);
  for (guint32 i = 0; i < n; i++)
    if (builder.instructions[i].kind == HV_INSTRUCTION_TABLE_JUMP && !add_table (&builder, i))
      guess_table (&builder, i);
  return make_blocks (&builder, first);
}

void
hv_control_flow_free (HvControlFlow *self)
{
  g_array_unref (self->edges);
  g_free (self->block_of);
  g_free (self);
}
