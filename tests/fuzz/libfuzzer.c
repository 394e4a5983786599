/* fuzzer TARGET [OPTION...] PATH...: all but the target are libFuzzer's, and paths are absolute. */
#include "tests/fuzz/program.h"
#include "tests/fuzz/targets.h"

int LLVMFuzzerRunDriver (int *argc, char ***argv, int (*run) (const guint8 *data, size_t size));

static FuzzTarget target;

static int
run_one (const guint8 *data, size_t size)
{
  target (data, size);
  return 0;
}

int
__wrap_main (int argc, char **argv)
{
  if (argc < 2)
    return 2;
  target = fuzz_find_target (argv[1]);
  argv[1] = argv[0];
  argv++;
  argc--;
  fuzz_enter_scratch ();
  return LLVMFuzzerRunDriver (&argc, &argv, run_one);
}
