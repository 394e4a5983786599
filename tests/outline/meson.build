c_tests += {
  'outline-examples': files('test-examples.c', 'sample.c'),
  'outline-large': files('test-large.c', 'sample.c'),
  'outline-navigation': files('test-navigation.c', 'oracle.c', 'sample.c'),
  'outline-properties': files('test-properties.c', 'oracle.c', 'sample.c'),
  'outline-recursion': files('test-recursion.c', 'oracle.c', 'sample.c', '../db/scratch.c'),
}
