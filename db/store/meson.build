db_sources += files(
  'cache.c',
  'codec.c',
  'descriptor.c',
  'spill.c',
  'statement.c',
  'store.c',
)
