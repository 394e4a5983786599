db_sources += files('placeholder.c')
