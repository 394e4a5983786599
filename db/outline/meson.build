db_sources += files(
  'branches.c',
  'figures.c',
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
db_sources += files('../comparison/comparison.c', '../comparison/scaling.c')
