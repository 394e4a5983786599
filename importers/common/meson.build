importer_sources += files('scan.c', 'sorter.c', 'text.c', 'xml.c')
