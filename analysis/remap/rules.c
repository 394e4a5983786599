/* Which category a function belongs to. Roles decide where the input has them; names cover the tools and the
 * older versions that give none. */
#include "analysis/remap/categories.h"

#include <string.h>

typedef struct {
  const char *paradigm; /* NULL: any */
  const char *category;
  const char *pattern; /* must match the whole of the name, of "role:ROLE" or of "module:MODULE"; any case */
} Rule;

#define COLLECTIVE_ROLE "role:(one2all|all2one|all2all|other collective)"
#define MPI_P2P "MPI_(I?[bsr]?send(_init)?|I?m?recv(_init)?|I?sendrecv(_replace)?|I?m?probe)"
#define MPI_COLLECTIVE                                                                                       \
  COLLECTIVE_ROLE "|MPI_I?(neighbor_)?(bcast|(all)?(gatherv?|reduce)|scatterv?|alltoall[vw]?|(ex)?scan|"     \
                  "reduce_scatter(_block)?)"
#define MPI_COLLECTIVE_ACCESS "(_at)?_(all|ordered)(_begin|_end)?"

/* Of the rules for one measured metric, the first that matches decides. */
static const Rule rules[] = {
    {NULL, "overhead", "TRACE BUFFER FLUSH"},
    {"measurement", "overhead", "TRACING"},

    /* Where the program is not instrumented, Score-P puts all from MPI_Init to MPI_Finalize into this region.
     */
    {"mpi", "comp", "PARALLEL"},
    {"mpi", "mpi_init_exit", "MPI_(Init(_thread|ialized)?|Finalized?|Session_(init|finalize|get_\\w+))"},
    {"mpi", "mpi", "MPI_(\\w+_(errhandler|c2f|f2c)|Comm_attach_buffer)"},
    {"mpi", "mpi_mgmt_comm",
     "MPI_((Comm|Intercomm|Cart|Graph|Dist_graph)(dims?)?_\\w+|Dims_create|Topo_test|\\w+_port|"
     "(Lookup|Publish|Unpublish)_name)"},
    {"mpi", "mpi_io_collective", "MPI_File_i?(read|write)" MPI_COLLECTIVE_ACCESS},
    {"mpi", "mpi_io_individual", "MPI_File_i?(read|write)\\w*"},
    {"mpi", "mpi_mgmt_file", "MPI_(File_\\w+|Register_datarep)"},
    {"mpi", "mpi_rma_sync_active", "MPI_Win_(fence|post|start|complete|wait|test)"},
    {"mpi", "mpi_rma_sync_passive", "MPI_Win_((un)?lock|flush|sync)\\w*"},
    {"mpi", "mpi_mgmt_win", "MPI_Win_\\w+"},
    /* Older versions of Score-P give the calls on requests this role too. */
    {"mpi", "mpi_point2point", "role:point2point"},
    {"mpi", "mpi_request_start", "MPI_Start(all)?"},
    {"mpi", "mpi_request_completion", "MPI_((Wait|Test)(all|any|some)?|Cancel|Request_(free|get_status))"},
    {"mpi", "mpi_request_handling", "MPI_Test_cancelled"},
    {"mpi", "mpi_sync_collective", "role:barrier|MPI_I?barrier"},
    {"mpi", "mpi_point2point", MPI_P2P},
    {"mpi", "mpi_collective", MPI_COLLECTIVE},
    {"mpi", "mpi_rma_communication",
     "role:(rma|atomic)|MPI_(R?(put|get|(get_)?accumulate)|Fetch_and_op|Compare_and_swap)"},
    {"mpi", "mpi", ".*"},

    {"mpi", "bytes_sent_p2p", "role:point2point|" MPI_P2P},
    {"mpi", "bytes_sent_coll", MPI_COLLECTIVE},
    {NULL, "bytes_sent_other", ".*"},
    {"mpi", "bytes_received_p2p", "role:point2point|" MPI_P2P},
    {"mpi", "bytes_received_coll", MPI_COLLECTIVE},
    {NULL, "bytes_received_other", ".*"},

    {"mpi", "mpi_file_crops", "MPI_File_i?read" MPI_COLLECTIVE_ACCESS},
    {"mpi", "mpi_file_cwops", "MPI_File_i?write" MPI_COLLECTIVE_ACCESS},
    {"mpi", "mpi_file_irops", "MPI_File_i?read\\w*"},
    {"mpi", "mpi_file_iwops", "MPI_File_i?write\\w*"},
    {"mpi", "mpi_file_iops", "MPI_File_(delete|seek\\w*|get_(?!errhandler)\\w+)"},
    {"mpi", "mpi_file_cops",
     "MPI_(File_(open|close|sync|preallocate|set_(?!errhandler)\\w+)|Register_datarep)"},

    {"shmem", "shmem_mgmt_initfini_time", "start_pes|shmem_(init(_thread)?|finalize)"},
    {"shmem", "shmem_mgmt_activesets_time", "(shmem)?_?(my_pe|n(um)?_pes)"},
    {"shmem", "shmem_mgmt_query_time", "shmem_(\\w+_accessible|ptr)"},
    {"shmem", "shmem_sync_locking_time", "shmem_\\w+_lock"},
    {"shmem", "shmem_event_time", "shmem_\\w+_event"},
    {"shmem", "shmem_sync_rma_time", "shmem\\w*_wait(_until)?"},
    {"shmem", "shmem_memory_ordering_time", "shmem_(fence|quiet)"},
    {"shmem", "shmem_cache_time", "shmem_(\\w+_cache\\w*|udcflush\\w*)"},
    {"shmem", "shmem_comm_rma_time", "role:rma"},
    {"shmem", "shmem_comm_atomic_time", "role:atomic"},
    {"shmem", "shmem_comm_coll_time", COLLECTIVE_ROLE},
    {"shmem", "shmem_sync_coll_time", "role:barrier"},
    {"shmem", "shmem_memory_mgmt_time", "role:(de|re)?allocate"},
    {"shmem", "shmem_time", ".*"},

    {"openmp", "omp_ibarrier", "role:implicit barrier|!\\$omp (implicit |i)barrier.*"},
    {"openmp", "omp_ebarrier", "role:barrier|!\\$omp barrier.*"},
    {"openmp", "omp_critical", "role:(atomic|critical)|!\\$omp (atomic|critical)( ?[@(].*)?"},
    {"openmp", "omp_lock_api", "omp_\\w+_lock\\w*"},
    {"openmp", "omp_ordered", "role:ordered|!\\$omp ordered( ?@.*)?"},
    {"openmp", "omp_taskwait", "role:task ?wait|!\\$omp taskwait.*"},
    {"openmp", "omp_flush", "role:flush|!\\$omp flush.*"},
    {"openmp target", "omp_target_kernel_executions", "role:(function|kernel)"},
    {"openmp target", "omp_target_transfer", "role:(data transfer|(de)?allocate)"},
    {"openmp target", "omp_target_kernel_launches", "role:wrapper"},
    {"openmp target", "omp_target_time", ".*"},

    {"pthread", "pthread_management", "pthread_(create|join|detach|cancel|exit)"},
    {"pthread", "pthread_lock_api", "pthread_mutex_\\w+"},
    {"pthread", "pthread_conditional", "pthread_cond_\\w+"},

    {"openacc", "openacc_setup", "acc_(init|shutdown)(@.*)?"},
    {"openacc", "openacc_comm", "acc_(up|down)load(@.*)?"},
    {"openacc", "openacc_sync", "acc_wait(@.*)?"},
    {"openacc", "openacc_kernel_launches", "acc_launch_kernel(@.*)?"},
    {"openacc", "openacc_time", ".*"},

    {"opencl", "overhead", "BUFFER FLUSH"},
    {"opencl", "opencl_kernel_executions", "module:OPENCL_KERNEL|role:kernel"},
    {"opencl", "opencl_sync", "WAIT FOR COMMAND QUEUE|cl(Finish|\\w*(WaitForEvents|Barrier|Marker)\\w*)"},
    {"opencl", "opencl_kernel_launches", "cl(SetKernel\\w+|Enqueue(\\w+Kernel|Task))"},
    {"opencl", "opencl_setup", "cl(Get\\w+|SetMemObjectDestructorCallback)"},
    {"opencl", "opencl_comm", "cl\\w*(Buffer|Image|MemObject|Pipe|Sampler|SVM)\\w*"},
    {"opencl", "opencl_setup", "cl\\w+"},
    {"opencl", "opencl_time", ".*"},

    {"cuda", "overhead", "BUFFER FLUSH"},
    {"cuda", "idle_gpus", "COMPUTE IDLE"},
    {"cuda", "cuda_kernel_executions", "module:CUDA_KERNEL|role:kernel"},
    {"cuda", "cuda_sync", "DEVICE SYNCHRONIZE|cu\\w+(Synchronize|WaitEvent)\\w*"},
    {"cuda", "cuda_kernel_launches", "cu(da)?(Launch|Memset)\\w*"},
    {"cuda", "cuda_comm", "cu(da)?(Mem|Malloc|Free|Host|Array|Mipmapped|Pointer|GetSymbol)\\w*"},
    {"cuda", "cuda_setup",
     "cu(da)?(Init|Driver|(Get|Set|Choose)?Device|Ctx|Thread|Stream|Event|Func|Module|Link|Occupancy|Param|"
     "Ipc)\\w*"},
    {"cuda", "cuda_time", ".*"},

    {"hip", "hip_kernel_executions", "role:kernel|module:HIP_KERNEL"},
    {"hip", "hip_sync", "role:barrier|hip\\w+(Synchronize|WaitEvent)"},
    {"hip", "hip_malloc", "role:(de|re)?allocate|hip\\w*(Malloc|Free)\\w*"},
    {"hip", "hip_memcpy", "role:(rma|data transfer)|hipMemcpy\\w*"},
    {"hip", "hip_kernel_launches", "hip\\w*LaunchKernel"},
    {"hip", "hip_stream", "hip(Init|SetDevice|\\w*Stream(Create|Destroy))\\w*"},
    {"hip", "hip_time", ".*"},

    {"io", "io_meta_time", "role:file io metadata"},
    {"io", "io_reading_time", "(aio_|f|p)?readv?(64)?(v?2)?|f?get(c|s|char)|v?f?scanf"},
    {"io", "io_writing_time", "(aio_|f|p)?writev?(64)?(v?2)?|f?put(c|s|char)|v?f?printf|fflush"},
    {"io", "io_time", ".*"},
    {"libwrap", "libwrap_time", ".*"},

    {NULL, "comp", ".*"},
};

