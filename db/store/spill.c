#include "db/store/spill.h"

#include "base/error.h"
#include "base/litter.h"
#include "base/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
#define MEMORY_SIZE ((gsize) 16 << 10) /* quick for ASan to guard, and small inputs reach the file */
#else
#define MEMORY_SIZE ((gsize) 32 << 20)
#endif

/* The system's own reading ahead does not see through small reads at many places in turn. */
#define BLOCK_SIZE ((guint64) 1 << 20)
#define BLOCKS_AHEAD 8
/* A file that grows past this part of the machine's memory will reach the disk anyway, and in bursts that
 * stop all reading. A batch job may have much less than its machine, hence the bound. */
#define LARGE_PART 16
#define MAX_LARGE_SIZE ((guint64) 1 << 30)

struct _HvSpill {
  char *folder;
  HvStore *store;
  GMutex lock;
  guint8 *memory; /* pages that are never touched cost nothing */
  gsize memory_used;
  int fd;
  guint64 file_size; /* the file's offsets follow the memory's */
  guint64 large_size;
  GByteArray *asked; /* for each block of the file: whether the system was asked to read it */
};

HvSpill *
hv_spill_new (const char *folder, HvStore *store)
{
  HvSpill *self = g_new0 (HvSpill, 1);
  guint64 memory = hv_machine_get_memory ();

  self->folder = g_strdup (folder);
  self->store = store;
  self->memory = g_malloc (MEMORY_SIZE);
  self->fd = -1;
  self->large_size = CLAMP (memory / LARGE_PART, BLOCK_SIZE, MAX_LARGE_SIZE) / BLOCK_SIZE * BLOCK_SIZE;
  self->asked = g_byte_array_new ();
  g_mutex_init (&self->lock);
  return self;
}

void
hv_spill_free (HvSpill *self)
{
  if (self->fd >= 0)
    close (self->fd);
  g_mutex_clear (&self->lock);
  g_byte_array_unref (self->asked);
  g_free (self->memory);
  g_free (self->folder);
  g_free (self);
}

static void
keep_errno (HvSpill *self)
{
  GError *error = NULL;

  hv_fail_errno (&error, hv_store_get_name (self->store), "write scratch data beside it");
  hv_store_keep_error (self->store, error);
}

static void
open_file (HvSpill *self)
{
  self->fd = hv_open_nameless_file (self->folder);
  if (self->fd < 0)
    keep_errno (self);
}

static guint64
reserve (HvSpill *self, gsize size)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (size < MEMORY_SIZE - self->memory_used) {
    self->memory_used += size;
    return self->memory_used - size;
  }
  if (self->file_size == 0 && self->fd < 0)
    open_file (self);
  self->file_size += size;
  return MEMORY_SIZE + self->file_size - size;
}

/* After a write from `start` to `end`. It keeps a block behind, where no thread writes any more, and catches
 * up with the file's start as it goes. */
static void
write_back (const HvSpill *self, guint64 start, guint64 end)
{
  guint64 first = start / BLOCK_SIZE * BLOCK_SIZE, size = end / BLOCK_SIZE * BLOCK_SIZE - first;

  if (first < self->large_size || size == 0)
    return;
  sync_file_range (self->fd, (off_t) (first - BLOCK_SIZE), (off_t) size, SYNC_FILE_RANGE_WRITE);
  if (first < 2 * self->large_size)
    sync_file_range (self->fd, (off_t) (first - self->large_size), (off_t) size, SYNC_FILE_RANGE_WRITE);
}

guint64
hv_spill_append (HvSpill *self, const void *data, gsize size)
{
  guint64 offset = reserve (self, size);

  if (offset < MEMORY_SIZE) {
    if (size > 0)
      memcpy (self->memory + offset, data, size);
    return offset;
  }
  for (gsize done = 0; done < size && hv_store_check (self->store, NULL);) {
    ssize_t put =
        pwrite (self->fd, (const guint8 *) data + done, size - done, (off_t) (offset - MEMORY_SIZE + done));

    if (put < 0 && errno != EINTR)
      keep_errno (self);
    done += (gsize) MAX (put, 0);
  }
  write_back (self, offset - MEMORY_SIZE, offset - MEMORY_SIZE + size);
  return offset;
}

/* A bit for each block from `first` on that has not been asked for before. */
static guint
claim_blocks (HvSpill *self, guint64 first)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  guint claimed = 0;

  for (guint i = 0; i < BLOCKS_AHEAD && (first + i) * BLOCK_SIZE < self->file_size; i++) {
    while (self->asked->len <= first + i)
      g_byte_array_append (self->asked, &(guint8){FALSE}, 1);
    claimed |= (guint) !self->asked->data[first + i] << i;
    self->asked->data[first + i] = TRUE;
  }
  return claimed;
}

/* Of a large spill, much has left the page cache by the time that it is read. */
static void
read_ahead (HvSpill *self, guint64 block)
{
  for (guint claimed = claim_blocks (self, block); claimed != 0; claimed >>= 1, block++)
    if (claimed & 1)
      posix_fadvise (self->fd, (off_t) (block * BLOCK_SIZE), (off_t) BLOCK_SIZE, POSIX_FADV_WILLNEED);
}

gboolean
hv_spill_read (HvSpill *self, guint64 offset, void *out, gsize size, GError **error)
{
  if (!hv_store_check (self->store, error))
    return FALSE;
  if (offset < MEMORY_SIZE) {
    if (size > 0)
      memcpy (out, self->memory + offset, size);
    return TRUE;
  }
  read_ahead (self, (offset - MEMORY_SIZE) / BLOCK_SIZE);
  for (gsize done = 0; done < size;) {
    ssize_t got = pread (self->fd, (guint8 *) out + done, size - done, (off_t) (offset - MEMORY_SIZE + done));

    if (got == 0)
      errno = EIO;
    if (got <= 0 && errno != EINTR)
      return hv_fail_errno (error, hv_store_get_name (self->store), "read the scratch data beside it");
    done += (gsize) MAX (got, 0);
  }
  return TRUE;
}
