base_lib = static_library('hv-base',
  files(
    'cores.c',
    'error.c',
    'file.c',
    'guard.c',
    'job.c',
    'litter.c',
    'names.c',
    'numbering.c',
    'replacement.c',
    'scratch.c',
    'team.c',
    'units.c',
  ),
  include_directories: root_include,
  dependencies: [gio, math],
)
base_dep = declare_dependency(link_with: base_lib, include_directories: root_include, dependencies: [gio, math])
