if get_option('mpi').disabled()
  subdir_done()
elif get_option('mpi_package') != ''
  mpi = dependency(get_option('mpi_package'), required: get_option('mpi'), include_type: 'system')
elif cc.has_function('MPI_Init', prefix: '#include <mpi.h>')
  mpi = declare_dependency()
else
  # Meson's own search finds MPICH only in its later versions.
  mpi = dependency('mpi', language: 'c', required: false, include_type: 'system')
  if not mpi.found()
    mpi = dependency('mpich', required: get_option('mpi'), include_type: 'system')
  endif
endif

if mpi.found()
  mpi_sources = files('main.c', 'world.c')
  mpi_objects = hpcview.extract_objects('import.c', 'input.c', 'options.c', 'progress.c', 'signals.c', 'terminal.c')
  executable('hpcview-mpi', mpi_sources, objects: mpi_objects, dependencies: [remote_dep, mpi], install: true)

  # For the tests, one more for each MPI that is installed, under the suffix that Debian gives its mpirun.
  foreach suffix, package : get_option('tests') ? {'openmpi': 'ompi-c', 'mpich': 'mpich'} : {}
    other = dependency(package, required: false, include_type: 'system')
    if other.found()
      executable('hpcview-mpi-' + suffix, mpi_sources, objects: mpi_objects, dependencies: [remote_dep, other])
    endif
  endforeach
endif
