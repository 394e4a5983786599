view_sources += files(
  'examples.c',
  'result-grid.c',
  'sql-page.c',
)
