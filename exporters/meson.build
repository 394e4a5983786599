exporters_lib = static_library('hv-exporters',
  files(
    'call-graph.c',
    'callgrind.c',
    'chrome.c',
    'export.c',
    'folded.c',
    'records.c',
    'view.c',
    'whole-costs.c',
  ),
  c_pch: gio_pch,
  dependencies: loader_dep,
)
exporters_dep = declare_dependency(link_with: exporters_lib, dependencies: loader_dep)
