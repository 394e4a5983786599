db_sources = files(
  'db.c',
  'definitions.c',
  'derive.c',
  'distrust.c',
  'formula.c',
  'given.c',
  'groups.c',
  'items.c',
  'location-set.c',
  'metric-set.c',
  'model.c',
  'name-search.c',
  'skeleton.c',
  'time-range.c',
  'tree-builder.c',
  'tree.c',
  'upkeep.c',
)
subdir('charts')
subdir('comparison')
subdir('graph')
subdir('outline')
subdir('profile')
subdir('sql')
subdir('statistics')
subdir('store')
subdir('trace')
subdir('waits')
subdir('write')

db_lib = static_library('hv-db', db_sources, c_pch: gio_pch,
  dependencies: [base_dep, sqlite, zstd, deflate])
db_dep = declare_dependency(link_with: db_lib, dependencies: [base_dep, sqlite])
