# Part of the cache's key, since results change between releases too. Outside a checkout it is the version.
revision = vcs_tag(
  command: ['sh', '-c', 'git rev-parse HEAD 2>/dev/null'],
  input: 'revision.h.in',
  output: 'revision.h',
)

loader_lib = static_library('hv-loader',
  files(
    'analyser.c',
    'archive-reader.c',
    'archived-run.c',
    'cache-folder.c',
    'cache.c',
    'child.c',
    'comparison.c',
    'helpers.c',
    'loader.c',
    'output.c',
    'source-text.c',
    'sources.c',
    'unpack.c',
  ),
  revision,
  c_pch: gio_pch,
  dependencies: [importers_dep, analysis_dep, libarchive, zlib],
)
loader_dep = declare_dependency(link_with: loader_lib, dependencies: [importers_dep, analysis_dep])
