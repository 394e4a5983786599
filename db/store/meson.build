db_sources += files(
  'cache.c',
  'codec.c',
  'spill.c',
  'statement.c',
  'store.c',
)
