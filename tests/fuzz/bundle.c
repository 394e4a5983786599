#include "tests/fuzz/bundle.h"

#include <stdio.h>
#include <string.h>

#define NAME_START "\n==> "
#define NAME_END " <==\n"
#define MAX_NAME 200

typedef struct {
  char name[124];
  char size[24];
  char checksum[8];
  char type[101];
  char magic[255];
} TarHeader;

static void
add_member (GByteArray *tar, const char *name, const guint8 *data, gsize size)
{
  static const guint8 padding[sizeof (TarHeader)];
  TarHeader header = {.type = "0", .magic = "ustar"};

  g_strlcpy (header.name, name, 100);
  g_snprintf (header.size, sizeof header.size, "%011o", (guint) size);
  g_byte_array_append (tar, (const guint8 *) &header, sizeof header);
  g_byte_array_append (tar, data, (guint) size);
  g_byte_array_append (tar, padding, (guint) ((0 - size) % sizeof header));
}

static void
mend_checksums (GByteArray *tar)
{
  for (gsize at = 0; at + sizeof (TarHeader) <= tar->len; at += sizeof (TarHeader)) {
    TarHeader *header = (TarHeader *) (tar->data + at);
    guint sum = 0;

    if (memcmp (header->magic, "ustar", strlen ("ustar")) != 0)
      continue;
    memset (header->checksum, ' ', sizeof header->checksum);
    for (gsize i = 0; i < sizeof *header; i++)
      sum += tar->data[at + i];
    g_snprintf (header->checksum, sizeof header->checksum, "%06o", sum);
  }
}

static void
write_file (const char *folder, char *name, const guint8 *data, gsize size)
{
  g_autoptr (GByteArray) content = g_byte_array_sized_new (1);
  char *bar = strchr (name, '|');

  if (bar != NULL) {
    *bar = '\0';
    add_member (content, bar + 1, data, size);
  } else {
    g_byte_array_append (content, data, (guint) size);
  }
  mend_checksums (content);

  g_autofree char *path = g_strconcat (folder, "/", name, NULL);
  g_autofree char *parent = g_path_get_dirname (path);
  FILE *file =
      strstr (path, "..") == NULL && g_mkdir_with_parents (parent, 0700) == 0 ? fopen (path, "abe") : NULL;

  if (file != NULL && (fwrite (content->data, 1, content->len, file) != content->len || fclose (file) != 0))
    g_error ("cannot write %s", path);
}

static const guint8 *
find_text (const guint8 *from, const guint8 *end, const char *text)
{
  const guint8 *found = from < end ? memmem (from, end - from, text, strlen (text)) : NULL;

  return found != NULL ? found : end;
}

void
fuzz_write_bundle (const guint8 *data, gsize size, const char *folder)
{
  const guint8 *end = data + size;

  for (const guint8 *at = find_text (data, end, NAME_START); at < end;) {
    const guint8 *name = at + strlen (NAME_START), *name_end = find_text (name, end, NAME_END);
    const guint8 *start = name_end < end ? name_end + strlen (NAME_END) : end;
    g_autofree char *path = g_strndup ((const char *) name, MIN (name_end - name, MAX_NAME));

    at = find_text (start, end, NAME_START);
    write_file (folder, path, start, at - start);
  }
}
