db_sources += files(
  'clusters.c',
  'flow.c',
  'functions.c',
  'grouping.c',
  'matrix.c',
  'message-lists.c',
  'message-summary.c',
  'parties.c',
  'party-costs.c',
  'processes.c',
  'stacks.c',
  'threads.c',
)
