record_lib = static_library('hv-record',
  files(
    'events.c',
    'eztrace.c',
    'launch.c',
    'program.c',
    'rank-file.c',
    'record.c',
    'sampler.c',
    'spool.c',
  ),
  dependencies: [importers_dep, binary_readers, zlib],
)
record_dep = declare_dependency(link_with: record_lib, dependencies: importers_dep)
