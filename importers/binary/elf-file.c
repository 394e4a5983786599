#include "importers/binary/elf-file.h"

#include "base/error.h"
#include "base/guard.h"
#include "base/order.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

/* ELFCOMPRESS_ZSTD, which libelf knows from 0.189 on, and only if it was built so. */
#define COMPRESSED_WITH_ZSTD 2
/* Debug information shrinks to about a fifth, so a size beyond this is damage. */
#define MAX_COMPRESSION_RATIO 1000

typedef struct {
  guint64 address;
  const char *bytes;
  gsize size;
} Segment;

typedef struct {
  guint64 slot;
  guint64 target;
} Pointer;

static gboolean
read_sections (HvElfFile *self, const GElf_Ehdr *file_header, gsize file_size, GError **error)
{
  size_t n_sections;
  size_t names;

  if (elf_getshdrnum (self->elf, &n_sections) != 0 || (n_sections == 0 && file_header->e_shoff != 0))
    return hv_fail_corrupt (error, self->path, "the file ends before its table of sections");
  if (n_sections == 0)
    return hv_fail (error, HV_ERROR_UNSUPPORTED, "%s: the file has no table of sections", self->path);
  if (elf_getshdrstrndx (self->elf, &names) != 0)
    return hv_fail_corrupt (error, self->path, "the names of its sections are damaged");

  for (Elf_Scn *section = NULL; (section = elf_nextscn (self->elf, section)) != NULL;) {
    GElf_Shdr header;

    if (gelf_getshdr (section, &header) == NULL || elf_strptr (self->elf, names, header.sh_name) == NULL)
      return hv_fail_corrupt (error, self->path, "the header of section %zu is damaged",
                              elf_ndxscn (section));
    if (header.sh_type != SHT_NOBITS &&
        (header.sh_offset > file_size || header.sh_size > file_size - header.sh_offset))
      return hv_fail_corrupt (error, self->path, "the file ends before section %zu does",
                              elf_ndxscn (section));
    if ((header.sh_flags & SHF_EXECINSTR) != 0)
      hv_range_map_add (self->code, header.sh_addr, header.sh_addr + header.sh_size, 0);
  }
  return TRUE;
}

static void
read_segments (HvElfFile *self, const char *bytes, gsize file_size)
{
  GElf_Phdr header;

  for (int i = 0; gelf_getphdr (self->elf, i, &header) != NULL; i++)
    if (header.p_type == PT_LOAD && header.p_offset < file_size) {
      Segment segment = {header.p_vaddr, bytes + header.p_offset,
                         MIN (header.p_filesz, file_size - header.p_offset)};

      g_array_append_val (self->segments, segment);
    }
  g_array_sort (self->segments, hv_compare_u64);
}

static gboolean
read_headers (HvElfFile *self, GError **error)
{
  GElf_Ehdr header;
  size_t size = 0;

  if (self->elf == NULL || elf_kind (self->elf) != ELF_K_ELF)
    return hv_fail (error, HV_ERROR_UNSUPPORTED, "%s: not an ELF program or library", self->path);

  const char *bytes = elf_rawfile (self->elf, &size);

  if (bytes == NULL || gelf_getehdr (self->elf, &header) == NULL)
    return hv_fail_corrupt (error, self->path, "the ELF header is damaged");
  /* The functions of a CUDA binary all begin at address 0. */
  if (header.e_machine == EM_CUDA)
    return hv_fail (error, HV_ERROR_UNSUPPORTED, "%s: a CUDA binary, which has no link-time addresses",
                    self->path);
  self->machine = header.e_machine;
  self->big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
  read_segments (self, bytes, size);
  return read_sections (self, &header, size, error);
}

