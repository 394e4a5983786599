db_sources += files('butterfly.c', 'flame.c', 'frames.c', 'grid.c', 'spread.c', 'spread-bins.c')
