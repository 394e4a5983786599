view_sources += files(
  'actions.c',
  'bookmarks.c',
  'column-chooser.c',
  'columns.c',
  'command.c',
  'header.c',
  'layout.c',
  'pane.c',
  'positions.c',
  'row-text.c',
  'row.c',
  'table.c',
)