HvElfFile *
hv_elf_file_open (const char *path, GError **error)
{
  static gsize libelf_ready;
  g_autoptr (HvElfFile) self = g_new0 (HvElfFile, 1);
  struct stat status;

  if (g_once_init_enter (&libelf_ready)) {
    elf_version (EV_CURRENT);
    g_once_init_leave (&libelf_ready, 1);
  }
  self->path = g_strdup (path);
  self->code = hv_range_map_new ();
  self->segments = g_array_new (FALSE, FALSE, sizeof (Segment));
  self->unpacked = g_ptr_array_new_with_free_func (g_free);
  self->fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (self->fd < 0 || fstat (self->fd, &status) != 0) {
    hv_fail_errno (error, path, "open");
    return NULL;
  }
  if (!S_ISREG (status.st_mode)) {
    hv_fail (error, HV_ERROR_IO, "%s: not a regular file", path);
    return NULL;
  }
  hv_guard_count_input ((guint64) status.st_size);
  /* Mapped, since little is read of what may be gigabytes; privately, since unpacking changes headers. */
  self->elf = elf_begin (self->fd, ELF_C_READ_MMAP_PRIVATE, NULL);
  return read_headers (self, error) ? g_steal_pointer (&self) : NULL;
}

void
hv_elf_file_close (HvElfFile *self)
{
  if (self == NULL)
    return;
  elf_end (self->elf);
  if (self->fd >= 0)
    close (self->fd);
  g_ptr_array_unref (self->unpacked);
  g_array_unref (self->segments);
  g_clear_pointer (&self->pointers, g_array_unref);
  hv_range_map_free (self->code);
  g_free (self->path);
  g_free (self);
}

char *
hv_elf_file_dup_build_id (HvElfFile *self)
{
  const void *id;
  gssize size = dwelf_elf_gnu_build_id (self->elf, &id);
  GString *text = g_string_new (NULL);

  for (gssize i = 0; i < size; i++)
    g_string_append_printf (text, "%02x", ((const guint8 *) id)[i]);
  return g_string_free (text, size <= 0);
}

static const char *
get_section_name (HvElfFile *self, const GElf_Shdr *header)
{
  size_t names = 0;

  elf_getshdrstrndx (self->elf, &names);

  const char *name = elf_strptr (self->elf, names, header->sh_name);

  return name != NULL ? name : "";
}

Elf_Scn *
hv_elf_file_find_section (HvElfFile *self, const char *name)
{
  GElf_Shdr header;

  for (Elf_Scn *section = NULL; (section = elf_nextscn (self->elf, section)) != NULL;)
    if (gelf_getshdr (section, &header) != NULL && header.sh_type != SHT_NOBITS && header.sh_size > 0 &&
        strcmp (get_section_name (self, &header), name) == 0)
      return section;
  return NULL;
}

static Elf_Scn *
find_prefixed (HvElfFile *self, const char *prefix, const char *suffix)
{
  g_autofree char *name = g_strconcat (prefix, suffix, NULL);

  return hv_elf_file_find_section (self, name);
}

static Elf_Scn *
find_debug_section (HvElfFile *self, const char *suffix)
{
  Elf_Scn *section = find_prefixed (self, ".debug_", suffix);

  return section != NULL ? section : find_prefixed (self, ".zdebug_", suffix);
}

gboolean
hv_elf_file_has_debug_info (HvElfFile *self)
{
  return find_debug_section (self, "info") != NULL;
}

HvCursor
hv_elf_file_get_debug_section (HvElfFile *self, const char *suffix)
{
  Elf_Data *data = elf_getdata (find_debug_section (self, suffix), NULL);

  if (data == NULL || data->d_buf == NULL)
    return hv_cursor_le (NULL, 0);
  return (HvCursor){.data = data->d_buf, .size = data->d_size, .big_endian = self->big_endian};
}

static gboolean
unpack_zstd (HvElfFile *self, Elf_Scn *section, GElf_Shdr *header, guint64 size)
{
  Elf_Data *data = elf_getdata (section, NULL);
  gsize skip = gelf_fsize (self->elf, ELF_T_CHDR, 1, EV_CURRENT);
  void *bytes = g_try_malloc (size);

  g_ptr_array_add (self->unpacked, bytes);
  if (bytes == NULL || data == NULL || data->d_size < skip ||
      ZSTD_decompress (bytes, size, (const char *) data->d_buf + skip, data->d_size - skip) != size)
    return FALSE;
  data->d_buf = bytes;
  data->d_size = size;
  data->d_type = ELF_T_BYTE;
  header->sh_flags &= ~(GElf_Xword) SHF_COMPRESSED;
  return gelf_update_shdr (section, header) != 0;
}

