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

static gboolean
is_program_here (const char *word)
{
  return g_file_test (word, G_FILE_TEST_IS_REGULAR) && g_file_test (word, G_FILE_TEST_IS_EXECUTABLE);
}

static gboolean
is_program (const char *word)
{
  g_autofree char *path = g_find_program_in_path (word);

  return path != NULL || is_program_here (word);
}

/* As in "--map-by node" and "--mca plm_rsh_agent ssh". */
static gboolean
may_be_value (const char *const *words, guint at)
{
  const char *before = words[at - 1];

  return (before[0] == '-' && strpbrk (before, "=0123456789") == NULL) ||
         (at > 1 && g_regex_match_simple ("^--?([a-z]*mca|g?env)$", words[at - 2], G_REGEX_RAW, 0));
}

/* Each launcher has its own options, so this goes by what can be run. `command` starts with the launcher, or
 * with the colon before a further program. */
guint
hv_launch_find_program (const char *const *command)
{
  guint doubtful = 0;

  for (guint i = 1; command[i] != NULL && !g_str_equal (command[i], ":"); i++) {
    if (!is_program (command[i]))
      continue;
    if (is_program_here (command[i]) || !may_be_value (command, i))
      return i;
    if (doubtful == 0)
      doubtful = i;
  }
  return doubtful;
}

GStrv
hv_launch_insert (const char *const *command, const char *const *prefix, GError **error)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  guint program = 0;

  for (guint i = 0; command[i] != NULL; i++) {
    if (i == 0 || g_str_equal (command[i], ":")) {
      program = i + hv_launch_find_program (command + i);
      if (program == i) {
        hv_fail (
            error, HV_ERROR_INVALID,
            "%s: none of its arguments is a program that can be run here; if that is so only on other nodes, "
            "put 'hpcview record -o DIR --' between the launcher and the program",
            command[0]);
        return NULL;
      }
    } else if (i == program) {
      g_strv_builder_addv (words, (const char **) prefix);
    }
    g_strv_builder_add (words, command[i]);
  }
  return g_strv_builder_end (words);
}
