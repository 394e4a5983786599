#include "importers/callgrind/files.h"

#include "base/file.h"
#include "importers/common/scan.h"
#include "importers/common/text.h"
#include "importers/folder.h"
#include "importers/importer.h"

#include <string.h>

#define HEAD_SIZE 4096
#define FIRST_THREAD "-01"
#define PACKED ".gz"

/* What a file's first lines say; 0 where they say nothing. */
typedef struct {
  gboolean is_callgrind;
  gboolean is_empty;
  guint64 pid;
  guint64 part;
  guint64 thread;
} Header;

/* What follows `key` at the start of a line, or NULL. */
static const char *
find_line (const char *text, const char *key)
{
  for (const char *at = text; (at = strstr (at, key)) != NULL; at++)
    if (at == text || at[-1] == '\n')
      return at + strlen (key);
  return NULL;
}

static guint64
find_number (const char *text, const char *key)
{
  const char *at = find_line (text, key);
  guint64 number = 0;

  return at != NULL && hv_scan_uint (&at, &number) ? number : 0;
}

/* "events:" alone would take in configuration files. A long command may push it out of the head. */
static gboolean
looks_like_callgrind (const char *text)
{
  const char *events = find_line (text, "events:");

  if (g_str_has_prefix (text, "# callgrind format") || find_line (text, "creator: callgrind") != NULL ||
      g_str_has_prefix (text, "desc: I1 cache:"))
    return TRUE;
  return events != NULL && (find_line (events, "fn=") != NULL || find_line (events, "fl=") != NULL ||
                            find_line (events, "ob=") != NULL);
}

/* It ends with the checksum and the size of its content. */
static gboolean
is_empty_gzip (const guint8 *bytes, gsize size)
{
  static const guint8 end[8] = {0};

  return size > sizeof end && bytes[0] == 0x1f && bytes[1] == 0x8b &&
         memcmp (bytes + size - sizeof end, end, sizeof end) == 0;
}

static Header
parse_header (const guint8 *head, gsize size)
{
  g_autofree char *text = hv_text_dup_head (head, size);

  if (!looks_like_callgrind (text))
    return (Header){.is_empty = size < HEAD_SIZE && text[strspn (text, " \n")] == '\0' &&
                                (memchr (head, '\0', size) == NULL || is_empty_gzip (head, size))};
  return (Header){TRUE, FALSE, find_number (text, "pid:"), find_number (text, "part:"),
                  find_number (text, "thread:")};
}

static Header
read_header (const char *path)
{
  guint8 head[HEAD_SIZE];

  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return (Header){0};
  return parse_header (head, hv_file_peek (path, head, sizeof head));
}

/* As Valgrind named the file, before it was compressed. */
static char *
dup_plain_name (const char *path)
{
  return g_strndup (path, strlen (path) - (g_str_has_suffix (path, PACKED) ? strlen (PACKED) : 0));
}

/* The file that Valgrind named `stem` and `ending`, compressed or not. */
static char *
dup_file (const char *stem, const char *ending)
{
  g_autofree char *plain = g_strconcat (stem, ending, NULL);

  return g_strconcat (plain, g_file_test (plain, G_FILE_TEST_EXISTS) ? "" : PACKED, NULL);
}

/* Cuts `separator` and `number` off the end of `path`, if they are there. */
static gboolean
cut_number (char *path, char separator, guint64 number)
{
  char *start = strrchr (path, separator);
  const char *at = start != NULL ? start + 1 : "";
  guint64 found;

  if (number == 0 || !hv_scan_uint (&at, &found) || *at != '\0' || found != number)
    return FALSE;
  *start = '\0';
  return TRUE;
}

/* For the file of a thread: NAME, or where that was lost, the first thread's file. Otherwise NULL. */
static char *
dup_leader (const char *path, const Header *header)
{
  g_autofree char *stem = dup_plain_name (path);

  if (!cut_number (stem, '-', header->thread))
    return NULL;

  g_autofree char *main_file = dup_file (stem, "");
  g_autofree char *first = dup_file (stem, FIRST_THREAD);
  Header of_first = read_header (first);

  if (!of_first.is_callgrind || of_first.pid != header->pid)
    return NULL;
  if (read_header (main_file).is_empty)
    return g_steal_pointer (&main_file);
  return header->thread > 1 ? g_steal_pointer (&first) : NULL;
}

/* The header of the main file, or of the first thread where that is empty. */
static Header
read_leading_header (const char *path, Header header)
{
  g_autofree char *stem = dup_plain_name (path);
  g_autofree char *first = dup_file (stem, FIRST_THREAD);

  return header.is_empty ? read_header (first) : header;
}

guint
hv_callgrind_recognise (const char *path, const guint8 *head, gsize size)
{
  Header header = parse_header (head, size);
  g_autofree char *leader = dup_leader (path, &header);
  g_autofree char *stem = dup_plain_name (path);

  if (leader != NULL || !read_leading_header (path, header).is_callgrind)
    return 0;
  /* The whole run comes before its numbered dumps. */
  cut_number (stem, '-', header.thread);
  return HV_RICHNESS_PROFILE + !cut_number (stem, '.', header.part);
}

char *
hv_callgrind_find_main_file (const char *path, const guint8 *head, gsize size)
{
  Header header = parse_header (head, size);

  return dup_leader (path, &header);
}

static gboolean
is_member (const char *name, const char *stem, const Header *header)
{
  g_autofree char *rest = g_strdup (name);

  cut_number (rest, '-', header->thread);
  return g_str_equal (rest, stem) || (cut_number (rest, '.', header->part) && g_str_equal (rest, stem));
}

/* As "gzip --keep" leaves it. */
static gboolean
is_packed_copy (const char *path, guint64 pid)
{
  g_autofree char *plain = dup_plain_name (path);

  return !g_str_equal (plain, path) && read_header (plain).pid == pid;
}

void
hv_callgrind_list_files (const char *path, GPtrArray *paths)
{
  Header own = read_header (path);
  guint64 pid = read_leading_header (path, own).pid;
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *plain = dup_plain_name (path);
  g_autofree char *main_name = g_path_get_basename (plain);
  g_autofree char *stem = g_strdup (main_name);
  g_autoptr (GPtrArray) entries = pid != 0 ? hv_folder_list (folder, NULL) : NULL;

  cut_number (stem, '-', own.thread);
  for (guint i = 0; entries != NULL && i < entries->len; i++) {
    g_autofree char *plain_entry = dup_plain_name (entries->pdata[i]);
    g_autofree char *name = g_path_get_basename (plain_entry);

    if (!g_str_has_prefix (name, stem) || g_str_equal (name, main_name))
      continue;

    /* An earlier run may have left files of the same names. */
    Header header = read_header (entries->pdata[i]);
    if (header.pid == pid && is_member (name, stem, &header) && !is_packed_copy (entries->pdata[i], pid))
      g_ptr_array_add (paths, g_strdup (entries->pdata[i]));
  }
}
