db_sources = files()
subdir('outline')
subdir('trace')

db_lib = static_library('hv-db', db_sources, dependencies: [base_dep, sqlite, zstd, zlib])
db_dep = declare_dependency(link_with: db_lib, dependencies: [base_dep, sqlite])
