db_sources += files(
  'branches.c',
  'find.c',
  'order.c',
  'outline.c',
  'page.c',
  'rows.c',
  'statistics.c',
  'target.c',
  'values.c',
)
