example_from_installed = run_command(relative_path, get_option('prefix') / window_dir,
  get_option('prefix') / example_dir, check: true).stdout().strip()
example_from_built = run_command(relative_path, meson.current_build_dir(),
  meson.project_source_root() / 'data' / 'example', check: true).stdout().strip()
command_from_installed = run_command(relative_path, get_option('prefix') / window_dir,
  get_option('prefix') / get_option('bindir') / 'hpcview', check: true).stdout().strip()

app_lib = static_library('hv-app',
  files(
    'application.c',
    'compare-dialog.c',
    'compared-paths.c',
    'compared-runs.c',
    'environment.c',
    'export-button.c',
    'export-task.c',
    'filter-editor.c',
    'fold-pane.c',
    'link-bar.c',
    'memory.c',
    'notes-button.c',
    'opening.c',
    'options.c',
    'panes.c',
    'path-list.c',
    'path-title.c',
    'profile-page.c',
    'recent.c',
    'remote-dialog.c',
    'remote-settings.c',
    'record-dialog.c',
    'record-task.c',
    'run-tab.c',
    'search-box.c',
    'selection-bar.c',
    'state-file.c',
    'stock-names.c',
    'timeline-page.c',
    'view-stack.c',
    'window.c',
  ),
  resources,
  c_pch: '../views/pch/with-gtk.h',
  c_args: [
    '-DHV_COMMAND_FROM_INSTALLED="@0@"'.format(command_from_installed),
    '-DHV_EXAMPLE_FROM_INSTALLED="@0@"'.format(example_from_installed),
    '-DHV_EXAMPLE_FROM_BUILT="@0@"'.format(example_from_built),
  ],
  dependencies: [views_dep, loader_dep, exporters_dep],
)
# Whole, since nothing refers to the resources.
app_dep = declare_dependency(link_whole: app_lib, dependencies: [views_dep, loader_dep, exporters_dep])

executable('hpcview-window', 'main.c', dependencies: app_dep, install: true, install_dir: window_dir)
