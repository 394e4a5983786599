#include "importers/hpcrun/kernel.h"

#include "base/error.h"
#include "base/file.h"

#include <fnmatch.h>
#include <lzma.h>
#include <string.h>

#define XZ_MAGIC                                                                                             \
  "\xfd"                                                                                                     \
  "7zXZ"
/* Ten times the symbols of a large kernel. */
#define MAX_SIZE ((gsize) 128 << 20)
#define STEP_SIZE ((gsize) 1 << 18)

typedef struct {
  guint64 address;
  const char *text; /* "name", or "name\t[module]" */
} Symbol;

gboolean
hv_kernel_is_module (const char *module)
{
  return fnmatch ("<vmlinux*>", module, 0) == 0 || fnmatch ("*kernel_symbols/vmlinux*", module, 0) == 0;
}

char *
hv_kernel_dup_path (const char *folder, const char *module)
{
  g_autofree char *path = module[0] == '<' ? g_strndup (module + 1, strlen (module) - 2) : g_strdup (module);
  g_autofree char *name = g_path_get_basename (path);

  return g_build_filename (folder, "kernel_symbols", name, NULL);
}

static char *
decompress (const guint8 *data, gsize size)
{
  g_autoptr (GString) text = g_string_new (NULL);
  lzma_stream stream = LZMA_STREAM_INIT;
  lzma_ret result = lzma_stream_decoder (&stream, MAX_SIZE, 0);

  stream.next_in = data;
  stream.avail_in = size;
  while (result == LZMA_OK && text->len < MAX_SIZE) {
    g_string_set_size (text, stream.total_out + STEP_SIZE);
    stream.next_out = (guint8 *) text->str + stream.total_out;
    stream.avail_out = STEP_SIZE;
    result = lzma_code (&stream, LZMA_FINISH);
    g_string_set_size (text, stream.total_out);
  }
  lzma_end (&stream);
  return result == LZMA_STREAM_END ? g_string_free (g_steal_pointer (&text), FALSE) : NULL;
}

static char *
read_text (const char *path, GError **error)
{
  g_autoptr (HvFile) file = hv_file_open (path, error);
  g_autoptr (GBytes) bytes =
      file != NULL ? hv_file_read_bytes (file, 0, MIN (hv_file_get_size (file), MAX_SIZE), error) : NULL;
  if (bytes == NULL)
    return NULL;

  gsize size;
  const guint8 *data = g_bytes_get_data (bytes, &size);
  char *text = size >= strlen (XZ_MAGIC) && memcmp (data, XZ_MAGIC, strlen (XZ_MAGIC)) == 0
                   ? decompress (data, size)
                   : g_strndup ((const char *) data, size);

  if (text == NULL || size == MAX_SIZE) {
    g_clear_pointer (&text, g_free);
    hv_fail_corrupt (error, path, "truncated or damaged");
  }
  return text;
}

/* Offers the symbol of "ADDRESS TYPE NAME" to the first address that may lie in it. A user who may not see
 * the kernel's addresses gets zeros. */
static void
offer_symbol (const HvAttribution *attribution, const char *line, Symbol *nearest)
{
  char *after;
  guint64 address = g_ascii_strtoull (line, &after, 16);

  if (after[0] != ' ' || g_ascii_tolower (after[1]) != 't' || after[2] != ' ')
    return;

  guint32 i = hv_attribution_search (attribution, address);
  if (i < attribution->n && address > nearest[i].address)
    nearest[i] = (Symbol){address, after + 3};
}

static HvSiteRange
keep_symbol (HvAttribution *attribution, const char *text)
{
  int length = (int) strcspn (text, " \t");
  const char *module = text + length + strspn (text + length, " \t");
  g_autofree char *name = g_strdup_printf ("%.*s %s", length, text, *module != '\0' ? module : "[vmlinux]");

  return hv_attribution_keep (attribution, &(HvSite){HV_SITE_FUNCTION, name}, 1);
}

gboolean
hv_kernel_attribute (const char *path, HvAttribution *attribution, GError **error)
{
  g_autofree char *text = read_text (path, error);
  if (text == NULL)
    return FALSE;

  g_autofree Symbol *nearest = g_new0 (Symbol, attribution->n);
  HvSiteRange range = {0, 0};

  for (char *rest = text; rest != NULL;)
    offer_symbol (attribution, strsep (&rest, "\n"), nearest);
  for (guint32 i = 0; i < attribution->n; i++) {
    if (nearest[i].text != NULL)
      range = keep_symbol (attribution, nearest[i].text);
    attribution->ranges[i] = range;
  }
  return TRUE;
}
