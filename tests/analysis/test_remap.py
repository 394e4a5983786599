"""Score-P's hierarchy of metrics, as hpcview adds it."""

import pytest
from support.cube import Call, Metric, Report, cells, group, location, machine, metrics, node, notes

TIME = Metric("time", "INCLUSIVE")
VISITS = Metric("visits", dtype="UINT64", unit="occ")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "profile.cubex"


def parallel(*children, **values):
    return Call("!$omp parallel @a.c:1", *children, paradigm="openmp", role="parallel", **values)


def test_the_tree_holds_only_what_the_run_has(hpcview, path):
    Report([TIME], Call("main", Call("MPI_Send", paradigm="mpi", role="point2point", time=[2]),
                        Call("MPI_Type_free", paradigm="mpi", time=[4]), Call("MPI_Barrier", paradigm="mpi"),
                        Call("TRACE BUFFER FLUSH", paradigm="measurement", time=[8]), time=[1]), system=machine(1)).write(path)
    assert [(m["name"], m["parent"], m["total"], m["origin"]) for m in metrics(hpcview, path).values()] == [
        ("time", None, 15, "input"), ("execution", "time", 7, "analysis"), ("comp", "execution", 1, "analysis"),
        ("mpi", "execution", 6, "analysis"), ("mpi_communication", "mpi", 2, "analysis"),
        ("mpi_point2point", "mpi_communication", 2, "analysis"), ("overhead", "time", 8, "analysis")]


FUNCTIONS = {
    "mpi_init_exit": ("MPI_Init_thread", "mpi", "function"),
    "mpi_mgmt_comm": ("MPI_Comm_split", "mpi", "other collective"),
    "mpi_mgmt_file": ("MPI_File_open", "mpi", "file io metadata"),
    "mpi_mgmt_win": ("MPI_Win_create", "mpi", "function"),
    "mpi_sync_collective": ("MPI_Barrier", "mpi", "barrier"),
    "mpi_rma_sync_active": ("MPI_Win_fence", "mpi", "function"),
    "mpi_rma_sync_passive": ("MPI_Win_unlock_all", "mpi", "function"),
    "mpi_point2point": ("mpi_irecv_", "mpi", "function"),
    "mpi_collective": ("MPI_Allreduce", "mpi", "all2all"),
    "mpi_rma_communication": ("MPI_Put", "mpi", "rma"),
    "mpi_io_individual": ("MPI_File_iread_at", "mpi", "file_io"),
    "mpi_io_collective": ("MPI_File_write_at_all", "mpi", "file_io"),
    "mpi_request_start": ("MPI_Startall", "mpi", "function"),
    "mpi_request_completion": ("MPI_Waitany", "mpi", "function"),
    "shmem_comm_rma_time": ("shmem_int_put", "shmem", "rma"),
    "shmem_sync_locking_time": ("shmem_set_lock", "shmem", "function"),
    "omp_ebarrier": ("!$omp barrier @a.c:2", "openmp", "barrier"),
    "omp_ibarrier": ("!$omp implicit barrier @a.c:3", "openmp", "implicit barrier"),
    "omp_critical": ("!$omp critical @a.c:4", "openmp", "critical"),
    "omp_lock_api": ("omp_set_nest_lock", "openmp", "wrapper"),
    "omp_taskwait": ("!$omp taskwait @a.c:6", "openmp", "taskwait"),
    "omp_target_kernel_executions": ("target @a.c:7", "openmp target", "kernel"),
    "pthread_lock_api": ("pthread_mutex_lock", "pthread", "wrapper"),
    "openacc_sync": ("acc_wait@a.c:8", "openacc", "wrapper"),
    "opencl_comm": ("clEnqueueReadBuffer", "opencl", "wrapper"),
    "cuda_setup": ("cuDevicePrimaryCtxRetain", "cuda", "wrapper"),
    "cuda_comm": ("cuMemcpyHtoD_v2", "cuda", "wrapper"),
    "cuda_sync": ("cudaDeviceSynchronize", "cuda", "wrapper"),
    "cuda_kernel_launches": ("cudaLaunchKernel", "cuda", "wrapper"),
    "cuda_kernel_executions": ("saxpy", "cuda", "function", "CUDA_KERNEL"),
    "hip_kernel_executions": ("daxpy", "hip:HIP_KERNEL", "function"),
    "idle_gpus": ("COMPUTE IDLE", "cuda", "artificial"),
    "io_meta_time": ("fopen", "io", "file_io metadata"),
    "io_writing_time": ("pwrite64", "io", "file io"),
    "libwrap_time": ("fftw_execute", "libwrap:fftw", "wrapper"),
    "comp": ("!$omp critical sblock @a.c:5", "openmp", "critical sblock"),
}


