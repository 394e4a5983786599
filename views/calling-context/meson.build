view_sources += files('top-down-view.c')
