# Charts draw with Cairo and need no GTK, so the command line has them too. Each folder adds to chart_sources.
pangocairo = dependency('pangocairo', version: '>= 1.50', include_type: 'system')
cairo = dependency('cairo', version: '>= 1.16', include_type: 'system')
chart_sources = files()
subdir('chart')

chart_lib = static_library('hv-chart', chart_sources, dependencies: [db_dep, cairo, pangocairo])
chart_dep = declare_dependency(link_with: chart_lib, dependencies: [db_dep, cairo, pangocairo])
