#include "importers/binary/line-table.h"

#include <dwarf.h>

typedef struct {
  guint8 instruction_size;
  gint8 line_base;
  guint8 line_range;
  guint8 opcode_base;
  const guint8 *n_operands; /* of each standard opcode from 1 */
  HvRangeMap *code;
  GArray *rows;
  HvLineRow state;
  HvLineRow open;       /* the last row, which reaches to the next */
  gboolean in_sequence; /* there is such a row */
  gboolean discarded;
} Machine;

static guint64
read_signed_varint (HvCursor *cursor)
{
  gsize start = cursor->pos;
  guint64 value = hv_cursor_read_varint (cursor);
  gsize bits = (cursor->pos - start) * 7;

  return bits > 0 && bits < 64 && (value >> (bits - 1)) != 0 ? value | G_MAXUINT64 << bits : value;
}

/* Leaves `cursor` on the program, and ends it there. */
static gboolean
read_header (Machine *machine, HvCursor *cursor)
{
  guint64 length = hv_cursor_read_u32 (cursor);
  gboolean is_wide = length == G_MAXUINT32;

  if (is_wide)
    length = hv_cursor_read_u64 (cursor);
  if (length > hv_cursor_get_remaining (cursor))
    return FALSE;
  cursor->size = cursor->pos + length;

  guint version = hv_cursor_read_u16 (cursor);

  if (version >= 5)
    hv_cursor_take (cursor, 2); /* the sizes of addresses and segments */

  guint64 header_length = is_wide ? hv_cursor_read_u64 (cursor) : hv_cursor_read_u32 (cursor);
  HvCursor header = *cursor;

  hv_cursor_take (cursor, header_length);
  machine->instruction_size = hv_cursor_read_u8 (&header);
  hv_cursor_take (&header, version >= 4 ? 2 : 1); /* operations an instruction, and is_stmt */
  machine->line_base = (gint8) hv_cursor_read_u8 (&header);
  machine->line_range = hv_cursor_read_u8 (&header);
  machine->opcode_base = hv_cursor_read_u8 (&header);
  machine->n_operands = hv_cursor_take (&header, (guint64) machine->opcode_base - 1);
  return !cursor->overrun && !header.overrun && version >= 2 && version <= 5 && machine->line_range > 0;
}

/* Of several rows for one address the last holds. */
static void
add_row (Machine *machine)
{
  machine->open.high = machine->state.low;
  if (!machine->in_sequence)
    machine->discarded = !hv_range_map_find (machine->code, machine->state.low, NULL);
  else if (!machine->discarded && machine->open.low < machine->open.high)
    g_array_append_val (machine->rows, machine->open);
  machine->open = machine->state;
  machine->in_sequence = TRUE;
}

static void
start_sequence (Machine *machine)
{
  machine->state = (HvLineRow){.file = 1, .line = 1};
  machine->in_sequence = FALSE;
}

static void
run_extended (Machine *machine, HvCursor *cursor)
{
  guint64 length = hv_cursor_read_varint (cursor);
  HvCursor operands = *cursor;

  if (hv_cursor_take (cursor, length) == NULL || length == 0)
    return;

  guint8 opcode = hv_cursor_read_u8 (&operands);

  if (opcode == DW_LNE_end_sequence) {
    add_row (machine);
    start_sequence (machine);
  } else if (opcode == DW_LNE_set_address) {
    machine->state.low = length > 8 ? hv_cursor_read_u64 (&operands) : hv_cursor_read_u32 (&operands);
  }
}

static void
run_standard (Machine *machine, HvCursor *cursor, guint8 opcode)
{
  switch (opcode) {
  case DW_LNS_copy:
    add_row (machine);
    break;
  case DW_LNS_advance_pc:
    machine->state.low += hv_cursor_read_varint (cursor) * machine->instruction_size;
    break;
  case DW_LNS_advance_line:
    machine->state.line += (guint32) read_signed_varint (cursor);
    break;
  case DW_LNS_set_file:
    machine->state.file = (guint32) hv_cursor_read_varint (cursor);
    break;
  case DW_LNS_const_add_pc:
    machine->state.low += (255U - machine->opcode_base) / machine->line_range * machine->instruction_size;
    break;
  case DW_LNS_fixed_advance_pc:
    machine->state.low += hv_cursor_read_u16 (cursor);
    break;
  default:
    for (guint i = 0; i < machine->n_operands[opcode - 1]; i++)
      hv_cursor_read_varint (cursor);
  }
}

static void
run_special (Machine *machine, guint step)
{
  machine->state.low += step / machine->line_range * machine->instruction_size;
  machine->state.line += (guint32) machine->line_base + step % machine->line_range;
  add_row (machine);
}

gboolean
hv_line_table_read (HvCursor section, guint64 offset, HvRangeMap *code, GArray *rows)
{
  Machine machine = {.code = code, .rows = rows};

  hv_cursor_seek (&section, offset);
  if (!read_header (&machine, &section))
    return FALSE;
  start_sequence (&machine);
  while (!section.overrun && hv_cursor_get_remaining (&section) > 0) {
    guint8 opcode = hv_cursor_read_u8 (&section);

    if (opcode >= machine.opcode_base)
      run_special (&machine, opcode - machine.opcode_base);
    else if (opcode == 0)
      run_extended (&machine, &section);
    else
      run_standard (&machine, &section, opcode);
  }
  return !section.overrun;
}
