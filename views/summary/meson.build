view_sources += files('pieces.c')
