db_sources += files('flow.c', 'graph.c', 'search.c', 'unfold.c')
