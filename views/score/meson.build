chart_sources += files('score-query.c')
view_sources += files('region-list.c', 'score-view.c')
