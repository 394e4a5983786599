db_sources += files(
  'cells.c',
  'costs.c',
  'distribution.c',
  'file-costs.c',
  'filter.c',
  'given.c',
  'lines.c',
  'profile.c',
  'tasks.c',
  'timed.c',
  'totals.c',
)
