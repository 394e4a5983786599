loader_lib = static_library('hv-loader',
  files(
    'cache.c',
    'loader.c',
    'output.c',
    'source-text.c',
    'sources.c',
  ),
  dependencies: [importers_dep, analysis_dep],
)
loader_dep = declare_dependency(link_with: loader_lib, dependencies: [importers_dep, analysis_dep])
