proto_sources = files(
  'json/compare.c',
  'json/decode.c',
  'json/encode.c',
  'json/json_schema.c',
  'json/records.c',
  'json/shot_events.c',
  'json/script_files.c',
  'json/syntax.c',
  'json/jsonc.c',
  'json/number_text.c',
  'json/value.c',
  'json/world_file.c',
  'wire/datagram.c',
  'wire/endpoint.c',
  'wire/packet.c',
  'wire/record.c',
  'wire/delta_codec.c',
  'wire/quantize.c',
  'client/client.c',
  'client/dial.c',
  'client/inbox.c',
  'client/link.c',
  'client/parts.c',
  'client/platform.c',
  'client/poses.c',
  'client/predictor.c',
  'client/replica.c',
  'client/shots.c',
  'client/subscriptions.c',
  'client/succession.c',
  'client/terrain.c',
  'client/tls.c',
)

foreach symbol, inputs : {
  'ep_bundled_worlds': files('worlds/demo.json', 'worlds/frames_in_anger.json', 'worlds/sol.json'),
  'ep_bundled_parts': files('worlds/classes.json', 'worlds/solar_system.json'),
}
  proto_sources += custom_target(input: inputs, output: symbol + '.c', command: [embed, symbol, '@INPUT@'], capture: true)
endforeach

proto_needs = declare_dependency(
  compile_args: '-D_GNU_SOURCE',
  include_directories: include_directories('include'),
  dependencies: [sim, dependency('libcjson', include_type: 'system'), dependency('libsodium'), dependency('openssl'),
    dependency('threads')],
)
proto_library = static_library('epicycle-proto', proto_sources, dependencies: proto_needs, gnu_symbol_visibility: 'hidden')
proto = declare_dependency(link_with: proto_library, dependencies: proto_needs)

# It predicts with the simulation's own code, so it holds all of that library too.
client_shared = shared_library('epicycle-client', link_whole: [proto_library, sim_library], dependencies: proto_needs,
  link_args: cc.get_supported_link_arguments('-Wl,--version-script=' + meson.current_source_dir() / 'client.map',
    '-Wl,-z,nodelete'),
  link_depends: 'client.map', version: meson.project_version(), soversion: 0, install: true)
install_subdir('include/epicycle', install_dir: get_option('includedir'))
pkgconfig.generate(name: 'epicycle-client', description: 'A client of Epicycle servers',
  libraries: ['-L${libdir}', '-lepicycle-client'])
epicycle_client_dep = declare_dependency(link_with: client_shared, include_directories: ['include', '../sim/include'])
meson.override_dependency('epicycle-client', epicycle_client_dep)
