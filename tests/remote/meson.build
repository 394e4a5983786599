program = executable('test-link', 'test-link.c', view_scenes, '../../cli/procedures.c',
  c_args: '-DHV_EXAMPLE="@0@"'.format(meson.project_source_root() / 'data' / 'example'),
  dependencies: [chart_dep, zstd],
)
test('link', program, protocol: 'tap', timeout: 300)

program = executable('test-bounds', 'test-bounds.c', '../trace/fixture.c', '../../cli/procedures.c',
  dependencies: chart_dep,
)
test('bounds', program, protocol: 'tap', timeout: 300)
