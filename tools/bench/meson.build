# The rows are compiled with the suites too, so that they are linted and cannot rot. Only a run needs the peers.
bench_rows = static_library(
  'epicycle-bench-rows',
  files(
    '../../server/cli/bot_steering.c',
    'batches.c',
    'battle.c',
    'battlefield.c',
    'bench.c',
    'cabins.c',
    'child.c',
    'cluster.c',
    'decks.c',
    'events.c',
    'fake_clients.c',
    'flight.c',
    'freighter.c',
    'host.c',
    'hover.c',
    'idlers.c',
    'kepler.c',
    'main.c',
    'melee.c',
    'scripts.c',
    'server.c',
    'shots.c',
    'staleness_probe.c',
    'transfers.c',
    'unruly.c',
    'views.c',
    'walkers.c',
    'workers.c',
    'worlds.c',
    'year.c',
  ),
  c_args: ['-D_GNU_SOURCE', '-DPROGRAM="@0@"'.format(epicycle.full_path())],
  dependencies: server,
)

peers = get_option('peers')
if peers != ''
  rebound = declare_dependency(
    compile_args: ['-isystem', peers / 'rebound/src'],
    dependencies: cc.find_library('rebound', dirs: peers / 'rebound'),
  )
  add_languages('cpp', native: false)
  # Jolt's headers must be read with the options that its library was built with.
  jolt = static_library(
    'epicycle-bench-jolt',
    'peers/jolt.cpp',
    cpp_args: [
      '-isystem', peers / 'include', '-DNDEBUG', '-DJPH_SHARED_LIBRARY', '-DJPH_CROSS_PLATFORM_DETERMINISTIC',
      '-DJPH_OBJECT_STREAM', '-mavx2', '-mbmi', '-mpopcnt', '-mlzcnt', '-mf16c',
    ],
    include_directories: sim_includes,
    dependencies: cc.find_library('Jolt', dirs: peers / 'lib'),
  )
  executable(
    'epicycle-bench',
    'peers/rebound.c',
    c_args: '-D_GNU_SOURCE',
    link_whole: bench_rows,
    link_with: jolt,
    # REBOUND's library uses libm without saying so, and fails to load unless it comes first.
    dependencies: [rebound, server],
    build_rpath: peers / 'lib',
  )
endif
