view_sources += files('flat-view.c')
