c_tests += {
  'trace-coding': files('test-coding.c', 'fixture.c'),
  'trace-curves': files('test-curves.c', 'fixture.c'),
  'trace-timeline': files('test-timeline.c', 'fixture.c'),
  'trace-messages': files('test-messages.c', 'fixture.c'),
  'trace-records': files('test-records.c', 'fixture.c'),
}
