importer_sources += files('importer.c', 'report.c')
