/* Which group a function belongs to: by its paradigm where the tool recorded one, else by name and module. */
#include "base/path.h"
#include "db/model.h"

#include <string.h>

typedef struct {
  HvGroup group;
  const char *words[28];
} Rule;

static const Rule paradigms[] = {
    {HV_GROUP_MPI, {"mpi", "shmem", "gaspi", "upc"}},
    {HV_GROUP_OPENMP, {"openmp", "ompss"}},
    {HV_GROUP_THREADS, {"pthread", "winthread", "qtthread", "acethread", "tbbthread", "mtapi"}},
    {HV_GROUP_GPU_API, {"cuda", "hip", "opencl", "openacc", "hmpp", "openmp target"}},
    {HV_GROUP_IO, {"io"}},
    {HV_GROUP_MEMORY, {"memory"}},
    {HV_GROUP_MEASUREMENT, {"measurement"}},
};

/* In names and modules, a `*` at the end stands for any rest, and a `^` for a capital letter and any rest. */
static const Rule names[] = {
    {HV_GROUP_IO, {"MPI_File_*", "PMPI_File_*", "H5^",    "nc_*",    "ncmpi_*", "adios*", "fopen",
                   "fclose",     "fread",       "fwrite", "fflush",  "open",    "open64", "close",
                   "read",       "write",       "pread*", "pwrite*", "lseek*",  "fsync"}},
    {HV_GROUP_MPI,
     {"MPI_*", "PMPI_*", "mpi_*", "pmpi_*", "MPIR_*", "MPID*", "MPIC_*", "MPIX_*", "ompi_*", "opal_*",
      "mca_*", "ucp_*", "uct_*", "psm2_*", "shmem_*", "nccl^"}},
    {HV_GROUP_OPENMP, {"!$omp*", "omp_*", "GOMP_*", "gomp_*", "__kmp*", "<omp *"}},
    {HV_GROUP_THREADS, {"pthread_*", "__pthread_*"}},
    {HV_GROUP_GPU_KERNEL, {"<gpu kernel>"}},
    {HV_GROUP_GPU_API, {"<gpu *", "cuda^", "cu^", "hip^", "hsa_*", "clEnqueue^", "ze^", "__tgt_*"}},
    {HV_GROUP_MEMORY,
     {"malloc", "calloc", "realloc", "free", "posix_memalign", "operator new*", "operator delete*",
      "_int_malloc", "_int_free"}},
    {HV_GROUP_MEASUREMENT,
     {"<program root>", "<thread root>", "<partial call paths>", "Partial Call Paths", "<no activity>",
      "<no thread>", "main thread", "application thread", "unknown entry", "monitor_*", "hpcrun_*",
      "scorep_*", "SCOREP_*", "TRACE BUFFER FLUSH", "MEASUREMENT OFF"}},
};

static const Rule modules[] = {
    {HV_GROUP_MPI,
     {"libmpi*", "libopen-pal*", "libopen-rte*", "mca_*", "libucp*", "libuct*", "libucs*", "libfabric*",
      "libpsm*", "libpami*", "libibverbs*", "libnccl*"}},
    {HV_GROUP_OPENMP, {"libgomp*", "libomp.*", "libiomp*", "libnvomp*", "libxlsmp*"}},
    {HV_GROUP_THREADS, {"libpthread*", "libtbb*"}},
    {HV_GROUP_GPU_API, {"libcuda*", "libamdhip*", "libhsa-*", "libOpenCL*", "libze_*", "libomptarget*"}},
    {HV_GROUP_IO, {"libhdf5*", "libnetcdf*", "libpnetcdf*", "libadios*"}},
    {HV_GROUP_MEASUREMENT, {"libhpcrun*", "libmonitor*", "libscorep*", "libTAU*", "libcupti*"}},
    {HV_GROUP_SYSTEM, {"libc.*", "libc-*", "ld-*", "libdl*", "librt*", "[vdso*", "libgcc_s*"}},
};

static gboolean
word_matches (const char *word, const char *text)
{
  for (; *word != '\0'; word++, text++) {
    if (*word == '*' || *word == '^')
      return *word == '*' || g_ascii_isupper (*text);
    if (*word != *text)
      return FALSE;
  }
  /* HPCToolkit appends the module to a name. */
  return *text == '\0' || g_str_has_prefix (text, " [");
}

static gboolean
find_group (const Rule *rules, gsize n_rules, const char *text, HvGroup *group)
{
  for (gsize i = 0; text != NULL && i < n_rules; i++)
    for (const char *const *word = rules[i].words; *word != NULL; word++)
      if (word_matches (*word, text)) {
        *group = rules[i].group;
        return TRUE;
      }
  return FALSE;
}

static gboolean
is_kernel (const char *module, const char *role)
{
  return g_strcmp0 (role, "kernel") == 0 ||
         (module != NULL && (g_str_has_suffix (module, "_KERNEL") || strstr (module, ".gpubin") != NULL ||
                             g_str_has_suffix (module, ".cubin")));
}

/* The body of a parallel region, loop or task is the user's code, whichever runtime started it. */
static gboolean
is_openmp_work (const char *role)
{
  static const char *const roles[] = {
      "parallel",        "loop",           "section",     "workshare", "master", "task", "single sblock",
      "critical sblock", "ordered sblock", "task untied", NULL};

  return role != NULL && g_strv_contains (roles, role);
}

HvGroup
hv_group_guess (const char *name, const char *module, const char *paradigm, const char *role)
{
  HvGroup group = HV_GROUP_APPLICATION;

  if (is_kernel (module, role))
    return HV_GROUP_GPU_KERNEL;
  if (g_strcmp0 (role, "file io") == 0 || g_strcmp0 (role, "file io metadata") == 0)
    return HV_GROUP_IO;
  /* Score-P's stand-in for a program that is not instrumented. */
  if (g_strcmp0 (paradigm, "mpi") == 0 && g_strcmp0 (name, "PARALLEL") == 0)
    return HV_GROUP_APPLICATION;
  /* Linux has a shmem_fault() and a read() of its own. */
  if (module != NULL && (strstr (module, "vmlinux") != NULL || g_str_has_prefix (module, "[kernel")))
    return HV_GROUP_SYSTEM;
  if (find_group (paradigms, G_N_ELEMENTS (paradigms), paradigm, &group))
    return group == HV_GROUP_OPENMP && is_openmp_work (role) ? HV_GROUP_APPLICATION : group;
  /* What the compiler instrumented is the user's own, whatever it is called. */
  if (g_strcmp0 (paradigm, "compiler") != 0 && !find_group (names, G_N_ELEMENTS (names), name, &group))
    find_group (modules, G_N_ELEMENTS (modules), module != NULL ? hv_path_skip_folders (module) : NULL,
                &group);
  return group;
}
