chart_sources += files('axis.c', 'canvas.c', 'chart.c', 'color.c', 'image.c', 'palette.c', 'theme.c')
