#include "base/names.h"

#include <string.h>

static const char *const shortened[][2] = {
    {"__physics_MOD_advance", "physics::advance"},
    {"__physics_MOD_advance._omp_fn.0", "physics::advance._omp_fn.0"},
    {"physics_mp_advance_ [model.x]", "physics::advance [model.x]"},
    {"_QMphysicsPadvance", "physics::advance"},
    {"void Domain::resize(int, std::vector<double>&) const", "Domain::resize(…)"},
    {"std::vector<int, std::allocator<int> >::size() const &", "std::vector<…>::size()"},
    {"const std::map<int, int> &Table::lookup<long>(long) [libtable.so.1]",
     "Table::lookup<…>(…) [libtable.so.1]"},
    {"(anonymous namespace)::describe[abi:cxx11](int, int)", "describe(…)"},
    {"void solve(T&, int) [with T = Grid<double [3]>]", "solve(…)"},
    {"void Kokkos::parallel_for<Kokkos::RangePolicy<int>, Functor>", "Kokkos::parallel_for<…>"},
    {"std::ostream& operator<< <char>(std::ostream&, Matrix const&)", "operator<< <…>(…)"},
    {"bool geometry::operator<(Point const&, Point const&)", "geometry::operator<(…)"},
    {"geometry::Handle<Point>::operator->() const", "geometry::Handle<…>::operator->()"},
    {"geometry::Handle<Point>::operator unsigned long() const",
     "geometry::Handle<…>::operator unsigned long()"},
    {"void* operator new[](unsigned long, std::align_val_t)", "operator new[](…)"},
    {"run(int, char**)::{lambda(int)#1}::operator()(int) const", "run(…)::{lambda(…)#1}::operator()(…)"},
    {"decltype (a.begin()) first<Range, (3>2)>(Range&, int)", "first<…>(…)"},
    {"apply<&Point::operator<, Point>(Point const&)", "apply<…>(…)"},
    {"integrate(double*, double*, int) [clone ._omp_fn.2]", "integrate(…)._omp_fn.2"},
    {"Pair::compute(int) [clone .isra.0] [clone .cold] [libmd.so]",
     "Pair::compute(…).isra.0.cold [libmd.so]"},
    {"__physics_NMOD_advance", "physics::advance"},
    {"__baroclinic__baroclinic_driver", "baroclinic::baroclinic_driver"},
    {"__step_mod__step [pop]", "step_mod::step [pop]"},
    {"non-virtual thunk to Stream::~Stream(int)", "non-virtual thunk to Stream::~Stream(…)"},
    {"[SAMPLE] int main(int, char **) C [{a.c} {1,1}-{9,1}]", "[SAMPLE] main(…) C [{a.c} {1,1}-{9,1}]"},
    {"cudaError _INTERNALbb6aa09e::cudaLaunchKernel<char>", "cudaLaunchKernel<…>"},
    {"cub::Cache::Payload cub::Cache::operator", "cub::Cache::operator"},
    {"void Kokkos::Impl::launch<Kokkos::Policy<Cuda, Funct", "Kokkos::Impl::launch<…>"},
};

static const char *const unchanged[] = {
    "",
    "main",
    "int f(int)",
    "gomp_mp_init",
    "_mp_barrier_",
    "__GI__poll",
    "__wrap__exit",
    "__device_stub__saxpy",
    "__sti____cudaRegisterAll",
    "__libc_start_main",
    "__class__init__",
    "<program root>",
    "<unknown procedure> 0x4f20 [libmpi.so.40.30.0]",
    "!$omp parallel for schedule(static) @jacobi.c:33",
    "loop at a_file_with_a_rather_long_name.cpp:120",
    "compute_the_forces (simulation/forces.py:12)",
    "ompi_coll_base_allreduce_intra_recursivedoubling [libmpi.so.40]",
    "LAMMPS_NS::PairLJCutCoulLongOMP::compute",
};

static void
test_shorten (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (shortened); i++) {
    g_autofree char *name = hv_name_shorten (shortened[i][0]);
    g_assert_cmpstr (name, ==, shortened[i][1]);
  }
  for (gsize i = 0; i < G_N_ELEMENTS (unchanged); i++) {
    g_autofree char *name = hv_name_shorten (unchanged[i]);
    g_assert_cmpstr (name, ==, unchanged[i]);
  }
}

/* Tools cut names at a fixed length, so any part of one may turn up. */
static void
test_cut_names (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (shortened); i++)
    for (gsize first = 0; shortened[i][0][first] != '\0'; first++)
      for (gsize n = 1; n <= strlen (shortened[i][0] + first); n++) {
        g_autofree char *part = g_strndup (shortened[i][0] + first, n);
        g_autofree char *name = hv_name_shorten (part);

        g_assert_cmpstr (name, !=, "");
        g_assert_true (g_utf8_validate (name, -1, NULL));
      }
}

static void
test_needs_place (void)
{
  g_assert_true (hv_name_needs_place ("operator()"));
  g_assert_true (hv_name_needs_place ("Functor<int>::operator()(int) const"));
  g_assert_true (hv_name_needs_place ("main()::<lambda(int)>"));
  g_assert_true (hv_name_needs_place ("<lambda>"));
  g_assert_false (hv_name_needs_place ("forall<main::{lambda(int)#1}>(int)"));
  g_assert_true (hv_name_needs_place ("void fill_functor<double>::operator"));
  g_assert_false (hv_name_needs_place ("compute_lambda"));
  g_assert_false (hv_name_needs_place ("operator+(A, A)"));
}

static void
test_find_module (void)
{
  g_assert_cmpstr (hv_name_find_module ("f(int) [clone .cold] [libm.so.6]"), ==, " [libm.so.6]");
  g_assert_null (hv_name_find_module ("f(int) [clone .cold]"));
  g_assert_null (hv_name_find_module ("operator new []"));
  g_assert_null (hv_name_find_module ("main [{a.c}]"));
  g_assert_null (hv_name_find_module ("step [3]"));
  g_assert_null (hv_name_find_module ("[vdso]"));
  g_assert_null (hv_name_find_module ("f [a] g"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/names/shorten", test_shorten);
  g_test_add_func ("/names/cut", test_cut_names);
  g_test_add_func ("/names/needs-place", test_needs_place);
  g_test_add_func ("/names/find-module", test_find_module);
  return g_test_run ();
}
