importer_sources += files(
  'event.c',
  'flows.c',
  'importer.c',
  'json.c',
  'nesting.c',
  'pairing.c',
  'reader.c',
  'streams.c',
  'system.c',
  'trace.c',
)
