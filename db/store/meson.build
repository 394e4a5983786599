db_sources += files(
  'cache.c',
  'checksum.c',
  'codec.c',
  'descriptor.c',
  'heap-pages.c',
  'heap-parts.c',
  'spill.c',
  'stash.c',
  'statement.c',
  'store.c',
)