def test_each_function_counts_in_its_category_and_those_above_it(hpcview, path):
    calls = [Call(name, paradigm=paradigm, role=role, mod=mod[0] if mod else "a.c", time=[2**i])
             for i, (name, paradigm, role, *mod) in enumerate(FUNCTIONS.values())]
    found = metrics(hpcview, Report([TIME], *calls, system=machine(1)).write(path))
    own = {name: metric["total"] - sum(child["total"] for child in found.values() if child["parent"] == name)
           for name, metric in found.items()}
    assert {name: value for name, value in own.items() if value} == {name: 2**i for i, name in enumerate(FUNCTIONS)}


def test_the_stand_in_for_an_uninstrumented_program_is_no_mpi_call(hpcview, path):
    Report([TIME], Call("PARALLEL", Call("MPI_Send", paradigm="mpi", time=[1]), paradigm="mpi", role="artificial", time=[8]),
           system=machine(1)).write(path)
    assert cells(hpcview, path, "comp") == {"PARALLEL": [8]} and metrics(hpcview, path)["mpi"]["total"] == 1
    assert hpcview.value(path, "SELECT function_group FROM contexts WHERE name = 'PARALLEL'") == "application"


def test_scalasca_s_management_of_threads_is_no_computation(hpcview, path):
    Report([TIME, Metric("omp_management")], parallel(time=[8], omp_management=[3]), system=machine(1)).write(path)
    found = metrics(hpcview, path)
    assert [found[name]["total"] for name in ("time", "comp", "omp_time", "omp_management")] == [8, 5, 3, 3]


def test_computation_is_zero_where_only_rounding_is_left(hpcview, path):
    calls = [Call(name, paradigm=paradigm, time=[time])
             for name, paradigm, time in [("MPI_Send", "mpi", 0.1), ("cudaMalloc", "cuda", 0.2), ("pthread_join", "pthread", 0.3)]]
    Report([Metric("time")], Call("main", Call("wrapper", *calls), time=[1]), system=machine(1)).write(path)
    assert hpcview.value(path, "SELECT inclusive FROM functions WHERE name = 'wrapper' AND metric = 'comp'") == 0


def test_bytes_and_file_operations(hpcview, path):
    counters = [Metric(name, unit="bytes") for name in ("bytes_sent", "bytes_received", "bytes_put")]
    Report([TIME, VISITS, *counters], Call("MPI_Isend", paradigm="mpi", time=[1], bytes_sent=[1]),
           Call("MPI_Wait", paradigm="mpi", bytes_received=[2]), Call("MPI_Put", paradigm="mpi", bytes_put=[4]),
           Call("MPI_Bcast", paradigm="mpi", bytes_sent=[8], bytes_received=[16]),
           Call("MPI_File_read_all", paradigm="mpi", visits=[3]), Call("MPI_File_seek", paradigm="mpi", visits=[2]),
           system=machine(1)).write(path)
    totals = {name: metric["total"] for name, metric in metrics(hpcview, path).items()}
    assert totals.items() >= {"bytes": 31, "bytes_p2p": 1, "bytes_other": 2, "bytes_rma": 4, "bytes_coll": 24,
                              "mpi_file_ops": 5, "mpi_file_crops": 3, "mpi_file_iops": 2}.items()


def test_idle_threads_and_imbalance(hpcview, path):
    Report([TIME, VISITS], Call("main", parallel(Call("loop", time=[4, 2, 6, 4]), Call("once", time=[8, 0, 0, 0]),
                                                 Call("quick", time=[0, 0, 4, 4], visits=[1, 0, 1, 1])), time=[1, 0, 3, 0]),
           Call("TASKS", Call("task", time=[1, 1, 1, 1]), role="artificial"), system=machine(2, 2)).write(path)
    region = "!$omp parallel @a.c:1"
    assert cells(hpcview, path, "omp_idle_threads") == {"main": [0, 1, 0, 3], region: [0, 10, 0, 2]}
    assert cells(hpcview, path, "omp_limited_parallelism") == {region: [0, 10, 0, 2]}
    assert cells(hpcview, path, "imbalance") == {
        "main": [1, 0, 1, 0], "loop": [0, 2, 2, 0], "once": [6, 2, 2, 2], "quick": [2, 2, 2, 2]}
    assert cells(hpcview, path, "imbalance_above_single") == {"once": [6, 0, 0, 0]}
    assert cells(hpcview, path, "imbalance_below_bypass") == {"once": [0, 2, 2, 2], "quick": [0, 2, 0, 0]}
    assert cells(hpcview, path, "imbalance_below_singularity") == {"once": [0, 2, 2, 2]}
    found = metrics(hpcview, path)
    assert (found["time"]["total"], found["omp_idle_threads"]["parent"]) == (40, None)


