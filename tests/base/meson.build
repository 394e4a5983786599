c_tests += {'names': files('test-names.c')}
