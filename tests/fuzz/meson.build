fuzz_sources = files('database.c', 'bundle.c', 'heap-pages.c', 'program.c', 'remote.c', 'targets.c') + view_scenes
fuzz_args = ['-DFUZZ_INPUTS="@0@"'.format(meson.current_source_dir() / 'inputs')]
fuzz_link_args = []
foreach function : ['main', 'hv_signals_watch', 'hv_unpacker_load', 'sqlite3_column_int64', 'hv_link_call', 'hv_link_get_host']
  fuzz_link_args += '-Wl,--wrap=' + function
endforeach
fuzz_settings = {
  'objects': hpcview.extract_all_objects(recursive: false),
  'c_args': fuzz_args,
  'dependencies': [cli_deps, zstd],
}

test('fuzz-inputs',
  executable('test-fuzz-inputs', fuzz_sources, 'test-inputs.c', link_args: fuzz_link_args, kwargs: fuzz_settings),
  protocol: 'tap',
)

if get_option('fuzzer')
  runtime = run_command(cc.cmd_array(), '-print-runtime-dir', check: true).stdout().strip()
  executable('fuzzer', fuzz_sources, 'libfuzzer.c', 'mutator.c',
    link_args: [fuzz_link_args, runtime / 'libclang_rt.fuzzer_no_main-@0@.a'.format(host_machine.cpu_family()), '-lstdc++'],
    kwargs: fuzz_settings,
  )
endif