/* A function as the rules see it. */
typedef struct {
  char *paradigm;
  char *texts[3];
} Subject;

typedef struct {
  const Rule *rule;
  guint32 category;
  GRegex *regex; /* compiled when first needed: most runs use few paradigms */
} Matcher;

static void
clear_matcher (gpointer data)
{
  g_clear_pointer (&((Matcher *) data)->regex, g_regex_unref);
}

static void
clear_subject (Subject *self)
{
  g_free (self->paradigm);
  for (guint i = 0; i < G_N_ELEMENTS (self->texts); i++)
    g_free (self->texts[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Subject, clear_subject)

/* A paradigm may name a group after a colon, as in "hip:HIP_KERNEL" and "libwrap:fftw". */
static Subject
describe (HvDb *db, const HvFunction *function)
{
  const char *paradigm = hv_db_get_string (db, function->paradigm);
  gsize length = strcspn (paradigm, ":");
  const char *module =
      paradigm[length] == ':' ? paradigm + length + 1 : hv_db_get_string (db, function->module);

  /* A trace has the tag of a kernel where its file would be. */
  if (*module == 0)
    module = hv_db_get_string (db, function->file);
  return (Subject){g_strndup (paradigm, length),
                   {g_strdup (hv_db_get_string (db, function->name)),
                    g_strconcat ("role:", hv_db_get_string (db, function->role), NULL),
                    g_strconcat ("module:", module, NULL)}};
}

static gboolean
matches (Matcher *self, const Subject *subject)
{
  if (self->rule->paradigm != NULL && !g_str_equal (self->rule->paradigm, subject->paradigm))
    return FALSE;
  if (g_str_equal (self->rule->pattern, ".*"))
    return TRUE;
  if (self->regex == NULL) {
    /* Fortran's symbols end in underscores, and TAU's names in brackets. */
    g_autofree char *whole = g_strdup_printf ("^(?:%s)(?:_*|\\(\\) *)$", self->rule->pattern);

    self->regex = g_regex_new (whole, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
  }
  for (guint i = 0; i < G_N_ELEMENTS (subject->texts); i++)
    if (g_regex_match (self->regex, subject->texts[i], 0, NULL))
      return TRUE;
  return FALSE;
}

guint32 *
hv_categorise_functions (HvDb *db, const char *source)
{
  guint32 n;
  const HvFunction *functions = hv_db_get_functions (db, &n);
  guint32 *categories = g_new (guint32, n);
  g_autoptr (GArray) matchers = g_array_new (FALSE, FALSE, sizeof (Matcher));

  g_array_set_clear_func (matchers, clear_matcher);
  for (guint i = 0; i < G_N_ELEMENTS (rules); i++) {
    Matcher matcher = {&rules[i], hv_category_find (rules[i].category)};

    if (g_str_equal (hv_category_get_source (matcher.category), source))
      g_array_append_val (matchers, matcher);
  }
  for (guint32 f = 0; f < n; f++) {
    g_auto (Subject) subject = describe (db, &functions[f]);

    categories[f] = HV_NONE;
    for (guint i = 0; i < matchers->len && categories[f] == HV_NONE; i++)
      if (matches (&g_array_index (matchers, Matcher, i), &subject))
        categories[f] = g_array_index (matchers, Matcher, i).category;
  }
  return categories;
}

gboolean
hv_is_parallel_region (HvDb *db, const HvFunction *function)
{
  return g_str_has_prefix (hv_db_get_string (db, function->name), "!$omp parallel") ||
         (g_str_equal (hv_db_get_string (db, function->role), "parallel") &&
          g_str_equal (hv_db_get_string (db, function->paradigm), "openmp"));
}
