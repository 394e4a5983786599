#include "base/error.h"
#include "base/job.h"

static gboolean
count_item (gsize item, guint worker, gpointer counts, GError **error G_GNUC_UNUSED)
{
  g_assert_cmpuint (worker, <, 4);
  g_atomic_int_inc ((gint *) counts + item);
  return TRUE;
}

static void
test_each_item_once (void)
{
  g_autoptr (HvJob) job = hv_job_new (4, NULL);
  gint counts[1000] = {0};

  g_assert_true (hv_job_parallel (job, G_N_ELEMENTS (counts), count_item, counts, NULL));
  g_assert_true (hv_job_parallel (job, 0, count_item, counts, NULL));
  for (gsize i = 0; i < G_N_ELEMENTS (counts); i++)
    g_assert_cmpint (counts[i], ==, 1);
}

/* Item 0 fails only after item 1 has. */
static gboolean
fail_in_reverse (gsize item, guint worker G_GNUC_UNUSED, gpointer queue, GError **error)
{
  if (item == 0)
    g_async_queue_pop (queue);
  else
    g_async_queue_push (queue, queue);
  return hv_fail (error, HV_ERROR_CORRUPT, "item %zu", item);
}

static void
test_lowest_failure_wins (void)
{
  g_autoptr (HvJob) job = hv_job_new (2, NULL);
  g_autoptr (GAsyncQueue) queue = g_async_queue_new ();
  g_autoptr (GError) error = NULL;

  g_assert_false (hv_job_parallel (job, 100, fail_in_reverse, queue, &error));
  g_assert_cmpstr (error->message, ==, "item 0");
}

static void
test_cancelled (void)
{
  g_autoptr (HvJob) job = hv_job_new (2, NULL);
  g_autoptr (GError) error = NULL;
  gint counts[2] = {0};

  g_cancellable_cancel (hv_job_get_cancellable (job));
  g_assert_false (hv_job_parallel (job, 2, count_item, counts, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_cmpint (counts[0] + counts[1], ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/job/each-item-once", test_each_item_once);
  g_test_add_func ("/job/lowest-failure-wins", test_lowest_failure_wins);
  g_test_add_func ("/job/cancelled", test_cancelled);
  return g_test_run ();
}
