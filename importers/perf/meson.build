importer_sources += files(
  'binaries.c',
  'contexts.c',
  'data.c',
  'importer.c',
  'line.c',
  'profile.c',
  'samples.c',
  'script.c',
  'symbols.c',
  'system.c',
  'tool.c',
)
