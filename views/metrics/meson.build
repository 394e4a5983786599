view_sources += files(
  'derive-dialog.c',
  'metric-pane.c',
  'metric-row.c',
)
