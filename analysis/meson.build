analysis_sources = files(
  'passes.c',
  'ready-made.c',
  'remap/balance.c',
  'remap/categories.c',
  'remap/partition.c',
  'remap/remap.c',
  'remap/rules.c',
)
subdir('compare')
subdir('score')
subdir('summary')
subdir('trace')

analysis_lib = static_library('hv-analysis', analysis_sources, c_pch: gio_pch,
  dependencies: [db_dep, otf2])
analysis_dep = declare_dependency(link_with: analysis_lib, dependencies: db_dep)
