chart_sources += files('flame-chart.c')
view_sources += files('flame-view.c')
