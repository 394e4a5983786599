importer_sources += files('importer.c')
