view_sources += files(
  'asker.c',
  'chart-area.c',
  'chart-input.c',
  'exportable.c',
  'recipe.c',
  'run.c',
  'state.c',
  'widgets.c',
)
