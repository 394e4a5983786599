/* The commands of a tree, without a window. */
#include "tests/charts/runs.h"
#include "views/common/tree/command.h"

static HvTreeCommand *
make_step (HvTreeWorker *worker, HvProfile *profile)
{
  HvTreeCommand *command = hv_tree_command_new (worker, HV_VERB_MOVE, 1);

  command->profile = hv_profile_ref (profile);
  command->order = (HvTreeOrder){{TIME}, TRUE};
  return command;
}

/* A tree sends a new order only once, with whatever command is next. */
static void
test_merging_keeps_a_new_order (void)
{
  g_autoptr (HvProfile) profile = make_run ((const char *[]){"main 1", NULL});
  HvTreeWorker *worker = hv_tree_worker_new (HV_VIEW_TOP_DOWN, FALSE, 0);
  HvTreeCommand *waiting = make_step (worker, profile);
  HvTreeCommand *next = make_step (worker, profile);

  g_assert_true (hv_tree_command_merge (waiting, next));
  g_assert_cmpint (waiting->argument, ==, 2);

  next->order.descending = FALSE;
  g_assert_false (hv_tree_command_merge (waiting, next));
  next->order = (HvTreeOrder){{{HV_NONE}}, TRUE};
  g_assert_false (hv_tree_command_merge (waiting, next));
  g_assert_cmpint (waiting->argument, ==, 2);

  hv_tree_command_free (next);
  hv_tree_command_free (waiting);
  hv_tree_worker_unref (worker);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/tree/merging-keeps-a-new-order", test_merging_keeps_a_new_order);
  return g_test_run ();
}
