#include "db/waits/mailbox.h"
#include "tests/db/scratch.h"

#define N_BUCKETS 3
#define N_TIMES 3
#define MAX_NUMBERS 9

typedef struct {
  HvSortKey key;
  gint64 numbers[MAX_NUMBERS];
  gsize size;
  guint32 bucket;
} Record;

/* Of any size and sign, and often at the edge of one. */
static gint64
random_number (void)
{
  guint64 bits = (guint64) (guint32) g_test_rand_int () << 32 | (guint32) g_test_rand_int ();
  guint shift = (guint) g_test_rand_int_range (0, 64);
  guint64 number = g_test_rand_bit () ? bits >> shift : (G_GUINT64_CONSTANT (1) << shift) - bits % 2;

  return (gint64) (g_test_rand_bit () ? number : 0 - number);
}

static int
compare_records (gconstpointer a, gconstpointer b)
{
  const Record *left = a, *right = b;

  if (left->bucket != right->bucket)
    return left->bucket < right->bucket ? -1 : 1;
  if (left->key.time != right->key.time)
    return left->key.time < right->key.time ? -1 : 1;
  return (left->key.rest > right->key.rest) - (left->key.rest < right->key.rest);
}

static void
check_bucket (HvMailbox *mailbox, guint32 bucket, const Record *expected, gint64 n)
{
  g_autoptr (HvSorted) sorted = hv_sorted_new (mailbox, bucket);

  for (gint64 i = 0; i < n; i++) {
    gint64 n_skipped = i % 100 == 0 ? MIN (7, n - 1 - i) : 0;
    const void *found = hv_sorted_skip (sorted, n_skipped);

    i += n_skipped;
    g_assert_cmpuint (expected[i].bucket, ==, bucket);
    g_assert_cmpmem (found, hv_sorted_get_size (sorted), &expected[i], expected[i].size);
  }
  g_assert_null (hv_sorted_next (sorted));
}

/* Enough for several runs. The last bucket stays empty. */
static void
test_any_numbers (void)
{
  g_autoptr (Scratch) scratch = scratch_new (1, 0);
  HvMailbox *mailbox = hv_mailbox_new (scratch->writer, 4, N_BUCKETS, N_TIMES);
  g_autoptr (GArray) records = g_array_new (FALSE, FALSE, sizeof (Record));
  gint64 first = 0;

  for (guint i = 0; i < 250000; i++) {
    Record record = {{random_number (), random_number ()},
                     .size =
                         sizeof (HvSortKey) + sizeof (gint64) * g_test_rand_int_range (0, MAX_NUMBERS + 1),
                     .bucket = (guint32) g_test_rand_int_range (0, N_BUCKETS - 1)};

    for (guint k = 0; k < MAX_NUMBERS && i % 10 > 0; k++)
      record.numbers[k] = random_number ();
    hv_mailbox_add (mailbox, 0, record.bucket, &record, record.size);
    g_array_append_val (records, record);
  }
  hv_mailbox_seal (mailbox);
  g_array_sort (records, compare_records); /* which is stable */
  for (guint32 bucket = 0; bucket < N_BUCKETS; first += hv_mailbox_count (mailbox, bucket++))
    check_bucket (mailbox, bucket, &g_array_index (records, Record, first),
                  hv_mailbox_count (mailbox, bucket));
  g_assert_cmpint (first, ==, records->len);
  hv_mailbox_free (mailbox);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/mailbox/any-numbers", test_any_numbers);
  return g_test_run ();
}
