importer_sources += files(
  'events.c',
  'importer.c',
  'merged.c',
  'names.c',
  'packed.c',
  'plain.c',
  'run.c',
  'sheet.c',
  'timers.c',
)
