#include "base/error.h"
#include "db/store/codec.h"
#include "db/store/heap-pages.h"
#include "db/trace/hooks-private.h"
#include "tests/db/scratch.h"

#include <fcntl.h>

static guint64
random_bits (GRand *rand, guint bits)
{
  guint64 value = (guint64) g_rand_int (rand) << 32 | g_rand_int (rand);

  return bits == 0 ? 0 : value >> (64 - bits);
}

static void
round_trip (HvStore *store, GRand *rand, gsize n, guint bits)
{
  g_autoptr (HvPacker) packer = hv_packer_new ();
  g_autoptr (HvUnpacker) unpacker = hv_unpacker_new ();
  g_autofree guint64 *wide = g_new (guint64, 2 * n + 1);
  g_autofree guint32 *narrow = g_new (guint32, 2 * n + 1);
  g_autofree double *reals = g_new (double, 6 * n + 1);

  for (gsize i = 0; i < n; i++) {
    wide[i] = random_bits (rand, bits);
    narrow[i] = (guint32) wide[i];
    reals[i] = (double) wide[i];
    reals[n + i] = 7 - reals[i];
    reals[2 * n + i] = reals[i] / 3;
  }
  hv_packer_add_u64 (packer, wide, n);
  hv_packer_add_u32 (packer, narrow, n);
  for (gsize k = 0; k < 3; k++)
    hv_packer_add_doubles (packer, reals + k * n, n);
  hv_packer_add_varint (packer, G_MAXUINT64);

  HvBlob blob = hv_packer_store (packer, store);
  g_assert_true (hv_store_flush (store, NULL) && hv_unpacker_load (unpacker, store, blob, NULL));
  hv_unpacker_read_u64 (unpacker, wide + n, n);
  hv_unpacker_read_u32 (unpacker, narrow + n, n);
  for (gsize k = 3; k < 6; k++)
    hv_unpacker_read_doubles (unpacker, reals + k * n, n);
  g_assert_cmpuint (hv_unpacker_read_varint (unpacker), ==, G_MAXUINT64);
  g_assert_true (hv_unpacker_check (unpacker, NULL));
  g_assert_cmpmem (wide, n * sizeof *wide, wide + n, n * sizeof *wide);
  g_assert_cmpmem (narrow, n * sizeof *narrow, narrow + n, n * sizeof *narrow);
  g_assert_cmpmem (reals, 3 * n * sizeof *reals, reals + 3 * n, 3 * n * sizeof *reals);

  hv_unpacker_read_varint (unpacker);
  g_assert_false (hv_unpacker_check (unpacker, NULL));
}

static void
test_columns (void)
{
  static const gsize lengths[] = {0, 1, 255, 256, 1025, 5000};
  g_autoptr (Scratch) scratch = scratch_new (1, 0);
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (gsize i = 0; i < G_N_ELEMENTS (lengths); i++)
    for (guint bits = 0; bits <= 64; bits += 4)
      round_trip (hv_writer_get_store (scratch->writer), rand, lengths[i], bits);
}

static void
test_wrong_blobs (void)
{
  g_autoptr (Scratch) scratch = scratch_new (1, 0);
  HvStore *store = hv_writer_get_store (scratch->writer);
  HvBlob blob = hv_store_append (store, "some bytes", 10);
  const HvBlob wrong[] = {{blob.offset + 1, blob.size - 1},
                          {blob.offset, blob.size + 1},
                          {G_MAXUINT64, blob.size},
                          {blob.offset, G_MAXUINT64},
                          {blob.offset, 0},
                          blob /* whole, but no chunk */};
  g_autoptr (HvUnpacker) unpacker = hv_unpacker_new ();

  g_assert_true (hv_store_flush (store, NULL));
  for (gsize i = 0; i < G_N_ELEMENTS (wrong); i++) {
    g_autoptr (GError) error = NULL;

    g_assert_false (hv_unpacker_load (unpacker, store, wrong[i], &error));
    g_assert_error (error, HV_ERROR, HV_ERROR_CORRUPT);
    g_assert_true (g_str_has_prefix (error->message, scratch->path));
  }
}

#define N_APPENDS 2000

typedef struct {
  HvStore *store;
  const guint8 *bytes;
  HvBlob blobs[N_APPENDS];
} Appends;

/* Blob `item` is this much of the bytes from `item` on. */
static gsize
get_append_size (gsize item)
{
  return item % 500 == 7 ? 5000000 : item * item % 20011;
}

static gboolean
append_item (gsize item, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
  Appends *self = data;

  self->blobs[item] = hv_store_append (self->store, self->bytes + item, get_append_size (item));
  return item % 301 != 0 || hv_store_flush (self->store, error);
}

