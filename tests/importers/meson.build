executable('resolver-print', 'resolver-print.c', dependencies: importers_dep)
test('cancel', executable('test-cancel', 'test-cancel.c', dependencies: importers_dep,
  c_args: '-DEXAMPLE_TRACE="@0@"'.format(meson.project_source_root() / 'data/example/traces.otf2')), protocol: 'tap')
