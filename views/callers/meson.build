view_sources += files('bottom-up-view.c')
