fuzz_sources = files('database.c', 'program.c', 'targets.c')
fuzz_args = ['-DFUZZ_INPUTS="@0@"'.format(meson.current_source_dir() / 'inputs')]
fuzz_link_args = ['-Wl,--wrap=main,--wrap=hv_signals_watch,--wrap=hv_unpacker_load,--wrap=sqlite3_column_int64']
fuzz_settings = {
  'objects': hpcview.extract_all_objects(recursive: false),
  'c_args': fuzz_args,
  'dependencies': cli_deps,
}

test('fuzz-inputs',
  executable('test-fuzz-inputs', fuzz_sources, 'test-inputs.c', link_args: fuzz_link_args, kwargs: fuzz_settings),
  protocol: 'tap',
)

if get_option('fuzzer')
  runtime = run_command(cc.cmd_array(), '-print-runtime-dir', check: true).stdout().strip()
  executable('fuzzer', fuzz_sources, 'libfuzzer.c',
    link_args: [fuzz_link_args, runtime / 'libclang_rt.fuzzer_no_main-@0@.a'.format(host_machine.cpu_family()), '-lstdc++'],
    kwargs: fuzz_settings,
  )
endif
