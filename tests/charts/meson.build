foreach name : ['base', 'call-graph', 'flame', 'system', 'threads', 'tree']
  program = executable('test-chart-' + name, 'test-@0@.c'.format(name), 'runs.c', '../db/scratch.c',
    dependencies: chart_dep,
  )
  test('chart-' + name, program, protocol: 'tap', timeout: 300)
endforeach
