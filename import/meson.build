# All that makes a class of what Assimp has read. The fuzzer has these too.
conversion_sources = files(
  'box.c',
  'class.c',
  'colliders.c',
  'convex.c',
  'draft.c',
  'fbx.c',
  'geometry.c',
  'gltf.c',
  'markers.c',
  'mesh.c',
  'naming.c',
  'outline.c',
  'parts.c',
  'polygon.c',
  'scene.c',
  'words.c',
)
import_sources = files(
  '../server/cli/import.c',
  '../server/cli/options.c',
  'guard.c',
  'main.c',
  'notes.c',
  'print.c',
  'source.c',
)

# The suites and the fuzzer try the importer, so they need it.
wants_importer = get_option('tests') or get_option('fuzz') ? true : get_option('importer')
assimp = dependency('assimp', method: 'pkg-config', include_type: 'system', required: wants_importer)
qhull = dependency('qhull_r', method: 'pkg-config', include_type: 'system', required: wants_importer)
if assimp.found() and qhull.found()
  conversion_needs = [proto, assimp.partial_dependency(compile_args: true, includes: true), qhull]
  conversion = declare_dependency(
    link_with: static_library('epicycle-conversion', conversion_sources, dependencies: conversion_needs),
    dependencies: conversion_needs,
  )
endif
