chart_sources += files('flame-change.c', 'flame-chart.c')
view_sources += files('flame-view.c')
