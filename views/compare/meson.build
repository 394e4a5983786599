chart_sources += files('scaling-chart.c', 'scaling-fetch.c')
view_sources += files('scaling-view.c')
