import_sources = files(
  '../server/cli/import.c',
  '../server/cli/options.c',
  'box.c',
  'class.c',
  'colliders.c',
  'convex.c',
  'draft.c',
  'fbx.c',
  'geometry.c',
  'gltf.c',
  'guard.c',
  'main.c',
  'markers.c',
  'mesh.c',
  'naming.c',
  'outline.c',
  'parts.c',
  'polygon.c',
  'print.c',
  'scene.c',
  'source.c',
  'words.c',
)

# The suites try the importer, so they need it.
wants_importer = get_option('tests') ? true : get_option('importer')
assimp = dependency('assimp', method: 'pkg-config', include_type: 'system', required: wants_importer)
qhull = dependency('qhull_r', method: 'pkg-config', include_type: 'system', required: wants_importer)
