test(
  'formats',
  python,
  args: ['-B', files('test_formats.py')],
  env: {'XT_BUILD_DIR': meson.project_build_root(), 'PYTHONPATH': meson.current_source_dir() / '../scenarios'},
  depends: scenario_programs + [tracer, sim],
  suite: 'scenarios',
  timeout: 900,
)
