#include "analysis/score/classes.h"

#include <string.h>

static const struct {
  const char *name;
  const char *paradigm;
  gboolean can_be_filtered;
} classes[HV_N_SCORE_CLASSES] = {
    {"ALL", NULL, TRUE},      {"FLT", NULL, TRUE},    {"USR", NULL, TRUE},        {"SCOREP", "measurement"},
    {"COM", NULL, TRUE},      {"MPI", "mpi"},         {"OMP", "openmp"},          {"SHMEM", "shmem"},
    {"PTHREAD", "pthread"},   {"CUDA", "cuda", TRUE}, {"OPENCL", "opencl"},       {"OPENACC", "openacc"},
    {"MEMORY", "memory"},     {"IO", "io"},           {"KOKKOS", "kokkos", TRUE}, {"HIP", "hip", TRUE},
    {"LIB", "libwrap", TRUE},
};

const char *
hv_score_class_name (HvScoreClass type)
{
  return classes[type].name;
}

gboolean
hv_score_class_can_be_filtered (HvScoreClass type)
{
  return classes[type].can_be_filtered;
}

/* For the tools and old versions that record no paradigm. */
static HvScoreClass
guess_class (const char *name, HvGroup group)
{
  switch (group) {
  case HV_GROUP_MPI:
    return g_str_has_prefix (name, "shmem_") ? HV_SCORE_SHMEM : HV_SCORE_MPI;
  case HV_GROUP_OPENMP:
    return HV_SCORE_OMP;
  case HV_GROUP_THREADS:
    return HV_SCORE_PTHREAD;
  case HV_GROUP_GPU_API:
    return g_str_has_prefix (name, "cl")    ? HV_SCORE_OPENCL
           : g_str_has_prefix (name, "hip") ? HV_SCORE_HIP
                                            : HV_SCORE_CUDA;
  default:
    return g_str_has_prefix (name, "MPI_") ? HV_SCORE_MPI : HV_SCORE_USR;
  }
}

static HvScoreClass
find_class (HvDb *db, const HvFunction *function)
{
  const char *paradigm = hv_db_get_string (db, function->paradigm);
  g_autofree char *family = g_strndup (paradigm, strcspn (paradigm, ":"));

  if (*family == '\0' || g_str_equal (family, "unknown"))
    return guess_class (hv_db_get_string (db, function->name), function->group);
  for (HvScoreClass type = 0; type < HV_N_SCORE_CLASSES; type++)
    if (g_strcmp0 (classes[type].paradigm, family) == 0)
      return type;
  return HV_SCORE_USR;
}

HvScoreClass *
hv_score_classify (HvDb *db)
{
  const HvTree *tree = hv_db_get_tree (db);
  guint32 n;
  const HvFunction *functions = hv_db_get_functions (db, &n);
  HvScoreClass *types = g_new0 (HvScoreClass, n);
  g_autofree guint8 *leads_on = g_new0 (guint8, tree->n);

  for (guint32 f = 0; f < n; f++)
    types[f] = find_class (db, &functions[f]);
  for (HvContextId c = tree->n; c-- > 1;) {
    HvScoreClass *type = &types[tree->function[c]];

    if (leads_on[c] && *type == HV_SCORE_USR)
      *type = HV_SCORE_COM;
    leads_on[tree->parent[c]] |= leads_on[c] || *type > HV_SCORE_COM;
  }
  return types;
}
