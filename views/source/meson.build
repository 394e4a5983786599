view_sources += files(
  'cost-gutter.c',
  'find-bar.c',
  'line-mark.c',
  'source-pane.c',
)
view_deps += loader_dep
