analysis_sources += files('classes.c', 'filter.c', 'proposal.c', 'score.c', 'sizes.c')
