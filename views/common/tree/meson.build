view_sources += files(
  'actions.c',
  'column-chooser.c',
  'columns.c',
  'header.c',
  'heading.c',
  'layout.c',
  'look-ahead.c',
  'pane.c',
  'positions.c',
  'row.c',
  'table-pointer.c',
  'table.c',
)
