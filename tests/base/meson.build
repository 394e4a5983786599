c_tests += {'names': files('test-names.c')}
c_tests += {'job': files('test-job.c'), 'units': files('test-units.c')}
c_tests += {'team': files('test-team.c')}
