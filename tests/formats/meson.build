test(
  'formats',
  python,
  args: ['-B', files('test_formats.py')],
  env: {'XT_BUILD_DIR': meson.project_build_root(), 'PYTHONPATH': meson.current_source_dir() / '../scenarios'},
  depends: scenario_programs + [tracer, sim],
  suite: 'scenarios',
  timeout: 900,
)

losses = executable(
  'losses',
  'losses.c',
  include_directories: api_include,
  link_whole: api_library,
  dependencies: api_deps,
  export_dynamic: true,
)
test(
  'losses',
  python,
  args: ['-B', files('test_losses.py')],
  env: {'XT_BUILD_DIR': meson.project_build_root(), 'PYTHONPATH': meson.current_source_dir() / '../scenarios'},
  depends: scenario_programs + [losses, tracer, xputrace, sim],
  suite: 'scenarios',
  timeout: 900,
)
