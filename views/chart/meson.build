chart_sources += files('axis.c', 'canvas.c', 'change-color.c', 'chart.c', 'color.c', 'coloring.c', 'heat-scale.c', 'image.c', 'palette.c', 'png.c', 'theme.c')
