/* fuzzer TARGET [OPTION...] PATH...: all but the target are libFuzzer's, and paths are absolute.
 * fuzzer remote --seeds PREFIX: writes the questions and answers of all views into files.
 *
 * After undefined behaviour it goes on, and keeps the input under the prefix $HPCVIEW_UNDEFINED. */
#include "tests/fuzz/mutator.h"
#include "tests/fuzz/program.h"
#include "tests/fuzz/targets.h"

#include <sqlite3.h>

int LLVMFuzzerRunDriver (int *argc, char ***argv, int (*run) (const guint8 *data, size_t size));
size_t LLVMFuzzerMutate (guint8 *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator (guint8 *data, size_t size, size_t room, unsigned seed);
void __ubsan_on_report (void);

/* glibc's own, which ASan leaves alone. */
void *__libc_realloc (void *memory, size_t size);
void __libc_free (void *memory);

static FuzzTarget target;
static int n_reports;

size_t
LLVMFuzzerCustomMutator (guint8 *data, size_t size, size_t room, unsigned seed)
{
  gsize new_size = seed % 4 != 0 ? fuzz_mutate (data, size, room, seed) : 0;

  return new_size > 0 ? new_size : LLVMFuzzerMutate (data, size, room);
}

void
__ubsan_on_report (void)
{
  g_atomic_int_inc (&n_reports);
}

/* Each block follows its size. */
static void *
resize_block (void *block, int size)
{
  gint64 *start = __libc_realloc (block != NULL ? (gint64 *) block - 1 : NULL, sizeof *start + (size_t) size);

  if (start == NULL)
    return NULL;
  *start = size;
  return start + 1;
}

static void *
make_block (int size)
{
  return resize_block (NULL, size);
}

static void
free_block (void *block)
{
  __libc_free ((gint64 *) block - 1);
}

static int
get_block_size (void *block)
{
  return (int) ((gint64 *) block)[-1];
}

/* A third of an import's time would go into guarding SQLite's many small blocks. It is not for targets that
 * keep a database open: what only these blocks point to would seem leaked. */
static void
exempt_sqlite (void)
{
  sqlite3_mem_methods methods;

  sqlite3_config (SQLITE_CONFIG_GETMALLOC, &methods);
  methods.xMalloc = make_block;
  methods.xFree = free_block;
  methods.xRealloc = resize_block;
  methods.xSize = get_block_size;
  sqlite3_config (SQLITE_CONFIG_MALLOC, &methods);
  sqlite3_config (SQLITE_CONFIG_MEMSTATUS, 0);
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
  if (target == fuzz_import)
    exempt_sqlite ();
  argv[1] = argv[0];
  argv++;
  argc--;
  return LLVMFuzzerRunDriver (&argc, &argv, run_one);
}
