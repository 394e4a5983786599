chart_sources += files(
  'box-plot.c',
  'grid-layout.c',
  'histogram.c',
  'plot.c',
  'system-chart.c',
  'topology.c',
  'tree.c',
)
view_sources += files('location-entry.c', 'system-view.c', 'wide-profile.c')
