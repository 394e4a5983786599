importer_sources += files()
