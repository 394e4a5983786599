db_sources += files(
  'definitions.c',
  'plain-totals.c',
  'row-writer.c',
  'scratch.c',
  'sharing.c',
  'tables.c',
  'value-deal.c',
  'value-sink.c',
  'value-sort.c',
  'writer.c',
)
