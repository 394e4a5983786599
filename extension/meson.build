exports = meson.current_source_dir() / 'exports.map'

# It stays loaded, since GLib cannot be unloaded.
shared_module('hpcview', 'extension.c', 'host.c',
  name_prefix: '',
  dependencies: loader_dep,
  link_args: ['-Wl,--version-script=' + exports, '-Wl,-z,nodelete'],
  link_depends: exports,
  install: true,
  install_dir: extension_dir,
)
