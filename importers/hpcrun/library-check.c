#include "importers/hpcrun/library-check.h"

#include "importers/binary/elf-file.h"

#define X86_LONGEST_CALL 7
#define X86_DIRECT_CALL_SIZE 5

/* E8 with a distance, or FF /2 with any operand, that ends at `address`. */
static gboolean
ends_x86_call (HvElfFile *file, guint64 address)
{
  for (guint size = 2; size <= X86_LONGEST_CALL; size++) {
    HvCursor code = hv_elf_file_get_memory (file, address + 1 - size);
    guint opcode = hv_cursor_read_u8 (&code);
    guint operand = hv_cursor_read_u8 (&code);

    if ((opcode == 0xe8 && size == X86_DIRECT_CALL_SIZE) || (opcode == 0xff && (operand & 0x38) == 0x10))
      return TRUE;
  }
  return FALSE;
}

/* BL, or BLR with or without authentication. */
static gboolean
is_in_aarch64_call (HvElfFile *file, guint64 address)
{
  HvCursor code = hv_elf_file_get_memory (file, address & ~(guint64) 3);

  code.big_endian = FALSE;
  guint32 instruction = hv_cursor_read_u32 (&code);
  return (instruction & 0xfc000000) == 0x94000000 || (instruction & 0xfefff000) == 0xd63f0000;
}

gboolean
hv_is_other_system_library (const char *path, const HvAttribution *module)
{
  gboolean of_system = g_str_has_prefix (path, "/lib") || g_str_has_prefix (path, "/usr/lib");
  g_autoptr (HvElfFile) file = of_system ? hv_elf_file_open (path, NULL) : NULL;
  gint64 votes = 0;

  if (file == NULL || (file->machine != EM_X86_64 && file->machine != EM_AARCH64))
    return FALSE;
  /* A signal can make any instruction look like a caller, so one miss proves nothing. */
  for (guint32 i = 0; i < module->n; i++)
    if (module->calls[i])
      votes += (file->machine == EM_X86_64 ? ends_x86_call : is_in_aarch64_call) (file, module->addresses[i])
                   ? 1
                   : -1;
  return votes < 0;
}
