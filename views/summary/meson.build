chart_sources += files('summary-query.c', 'summary-text.c')
view_sources += files('cards.c', 'progress.c', 'summary-page.c')
