fuzz_sources = files(
  '../support/health.c',
  'bench.c',
  'checkpoint.c',
  'datagram.c',
  'definition.c',
  'directory.c',
  'frame_id.c',
  'http.c',
  'journal.c',
  'jwks.c',
  'letter.c',
  'model.c',
  'node.c',
  'rpc.c',
  'script.c',
  'snapshot.c',
  'target.c',
  'token.c',
  'world_file.c',
)

if get_option('fuzz')
  executable(
    'epicycle-fuzz',
    fuzz_sources + files('main.c'),
    c_args: '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
    link_args: '-fsanitize=fuzzer',
    dependencies: [server, conversion],
  )
endif
