test(
  'formats',
  python,
  args: unittest + 'test_formats',
  env: python_env,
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
  args: unittest + 'test_losses',
  env: python_env,
  depends: scenario_programs + [losses, tracer, xputrace, sim],
  suite: 'scenarios',
  timeout: 900,
)
