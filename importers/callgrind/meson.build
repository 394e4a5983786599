importer_sources += files('events.c', 'files.c', 'graph.c', 'importer.c', 'names.c', 'reader.c')
