#include "importers/hpctoolkit/v4/file.h"

#include "base/error.h"

#define HEADER_SIZE 16
#define TAG_OFFSET 10
#define TAG_SIZE 4
#define VERSION_OFFSET 14
#define FOOTER_SIZE 8

static gboolean
check (const HvFile *file, const HvV4Kind *kind, guint8 *minor_version, GError **error)
{
  const char *path = hv_file_get_path (file);
  guint8 header[HEADER_SIZE];
  guint8 footer[FOOTER_SIZE];

  if (!hv_file_read (file, 0, header, sizeof header, error) ||
      !hv_file_read (file, hv_file_get_size (file) - sizeof footer, footer, sizeof footer, error))
    return FALSE;
  if (memcmp (header, HV_V4_MAGIC, TAG_OFFSET) != 0 || memcmp (header + TAG_OFFSET, kind->tag, TAG_SIZE) != 0)
    return hv_fail_corrupt (error, path, "damaged: it does not start as HPCToolkit's %s does", kind->name);
  if (header[VERSION_OFFSET] != 4)
    return hv_fail (error, HV_ERROR_UNSUPPORTED,
                    "%s: version %u.%u of HPCToolkit's format is not supported, only 4", path,
                    header[VERSION_OFFSET], header[VERSION_OFFSET + 1]);
  if (memcmp (footer, kind->footer, sizeof footer) != 0)
    return hv_fail_corrupt (error, path, "truncated: the footer is missing");
  if (minor_version != NULL)
    *minor_version = header[VERSION_OFFSET + 1];
  return TRUE;
}

HvFile *
hv_v4_open (const char *path, const HvV4Kind *kind, guint8 *minor_version, GError **error)
{
  g_autoptr (HvFile) file = hv_file_open (path, error);

  return file != NULL && check (file, kind, minor_version, error) ? g_steal_pointer (&file) : NULL;
}

gboolean
hv_v4_read_main_array (const HvFile *file, gsize min_stride, HvV4Array *array, GError **error)
{
  guint8 bytes[16] = {0};
  HvCursor cursor = hv_cursor_le (bytes, sizeof bytes);

  if (!hv_file_read (file, HEADER_SIZE, bytes, sizeof bytes, error))
    return FALSE;
  hv_cursor_read_u64 (&cursor); /* the section's size */
  if (!hv_file_read (file, hv_cursor_read_u64 (&cursor), bytes, sizeof bytes, error))
    return FALSE;

  hv_cursor_seek (&cursor, 0);
  array->offset = hv_cursor_read_u64 (&cursor);
  array->n = hv_cursor_read_u32 (&cursor);
  array->stride = hv_cursor_read_u8 (&cursor);
  return array->stride >= min_stride ||
         hv_fail_corrupt (error, hv_file_get_path (file), "damaged: records of %u bytes are too small",
                          array->stride);
}
