proto_sources = files(
  'json/compare.c',
  'json/decode.c',
  'json/encode.c',
  'json/json_schema.c',
  'json/records.c',
  'json/shot_events.c',
  'json/syntax.c',
  'json/number_text.c',
  'json/value.c',
  'wire/datagram.c',
  'wire/endpoint.c',
  'wire/packet.c',
  'wire/record.c',
  'wire/delta_codec.c',
  'wire/quantize.c',
  'client/definition.c',
  'client/inbox.c',
  'client/members.c',
  'client/parts.c',
  'client/poses.c',
  'client/predictor.c',
  'client/replica.c',
  'client/shots.c',
  'client/subscriptions.c',
  'client/succession.c',
  'client/terrain.c',
  'client/wasm.c',
)

cjson = dependency('libcjson', include_type: 'system')
portable_needs = declare_dependency(
  compile_args: '-D_GNU_SOURCE',
  include_directories: include_directories('include'),
  dependencies: [sim, cjson, dependency('libsodium')],
)

if host_machine.system() == 'wasi'
  # What proto/js/src/wasm.ts calls. The linker drops all that these do not reach.
  wasm_exports = []
  foreach name : ['malloc', 'free', 'ep_reason_name', 'ep_replica_create', 'ep_replica_predict', 'ep_replica_correction',
    'ep_terrain_sampler_create', 'ep_terrain_sampler_get', 'ep_wasm_rules', 'ep_wasm_set_clock', 'ep_wasm_take_definition',
    'ep_wasm_take_report', 'ep_wasm_take_rows']
    wasm_exports += '-Wl,--export=' + name
  endforeach
  # Meson would link with --start-group, which wasm-ld does not know.
  custom_target(output: 'epicycle.wasm',
    input: [static_library('epicycle-proto', proto_sources, dependencies: portable_needs), sim_library],
    command: [cc.cmd_array(), '-o', '@OUTPUT@', '@INPUT@', '-L' + cjson.get_variable('libdir'), '-lcjson', wasm_exports,
      '-mexec-model=reactor', '-Wl,--strip-all,--stack-first,-z,stack-size=1048576'])
  subdir_done()
endif

proto_sources += files(
  'client/client.c',
  'client/connection.c',
  'client/dial.c',
  'client/link.c',
  'client/platform.c',
  'client/tls.c',
)
is_windows = host_machine.system() == 'windows'
# A client reads no world files, and Windows has no iconv for them.
if get_option('parts') == 'server'
  proto_sources += files('json/jsonc.c', 'json/script_files.c', 'json/world_file.c')
  foreach symbol, inputs : {
    'ep_bundled_worlds': files('worlds/demo.json', 'worlds/frames_in_anger.json', 'worlds/sol.json'),
    'ep_bundled_parts': files('worlds/classes.json', 'worlds/solar_system.json'),
    'ep_bundled_files': files('worlds/demo/berths.lua', 'worlds/demo/card.lua', 'worlds/demo/corvette.json',
      'worlds/demo/fixtures.lua', 'worlds/demo/main.lua', 'worlds/demo/raider.json', 'worlds/demo/raiders.lua',
      'worlds/demo/records.lua', 'worlds/demo/ships.lua', 'worlds/demo/vectors.lua', 'worlds/demo/voyage.lua',
      'worlds/demo/wrecks.lua'),
  }
    proto_sources += custom_target(input: inputs, output: symbol + '.c', command: [embed, symbol, '@INPUT@'], capture: true)
  endforeach
endif
proto_needs = declare_dependency(
  dependencies: [portable_needs, dependency('openssl'), is_windows ? cc.find_library('ws2_32') : dependency('threads')],
)
proto_library = static_library('epicycle-proto', proto_sources, dependencies: proto_needs, gnu_symbol_visibility: 'hidden')
proto = declare_dependency(link_with: proto_library, dependencies: proto_needs)

if is_windows
  # A DLL has no hidden symbols, so the patterns of client.map would let internal names through.
  exports = custom_target(output: 'epicycle-client.def', capture: true,
    input: ['include/epicycle/client.h', 'include/epicycle/replica.h', 'include/epicycle/terrain.h',
      '../sim/include/epicycle/conventions.h', '../sim/include/epicycle/types.h'],
    command: [find_program('../tools/clients/exports'), '@INPUT@'])
  client_options = {'name_prefix': '', 'vs_module_defs': exports, 'link_args': '-static-libgcc'}
else
  exports = '-Wl,--version-script=' + meson.current_source_dir() / 'client.map'
  # A thread that is connecting may outlive its client, so the library is never unloaded. Where it is copied from the
  # build into a game, it finds the libraries that are beside it.
  client_options = {'version': meson.project_version(), 'soversion': 0, 'build_rpath': '$ORIGIN',
    'link_args': cc.get_supported_link_arguments(exports, '-Wl,-z,nodelete')}
endif
# It predicts with the simulation's own code, so it holds all of that library too.
client_shared = shared_library('epicycle-client', link_whole: [proto_library, sim_library], dependencies: proto_needs,
  link_depends: 'client.map', install: true, kwargs: client_options)
install_subdir('include/epicycle', install_dir: get_option('includedir'))
pkgconfig.generate(name: 'epicycle-client', description: 'A client of Epicycle servers',
  libraries: ['-L${libdir}', '-lepicycle-client'])
epicycle_client_dep = declare_dependency(link_with: client_shared, include_directories: ['include', '../sim/include'])
meson.override_dependency('epicycle-client', epicycle_client_dep)
