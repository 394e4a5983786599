/* fuzzer TARGET [OPTION...] PATH...: all but the target are libFuzzer's, and paths are absolute.
 * fuzzer remote --seeds PREFIX: writes the questions and answers of all views into files.
 *
 * After undefined behaviour it goes on, and keeps the input under the prefix $HPCVIEW_UNDEFINED. */
#include "tests/fuzz/mutator.h"
#include "tests/fuzz/program.h"
#include "tests/fuzz/targets.h"

#include <stdlib.h>

int LLVMFuzzerRunDriver (int *argc, char ***argv, int (*run) (const guint8 *data, size_t size));
size_t LLVMFuzzerMutate (guint8 *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator (guint8 *data, size_t size, size_t room, unsigned seed);
void __ubsan_on_report (void);

static FuzzTarget target;
static int n_reports;

size_t
LLVMFuzzerCustomMutator (guint8 *data, size_t size, size_t room, unsigned seed)
{
  gsize new_size = seed % 5 < 3 ? fuzz_mutate (data, size, room, seed) : 0;

  return new_size > 0 ? new_size : LLVMFuzzerMutate (data, size, room);
}

void
__ubsan_on_report (void)
{
  g_atomic_int_inc (&n_reports);
}

static int
run_one (const guint8 *data, size_t size)
{
  target (data, size);
  if (g_atomic_int_exchange (&n_reports, 0) > 0 && g_getenv ("HPCVIEW_UNDEFINED") != NULL)
    fuzz_save_input (g_getenv ("HPCVIEW_UNDEFINED"), data, size);
  return 0;
}

int
__wrap_main (int argc, char **argv)
{
  if (argc < 2)
    return 2;
  fuzz_enter_scratch ();
  if (argc == 4 && g_str_equal (argv[2], "--seeds")) {
    fuzz_write_remote_seeds (argv[3]);
    return 0;
  }
  target = fuzz_find_target (argv[1]);
  argv[1] = argv[0];
  argv++;
  argc--;
  return LLVMFuzzerRunDriver (&argc, &argv, run_one);
}
