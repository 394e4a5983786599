importer_sources += files('ranks.c', 'scan.c', 'sorter.c', 'text.c', 'xml.c', 'xml-element.c')
