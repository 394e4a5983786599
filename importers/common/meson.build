importer_sources += files('file-notes.c', 'packed.c', 'ranks.c', 'scan.c', 'sorter.c', 'text.c', 'xml.c', 'xml-element.c')
