importer_sources = files(
  'discovery.c',
  'folder.c',
  'found-run.c',
  'recognition.c',
  'registry.c',
)
subdir('binary')
subdir('callgrind')
subdir('chrome')
subdir('common')
subdir('cube')
subdir('folded')
subdir('hpcrun')
subdir('hpctoolkit')
subdir('hpm')
subdir('otf2')
subdir('perf')
subdir('stat')
subdir('tau')

importers_lib = static_library('hv-importers', importer_sources, c_pch: gio_pch,
  dependencies: [db_dep, binary_readers, libxml, lzma, otf2, zlib])
importers_dep = declare_dependency(link_with: importers_lib, dependencies: db_dep)
