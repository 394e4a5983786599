#include "importers/common/text.h"

#include "base/error.h"
#include "base/file.h"
#include "importers/common/packed.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#define BLOCK_SIZE ((gsize) 64 * 1024)
#define MAX_LINE_MIB 256
#define HEAD_SIZE 4096
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct _HvText {
  char *path;
  gzFile stream; /* reads plain files too */
  HvJob *job;
  guint64 n_reported; /* bytes of the file that the job knows of */
  GError *error;
  gboolean allows_nul;
  gboolean input_ended;
  gboolean cut;
  guint64 line_number;

  char *buffer;
  gsize capacity;
  gsize start; /* of the next line */
  gsize end;
};

/* Takes `stream`, which is NULL when it could not be opened. */
static HvText *
text_new (gzFile stream, const char *path, HvJob *job, GError **error)
{
  if (stream == NULL) {
    hv_fail_errno (error, path, "open");
    return NULL;
  }

  HvText *self = g_new0 (HvText, 1);
  self->path = g_strdup (path);
  self->stream = stream;
  self->job = job;
  self->capacity = 2 * BLOCK_SIZE;
  self->buffer = g_malloc (self->capacity);
  return self;
}

HvText *
hv_text_open (const char *path, HvJob *job, GError **error)
{
  g_autoptr (HvFile) regular = hv_file_open (path, error);

  return regular != NULL ? text_new (gzopen (path, "rbe"), path, job, error) : NULL;
}

HvText *
hv_text_open_pipe (int fd, const char *path, HvJob *job, GError **error)
{
  return text_new (gzdopen (fcntl (fd, F_DUPFD_CLOEXEC, 0), "rb"), path, job, error);
}

void
hv_text_close (HvText *self)
{
  g_clear_pointer (&self->stream, gzclose);
  g_free (self->path);
  g_clear_error (&self->error);
  g_free (self->buffer);
  g_free (self);
}

void
hv_text_allow_nul (HvText *self)
{
  self->allows_nul = TRUE;
}

static gboolean
check_stream (HvText *self)
{
  const char *path = hv_text_get_path (self);
  int status;

  gzerror (self->stream, &status);
  if (status == Z_ERRNO)
    return hv_fail_errno (&self->error, path, "read");
  if (status == Z_BUF_ERROR)
    return hv_fail_corrupt (&self->error, path, "truncated: the compressed text ends early");
  return status == Z_OK || hv_fail_corrupt (&self->error, path, "the compressed text is damaged");
}

static gboolean
check_expansion (HvText *self, guint64 offset)
{
  return gzdirect (self->stream) ||
         hv_check_inflated_size (self->path, (guint64) gztell (self->stream), offset, &self->error);
}

static gboolean
report_progress (HvText *self, guint64 offset)
{
  if (self->job == NULL)
    return TRUE;
  hv_job_advance (self->job, offset - self->n_reported);
  self->n_reported = offset;
  return hv_job_check (self->job, &self->error);
}

/* Moves the unfinished line to the buffer's start, and reads a block after it. */
static gboolean
read_block (HvText *self)
{
  self->end -= self->start;
  if (self->start > 0)
    memmove (self->buffer, self->buffer + self->start, self->end);
  self->start = 0;
  if (self->end > (gsize) MAX_LINE_MIB << 20)
    return hv_fail (&self->error, HV_ERROR_UNSUPPORTED,
                    "%s: line %" G_GUINT64_FORMAT ": longer than the limit of %d MiB",
                    hv_text_get_path (self), self->line_number + 1, MAX_LINE_MIB);
  if (self->end + BLOCK_SIZE >= self->capacity) {
    self->capacity *= 2;
    self->buffer = g_realloc (self->buffer, self->capacity);
  }

  int size = gzread (self->stream, self->buffer + self->end, BLOCK_SIZE);

  self->end += (gsize) MAX (size, 0);
  self->input_ended = size <= 0;
  if (!check_stream (self))
    return FALSE;

  guint64 offset = (guint64) MAX (gzoffset (self->stream), (gint64) self->n_reported);
  return check_expansion (self, offset) && report_progress (self, offset);
}

