importer_sources += files('scan.c', 'text.c', 'xml.c')
