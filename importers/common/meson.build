importer_sources += files('packed.c', 'ranks.c', 'scan.c', 'sorter.c', 'text.c', 'xml.c', 'xml-element.c')
