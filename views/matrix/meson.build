chart_sources += files('matrix-chart.c', 'message-list.c', 'message-summary.c', 'messages.c')
view_sources += files('messages-page.c')