static gboolean
unpack_section (HvElfFile *self, Elf_Scn *section, GElf_Shdr *header, const char *name)
{
  GElf_Chdr packing;

  if (g_str_has_prefix (name, ".zdebug_"))
    return elf_compress_gnu (section, 0, 0) >= 0;
  if ((header->sh_flags & SHF_COMPRESSED) == 0)
    return TRUE;
  if (gelf_getchdr (section, &packing) == NULL || packing.ch_size / MAX_COMPRESSION_RATIO > header->sh_size)
    return FALSE;
  if (packing.ch_type == COMPRESSED_WITH_ZSTD)
    return unpack_zstd (self, section, header, packing.ch_size);
  return elf_compress (section, 0, 0) >= 0;
}

static gboolean
ends_its_strings (HvElfFile *self, const char *suffix)
{
  HvCursor strings = hv_elf_file_get_debug_section (self, suffix);

  return strings.size == 0 || strings.data[strings.size - 1] == 0;
}

gboolean
hv_elf_file_unpack_debug (HvElfFile *self, GError **error)
{
  static const char *const needed[] = {"info",        "types", "abbrev", "line",     "line_str", "str",
                                       "str_offsets", "addr",  "ranges", "rnglists", NULL};
  GElf_Shdr header;

  for (Elf_Scn *section = NULL; (section = elf_nextscn (self->elf, section)) != NULL;) {
    if (gelf_getshdr (section, &header) == NULL || header.sh_type == SHT_NOBITS)
      continue;

    const char *name = get_section_name (self, &header);

    if (!g_str_has_prefix (name, ".debug_") && !g_str_has_prefix (name, ".zdebug_"))
      continue;
    if (!g_strv_contains (needed, strchr (name, '_') + 1)) {
      /* Hidden from libdw, which would decompress the locations of variables and the macros too. */
      header.sh_type = SHT_NOBITS;
      gelf_update_shdr (section, &header);
    } else if (!unpack_section (self, section, &header, name)) {
      return hv_fail_corrupt (error, self->path, "cannot decompress %s", name);
    }
  }
  if (!ends_its_strings (self, "str") || !ends_its_strings (self, "line_str"))
    return hv_fail_corrupt (error, self->path, "the last string of its debug information has no end");
  return TRUE;
}

HvCursor
hv_elf_file_get_memory (HvElfFile *self, guint64 address)
{
  guint n = hv_address_count_up_to (self->segments, address);
  const Segment *segment = n > 0 ? &g_array_index (self->segments, Segment, n - 1) : NULL;

  if (segment == NULL || address - segment->address >= segment->size)
    return hv_cursor_le (NULL, 0);

  gsize offset = address - segment->address;

  return (HvCursor){.data = (const guint8 *) segment->bytes + offset,
                    .size = segment->size - offset,
                    .big_endian = self->big_endian};
}

static void
read_code_pointers (HvElfFile *self)
{
  Elf_Data *data = elf_getdata (hv_elf_file_find_section (self, ".rela.dyn"), NULL);
  GElf_Rela relocation;

  self->pointers = g_array_new (FALSE, FALSE, sizeof (Pointer));
  for (int i = 0; gelf_getrela (data, i, &relocation) != NULL; i++) {
    Pointer pointer = {relocation.r_offset, (guint64) relocation.r_addend};

    if (GELF_R_SYM (relocation.r_info) == 0 && hv_range_map_find (self->code, pointer.target, NULL))
      g_array_append_val (self->pointers, pointer);
  }
  g_array_sort (self->pointers, hv_compare_u64);
}

guint64
hv_elf_file_find_code_pointer (HvElfFile *self, guint64 slot)
{
  if (self->pointers == NULL)
    read_code_pointers (self);

  guint n = hv_address_count_up_to (self->pointers, slot);
  const Pointer *pointer = n > 0 ? &g_array_index (self->pointers, Pointer, n - 1) : NULL;

  return pointer != NULL && pointer->slot == slot ? pointer->target : 0;
}
