#include "db/store/stash.h"
#include "db/trace/hooks-private.h"
#include "tests/db/scratch.h"

#define MEMORY 4096
#define N_PIECES 2000
#define MAX_PIECE 700

typedef struct {
  Scratch *scratch;
  HvSpill *spill;
  HvStash *stash;
  guint8 bytes[N_PIECES + MAX_PIECE]; /* piece i starts at byte i */
  guint64 offsets[N_PIECES];
  gsize sizes[N_PIECES];
  gint n_begun;
} Fixture;

static void
set_up (Fixture *self, G_GNUC_UNUSED gconstpointer data)
{
  self->scratch = scratch_new (1, 0);
  self->spill = hv_writer_get_spill (self->scratch->writer);
  self->stash = hv_stash_new (self->spill, MEMORY);
  for (gsize i = 0; i < sizeof self->bytes; i++)
    self->bytes[i] = (guint8) g_test_rand_int ();
  for (gsize i = 0; i < N_PIECES; i++)
    self->sizes[i] = (gsize) g_test_rand_int_range (0, MAX_PIECE + 1);
}

static void
tear_down (Fixture *self, G_GNUC_UNUSED gconstpointer data)
{
  hv_stash_free (self->stash);
  scratch_free (self->scratch);
}

static void
append_piece (Fixture *self, guint i)
{
  self->offsets[i] = hv_stash_append (self->stash, self->bytes + i, self->sizes[i]);
}

static void
take_piece (Fixture *self, guint i)
{
  guint8 found[MAX_PIECE];

  g_assert_true (hv_stash_read (self->stash, self->offsets[i], found, self->sizes[i], NULL));
  g_assert_cmpmem (found, self->sizes[i], self->bytes + i, self->sizes[i]);
  hv_stash_give_back (self->stash, self->offsets[i], self->sizes[i]);
}

static guint64
count_spilled (Fixture *self)
{
  return hv_spill_append (self->spill, NULL, 0);
}

static void
test_given_back_in_time (Fixture *self, G_GNUC_UNUSED gconstpointer data)
{
  for (guint i = 0; i < N_PIECES; i++) {
    append_piece (self, i);
    if (i >= 3)
      take_piece (self, i - 3);
  }
  g_assert_cmpuint (count_spilled (self), ==, 0);
}

/* Pieces stay for a moment, for long, or to the end. */
static void
test_kept_longer (Fixture *self, G_GNUC_UNUSED gconstpointer data)
{
  for (guint i = 0; i < N_PIECES; i++) {
    append_piece (self, i);
    if (i % 10 > 1)
      take_piece (self, i);
    else if (i % 10 == 1 && i > 100)
      take_piece (self, i - 100);
  }
  for (guint i = 0; i < N_PIECES; i += 10)
    take_piece (self, i);
  g_assert_cmpuint (count_spilled (self), >, MEMORY);
  g_assert_cmpuint (count_spilled (self), <, self->offsets[N_PIECES - 1] / 2);
}

static void
test_larger_than_memory (Fixture *self, G_GNUC_UNUSED gconstpointer data)
{
  g_autoptr (HvStash) stash = hv_stash_new (self->spill, 100);
  guint8 found[sizeof self->bytes];

  hv_stash_append (stash, self->bytes, 1);
  g_assert_true (
      hv_stash_read (stash, hv_stash_append (stash, self->bytes, sizeof found), found, sizeof found, NULL));
  g_assert_cmpmem (found, sizeof found, self->bytes, sizeof found);
}

static gpointer
use_pieces (gpointer data)
{
  Fixture *self = data;

  for (guint i; (i = (guint) g_atomic_int_add (&self->n_begun, 10)) < N_PIECES;) {
    for (guint k = i; k < i + 10; k++)
      append_piece (self, k);
    for (guint k = i; k < i + 10; k++)
      take_piece (self, k);
  }
  return NULL;
}

static void
test_threads (Fixture *self, G_GNUC_UNUSED gconstpointer data)
{
  GThread *threads[4];

  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new (NULL, use_pieces, self);
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    g_thread_join (threads[i]);
  g_assert_cmpuint (count_spilled (self), >, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/stash/given-back-in-time", Fixture, NULL, set_up, test_given_back_in_time, tear_down);
  g_test_add ("/stash/kept-longer", Fixture, NULL, set_up, test_kept_longer, tear_down);
  g_test_add ("/stash/larger-than-memory", Fixture, NULL, set_up, test_larger_than_memory, tear_down);
  g_test_add ("/stash/threads", Fixture, NULL, set_up, test_threads, tear_down);
  return g_test_run ();
}
