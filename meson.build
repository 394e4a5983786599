project('hpcview', 'c',
  version: '0.1.0',
  license: 'BSD-3-Clause',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=release'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  '-DHV_VERSION="@0@"'.format(meson.project_version()),
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  cc.get_supported_arguments(
    '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wold-style-definition', '-Wformat=2',
    '-Wundef', '-Wvla', '-Wwrite-strings', '-Wpointer-arith', '-Wno-missing-field-initializers',
  ),
  # The libraries are position-independent for the extension's sake, which would otherwise stop much inlining.
  cc.get_supported_arguments('-fno-semantic-interposition'),
  language: 'c',
)

root_include = include_directories('.')
gio = dependency('gio-2.0', version: '>= 2.74', include_type: 'system')
math = cc.find_library('m', required: false)
sqlite = dependency('sqlite3', version: '>= 3.38', include_type: 'system')
zstd = dependency('libzstd', include_type: 'system')
zlib = dependency('zlib', include_type: 'system')
deflate = dependency('libdeflate', include_type: 'system')  # for its CRC-32, several times as fast as zlib's
lzma = dependency('liblzma', include_type: 'system')
libarchive = dependency('libarchive', version: '>= 3.3.3', include_type: 'system')
libxml = dependency('libxml-2.0', include_type: 'system')
otf2 = dependency('otf2', version: '>= 3.0', include_type: 'system')
binary_readers = [
  dependency('libdw', version: '>= 0.176', include_type: 'system'),
  dependency('libelf', include_type: 'system'),
  dependency('capstone', version: '>= 4.0', include_type: 'system'),
  cc.find_library('iberty', has_headers: 'libiberty/demangle.h'),
  zstd,
]

# Installed parts find each other by relative paths, so that a whole prefix can be moved.
relative_path = [find_program('realpath'), '--canonicalize-missing', '--relative-to']
window_dir = get_option('libexecdir') / 'hpcview'
extension_dir = get_option('libdir') / 'hpcview'

gio_pch = '../base/pch/with-gio.h'

# Each layer makes a static library and a NAME_dep that the layers above it use.
subdir('base')
subdir('db')
subdir('importers')
subdir('analysis')
subdir('loader')
subdir('record')
subdir('exporters')
subdir('remote')
subdir('views')
subdir('cli')
subdir('extension')
subdir('mpi')
subdir('data')
if get_option('gui')
  subdir('app')
endif
if get_option('tests')
  subdir('bench')
  subdir('tests')
endif
