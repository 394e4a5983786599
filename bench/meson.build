executable('generate-measurement', 'generate-measurement.c', dependencies: gio)
executable('generate-profile', 'generate-profile.c', dependencies: db_dep)
executable('generate-trace', 'generate-trace.c', dependencies: [gio, otf2])
executable('trace-floor', 'trace-floor.c', dependencies: [gio, otf2])
executable('timeline-pictures', 'timeline-pictures.c', dependencies: chart_dep)
if get_option('gui')
  executable('reopen-probe', 'reopen-probe.c', 'window-scene.c', dependencies: app_dep)
  executable('window-probe', 'window-probe.c', 'window-scene.c', dependencies: app_dep)
endif
