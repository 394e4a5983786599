/* A linked ELF file whose sections are known to lie within it. */
#pragma once

#include "base/cursor.h"
#include "importers/binary/range-map.h"

#include <gelf.h>

typedef struct {
  char *path;
  int fd;
  Elf *elf;
  guint machine; /* EM_... */
  gboolean big_endian;
  HvRangeMap *code; /* the addresses that hold instructions */
  GArray *segments;
  GArray *pointers;    /* to code, which the dynamic linker fills in; read on demand */
  GPtrArray *unpacked; /* the bytes of sections that libelf could not decompress itself */
} HvElfFile;

HvElfFile *hv_elf_file_open (const char *path, GError **error);
void hv_elf_file_close (HvElfFile *self);

/* In hex; NULL when it has none. */
char *hv_elf_file_dup_build_id (HvElfFile *self);

/* NULL also when the section has no bytes in this file. */
Elf_Scn *hv_elf_file_find_section (HvElfFile *self, const char *name);

/* The bytes of ".debug_SUFFIX" or ".zdebug_SUFFIX", after hv_elf_file_unpack_debug(); none if it is absent.
 */
HvCursor hv_elf_file_get_debug_section (HvElfFile *self, const char *suffix);
gboolean hv_elf_file_has_debug_info (HvElfFile *self);
/* Decompresses the debug sections that describe code. */
gboolean hv_elf_file_unpack_debug (HvElfFile *self, GError **error);

/* The bytes from a link-time address to the end of its segment; none if the file does not hold them. */
HvCursor hv_elf_file_get_memory (HvElfFile *self, guint64 address);

/* The link-time address of code that a relocation puts at `slot`, or 0. Some linkers leave such slots empty.
 */
guint64 hv_elf_file_find_code_pointer (HvElfFile *self, guint64 slot);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvElfFile, hv_elf_file_close)
