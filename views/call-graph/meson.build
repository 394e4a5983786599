chart_sources += files('call-graph-chart.c')
view_sources += files('call-graph-view.c')
chart_sources += files('../threads/bars.c', '../threads/fetch.c', '../threads/map.c', '../threads/thread-chart.c')
view_sources += files('../threads/threads-view.c')
