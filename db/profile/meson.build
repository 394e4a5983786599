db_sources += files(
  'cells.c',
  'distribution.c',
  'filter.c',
  'lines.c',
  'profile.c',
)
