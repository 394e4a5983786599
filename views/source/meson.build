view_sources += files(
  'cost-gutter.c',
  'find-bar.c',
  'line-mark.c',
  'source-pane.c',
  'source-query.c',
)
view_deps += loader_dep
