#include "record/launch.h"

#include "base/error.h"

#include <string.h>

static gint32
get_number (const char *variable, gint32 fallback)
{
  const char *text = variable != NULL ? g_getenv (variable) : NULL;
  gint64 number = fallback;

  if (text != NULL)
    g_ascii_string_to_signed (text, 10, 0, G_MAXINT32 - 1, &number, NULL);
  return (gint32) number;
}

/* Slurm comes last, since it also starts the daemons of other launchers. Its batch script has a rank too, but
 * is no step with tasks. */
HvRank
hv_rank_find (void)
{
  static const char *const variables[][2] = {
      {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
      {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
      {"PMI_RANK", "PMI_SIZE"},
      {"FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
      {"PALS_RANKID", NULL},
      {"ALPS_APP_PE", NULL},
      {"JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE"},
      {"PMIX_RANK", "SLURM_STEP_NUM_TASKS"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS (variables); i++)
    if (get_number (variables[i][0], -1) >= 0)
      return (HvRank){get_number (variables[i][0], -1), get_number (variables[i][1], 0)};

  HvRank slurm = {get_number ("SLURM_PROCID", -1), get_number ("SLURM_STEP_NUM_TASKS", 0)};
  if (slurm.n_ranks == 0 && g_getenv ("SLURM_JOB_ID") != NULL && slurm.rank == 0)
    return (HvRank){-1, 0};
  return slurm;
}

gboolean
hv_launch_recognise (const char *const *command)
{
  return g_regex_match_simple ("(^|/)(mpirun|mpiexec|orterun|prterun|srun|aprun|jsrun|ibrun)(\\.\\w+)?$",
                               command[0], G_REGEX_RAW, 0);
}

/* Patterns for the names of options, without their dashes. */
typedef struct {
  const char *launchers;
  const char *without_value;
  const char *with_value;
  const char *with_two_values;
} Options;

/* The first row is for Open MPI, MPICH and Intel MPI, and has nothing on which they disagree. */
static const Options known_options[] = {
    {"mpirun|mpiexec|orterun|prterun",
     "q|quiet|v|verbose|l|(no)?oversubscribe|allow-run-as-root|nolocal|use-hwthread-cpus|pernode|"
     "by(node|core|slot|socket)|bind-to-(core|socket|none)|(tag|timestamp)-output|merge-stderr-to-stdout|"
     "report-bindings|display-(map|allocation)|prepend-rank|print-(rank-map|all-exitcodes)|g?env(all|none)",
     "n|np|c|N|x|H|f|ppn|perhost|nper(node|socket)|hosts?|(host|machine|rank)file|rf|(map|rank)-by|bind-to|"
     "cpu-(set|list|bind)|cpus-per-(proc|rank)|wd|wdir|path|prefix|stdin|timeout|output(-filename)?|display|"
     "tune|launcher(-exec)?|bootstrap(-exec)?|iface|g?envlist|(out|err)file-pattern",
     "[a-z]*mca|g?env"},
    {"srun",
     "[lOsuvQEHkKIXZ]+|label|overcommit|oversubscribe|overlap|exclusive|exact|unbuffered|verbose|quiet|pty|"
     "preserve-env|contiguous|no-kill|kill-on-bad-exit|immediate|spread-job|use-min-nodes",
     "[AbBcCdDeFGiJLmMnNopqrStTwWx]|account|chdir|constraint|cpus-per-(task|gpu)|(cpu|gpu|mem)[-_]bind|"
     "comment|dependency|distribution|error|exclude|export|gpus(-per-(node|task))?|gres|hint|input|job-name|"
     "jobid|mem(-per-[cg]pu)?|mpi|nodelist|nodes|ntasks(-per-[a-z]+)?|output|partition|qos|reservation|"
     "(task-)?(pro|epi)log|threads-per-core|time",
     NULL},
};

static gboolean
is_among (const char *word, const char *before, const char *names, const char *after)
{
  g_autofree char *pattern = names != NULL ? g_strdup_printf ("^%s(%s)%s$", before, names, after) : NULL;

  return pattern != NULL && g_regex_match_simple (pattern, word, G_REGEX_RAW, 0);
}

static gboolean
is_program (const char *word)
{
  g_autofree char *path = g_find_program_in_path (word);

  return path != NULL ||
         (g_file_test (word, G_FILE_TEST_IS_REGULAR) && g_file_test (word, G_FILE_TEST_IS_EXECUTABLE));
}

/* How many of the words after the option `words[0]` are its values, or -1 when that cannot be told. There is
 * at least one more word. */
static int
count_values (const char *launcher, const char *const *words)
{
  if (g_str_equal (words[0], "--") || strchr (words[0], '=') != NULL)
    return 0;
  for (const Options *known = known_options; known < known_options + G_N_ELEMENTS (known_options); known++) {
    if (!is_among (launcher, "(.*/)?", known->launchers, "(\\.\\w+)?"))
      continue;
    if (is_among (words[0], "--?", known->without_value, ""))
      return 0;
    if (is_among (words[0], "--?", known->with_value, ""))
      return 1;
    if (is_among (words[0], "--?", known->with_two_values, ""))
      return strchr (words[1], '=') != NULL ? 1 : 2;
  }
  /* As in "-n4". */
  if (words[1][0] == '-' || is_among (words[0], "-", "[a-zA-Z]|np", "\\d+"))
    return 0;
  return is_program (words[1]) || strchr (words[1], '/') != NULL ? -1 : 1;
}

/* The first word from `at` on that is neither an option nor its value, if that can be run. Otherwise 0. */
static guint
find_program (const char *const *command, guint at)
{
  guint end = at;

  while (command[end] != NULL && !g_str_equal (command[end], ":"))
    end++;
  while (at + 1 < end && command[at][0] == '-') {
    int n_values = count_values (command[0], command + at);

    if (n_values < 0)
      return 0;
    at += 1 + (guint) n_values;
  }
  return at < end && is_program (command[at]) ? at : 0;
}

guint
hv_launch_find_program (const char *const *command)
{
  return find_program (command, 1);
}

GStrv
hv_launch_insert (const char *const *command, const char *const *prefix, GError **error)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  guint program = 0;

  for (guint i = 0; command[i] != NULL; i++) {
    if (i == 0 || g_str_equal (command[i], ":")) {
      program = find_program (command, i + 1);
      if (program == 0) {
        hv_fail (error, HV_ERROR_INVALID,
                 "%s: cannot tell which of its arguments is the program, or that cannot be run here; write "
                 "'%s ... hpcview record -o DIR -- PROGRAM'",
                 command[0], command[0]);
        return NULL;
      }
    } else if (i == program) {
      g_strv_builder_addv (words, (const char **) prefix);
    }
    g_strv_builder_add (words, command[i]);
  }
  return g_strv_builder_end (words);
}
