chart_sources += files('bars.c', 'fetch.c', 'map.c', 'thread-chart.c')
view_sources += files('threads-view.c')
