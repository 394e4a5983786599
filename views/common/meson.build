view_sources += files(
  'access.c',
  'asker.c',
  'chart-area.c',
  'chart-input.c',
  'code-view.c',
  'exportable.c',
  'name-list.c',
  'picture.c',
  'pieces.c',
  'recipe.c',
  'run-analysis.c',
  'run-scope.c',
  'run-selection.c',
  'run.c',
  'settle.c',
  'state.c',
  'timeline.c',
  'widgets.c',
)
view_deps += dependency('gtksourceview-5', version: '>= 5.6', include_type: 'system')
subdir('tree')
