#include "record/spool.h"

#include "base/error.h"
#include "base/litter.h"
#include "base/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>
#include <zstd.h>

#define BLOCK_SIZE (1 << 17)
#define PIPE_SIZE (1 << 20)
#define PIPE_HEADER_SIZE 16
#define LEVEL 1
/* perf's own record, which is followed by as many further bytes as it says. */
#define RECORD_TRACING_DATA 66
#define USER_SPACE_END (G_GUINT64_CONSTANT (1) << 56)

/* The records are this machine's own, and so in its byte order. */
typedef struct {
  struct perf_event_header header;
  guint32 pid, tid;
} TaskRecord;

typedef struct {
  TaskRecord task;
  guint64 start, size, offset;
  char name[16];
} MapRecord;

struct _HvSpool {
  int file;
  int pipe; /* to read from, or to feed */
  GThread *thread;
  ZSTD_CCtx *packer;
  int failure; /* an errno */
  char in[BLOCK_SIZE], out[BLOCK_SIZE];
};

HvSpool *
hv_spool_new (GError **error)
{
  int file = hv_open_nameless_file (g_get_tmp_dir ());

  if (file < 0) {
    hv_fail_errno (error, g_get_tmp_dir (), "keep samples in this folder, which TMPDIR names");
    return NULL;
  }

  HvSpool *self = g_new0 (HvSpool, 1);
  self->file = file;
  self->packer = ZSTD_createCCtx ();
  ZSTD_CCtx_setParameter (self->packer, ZSTD_c_compressionLevel, LEVEL);
  return self;
}

void
hv_spool_free (HvSpool *self)
{
  hv_spool_finish (self, NULL);
  ZSTD_freeCCtx (self->packer);
  close (self->file);
  g_free (self);
}

/* After a failure the pipe is still drained, so that perf ends in good order. */
static void
keep (HvSpool *self, const void *data, gsize size, ZSTD_EndDirective end)
{
  ZSTD_inBuffer in = {data, size};

  for (gboolean done = FALSE; !done && self->failure == 0;) {
    ZSTD_outBuffer out = {self->out, BLOCK_SIZE};
    gsize n_pending = ZSTD_compressStream2 (self->packer, &out, &in, end);

    if (ZSTD_isError (n_pending))
      self->failure = ENOMEM;
    else if (!hv_write_all (self->file, out.dst, out.pos))
      self->failure = errno;
    done = in.pos == in.size && (end == ZSTD_e_continue || n_pending == 0);
  }
}

static gboolean
copy (HvSpool *self, FILE *stream, gsize size)
{
  for (gsize n; size > 0 && (n = fread (self->in, 1, MIN (size, BLOCK_SIZE), stream)) > 0; size -= n)
    keep (self, self->in, n, ZSTD_e_continue);
  return size == 0;
}

/* perf keeps a process's mappings when that runs another program, and then often unwinds a library by where
 * it was before: every second run behind a shell script would lose its stacks. So one mapping of nothing
 * replaces them all. It gets the time and ids that end the record of the new command. */
static void
unmap_all (HvSpool *self, const char *record, gsize size)
{
  MapRecord map = {.size = USER_SPACE_END, .name = "[unknown]"};
  gsize name_size = (strnlen (record + sizeof map.task, size - sizeof map.task) + 8) / 8 * 8;
  gsize ids_at = MIN (sizeof map.task + name_size, size);

  memcpy (&map.task, record, sizeof map.task);
  map.task.header =
      (struct perf_event_header){PERF_RECORD_MMAP, PERF_RECORD_MISC_USER | PERF_RECORD_MISC_MMAP_DATA,
                                 (guint16) (sizeof map + size - ids_at)};
  keep (self, &map, sizeof map, ZSTD_e_continue);
  keep (self, record + ids_at, size - ids_at, ZSTD_e_continue);
}

