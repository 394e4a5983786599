# Each folder adds 'NAME': files(...) to c_tests: a GLib test program. The Python tests are pytest's.
c_tests = {}
subdir('base')
subdir('db')
subdir('trace')
subdir('statistics')
subdir('outline')
subdir('analysis')
subdir('importers')
subdir('charts')
subdir('displays')
subdir('timeline')
subdir('remote')
subdir('fuzz')

foreach name, sources : c_tests
  test(name, executable('test-' + name, sources, dependencies: loader_dep), protocol: 'tap', timeout: 300)
endforeach