static void
test_parallel_appends (void)
{
  const gsize size = get_append_size (7) + N_APPENDS;
  g_autoptr (Scratch) scratch = scratch_new (1, 0);
  g_autoptr (HvJob) job = hv_job_new (4, NULL);
  g_autoptr (GByteArray) found = g_byte_array_new ();
  g_autofree guint8 *bytes = g_malloc (size);
  Appends appends = {hv_writer_get_store (scratch->writer), bytes};

  for (gsize i = 0; i < size; i++)
    bytes[i] = (guint8) g_test_rand_int ();
  g_assert_true (hv_job_parallel (job, N_APPENDS, append_item, &appends, NULL));
  g_assert_true (hv_store_flush (appends.store, NULL));
  for (gsize i = 0; i < N_APPENDS; i++) {
    g_assert_true (hv_store_read (appends.store, appends.blobs[i], found, NULL));
    g_assert_cmpmem (found->data, found->len, bytes + i, get_append_size (i));
  }
}

static void
assert_blobs (const char *path, const GArray *blobs, const guint32 *words)
{
  g_autoptr (HvStore) store = hv_store_open (path, NULL);
  g_autoptr (GByteArray) found = g_byte_array_new ();

  for (guint i = 0; i < blobs->len; i++) {
    HvBlob blob = g_array_index (blobs, HvBlob, i);

    g_assert_true (hv_store_read (store, blob, found, NULL));
    g_assert_cmpmem (found->data, found->len, words + i, blob.size - 4);
  }
}

/* With enough rows for two levels of inner pages; then in a file that SQLite has laid out otherwise. */
static void
test_pages (void)
{
  g_autoptr (Scratch) scratch = scratch_new (1, 0);
  g_autoptr (GArray) blobs = g_array_new (FALSE, FALSE, sizeof (HvBlob));
  guint32 words[8000], root;
  sqlite3 *connection;

  for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
    words[i] = (guint32) g_test_rand_int ();
  for (guint i = 0; i < 2000; i++) {
    HvBlob blob = hv_store_append (hv_writer_get_store (scratch->writer), words + i,
                                   (gsize) g_test_rand_int_range (1, i % 2 == 0 ? 24000 : 50));

    g_array_append_val (blobs, blob);
  }

  g_autoptr (HvDb) db = scratch_commit (scratch);
  g_autoptr (HvStatement) select =
      hv_statement_new (hv_db_get_store (db), "SELECT rootpage FROM sqlite_schema WHERE name = 'heap'");
  g_assert_true (hv_statement_next (select, "u", &root));

  HvHeapPages *pages = hv_heap_pages_new (open (scratch->path, O_RDONLY), root);
  for (guint i = 0; i < blobs->len - 100; i++) {
    HvBlob blob = g_array_index (blobs, HvBlob, i);
    guint8 found[sizeof words];

    g_assert_true (hv_heap_pages_read (pages, blob.offset, blob.size, found));
    g_assert_cmpmem (found, blob.size - 4, words + i, blob.size - 4);
  }
  hv_heap_pages_free (pages);
  assert_blobs (scratch->path, blobs, words);

  g_assert_cmpint (sqlite3_open (scratch->path, &connection), ==, SQLITE_OK);
  g_assert_cmpint (sqlite3_exec (connection, "PRAGMA synchronous = OFF; PRAGMA page_size = 4096; VACUUM",
                                 NULL, NULL, NULL),
                   ==, SQLITE_OK);
  sqlite3_close (connection);
  assert_blobs (scratch->path, blobs, words);
}

/* A short row starts later in its page than a full one, where another blob of the same size may lie. */
static void
test_short_last_row (void)
{
  for (gsize extra = 0; extra < 12; extra++) {
    g_autoptr (Scratch) scratch = scratch_new (1, 0);
    g_autoptr (GArray) blobs = g_array_new (FALSE, FALSE, sizeof (HvBlob));
    HvStore *store = hv_writer_get_store (scratch->writer);
    guint32 words[1902] = {0};

    for (guint32 i = 0; i < 1900; i++)
      words[i] = i;
    for (guint i = 0; i < 1900; i++) {
      HvBlob blob = hv_store_append (store, words + i, 8);

      g_array_append_val (blobs, blob);
    }
    hv_store_append (store, words, extra);
    hv_db_unref (scratch_commit (scratch));
    assert_blobs (scratch->path, blobs, words);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/codec/columns", test_columns);
  g_test_add_func ("/codec/wrong-blobs", test_wrong_blobs);
  g_test_add_func ("/codec/parallel-appends", test_parallel_appends);
  g_test_add_func ("/codec/pages", test_pages);
  g_test_add_func ("/codec/short-last-row", test_short_last_row);
  return g_test_run ();
}
