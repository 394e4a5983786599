#include "analysis/remap/categories.h"

static const HvCategory categories[] = {
    {0, "execution", "Execution", "Time in the program, without measurement overhead and idle GPUs", "time",
     HV_CATEGORY_REST},
    {1, "comp", "Computation", "Time outside MPI, SHMEM, synchronisation of threads and GPU APIs", NULL,
     HV_CATEGORY_REST},
    {2, "io_time", "File I/O", "Time in file I/O other than MPI's"},
    {3, "io_meta_time", "Handling", "Time opening, closing and moving about in files"},
    {3, "io_reading_time", "Reading", "Time reading files"},
    {3, "io_writing_time", "Writing", "Time writing files"},
    {2, "libwrap_time", "Wrapped libraries", "Time in wrapped libraries"},
    {2, "opencl_kernel_executions", "OpenCL kernels", "Time of OpenCL kernels on the device"},
    {2, "omp_target_kernel_executions", "OpenMP kernels", "Time of OpenMP target regions on the device"},
    {2, "cuda_kernel_executions", "CUDA kernels", "Time of CUDA kernels on the device"},
    {2, "hip_kernel_executions", "HIP kernels", "Time of HIP kernels on the device"},
    {1, "mpi", "MPI", "Time in MPI calls"},
    {2, "mpi_management", "Management", "Time setting MPI up and managing its objects"},
    {3, "mpi_init_exit", "Init/Finalize", "Time starting and ending MPI"},
    {3, "mpi_mgmt_comm", "Communicator", "Time managing communicators and topologies"},
    {3, "mpi_mgmt_file", "File", "Time managing MPI files"},
    {3, "mpi_mgmt_win", "Window", "Time managing windows"},
    {2, "mpi_synchronization", "Synchronization", "Time in explicit MPI synchronisation"},
    {3, "mpi_sync_collective", "Collective", "Time in MPI barriers"},
    {3, "mpi_rma_synchronization", "One-sided", "Time synchronising windows"},
    {4, "mpi_rma_sync_active", "Active Target", "Time in fences and in post, start, complete and wait"},
    {4, "mpi_rma_sync_passive", "Passive Target", "Time locking and flushing windows"},
    {2, "mpi_communication", "Communication", "Time in MPI calls that move data"},
    {3, "mpi_point2point", "Point-to-point", "Time in sends, receives and probes"},
    {3, "mpi_collective", "Collective", "Time in collective operations other than barriers"},
    {3, "mpi_rma_communication", "One-sided", "Time in puts, gets and accumulations"},
    {2, "mpi_io", "File I/O", "Time reading and writing MPI files"},
    {3, "mpi_io_individual", "Individual", "Time in individual reads and writes"},
    {3, "mpi_io_collective", "Collective", "Time in collective reads and writes"},
    {2, "mpi_request_handling", "Request Handling", "Time in calls on MPI requests"},
    {3, "mpi_request_start", "Request Start", "Time starting persistent requests"},
    {3, "mpi_request_completion", "Request Completion", "Time waiting for and testing requests"},
    {1, "shmem_time", "SHMEM", "Time in SHMEM calls"},
    {2, "shmem_mgmt_time", "Management", "Time setting SHMEM up and asking about it"},
    {3, "shmem_mgmt_initfini_time", "Init/Finalize", "Time starting and ending SHMEM"},
    {3, "shmem_mgmt_activesets_time", "Active sets/Teams", "Time asking about processing elements"},
    {3, "shmem_mgmt_query_time", "Query", "Time asking what is accessible"},
    {2, "shmem_comm_time", "Communication", "Time in SHMEM calls that move data"},
    {3, "shmem_comm_rma_time", "One-sided", "Time in puts and gets"},
    {3, "shmem_comm_atomic_time", "Atomic", "Time in atomic operations"},
    {3, "shmem_comm_coll_time", "Collective", "Time in collective operations other than barriers"},
    {2, "shmem_sync_time", "Synchronization", "Time in SHMEM synchronisation"},
    {3, "shmem_sync_rma_time", "One-sided", "Time waiting for a variable to change"},
    {3, "shmem_sync_coll_time", "Collective", "Time in SHMEM barriers"},
    {3, "shmem_sync_locking_time", "Locking", "Time in SHMEM locks"},
    {2, "shmem_memory_time", "Memory", "Time managing and ordering symmetric memory"},
    {3, "shmem_memory_mgmt_time", "Management", "Time allocating and freeing symmetric memory"},
    {3, "shmem_memory_ordering_time", "Ordering", "Time in fence and quiet"},
    {2, "shmem_event_time", "Event", "Time in SHMEM events"},
    {2, "shmem_cache_time", "Cache", "Time in SHMEM cache control"},
    {1, "omp_time", "OpenMP", "Time in the OpenMP runtime; the bodies of its constructs are computation"},
    {2, "omp_target_time", "OpenMP Target", "Time on the host for offloading"},
    {3, "omp_target_transfer", "Memory management", "Time allocating and copying device memory"},
    {3, "omp_target_kernel_launches", "Kernel launches", "Time launching target regions"},
    {2, "omp_synchronization", "Synchronization", "Time synchronising OpenMP threads"},
    {3, "omp_barrier", "Barrier", "Time in OpenMP barriers"},
    {4, "omp_ebarrier", "Explicit", "Time in barrier directives"},
    {4, "omp_ibarrier", "Implicit", "Time in the barriers that end constructs"},
    {3, "omp_critical", "Critical", "Time entering critical sections, and in atomic updates"},
    {3, "omp_lock_api", "Lock API", "Time in OpenMP's lock functions"},
    {3, "omp_ordered", "Ordered", "Time entering ordered sections"},
    {3, "omp_taskwait", "Task Wait", "Time waiting for tasks"},
    {2, "omp_flush", "Flush", "Time in flush directives"},
    {1, "pthread_time", "POSIX threads", "Time in POSIX thread calls"},
    {2, "pthread_management", "Management", "Time creating, joining and ending threads"},
    {2, "pthread_synchronization", "Synchronization", "Time synchronising POSIX threads"},
    {3, "pthread_lock_api", "Mutex", "Time in mutex calls"},
    {3, "pthread_conditional", "Condition", "Time in calls on condition variables"},
    {1, "openacc_time", "OpenACC", "Time on the host in OpenACC"},
    {2, "openacc_setup", "Initialization and Finalization", "Time starting and ending OpenACC"},
    {2, "openacc_comm", "Memory management", "Time copying to and from the device"},
    {2, "openacc_sync", "Synchronization", "Time waiting for the device"},
    {2, "openacc_kernel_launches", "Kernel launches", "Time launching kernels"},
    {1, "opencl_time", "OpenCL", "Time on the host in OpenCL calls"},
    {2, "opencl_setup", "General management", "Time managing devices, contexts, programs and queues"},
    {2, "opencl_comm", "Memory management", "Time allocating and copying device memory"},
    {2, "opencl_sync", "Synchronization", "Time waiting for the device"},
    {2, "opencl_kernel_launches", "Kernel launches", "Time launching kernels"},
    {1, "cuda_time", "CUDA", "Time on the host in CUDA calls"},
    {2, "cuda_setup", "General management", "Time managing devices, contexts, modules, streams and events"},
    {2, "cuda_comm", "Memory management", "Time allocating and copying device memory"},
    {2, "cuda_sync", "Synchronization", "Time waiting for the device"},
    {2, "cuda_kernel_launches", "Kernel launches", "Time launching kernels"},
    {1, "hip_time", "HIP", "Time on the host in HIP calls"},
    {2, "hip_stream", "Stream management", "Time managing devices and streams"},
    {2, "hip_malloc", "Memory allocations", "Time allocating and freeing device memory"},
    {2, "hip_memcpy", "Memory transfers", "Time copying to and from the device"},
    {2, "hip_sync", "Synchronization", "Time waiting for the device"},
    {2, "hip_kernel_launches", "Kernel launches", "Time launching kernels"},
    {0, "overhead", "Overhead", "Time that the measurement spent writing out its buffers", "time"},
    {0, "idle_gpus", "Idle GPUs", "Time that GPUs ran no kernel", "time"},
    {0, "bytes", "Bytes transferred", "Bytes sent plus bytes received"},
    {1, "bytes_p2p", "Point-to-point", "Bytes of point-to-point calls"},
    {2, "bytes_sent_p2p", "Sent", "Bytes sent by point-to-point calls", "bytes_sent"},
    {2, "bytes_received_p2p", "Received", "Bytes received by point-to-point calls", "bytes_received"},
    {1, "bytes_coll", "Collective", "Bytes of collective operations"},
    {2, "bytes_sent_coll", "Outgoing", "Bytes sent by collective operations", "bytes_sent"},
    {2, "bytes_received_coll", "Incoming", "Bytes received by collective operations", "bytes_received"},
    {1, "bytes_rma", "One-sided", "Bytes of one-sided transfers", .kind = HV_CATEGORY_ONE_SIDED},
    {1, "bytes_other", "Undetermined", "Bytes counted in other calls, such as those that complete requests"},
    {2, "bytes_sent_other", "Sent", "Bytes sent in other calls", "bytes_sent"},
    {2, "bytes_received_other", "Received", "Bytes received in other calls", "bytes_received"},
    {0, "mpi_file_ops", "MPI file operations", "Calls on MPI files", "visits"},
    {1, "mpi_file_iops", "Individual", "Individual calls on MPI files"},
    {2, "mpi_file_irops", "Reads", "Individual reads"},
    {2, "mpi_file_iwops", "Writes", "Individual writes"},
    {1, "mpi_file_cops", "Collective", "Collective calls on MPI files"},
    {2, "mpi_file_crops", "Reads", "Collective reads"},
    {2, "mpi_file_cwops", "Writes", "Collective writes"},
};

const HvCategory *
hv_get_categories (guint *n)
{
  if (n != NULL)
    *n = G_N_ELEMENTS (categories);
  return categories;
}

guint32
hv_category_find (const char *name)
{
  for (guint32 i = 0; i < G_N_ELEMENTS (categories); i++)
    if (g_str_equal (categories[i].name, name))
      return i;
  return HV_NONE;
}

guint32
hv_category_get_parent (guint32 category)
{
  for (guint32 i = category; i-- > 0;)
    if (categories[i].depth < categories[category].depth)
      return i;
  return HV_NONE;
}

const char *
hv_category_get_source (guint32 category)
{
  while (category != HV_NONE && categories[category].source == NULL)
    category = hv_category_get_parent (category);
  return category != HV_NONE ? categories[category].source : NULL;
}
