#include "analysis/trace/roles.h"

#include "analysis/remap/categories.h"

#include <string.h>

HvOperation
hv_find_operation (const char *name)
{
  static const struct {
    const char *prefix;
    HvOperation operation;
  } rules[] = {
      {"barrier", HV_OPERATION_BARRIER},
      {"allgather", HV_OPERATION_ALL_TO_ALL},
      {"alltoall", HV_OPERATION_ALL_TO_ALL},
      {"allreduce", HV_OPERATION_ALL_TO_ALL},
      {"reduce_scatter", HV_OPERATION_ALL_TO_ALL},
      {"bcast", HV_OPERATION_ONE_TO_ALL},
      {"scatter", HV_OPERATION_ONE_TO_ALL},
      {"gather", HV_OPERATION_ALL_TO_ONE},
      {"reduce", HV_OPERATION_ALL_TO_ONE},
      {"scan", HV_OPERATION_SCAN},
      {"exscan", HV_OPERATION_SCAN},
  };

  for (guint i = 0; i < G_N_ELEMENTS (rules); i++)
    if (g_str_has_prefix (name, rules[i].prefix))
      return rules[i].operation;
  return HV_OPERATION_NONE;
}

/* `call` is in lower case, without "MPI_". */
static HvCallRole
find_mpi_role (const char *call)
{
  static const struct {
    const char *calls;
    HvCallRole role;
  } rules[] = {
      {" init init_thread ", HV_ROLE_INIT},
      {" finalize ", HV_ROLE_FINALIZE},
      {" send ssend ", HV_ROLE_SEND},
      {" wait waitall waitany waitsome ", HV_ROLE_WAIT},
      {" test testall testany testsome ", HV_ROLE_TEST},
      {" sendrecv sendrecv_replace ", HV_ROLE_SENDRECV},
      {" bsend rsend isend ibsend irsend issend recv irecv mrecv imrecv start startall ", HV_ROLE_MESSAGE},
  };
  g_autofree char *word = g_strconcat (" ", call, " ", NULL);

  for (guint i = 0; i < G_N_ELEMENTS (rules); i++)
    if (strstr (rules[i].calls, word) != NULL)
      return rules[i].role;
  if (g_str_has_suffix (call, "_local") || g_str_has_suffix (call, "_init"))
    return HV_ROLE_MPI;
  if (hv_find_operation (call) != HV_OPERATION_NONE)
    return HV_ROLE_COLLECTIVE;
  return call[0] == 'i' && hv_find_operation (call + 1) != HV_OPERATION_NONE ? HV_ROLE_NONBLOCKING_COLLECTIVE
                                                                             : HV_ROLE_MPI;
}

static HvCallRole
find_role (HvDb *db, const HvFunction *function)
{
  const char *name = hv_db_get_string (db, function->name);
  const char *role = hv_db_get_string (db, function->role);
  gboolean is_openmp = g_str_equal (hv_db_get_string (db, function->paradigm), "openmp");

  name += g_ascii_strncasecmp (name, "PMPI_", 5) == 0;
  if (function->group == HV_GROUP_MPI && g_ascii_strncasecmp (name, "MPI_", 4) == 0) {
    g_autofree char *call = g_ascii_strdown (name + 4, (gssize) strcspn (name + 4, " ("));

    /* Fortran's symbols end in underscores. */
    for (gsize n = strlen (call); n > 0 && call[n - 1] == '_';)
      call[--n] = '\0';
    return find_mpi_role (call);
  }
  if (hv_is_parallel_region (db, function))
    return HV_ROLE_PARALLEL;
  if (g_str_has_prefix (name, "!$omp implicit barrier") || g_str_has_prefix (name, "!$omp ibarrier") ||
      g_str_has_prefix (name, "!$omp barrier") || (is_openmp && g_str_has_suffix (role, "barrier")))
    return HV_ROLE_BARRIER;
  return HV_ROLE_WORK;
}

guint8 *
hv_find_roles (HvDb *db)
{
  const HvTree *tree = hv_db_get_tree (db);
  guint32 n_functions;
  const HvFunction *functions = hv_db_get_functions (db, &n_functions);
  g_autofree guint8 *of_functions = g_new0 (guint8, n_functions);
  guint8 *roles = g_new0 (guint8, tree->n);

  for (HvFunctionId f = 0; f < n_functions; f++)
    of_functions[f] = find_role (db, &functions[f]);
  for (HvContextId c = 1; c < tree->n; c++) {
    HvCallRole own = of_functions[tree->function[c]];
    gboolean stands_inside = own > HV_ROLE_FINALIZE;

    roles[c] = roles[tree->parent[c]] >= HV_ROLE_MPI && !stands_inside ? HV_ROLE_MPI : own;
  }
  return roles;
}
