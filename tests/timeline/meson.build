foreach name : ['calls', 'master']
  program = executable('test-timeline-' + name, 'test-@0@.c'.format(name), '../trace/fixture.c',
    dependencies: [loader_dep, chart_dep],
  )
  test('timeline-' + name, program, protocol: 'tap', timeout: 300)
endforeach
