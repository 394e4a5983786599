# Charts draw with Cairo and need no GTK, so the command line has them too. Each folder adds to chart_sources.
pangocairo = dependency('pangocairo', version: '>= 1.50', include_type: 'system')
cairo = dependency('cairo', version: '>= 1.16', include_type: 'system')
chart_sources = files()
view_sources = files()
subdir('chart')
subdir('common/listing')
subdir('call-graph')
subdir('compare')
subdir('flame')
subdir('matrix')
subdir('score')
subdir('statistics')
subdir('strips')
subdir('summary')
subdir('system')
subdir('threads')
subdir('timeline')

# What `hpcview serve` does for the widgets below.
chart_sources += files(
  'common/cell-text.c',
  'common/tree/bookmarks.c',
  'common/tree/column.c',
  'common/tree/command-wire.c',
  'common/tree/command.c',
  'common/tree/row-text.c',
  'common/tree/worker.c',
  'source/source-query.c',
  'sql/sql-query.c',
)

chart_lib = static_library('hv-chart', chart_sources, c_pch: gio_pch,
  dependencies: [remote_dep, cairo, pangocairo, zlib])
chart_dep = declare_dependency(link_with: chart_lib, dependencies: [remote_dep, cairo, pangocairo, zlib])

if not get_option('gui')
  subdir_done()
endif

# With these, nothing newer than Debian 12 has can be called, and what was deprecated since gives no warning.
gtk_dep = declare_dependency(
  compile_args: [
    '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
    '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
    '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
    '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
  ],
  dependencies: [
    dependency('gtk4', version: '>= 4.8', include_type: 'system'),
    dependency('libadwaita-1', version: '>= 1.2', include_type: 'system'),
  ],
)

# The widgets. Each folder adds to view_sources, and to view_deps what else it needs.
view_deps = [chart_dep, gtk_dep]
subdir('common')
subdir('metrics')
subdir('source')
subdir('sql')
subdir('calling-context')
subdir('callers')
subdir('flat')

views_lib = static_library('hv-views', view_sources, c_pch: 'pch/with-gtk.h', dependencies: view_deps)
views_dep = declare_dependency(link_with: views_lib, dependencies: view_deps)