/* Where the next line ends, or NULL when there is none. */
static char *
find_line_end (HvText *self)
{
  for (gsize n_searched = 0; self->error == NULL;) {
    gsize size = self->end - self->start;
    char *found = memchr (self->buffer + self->start + n_searched, '\n', size - n_searched);

    if (found != NULL)
      return found;
    if (self->input_ended)
      return size > 0 ? self->buffer + self->end : NULL;
    n_searched = size;
    read_block (self);
  }
  return NULL;
}

static char *
skip_byte_order_mark (char *text)
{
  return g_str_has_prefix (text, BYTE_ORDER_MARK) ? text + strlen (BYTE_ORDER_MARK) : text;
}

char *
hv_text_next (HvText *self)
{
  char *end = find_line_end (self);
  if (end == NULL)
    return NULL;

  char *line = self->buffer + self->start;

  self->line_number++;
  self->cut = end == self->buffer + self->end;
  self->start = (gsize) (end - self->buffer) + !self->cut;
  for (char *nul = line; (nul = memchr (nul, '\0', (gsize) (end - nul))) != NULL; *nul = ' ')
    if (!self->allows_nul) {
      hv_text_fail (self, &self->error, "damaged, or not text: it holds a NUL byte");
      return NULL;
    }
  while (end > line && g_ascii_isspace (end[-1]))
    end--;
  *end = '\0';
  if (self->line_number == 1 && self->cut && strchr (line, '\r') != NULL) {
    hv_text_fail (self, &self->error, "its lines end in CR alone; tr '\\r' '\\n' mends that");
    return NULL;
  }
  return self->line_number == 1 ? skip_byte_order_mark (line) : line;
}

const char *
hv_text_next_block (HvText *self, gsize *size)
{
  gboolean is_first = gztell (self->stream) == 0;

  self->start = self->end;
  if (self->input_ended || self->error != NULL || !read_block (self))
    return NULL;
  self->buffer[self->end] = '\0';

  const char *block = is_first ? skip_byte_order_mark (self->buffer) : self->buffer;
  *size = (gsize) (self->buffer + self->end - block);
  return *size > 0 ? block : NULL;
}

gboolean
hv_text_finish (HvText *self, GError **error)
{
  return hv_check_kept (self->error, error);
}

const char *
hv_text_get_path (const HvText *self)
{
  return self->path;
}

guint64
hv_text_get_line_number (const HvText *self)
{
  return self->line_number;
}

gboolean
hv_text_is_cut (const HvText *self)
{
  return self->cut;
}

gboolean
hv_text_fail (const HvText *self, GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *cause = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_autofree char *valid = g_utf8_make_valid (cause, -1);
  return hv_fail_corrupt (error, hv_text_get_path (self), "line %" G_GUINT64_FORMAT ": %s", self->line_number,
                          valid);
}

guint64
hv_text_sum_sizes (const GPtrArray *paths)
{
  guint64 sum = 0;
  struct stat status;

  for (guint i = 0; i < paths->len; i++)
    sum += stat (paths->pdata[i], &status) == 0 ? (guint64) status.st_size : 0;
  return sum;
}

static void
unpack_head (const guint8 *head, gsize size, char *out)
{
  z_stream stream = {
      .next_in = (Bytef *) head, .avail_in = (uInt) size, .next_out = (Bytef *) out, .avail_out = HEAD_SIZE};

  if (inflateInit2 (&stream, MAX_WBITS + 16) != Z_OK)
    return;
  inflate (&stream, Z_SYNC_FLUSH);
  inflateEnd (&stream);
}

char *
hv_text_dup_head (const guint8 *head, gsize size)
{
  char *text = g_malloc0 (HEAD_SIZE + 1);
  char *out = text;

  if (hv_is_gzip (head, size))
    unpack_head (head, size, text);
  else
    memcpy (text, head, MIN (size, HEAD_SIZE));
  for (const char *at = skip_byte_order_mark (text); *at != '\0'; at++)
    if (*at != '\r')
      *out++ = *at;
  *out = '\0';
  return text;
}
