view_sources += files(
  'asker.c',
  'exportable.c',
  'recipe.c',
  'run.c',
  'state.c',
  'widgets.c',
)