def test_gpu_streams_are_not_idle_threads(hpcview, path):
    system = node("m", "machine", group(0, location(0, 0) + location(1, 1) + location(2, 2, kind="gpu")))
    Report([TIME], Call("main", parallel(time=[2, 2, 0]), time=[1, 0, 0]), system=system).write(path)
    assert cells(hpcview, path, "omp_idle_threads") == {"main": [0, 1, 0]}
    assert "imbalance" not in metrics(hpcview, path)


def test_workers_on_paths_of_their_own_are_not_taken_for_idle(hpcview, path):
    Report([TIME], Call("main", parallel(time=[2, 0])), parallel(time=[0, 2]), system=machine(1, 2)).write(path)
    assert "omp_idle_threads" not in metrics(hpcview, path) and "imbalance_skipped" in notes(hpcview, path)


@pytest.mark.parametrize("other, paradigm", [("execution", "mpi"), ("visits", "")])
def test_nothing_is_added_to_a_remapped_run_or_without_paradigms(hpcview, path, other, paradigm):
    Report([TIME, Metric(other)], Call("MPI_Send", paradigm=paradigm, time=[1, 2])).write(path)
    assert list(metrics(hpcview, path)) == ["time", other]


def test_a_stored_metric_keeps_its_name(hpcview, path):
    Report([TIME, Metric("pthread_management")],
           Call("pthread_join", paradigm="pthread", time=[3, 3], pthread_management=[1, 0])).write(path)
    assert {name: (m["parent"], m["total"]) for name, m in metrics(hpcview, path).items()} == {
        "time": (None, 6), "pthread_management": (None, 1), "execution": ("time", 6), "pthread_time": ("execution", 6)}


def all_cells(hpcview, path):
    paths, found = {}, {}
    for row in hpcview.rows(path, "SELECT id, parent_id, name FROM contexts ORDER BY id"):
        paths[row["id"]] = () if row["parent_id"] is None else (*paths[row["parent_id"]], row["name"])
    for row in hpcview.rows(path, "SELECT metric, context_id, rank, thread, exclusive FROM location_profile "
                                  "JOIN locations ON id = location_id WHERE exclusive != 0"):
        values = found.setdefault(row["metric"], {})
        key = (paths[row["context_id"]], row["rank"], row["thread"])
        values[key] = values.get(key, 0) + row["exclusive"]
    return found


@pytest.mark.parametrize("raw, remapped", [
    ("fdtd-profile/data/profile.cubex", "fdtd-summary/data/summary.cubex"),
    ("btmz-hybrid/data/cube4.8_with_checksum_bug.cubex", "btmz-derived/data/derived.cubex"),
])
def test_real_profiles_give_what_cube_made_of_them(hpcview, corpus, raw, remapped):
    raw, remapped = corpus / "cube" / raw, corpus / "cube" / remapped
    ours, theirs = all_cells(hpcview, raw), all_cells(hpcview, remapped)
    our_tree, their_tree = metrics(hpcview, raw), metrics(hpcview, remapped)
    assert {name for name, metric in their_tree.items() if metric["total"] > 1e-9} <= set(our_tree)

    # Cube adds idle threads to `time`. Where it was not asked to work them out, they and imbalance are empty.
    for key, idle in theirs.get("omp_idle_threads", {}).items():
        theirs["time"][key] -= idle
    left_empty = () if "imbalance" in theirs else ("imbalance", "omp_idle", "omp_limited")
    for name in our_tree.keys() & their_tree.keys():
        if name.startswith(left_empty):
            continue
        a, b = ours.get(name, {}), theirs.get(name, {})
        assert {key: a.get(key, 0) for key in a | b} == pytest.approx({key: b.get(key, 0) for key in a | b}, abs=1e-9), name
        if our_tree[name]["origin"] == "analysis" and name != "omp_idle_threads":
            assert [our_tree[name][key] for key in ("title", "parent")] == [their_tree[name][key] for key in ("title", "parent")]
