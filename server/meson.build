server_sources = files(
  'core/batch.c',
  'core/core.c',
  'core/dispatch.c',
  'core/methods.c',
  'core/pacing.c',
  'core/planning_methods.c',
  'core/query_methods.c',
  'core/recorder.c',
  'core/replication.c',
  'core/rpc.c',
  'core/saving.c',
  'core/session.c',
  'core/session_methods.c',
  'core/terrain_methods.c',
  'core/token.c',
  'core/udp.c',
  'store/database.c',
  'store/file.c',
  'store/replay.c',
  'store/restore.c',
  'store/write.c',
  'io/ports.c',
  'io/server.c',
  'io/stream.c',
  'io/web.c',
)

cli_sources = files(
  'cli/check.c',
  'cli/ctl.c',
  'cli/main.c',
  'cli/options.c',
  'cli/print.c',
  'cli/reference.c',
  'cli/replay.c',
  'cli/run.c',
  'cli/secret.c',
  'cli/serve.c',
  'cli/source.c',
  'cli/token.c',
)

server_needs = [proto, dependency('sqlite3', version: '>= 3.37'), dependency('libuv'), dependency('libwebsockets')]
server_library = static_library('epicycle-server', server_sources, migrations, dependencies: server_needs)
server = declare_dependency(link_with: server_library, dependencies: server_needs)
