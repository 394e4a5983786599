db_sources += files(
  'analysed.c',
  'exchanges.c',
  'mailbox.c',
  'patterns.c',
  'span-writer.c',
  'spans.c',
  'tables.c',
  'tape.c',
)
