data_dir = get_option('datadir')
example_dir = data_dir / 'hpcview' / 'example'
install_subdir('example', install_dir: example_dir, strip_directory: true)
install_data('../README.md', install_dir: data_dir / 'doc' / 'hpcview')
install_subdir('../docs', install_dir: data_dir / 'doc' / 'hpcview' / 'docs', strip_directory: true)

# Each is a template, the file that is made from it, and that one's folder.
from_help = [
  ['man/hpcview.1.in', 'hpcview.1', get_option('mandir') / 'man1'],
  ['shell/hpcview.bash.in', 'hpcview', data_dir / 'bash-completion' / 'completions'],
  ['shell/hpcview.zsh.in', '_hpcview', get_option('zsh_dir') != '' ? get_option('zsh_dir') : data_dir / 'zsh' / 'site-functions'],
]
if is_variable('mpi') and mpi.found()
  from_help += [['man/hpcview-mpi.1.in', 'hpcview-mpi.1', get_option('mandir') / 'man1']]
endif
python = import('python').find_installation()
foreach page : meson.can_run_host_binaries() ? from_help : []
  custom_target('from-help-' + page[1], input: page[0], output: page[1],
    command: [python, files('../scripts/from_help.py'), hpcview, '@INPUT@', '@OUTPUT@'],
    install: true, install_dir: page[2])
endforeach

if get_option('gui')
  resources = import('gnome').compile_resources('resources', 'hpcview.gresource.xml', c_name: 'hv')
  install_data('org.hpcview.Hpcview.desktop', install_dir: data_dir / 'applications')
  install_data('org.hpcview.Hpcview.metainfo.xml', install_dir: data_dir / 'metainfo')
  install_data('org.hpcview.Hpcview.xml', install_dir: data_dir / 'mime' / 'packages')
  install_data('icons/scalable/apps/org.hpcview.Hpcview.svg',
    install_dir: data_dir / 'icons' / 'hicolor' / 'scalable' / 'apps')
  install_data('icons/symbolic/apps/org.hpcview.Hpcview-symbolic.svg',
    install_dir: data_dir / 'icons' / 'hicolor' / 'symbolic' / 'apps')
endif
