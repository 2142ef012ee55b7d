project(
  'epicycle',
  'c',
  version: run_command('sed', '-n', 's/^#define EP_VERSION "\\(.*\\)"/\\1/p', 'sim/include/epicycle/version.h', check: true).stdout().strip(),
  meson_version: '>= 0.63',
  default_options: ['c_std=c17', 'warning_level=3', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')

# The same bits on every machine: no fused operation may appear, and gcc 12's vectoriser makes them even when
# contraction is off.
add_project_arguments('-ffp-contract=off', '-fno-tree-vectorize', '-fno-math-errno', language: 'c')
add_project_arguments(
  cc.get_supported_arguments('-Wconversion', '-Wshadow', '-Wmissing-prototypes', '-Wno-missing-field-initializers'),
  language: 'c',
)

if host_machine.system() == 'windows'
  # Windows keeps the stack aligned to only 16 bytes, and gcc spills AVX registers as if it were 32.
  add_project_arguments('-Wa,-muse-unaligned-vector-move', language: 'c')
  # MinGW's printf has C99's formats and exact digits, though gcc checks formats against Microsoft's.
  add_project_arguments('-D__USE_MINGW_ANSI_STDIO', '-Wno-format', language: 'c')
  # Its isfinite and isnan convert to float in a branch that is never taken.
  add_project_arguments('-Wno-float-conversion', language: 'c')
endif

root = include_directories('.')
embed = find_program('tools/embed')

pkgconfig = import('pkgconfig')
parts = get_option('parts')

subdir('sim')
if parts == 'sim'
  subdir_done()
endif
subdir('proto')
if parts == 'client'
  subdir_done()
endif
subdir('migrations')
subdir('tools/viewer')
subdir('server')

epicycle = executable('epicycle', cli_sources, dependencies: server, install: true)
meson.override_find_program('epicycle', epicycle)
if meson.can_run_host_binaries()
  custom_target(output: 'epicycle.1', command: [epicycle, '--manual'], capture: true, install: true,
    install_dir: get_option('mandir') / 'man1')
endif

subdir('import')
if assimp.found() and qhull.found()
  importer = executable('epicycle-import', import_sources, dependencies: [conversion, assimp], install: true)
endif

subdir('tests/fuzz')
if get_option('tests')
  subdir('tests')
endif
if get_option('tests') or get_option('peers') != ''
  subdir('tools/bench')
endif
