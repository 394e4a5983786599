importer_sources += files(
  'debug-file.c',
  'debug-info.c',
  'demangle.c',
  'die.c',
  'elf-file.c',
  'line-table.c',
  'range-map.c',
  'resolver.c',
  'source-names.c',
  'symbol-table.c',
)
