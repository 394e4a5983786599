c_tests += {
  'statistics-costs': files('test-costs.c', 'random-run.c', '../trace/fixture.c'),
  'statistics-messages': files('test-messages.c', 'random-run.c', '../trace/fixture.c'),
}
