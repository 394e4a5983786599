#include "db/trace/hooks-private.h"
#include "tests/db/scratch.h"

#define PIECE_SIZE 300007
/* The memory, and more of the file than is read ahead at once. */
#define N_PIECES 160

static void
assert_piece (HvSpill *spill, guint64 offset, const guint8 *expected)
{
  g_autofree guint8 *found = g_malloc (PIECE_SIZE);
  g_autoptr (GError) error = NULL;

  hv_spill_read (spill, offset, found, PIECE_SIZE, &error);
  g_assert_no_error (error);
  g_assert_cmpmem (found, PIECE_SIZE, expected, PIECE_SIZE);
}

/* Pieces are read while the file grows, and then out of order. */
static void
test_beyond_memory (void)
{
  g_autoptr (Scratch) scratch = scratch_new (1, 0);
  HvSpill *spill = hv_writer_get_spill (scratch->writer);
  g_autofree guint8 *bytes = g_malloc (PIECE_SIZE + N_PIECES);
  g_autoptr (GError) error = NULL;
  guint64 offsets[N_PIECES];

  for (gsize i = 0; i < PIECE_SIZE + N_PIECES; i++)
    bytes[i] = (guint8) g_test_rand_int ();
  for (guint i = 0; i < N_PIECES; i++) {
    offsets[i] = hv_spill_append (spill, bytes + i, PIECE_SIZE);
    if (i % 40 == 0)
      assert_piece (spill, offsets[i], bytes + i);
  }
  for (guint k = 1; k <= N_PIECES; k++)
    assert_piece (spill, offsets[k * 77 % N_PIECES], bytes + k * 77 % N_PIECES);

  g_assert_false (hv_spill_read (spill, offsets[N_PIECES - 1] + 1, bytes, PIECE_SIZE, &error));
  g_assert_nonnull (strstr (error->message, "scratch data"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/spill/beyond-memory", test_beyond_memory);
  return g_test_run ();
}
