db_sources += files('grouping.c')
