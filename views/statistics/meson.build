chart_sources += files('function-listing.c', 'process-listing.c', 'stack-listing.c')
view_sources += files('panels.c')
