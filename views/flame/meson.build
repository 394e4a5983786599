chart_sources += files('flame-change.c', 'flame-chart.c')
view_sources += files('flame-view.c')
chart_sources += files('../compare/scaling-chart.c', '../compare/scaling-fetch.c')
view_sources += files('../compare/scaling-view.c')
