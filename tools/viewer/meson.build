# Whether npm has installed anything can change between builds, so the script decides each time.
viewer_files = custom_target(
  output: 'ep_viewer_files.c',
  command: [find_program('bundle'), '@OUTPUT@', get_option('viewer').to_string()],
  build_always_stale: true,
)
