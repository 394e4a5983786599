db_sources += files(
  'branches.c',
  'find.c',
  'function-spreads.c',
  'items.c',
  'order.c',
  'outline.c',
  'page.c',
  'places.c',
  'rows.c',
  'spread.c',
  'target.c',
  'values.c',
)
