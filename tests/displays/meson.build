foreach name : ['matrix', 'statistics', 'strips']
  program = executable('test-display-' + name, 'test-@0@.c'.format(name), '../trace/fixture.c',
    dependencies: chart_dep,
  )
  test('display-' + name, program, protocol: 'tap', timeout: 300)
endforeach