static gboolean
take_record (HvSpool *self, FILE *stream)
{
  struct perf_event_header header;
  guint32 n_further = 0;

  if (fread (&header, sizeof header, 1, stream) != 1 || header.size < sizeof header ||
      fread (self->in + sizeof header, 1, header.size - sizeof header, stream) != header.size - sizeof header)
    return FALSE;
  memcpy (self->in, &header, sizeof header);
  keep (self, self->in, header.size, ZSTD_e_continue);
  if (header.type == PERF_RECORD_COMM && (header.misc & PERF_RECORD_MISC_COMM_EXEC) &&
      header.size > sizeof (TaskRecord))
    unmap_all (self, self->in, header.size);
  if (header.type == RECORD_TRACING_DATA)
    memcpy (&n_further, self->in + sizeof header, sizeof n_further);
  return copy (self, stream, n_further);
}

static gpointer
take_in (gpointer data)
{
  HvSpool *self = data;
  FILE *stream = fdopen (self->pipe, "r");

  if (stream == NULL) {
    self->failure = errno;
    return NULL;
  }
  for (gboolean more = copy (self, stream, PIPE_HEADER_SIZE); more;)
    more = take_record (self, stream);
  keep (self, NULL, 0, ZSTD_e_end);
  (void) fclose (stream);
  return NULL;
}

void
hv_spool_start (HvSpool *self, int fd)
{
  self->failure = lseek (self->file, 0, SEEK_SET) == 0 && ftruncate (self->file, 0) == 0 ? 0 : errno;
  self->pipe = fcntl (fd, F_DUPFD_CLOEXEC, 0);
  fcntl (self->pipe, F_SETPIPE_SZ, PIPE_SIZE);
  self->thread = g_thread_new ("spool", take_in, self);
}

gboolean
hv_spool_finish (HvSpool *self, GError **error)
{
  g_clear_pointer (&self->thread, g_thread_join);
  errno = self->failure;
  return self->failure == 0 ||
         hv_fail_errno (error, g_get_tmp_dir (), "keep samples in this folder, which TMPDIR names");
}

/* When perf takes no more, it has its own failure to tell. */
static gboolean
feed_block (HvSpool *self, ZSTD_DCtx *unpacker, gsize size)
{
  ZSTD_inBuffer in = {self->in, size};

  for (ZSTD_outBuffer out = {self->out, BLOCK_SIZE}; in.pos < in.size || out.pos == out.size;) {
    out.pos = 0;
    if (ZSTD_isError (ZSTD_decompressStream (unpacker, &out, &in)))
      self->failure = EIO;
    if (self->failure != 0 || !hv_write_all (self->pipe, out.dst, out.pos))
      return FALSE;
  }
  return TRUE;
}

static gpointer
feed (gpointer data)
{
  HvSpool *self = data;
  ZSTD_DCtx *unpacker = ZSTD_createDCtx ();
  ssize_t size;

  for (off_t at = 0; (size = pread (self->file, self->in, BLOCK_SIZE, at)) > 0; at += size)
    if (!feed_block (self, unpacker, (gsize) size))
      break;
  if (size < 0)
    self->failure = errno;
  ZSTD_freeDCtx (unpacker);
  shutdown (self->pipe, SHUT_WR);
  close (self->pipe);
  return NULL;
}

gboolean
hv_spool_read (HvSpool *self, const char *subject, HvPerfTextFunc func, gpointer data, HvJob *job,
               GError **error)
{
  HvPerfCall *call = hv_perf_call_start_script ("-", HV_PERF_FIELDS, subject, job, error);
  if (call == NULL)
    return FALSE;

  self->pipe = fcntl (hv_perf_call_get_input (call), F_DUPFD_CLOEXEC, 0);
  self->thread = g_thread_new ("spool", feed, self);

  gboolean ok = hv_perf_call_read (call, func, data, error);
  hv_perf_call_free (call);
  return hv_spool_finish (self, ok ? error : NULL) && ok;
}
