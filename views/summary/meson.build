chart_sources += files('summary-query.c')
view_sources += files('cards.c', 'pieces.c', 'progress.c', 'summary-page.c')
