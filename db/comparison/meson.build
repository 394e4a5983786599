db_sources += files('comparison.c', 'scaling.c')
