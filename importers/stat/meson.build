importer_sources += files('dot.c', 'importer.c')
