/* A heap whose b-tree is damaged on the disk. The input lists changes to the pages of one file, which has two
 * levels of inner pages. Each blob must then read as it was written, or not at all. */
#include "tests/fuzz/targets.h"

#include "db/store/heap-pages.h"
#include "db/store/store-private.h"

#include <fcntl.h>
#include <unistd.h>

#define PATH "heap.hpcdb"
/* The second half lies where a team puts it. Long ids fill an inner page sooner. */
#define N_BLOBS 500
#define FAR_ROW (G_GUINT64_CONSTANT (1) << 48)
#define BLOB_SIZE 20000
#define BLOBS_PER_READ 50
#define INNER_PAGE 0x05
#define MAX_CHANGES 16
/* Of a page: its header and the first pointers to cells, and in a leaf all before the row's bytes. */
#define HEAD_SIZE (HV_PAGE_SIZE - HV_HEAP_ROW)

typedef struct {
  guint8 page;  /* among the targets */
  guint8 where; /* in the page's head, in one of its cells, or anywhere */
  guint8 position[2];
  guint8 value;
} Change;

static struct {
  int fd;
  GBytes *original;
  GArray *targets; /* guint32: the first page, the inner pages, and some leaves of the blobs that are read */
  HvBlob blobs[N_BLOBS];
} heap;

static void
fill_blob (guint8 *out, guint index)
{
  memset (out, (guint8) index, BLOB_SIZE);
}

static void
write_heap (void)
{
  g_autoptr (HvStore) store = hv_store_create (heap.fd, PATH, NULL);
  guint8 bytes[BLOB_SIZE];

  for (guint i = 0; i < N_BLOBS; i++) {
    if (i == N_BLOBS / 2) {
      hv_store_flush (store, NULL);
      hv_store_skip_to_row (store, FAR_ROW);
    }
    fill_blob (bytes, i);
    heap.blobs[i] = hv_store_append (store, bytes, sizeof bytes);
  }
  g_assert_true (hv_store_commit (store, NULL));
}

static void
prepare_heap (void)
{
  char *bytes;
  gsize size;
  guint n_inner = 0;

  heap.fd = open (PATH, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
  write_heap ();
  g_assert_true (g_file_get_contents (PATH, &bytes, &size, NULL));
  heap.original = g_bytes_new_take (bytes, size);
  heap.targets = g_array_new (FALSE, FALSE, sizeof (guint32));
  for (guint32 page = 0; page < size / HV_PAGE_SIZE; page++) {
    const char *start = bytes + (gsize) page * HV_PAGE_SIZE;

    n_inner += *start == INNER_PAGE;
    if (page < 5 || *start == INNER_PAGE)
      g_array_append_val (heap.targets, page);
  }
  g_assert_cmpuint (n_inner, >, 2);
}

static gsize
find_offset (const Change *change)
{
  gsize start =
      (gsize) g_array_index (heap.targets, guint32, change->page % heap.targets->len) * HV_PAGE_SIZE;
  const guint8 *page = (const guint8 *) g_bytes_get_data (heap.original, NULL) + start;
  guint position = change->position[0] << 8 | change->position[1];

  if (change->where % 3 == 0)
    return start + position % HEAD_SIZE;
  if (change->where % 3 == 1 && *page == INNER_PAGE) {
    const guint8 *pointer = page + 12 + (gsize) 2 * (change->position[0] % (page[3] << 8 | page[4]));

    position = (pointer[0] << 8 | pointer[1]) + change->position[1] % 12;
  }
  return start + position % HV_PAGE_SIZE;
}

static void
write_byte (gsize offset, const guint8 *byte)
{
  g_assert_cmpint (pwrite (heap.fd, byte, 1, (off_t) offset), ==, 1);
}

static void
read_blobs (gboolean is_sound)
{
  g_autoptr (HvStore) store = hv_store_open (PATH, NULL);
  g_autoptr (GByteArray) read = g_byte_array_new ();
  guint8 written[BLOB_SIZE];

  for (guint i = 0; store != NULL && i < N_BLOBS; i += BLOBS_PER_READ) {
    if (!hv_store_read (store, heap.blobs[i], read, NULL)) {
      g_assert_false (is_sound);
      continue;
    }
    fill_blob (written, i);
    g_assert_cmpmem (read->data, read->len, written, sizeof written);
  }
}

void
fuzz_heap_pages (const guint8 *data, gsize size)
{
  const Change *changes = (const Change *) data;
  gsize n = MIN (size / sizeof (Change), MAX_CHANGES);

  if (heap.original == NULL)
    prepare_heap ();
  for (gsize i = 0; i < n; i++)
    write_byte (find_offset (&changes[i]), &changes[i].value);
  read_blobs (n == 0);
  hv_store_checksum (PATH, FALSE);
  for (gsize i = 0; i < n; i++) {
    gsize offset = find_offset (&changes[i]);

    write_byte (offset, (const guint8 *) g_bytes_get_data (heap.original, NULL) + offset);
  }
}
