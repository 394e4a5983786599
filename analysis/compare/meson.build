analysis_sources += files(
  'compare.c',
  'contexts.c',
  'definitions.c',
  'entries.c',
  'files.c',
  'functions.c',
  'given.c',
  'metrics.c',
  'pairs.c',
  'spelling.c',
)
