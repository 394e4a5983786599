example_dir = get_option('datadir') / 'hpcview' / 'example'
install_subdir('example', install_dir: example_dir, strip_directory: true)

if get_option('gui')
  resources = import('gnome').compile_resources('resources', 'hpcview.gresource.xml', c_name: 'hv')
  install_data('org.hpcview.Hpcview.desktop', install_dir: get_option('datadir') / 'applications')
  install_data('org.hpcview.Hpcview.xml', install_dir: get_option('datadir') / 'mime' / 'packages')
  install_data('icons/scalable/apps/org.hpcview.Hpcview.svg',
    install_dir: get_option('datadir') / 'icons' / 'hicolor' / 'scalable' / 'apps')
endif
