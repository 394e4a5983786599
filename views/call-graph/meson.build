chart_sources += files('call-graph-chart.c')
view_sources += files('call-graph-view.c')
