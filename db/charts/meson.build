db_sources += files('butterfly.c', 'flame.c', 'frames.c',
  'stacks.c', 'frames-compared.c', 'grid.c', 'spread.c', 'spread-bins.c')
