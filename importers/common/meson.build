importer_sources += files('xml.c')
