exporters_lib = static_library('hv-exporters',
  files(
    'records.c',
  ),
  dependencies: loader_dep,
)
exporters_dep = declare_dependency(link_with: exporters_lib, dependencies: loader_dep)
