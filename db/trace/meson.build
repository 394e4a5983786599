db_sources += files()
