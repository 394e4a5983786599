# The way from the installed program to the window's folder, so that a whole prefix can be moved.
bin_steps = (get_option('prefix') / get_option('bindir')).split('/')
window_steps = (get_option('prefix') / get_option('libexecdir') / 'hpcview').split('/')
n_shared = 0
foreach step : bin_steps
  if n_shared == window_steps.length() or step != window_steps[n_shared]
    break
  endif
  n_shared += 1
endforeach
window_folder = '.'
foreach i : range(n_shared, bin_steps.length())
  window_folder = window_folder / '..'
endforeach
foreach i : range(n_shared, window_steps.length())
  window_folder = window_folder / window_steps[i]
endforeach

cli_deps = [record_dep, exporters_dep, chart_dep, dependency('gio-unix-2.0', include_type: 'system')]
hpcview = executable('hpcview',
  files(
    'diff-scaling.c',
    'diff.c',
    'analyze.c',
    'excerpt.c',
    'export.c',
    'guides.c',
    'import.c',
    'info.c',
    'groups.c',
    'input.c',
    'main.c',
    'options.c',
    'procedures.c',
    'progress.c',
    'query.c',
    'record.c',
    'render-profile.c',
  'render-statistics.c',
    'render-threads.c',
    'render-timeline.c',
    'render.c',
    'report-messages.c',
    'report-rows.c',
    'report-stacks.c',
    'report-summaries.c',
    'report-table.c',
    'report-tree.c',
    'report.c',
    'run-facts.c',
    'score.c',
    'serve.c',
    'signals.c',
    'statistics.c',
    'terminal.c',
    'text-table.c',
    'view-options.c',
    'window.c',
  ),
  c_args: [
    '-DHV_WINDOW_FOLDER="@0@"'.format(window_folder),
    '-DHV_HAS_WINDOW=@0@'.format(get_option('gui').to_int()),
  ],
  c_pch: gio_pch,
  dependencies: cli_deps,
  install: true,
)
