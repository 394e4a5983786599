chart_sources += files('chart.c', 'kind.c', 'listing.c')
view_sources += files('panel.c')
